#include "sim/checks/no_effect.h"

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "model/object.h"
#include "sim/checks/check.h"
#include "sim/checks/history.h"

namespace reckon::sim {
namespace {

// It only says that the edit was seen, or when.
bool IsReceipt(const Baseline& baseline, const Effect& effect,
               const FieldChange& change, int64_t generation) {
  return change.after == generation || change.after == absl::StrCat(generation)
             ? absl::StrContains(absl::AsciiStrToLower(change.field),
                                 "generation")
             : IsTimestamp(change.after) ||
                   baseline.ignored().Covers(effect.change.object, change.path);
}

bool IsAnswer(const Baseline& baseline, const Effect& effect,
              int64_t generation) {
  if (!effect.author.is_controller()) return false;
  if (effect.change.key.resource == "events")
    return effect.change.object["type"] == "Warning";
  return effect.material &&
         (effect.change.type != Change::Type::kModified ||
          !absl::c_all_of(baseline.fault_free().FieldsOf(effect),
                          [&](const FieldChange& change) {
                            return IsReceipt(baseline, effect, change,
                                             generation);
                          }));
}

// Whether its last reconcile now fails, or asks for another delay.
bool EndsOtherwise(const Trace& trace, const StepRecord& step, uint64_t end) {
  ReconcileOutcome before;
  ReconcileOutcome after;
  for (const ReconcileRecord& each : trace.reconciles) {
    if (each.key != step.key || each.sequence > end || !each.outcome) continue;
    after = *each.outcome;
    if (each.sequence < step.sequence) before = after;
  }
  return before.error != after.error ||
         before.requeue_after != after.requeue_after;
}

// What a field means when it is not set is often in the code alone, and is most
// often what an empty value means.
bool MayMeanTheSame(const Trace& trace, const StepRecord& step) {
  return absl::c_all_of(ChangedFields(step.before.Get(step.key), step.result,
                                      SchemaIn(trace, step.key)),
                        [](const FieldChange& each) {
                          const Value& now = each.after;
                          return now.is_null() ? each.resized_list.empty()
                                               : each.before.is_null() &&
                                                     (now == false ||
                                                      now == 0 || now == "" ||
                                                      now == Value::Object());
                        });
}

}  // namespace

StepOutcome OutcomeOfDerivedStep(const Baseline& baseline) {
  const Trace& trace = baseline.fault_free().trace();
  const size_t index = FirstDerived(baseline.scenario().steps);
  if (index >= trace.steps.size()) return StepOutcome::kUntried;
  const StepRecord& step = trace.steps[index];
  const uint64_t end = EndOfStep(trace, index);
  const auto follows = [&](uint64_t sequence) {
    return sequence > step.sequence && sequence < end;
  };
  if (trace.panic && follows(trace.panic->sequence))
    return StepOutcome::kEffect;
  if (absl::c_none_of(ExchangesOfStep(trace, index),
                      [](const Exchange* each) { return each->changed; }))
    return StepOutcome::kRefused;
  if (baseline.period() != absl::ZeroDuration()) return StepOutcome::kUnknown;
  const bool answered =
      absl::c_any_of(trace.effects, [&](const Effect& effect) {
        return follows(effect.change.sequence) &&
               IsAnswer(baseline, effect, GenerationOf(step.result));
      });
  if (answered || EndsOtherwise(trace, step, end)) return StepOutcome::kEffect;
  if (absl::c_any_of(trace.outside_calls, follows))
    return StepOutcome::kUnknown;
  return MayMeanTheSame(trace, step) ? StepOutcome::kUntried
                                     : StepOutcome::kNoEffect;
}

void CheckNoEffect(const Evidence& evidence, CheckResults& results) {
  const Trace& trace = evidence.trace();
  const size_t index = FirstDerived(evidence.scenario().steps);
  if (!evidence.is_fault_free() || index >= trace.steps.size() ||
      evidence.scenario().steps[index].derived != VariantKind::kEdit ||
      OutcomeOfDerivedStep(evidence.baseline) != StepOutcome::kNoEffect)
    return;
  const StepRecord& step = trace.steps[index];
  const std::vector<FieldChange> changes = ChangedFields(
      step.before.Get(step.key), step.result, SchemaIn(trace, step.key));
  if (changes.empty()) return;
  // What holds all that has changed.
  KeyedPath path = changes.front().path;
  while (path.steps.size() > 1 &&
         !absl::c_all_of(changes, [&](const FieldChange& each) {
           return IsUnder(each.field, path.ToShortString());
         }))
    path.steps.pop_back();
  const std::string field = path.ToShortString();
  Finding& finding = results.Add(Finding::Of(
      Check::kNoEffect, {step.key.resource},
      absl::StrCat("changing ", field, " of ", NameIn(trace, step.key),
                   changes.size() > 1
                       ? ""
                       : absl::StrCat(" from ", Brief(changes[0].before),
                                      " to ", Brief(changes[0].after)),
                   " has no effect"),
      step.key, ExchangesOfStep(trace, index).front()->sequence));
  finding.level = Level::kWarning;
  finding.judged_at = EndOfStep(trace, index);
  finding.path = path;
  finding.field = field;
}

}  // namespace reckon::sim
