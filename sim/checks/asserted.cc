// INVARIANT and EXPECT: one of the scenario's own assertions fails.

#include <optional>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "engine/actor_names.h"
#include "sim/checks/check.h"
#include "sim/checks/history.h"

namespace reckon::sim {
namespace {

Finding FindingFor(Check check, const Assertion& assertion,
                   const Violation& violation, uint64_t sequence) {
  Finding finding =
      Finding::Of(check, {assertion.name}, "the assertion " + violation.words,
                  violation.key, check == Check::kInvariant ? sequence : 0);
  finding.judged_at = sequence;
  return finding;
}

std::optional<Finding> BrokenInvariant(const Evidence& evidence,
                                       const Assertion& invariant) {
  const Trace& trace = evidence.trace();
  const State* before = &trace.start;
  if (const auto violation =
          evidence.assertions.Test(invariant, *before, evidence.engine))
    return FindingFor(Check::kInvariant, invariant, *violation, 0);
  for (const Effect& effect : trace.effects) {
    if (const auto violation = evidence.assertions.Test(
            invariant, effect.after, evidence.engine, before))
      return FindingFor(Check::kInvariant, invariant, *violation,
                        effect.change.sequence);
    before = &effect.after;
  }
  return std::nullopt;
}

// As Assertions::Test, where it is a fault that there is nothing to ask it of.
std::optional<Violation> Unmet(const Evidence& evidence,
                               const Assertion& condition, const State& state) {
  if (HasSubjects(condition, state, evidence.engine))
    return evidence.assertions.Test(condition, state, evidence.engine);
  return Violation{absl::StrCat("has no ", condition.each.value_or(Type()).kind,
                                condition.only.name.empty() ? "" : " ",
                                condition.only.name, " to hold of")};
}

// Whether it was met at any time since the step before.
bool WasMet(const Evidence& evidence, size_t index) {
  const Trace& trace = evidence.trace();
  const Assertion& condition = evidence.scenario().steps[index].condition;
  const uint64_t since = index == 0 ? 0 : trace.steps[index - 1].sequence;
  return absl::c_any_of(trace.effects, [&](const Effect& effect) {
    return effect.change.sequence > since &&
           effect.change.sequence < trace.steps[index].sequence &&
           evidence.assertions.IsMet(condition, effect.after, evidence.engine);
  });
}

void CheckCondition(const Evidence& evidence, size_t index,
                    CheckResults& results) {
  const Step& step = evidence.scenario().steps[index];
  const StepRecord& taken = evidence.trace().steps[index];
  std::optional<Violation> violation =
      Unmet(evidence, step.condition, taken.before);
  if (!violation || taken.after_loop) return;
  if (step.kind == Step::Kind::kWaitFor) {
    if (WasMet(evidence, index)) return;
    violation->words =
        absl::StrCat("was waited for ", absl::FormatDuration(step.duration),
                     ", and ", violation->words);
  }
  violation->words = absl::StrCat("of step ", index + 1, " ", violation->words);
  results.Add(
      FindingFor(Check::kExpect, step.condition, *violation, taken.sequence));
}

void CheckRefusal(const Evidence& evidence, size_t index,
                  CheckResults& results) {
  const Trace& trace = evidence.trace();
  const Step& step = evidence.scenario().steps[index];
  const std::string wanted = step.refusal.value_or("");
  for (const Exchange* exchange : ExchangesOfStep(trace, index)) {
    // A mistyped name would pass for any refusal.
    const bool is_missing = wanted.empty() && exchange->refusal == 404;
    if (!exchange->ok() && !is_missing &&
        absl::StrContains(exchange->message, wanted))
      continue;
    const std::string outcome =
        exchange->ok() ? "is to be refused, but was accepted"
        : is_missing   ? absl::StrCat("is to be refused, but found no object: ",
                                      exchange->message)
                       : absl::StrCat("was refused, but not with \"", wanted,
                                      "\": ", exchange->message);
    results.Add(Finding::Of(
        Check::kExpect, {"refused"},
        absl::StrCat("step ", index + 1, " (", step.ToString(), ") ", outcome),
        exchange->key, exchange->sequence));
    return;
  }
}

}  // namespace

void CheckAssertions(const Evidence& evidence, CheckResults& results) {
  const Trace& trace = evidence.trace();
  const Scenario& scenario = evidence.scenario();
  for (const Assertion& invariant : scenario.invariants) {
    if (std::optional<Finding> finding = BrokenInvariant(evidence, invariant))
      results.Add(*std::move(finding));
  }
  for (size_t index = 0; index < trace.steps.size(); ++index) {
    const Step& step = scenario.steps[index];
    if (step.kind == Step::Kind::kCheck || step.kind == Step::Kind::kWaitFor)
      CheckCondition(evidence, index, results);
    if (step.refusal) CheckRefusal(evidence, index, results);
  }
  if (!trace.at_rest || trace.steps.size() < scenario.steps.size()) return;
  for (const Assertion& expectation : scenario.expectations) {
    // UNTESTED tells of an `each` that meets nothing.
    if (const std::optional<Violation> violation =
            expectation.only.name.empty()
                ? evidence.assertions.Test(expectation, *trace.at_rest,
                                           evidence.engine)
                : Unmet(evidence, expectation, *trace.at_rest)) {
      results.Add(FindingFor(Check::kExpect, expectation, *violation,
                             trace.rest_sequence));
    }
  }
}

}  // namespace reckon::sim
