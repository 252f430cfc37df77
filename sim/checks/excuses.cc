#include "sim/checks/excuses.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "model/object.h"
#include "sim/checks/history.h"

namespace reckon::sim {
namespace {

// Whether the kubelet or the scheduler has reported on a Pod of that parent's,
// and it does not run.
bool HasFailingPod(const RunView& run, const Rest& rest,
                   const ObjectKey& parent) {
  return absl::c_any_of(run.touched(), [&](const ObjectKey& key) {
    if (key.resource != "pods") return false;
    const Value& pod = rest.state->Get(key);
    return !pod["status"]["conditions"].empty() &&
           pod["status"]["phase"] != "Succeeded" &&
           !ConditionHolds(pod, "Ready") && run.BelongsTo(key, parent);
  });
}

}  // namespace

void Excuses::AddFrozen(const Baseline& baseline, const RunView& run,
                        const Rest& rest) {
  const Trace& trace = run.trace();
  for (size_t index = 0; index < rest.steps; ++index) {
    for (const ObjectKey& key : trace.steps[index].keys) {
      const Value& object = rest.state->Get(key);
      if (IsDeleting(object)) {
        reasons_.emplace(key, NameIn(trace, key) + " is left terminating");
      } else if (baseline.IsPaused(object)) {
        reasons_.emplace(key, NameIn(trace, key) + " is paused");
      }
    }
  }
}

void Excuses::AddOrphaning(const Scenario& scenario, const RunView& run,
                           const Rest& rest) {
  for (size_t index = 0; index < rest.steps; ++index) {
    if (!scenario.steps[index].orphans()) continue;
    for (const ObjectKey& key : run.trace().steps[index].keys) {
      reasons_.emplace(key, NameIn(run.trace(), key) +
                                " was deleted without its dependents");
    }
  }
}

void Excuses::AddDivergent(const Scenario& scenario, const Comparison& runs) {
  const Trace& ours = runs.ours.trace();
  const Trace& theirs = runs.theirs.trace();
  for (size_t index = 0;
       index < std::min(runs.our_rest.steps, runs.their_rest.steps); ++index) {
    const StepRecord& one = ours.steps[index];
    const StepRecord& other = theirs.steps[index];
    // An object that is deleted before a controller has made it is gone all the
    // same.
    if (scenario.steps[index].kind == Step::Kind::kDelete ||
        scenario.steps[index].kind == Step::Kind::kEvict)
      continue;
    if (one.accepted == other.accepted && one.created == other.created &&
        IsDeleting(one.result) == IsDeleting(other.result))
      continue;
    const std::string reason = absl::StrCat(
        "step ", index + 1,
        " met another object than in the run that this is compared with");
    AddFamily(runs.ours, one.key, reason);
    AddFamily(runs.theirs, other.key, reason);
  }
  for (const Departure& departure : ours.departures) {
    if (departure.kind != ChoiceKind::kWebhookDown) continue;
    const auto write =
        std::find_if(ours.exchanges.begin(), ours.exchanges.end(),
                     [&](const Exchange& each) {
                       return each.sequence > departure.sequence;
                     });
    if (write != ours.exchanges.end() && write->ok()) {
      AddFamily(runs.ours, write->key,
                "a webhook that may be ignored was down");
    }
  }
}

void Excuses::AddLateCreates(const RunView& run) {
  const Trace& trace = run.trace();
  for (const Effect& effect : trace.effects) {
    const ObjectKey* parent = ParentOf(trace, effect);
    if (parent == nullptr || !IsLateCreate(trace, effect.change)) continue;
    const Value& object = effect.after.Get(*parent);
    if (object.is_null() || IsDeleting(object))
      reasons_.emplace(effect.change.key,
                       "its create landed after its parent's delete");
  }
}

void Excuses::AddStalled(const Comparison& runs,
                         const std::vector<StateDifference>& differences) {
  const Trace& trace = runs.ours.trace();
  for (size_t index = 0; index < runs.our_rest.steps; ++index) {
    const StepRecord& step = trace.steps[index];
    // Only an edit starts a rollout.
    if (!step.accepted || step.created) continue;
    const auto is_workload = [&](const StateDifference& each) {
      return RunsPods(each.key.resource) &&
             (runs.ours.BelongsTo(each.key, step.key) ||
              runs.theirs.BelongsTo(each.their_key, step.key));
    };
    // One workload object is edited in one write, which nothing holds up.
    const auto has_sibling = [&](const StateDifference& each) {
      return each.key.resource == "pods" ||
             absl::c_any_of(runs.ours.touched(), [&](const ObjectKey& key) {
               return key != each.key && RunsPods(key.resource) &&
                      !runs.ours.IsModelled(key) &&
                      runs.ours.BelongsTo(key, step.key);
             });
    };
    if (absl::c_any_of(differences,
                       [&](const StateDifference& each) {
                         return is_workload(each) && has_sibling(each);
                       }) &&
        HasFailingPod(runs.ours, runs.our_rest, step.key) &&
        HasFailingPod(runs.theirs, runs.their_rest, step.key)) {
      reasons_.emplace(
          step.key,
          absl::StrCat("a Pod that is not ready holds up the rollout of ",
                       NameIn(trace, step.key)));
    }
  }
}

void Excuses::AddFamily(const RunView& run, const ObjectKey& key,
                        const std::string& reason) {
  reasons_.emplace(key, reason);
  for (const ObjectKey& ancestor : run.AncestorsOf(key))
    reasons_.emplace(ancestor, reason);
}

std::string Excuses::ReasonFor(const RunView& run, const ObjectKey& key) const {
  if (reasons_.empty()) return "";
  std::vector<ObjectKey> line = run.AncestorsOf(key);
  // If a driver marks no reconciles, an object with no owner may be for any
  // that its controller reads.
  const Effect* creation = run.CreationOf(key);
  if (line.empty() && creation != nullptr && creation->author.is_controller()) {
    for (const auto& [excused, reason] : reasons_) {
      if (run.trace().resources_read.contains(excused.resource)) return reason;
    }
  }
  line.push_back(key);
  for (const ObjectKey& each : line) {
    if (const auto found = reasons_.find(each); found != reasons_.end())
      return found->second;
  }
  return "";
}

std::string Excuses::ReasonFor(const Comparison& runs,
                               const StateDifference& difference) const {
  const std::string reason = ReasonFor(runs.ours, difference.key);
  return reason.empty() ? ReasonFor(runs.theirs, difference.their_key) : reason;
}

}  // namespace reckon::sim
