// DRIFT: what someone has done to a child is not undone. And the same in
// reverse: a child goes that the user meant to keep.

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "model/object.h"
#include "sim/checks/check.h"
#include "sim/checks/history.h"

namespace reckon::sim {
namespace {

std::optional<Finding> Unrepaired(const RunView& run, const Step& step,
                                  const StepRecord& taken, const State& after) {
  const ObjectKey& key = taken.key;
  const Value& before = taken.before.Get(key);
  const Value& now = after.Get(key);
  const std::string object = NameIn(run.trace(), key);
  const int gained = run.CountLike(after, run.aliases().IdentityOf(key)) -
                     run.CountLike(taken.before, run.aliases().IdentityOf(key));
  if (step.kind == Step::Kind::kDelete) {
    if (gained >= 0) return std::nullopt;
    return Finding::Of(Check::kDrift, {key.resource},
                       object + " is not made again once it is deleted", key);
  }
  // It may also put another in its place.
  if (UidOf(now) != UidOf(before) || gained > 0) return std::nullopt;
  const Schema* schema = SchemaIn(run.trace(), key);
  const std::vector<FieldChange> left = ChangedFields(before, now, schema);
  for (const FieldChange& change :
       ChangedFields(before, taken.result, schema)) {
    if (absl::c_none_of(left, [&](const FieldChange& each) {
          return each.field == change.field && each.after == change.after;
        }))
      continue;
    Finding finding = Finding::Of(Check::kDrift, {key.resource}, "", key);
    finding.path = change.path;
    if (IsUnder(change.field, "metadata")) finding.path.steps.resize(2);
    finding.field = finding.path.ToShortString();
    finding.message = absl::StrCat(
        finding.field, " of ", object, " is not put back once it is ",
        change.after.is_null() ? "removed" : "changed");
    return finding;
  }
  return std::nullopt;
}

void CheckOrphans(const Evidence& evidence, const StepRecord& taken,
                  CheckResults& results) {
  const Trace& trace = evidence.trace();
  const Value& owner = taken.before.Get(taken.key);
  for (const Effect& effect : trace.effects) {
    const Change& change = effect.change;
    if (change.sequence < taken.sequence || !BeginsDeletion(change) ||
        change.sequence > EndOfStep(trace, &taken - trace.steps.data()) ||
        ControllerOf(taken.before.Get(change.key))["uid"] != UidOf(owner) ||
        evidence.baseline.IsPeriodic({change.key.resource, ""}))
      continue;
    Finding& finding = results.Add(Finding::Of(
        Check::kEnd, {change.key.resource, "not-orphaned"},
        absl::StrCat(NameIn(trace, change.key), " is deleted, though ",
                     NameIn(trace, taken.key),
                     " was deleted without its dependents"),
        change.key, change.sequence));
    finding.Soften(effect.author.is_controller()
                       ? "the controller may always mean to clean it up"
                       : "the controller gave it its owner back");
  }
}

}  // namespace

void CheckDrift(const Evidence& evidence, CheckResults& results) {
  const Trace& trace = evidence.trace();
  const size_t index = FirstDerived(evidence.scenario().steps);
  if (index >= trace.steps.size() || !trace.steps[index].accepted) return;
  const Step& step = evidence.scenario().steps[index];
  const StepRecord& taken = trace.steps[index];
  if (step.orphans()) CheckOrphans(evidence, taken, results);
  const Rest* rest = evidence.run.RestAfter(index + 1);
  const Effect* creation = evidence.run.CreationOf(taken.key);
  const bool is_child =
      !ControllerOf(taken.before.Get(taken.key)).is_null() ||
      (creation != nullptr && creation->author.is_controller());
  if (step.derived != VariantKind::kDrift || rest == nullptr || !is_child)
    return;
  if (std::optional<Finding> finding =
          Unrepaired(evidence.run, step, taken, *rest->state)) {
    finding->level = Level::kWarning;
    finding->sequence = ExchangesOfStep(trace, index).front()->sequence;
    finding->judged_at = rest->sequence;
    results.Add(*std::move(finding));
  }
}

}  // namespace reckon::sim
