#include "sim/checks/assertions.h"

#include "absl/strings/str_cat.h"
#include "sim/checks/seen_values.h"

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

}  // namespace

absl::StatusOr<Assertions> Assertions::Compile(const Scenario& scenario) {
  Assertions compiled;
  for (const auto* list : {&scenario.invariants, &scenario.expectations}) {
    for (const Assertion& assertion : *list) {
      if (assertion.holds) continue;
      const absl::StatusOr<cel::Expression> rule =
          cel::Expression::Compile(assertion.rule, {"objects", "object"});
      absl::string_view error = rule.status().message();
      if (rule.ok() && rule->Uses("object") && !assertion.each) {
        error = "`object` needs `each`, to say of which kind";
      }
      if (!error.empty()) {
        return absl::InvalidArgumentError(absl::StrCat(
            assertion.place, "assertion ", assertion.name, ": ", error));
      }
      compiled.rules_.emplace(assertion.rule, *rule);
    }
  }
  return compiled;
}

std::optional<Finding> Assertions::Violation(Check check,
                                             const Assertion& assertion,
                                             const State& state,
                                             const Engine& engine) const {
  Snapshot snapshot(engine, state);
  const Client client(snapshot);
  const auto finding_that = [&](absl::string_view words) {
    return Finding::Of(check, {assertion.name},
                       absl::StrCat("the assertion ", words));
  };
  if (assertion.holds) {
    if (assertion.holds(client)) return std::nullopt;
    return finding_that("does not hold");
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
    return finding_that(
        absl::StrCat("cannot be checked: ", subjects.status().message()));
  }
  for (const Value& object : *subjects) {
    const absl::StatusOr<bool> holds = rule.Test({objects, object});
    if (holds.value_or(false)) continue;
    Finding finding =
        finding_that(holds.ok() ? "does not hold" : "cannot be evaluated");
    if (assertion.each) {
      finding.key =
          engine.catalog()
              ->FindKind(assertion.each->api_version, assertion.each->kind)
              ->KeyOf(NamespaceOf(object), NameOf(object));
      absl::StrAppend(&finding.message, " for ", finding.key.ToString());
    }
    if (!holds.ok()) {
      absl::StrAppend(&finding.message, ": ", holds.status().message());
    }
    if (const std::string seen = ValuesSeenBy(assertion.rule, object, objects);
        !seen.empty())
      absl::StrAppend(&finding.message, "; ", seen);
    return finding;
  }
  return std::nullopt;
}

bool HasSubjects(const Assertion& assertion, const State& state,
                 const Engine& engine) {
  const Type type = assertion.each.value_or(Type());
  const Kind* kind = engine.catalog()->FindKind(type.api_version, type.kind);
  // For a kind that does not exist, the assertion itself fails.
  return kind == nullptr || !state.collection(kind->storage).empty();
}

}  // namespace reckon::sim
