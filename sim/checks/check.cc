#include "sim/checks/check.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "model/object.h"

namespace reckon::sim {

bool EndsFrozen(const Trace& trace) {
  for (const Effect& effect : trace.effects) {
    if (effect.author.origin.role != Role::kUser) continue;
    const Value& object = trace.at_rest->Get(effect.change.key);
    if (IsDeleting(object) || object["spec"]["paused"].as_bool() ||
        object["spec"]["suspend"].as_bool()) {
      return true;
    }
    for (const Member& annotation : AnnotationsOf(object).members()) {
      if (absl::EndsWith(annotation.key(), "paused") &&
          annotation.value != "false") {
        return true;
      }
    }
  }
  return false;
}

bool Evidence::HasEarlyStep() const {
  return std::any_of(trace.departures.begin(), trace.departures.end(),
                     [](const Departure& choice) {
                       return choice.kind == ChoiceKind::kEarlyStep;
                     });
}

bool Evidence::IsComparable() const {
  return trace.at_rest && plain.at_rest &&
         !(HasEarlyStep() && EndsFrozen(plain)) &&
         std::equal(trace.steps.begin(), trace.steps.end(), plain.steps.begin(),
                    plain.steps.end(),
                    [](const StepRecord& ours, const StepRecord& theirs) {
                      return ours.accepted == theirs.accepted &&
                             ours.created == theirs.created;
                    });
}

void RunChecks(const Evidence& evidence, Findings& findings) {
  Findings all;
  CheckPanic(evidence, all);
  all.insert(all.end(), findings.begin(), findings.end());
  for (const auto check :
       {CheckLints, CheckSettle, CheckStuck, CheckLeak, CheckEnd, CheckChurn,
        CheckFresh, CheckResync, CheckGaveUp, CheckStatusLints}) {
    check(evidence, all);
  }
  std::set<std::string> seen;
  std::erase_if(all, [&](const Finding& finding) {
    return evidence.scenario.Waives(finding.name) ||
           !seen.insert(finding.name).second;
  });
  findings = std::move(all);
}

absl::Status ValidateWaivers(const Scenario& scenario) {
  const std::set<std::string> checks = {
      "CHURN", "END",   "EXPECT", "FRESH",  "INVARIANT", "LEAK",
      "LINT",  "PANIC", "RESYNC", "SETTLE", "STUCK"};
  for (const std::string& waiver : scenario.waivers) {
    if (!checks.contains(waiver.substr(0, waiver.find('/')))) {
      return absl::InvalidArgumentError(absl::StrCat(
          "the waiver \"", waiver, "\" names no check; the checks are ",
          absl::StrJoin(checks, ", ")));
    }
  }
  return absl::OkStatus();
}

}  // namespace reckon::sim
