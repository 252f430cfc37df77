#include "sim/run/assertions.h"

#include "absl/strings/str_cat.h"
#include "model/object.h"
#include "sim/run/seen_values.h"

namespace reckon::sim {
namespace {

// Reads one state of a cluster.
class Snapshot final : public Connection {
 public:
  Snapshot(const Engine& engine, const State& state)
      : engine_(engine), state_(state) {}

  std::shared_ptr<const Catalog> Discover() override {
    return engine_.catalog();
  }
  Response Send(Request request) override {
    if (request.verb == Verb::kGet || request.verb == Verb::kList)
      return engine_.Read(request, state_);
    return Response::Refusal(
        ApiStatus::BadRequest("an assertion may only read"));
  }
  absl::Time Now() override { return absl::InfinitePast(); }
  void Sleep(absl::Duration duration) override {}

 private:
  const Engine& engine_;
  const State& state_;
};

bool IsNamed(const Value& object, const NamespacedName& name) {
  const absl::string_view ns = NamespaceOf(object);
  return NameOf(object) == name.name &&
         (ns.empty() || ns == (name.ns.empty() ? "default" : name.ns));
}

// Null unless the same object is there in another version.
Value EarlierVersion(const Value& object, const State* before,
                     const Engine& engine) {
  if (before == nullptr) return nullptr;
  Snapshot snapshot(engine, *before);
  const ApiStatusOr<Value> old =
      Client(snapshot).Get(Type::Of(object), NamespacedName::Of(object));
  return old.ok() && UidOf(*old) == UidOf(object) &&
                 ResourceVersionOf(*old) != ResourceVersionOf(object)
             ? *old
             : Value();
}

}  // namespace

absl::Status Assertions::Add(const Assertion& assertion, bool is_invariant) {
  if (assertion.holds) return absl::OkStatus();
  const absl::StatusOr<cel::Expression> rule = cel::Expression::Compile(
      assertion.rule, {"objects", "object", "oldObject"});
  absl::string_view error = rule.status().message();
  if (rule.ok() && rule->Uses("oldObject") && !is_invariant) {
    error = "only an invariant has `oldObject`";
  } else if (rule.ok() && (rule->Uses("object") || rule->Uses("oldObject")) &&
             !assertion.each) {
    error =
        "`object` needs `each`, to say which kind of object the rule is for";
  }
  if (!error.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        assertion.place, "assertion ", assertion.name, ": ", error));
  }
  rules_.emplace(assertion.rule, *rule);
  return absl::OkStatus();
}

absl::StatusOr<Assertions> Assertions::Compile(const Scenario& scenario) {
  Assertions compiled;
  for (const Assertion& each : scenario.invariants)
    RECKON_RETURN_IF_ERROR(compiled.Add(each, /*is_invariant=*/true));
  for (const Assertion& each : scenario.expectations)
    RECKON_RETURN_IF_ERROR(compiled.Add(each, /*is_invariant=*/false));
  for (const Step& step : scenario.steps) {
    if (step.kind == Step::Kind::kCheck || step.kind == Step::Kind::kWaitFor)
      RECKON_RETURN_IF_ERROR(
          compiled.Add(step.condition, /*is_invariant=*/false));
  }
  return compiled;
}

std::optional<Violation> Assertions::Test(const Assertion& assertion,
                                          const State& state,
                                          const Engine& engine,
                                          const State* before) const {
  Snapshot snapshot(engine, state);
  const Client client(snapshot);
  if (assertion.holds) {
    if (assertion.holds(client)) return std::nullopt;
    return Violation{"does not hold"};
  }
  const cel::Expression& rule = rules_.at(assertion.rule);
  std::vector<Value> all;
  if (rule.Uses("objects")) {
    state.ForAll(
        [&](const ObjectKey&, const Value& each) { all.push_back(each); });
  }
  const Value objects = Value::Array(std::move(all));
  const ApiStatusOr<std::vector<Value>> subjects =
      assertion.each ? client.List(*assertion.each) : std::vector<Value>(1);
  if (!subjects.ok()) {
    return Violation{
        absl::StrCat("cannot be checked: ", subjects.status().message())};
  }
  for (const Value& object : *subjects) {
    if (!assertion.only.name.empty() && !IsNamed(object, assertion.only))
      continue;
    Value old;
    if (rule.Uses("oldObject")) {
      old = EarlierVersion(object, before, engine);
      if (old.is_null()) continue;
    }
    const absl::StatusOr<bool> holds = rule.Test({objects, object, old});
    if (holds.value_or(false)) continue;
    Violation violation = {holds.ok() ? "does not hold"
                                      : "cannot be evaluated"};
    if (assertion.each) {
      violation.key =
          engine.catalog()
              ->FindKind(assertion.each->api_version, assertion.each->kind)
              ->KeyOf(NamespaceOf(object), NameOf(object));
      absl::StrAppend(&violation.words, " for ", violation.key.ToString());
    }
    if (!holds.ok())
      absl::StrAppend(&violation.words, ": ", holds.status().message());
    if (const std::string seen = ValuesSeenBy(assertion.rule, object, objects);
        !seen.empty()) {
      absl::StrAppend(&violation.words, "; ", seen);
      if (!old.is_null())
        absl::StrAppend(&violation.words, "; before, ",
                        ValuesSeenBy(assertion.rule, old, objects));
    }
    return violation;
  }
  return std::nullopt;
}

bool Assertions::IsMet(const Assertion& condition, const State& state,
                       const Engine& engine) const {
  return HasSubjects(condition, state, engine) &&
         !Test(condition, state, engine);
}

bool HasSubjects(const Assertion& assertion, const State& state,
                 const Engine& engine) {
  const Type type = assertion.each.value_or(Type());
  const Kind* kind = engine.catalog()->FindKind(type.api_version, type.kind);
  // For a kind that does not exist, the assertion itself fails.
  if (kind == nullptr) return true;
  const NamespacedName& only = assertion.only;
  if (only.name.empty()) return !state.collection(kind->storage).empty();
  return !state
              .Get(kind->KeyOf(!kind->namespaced ? ""
                               : only.ns.empty() ? "default"
                                                 : only.ns,
                               only.name))
              .is_null();
}

}  // namespace reckon::sim
