#include "sim/checks/assertions.h"

#include "absl/strings/str_cat.h"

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

std::optional<Finding> Assertions::Violation(const Assertion& assertion,
                                             const State& state,
                                             const Engine& engine) const {
  Snapshot snapshot(engine, state);
  const Client client(snapshot);
  if (assertion.holds) {
    if (assertion.holds(client)) return std::nullopt;
    return Finding{.message = "does not hold"};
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
    return Finding{.message = absl::StrCat("cannot be checked: ",
                                           subjects.status().message())};
  }
  for (const Value& object : *subjects) {
    const absl::StatusOr<bool> holds = rule.Test({objects, object});
    if (holds.value_or(false)) continue;
    Finding finding = {.message = holds.ok() ? "does not hold"
                                             : "cannot be evaluated"};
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
    return finding;
  }
  return std::nullopt;
}

void Assertions::Check(const Scenario& scenario, const Trace& trace,
                       const Engine& engine, Findings& findings) const {
  const auto fails = [&](absl::string_view check, const Assertion& assertion,
                         const State& state, uint64_t sequence) {
    std::optional<Finding> finding = Violation(assertion, state, engine);
    if (!finding) return false;
    finding->name = absl::StrCat(check, "/", assertion.name);
    finding->message = absl::StrCat("the assertion ", finding->message);
    finding->sequence = sequence;
    findings.push_back(*std::move(finding));
    return true;
  };
  for (const Assertion& invariant : scenario.invariants) {
    if (fails("INVARIANT", invariant, trace.start, 0)) continue;
    for (const Effect& effect : trace.effects) {
      if (fails("INVARIANT", invariant, effect.after, effect.change.sequence)) {
        break;
      }
    }
  }
  if (!trace.at_rest) return;
  for (const Assertion& expectation : scenario.expectations) {
    fails("EXPECT", expectation, *trace.at_rest, 0);
  }
}

}  // namespace reckon::sim
