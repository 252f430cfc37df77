// END: a state at rest differs from that of the fault-free run.

#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "sim/checks/check.h"
#include "sim/checks/excuses.h"
#include "sim/checks/history.h"
#include "sim/checks/pool.h"

namespace reckon::sim {
namespace {

using Kind = StateDifference::Kind;

// Whether the reconcile met a failure, or retries one that did.
bool FollowsFailure(const Trace& trace, uint64_t number) {
  const ReconcileRecord* reconcile = trace.FindReconcile(number);
  if (reconcile == nullptr) return false;
  const auto failed = [](const ReconcileRecord& each) {
    return each.met_failure || (each.outcome && !each.outcome->error.empty());
  };
  if (failed(*reconcile)) return true;
  for (uint64_t earlier = number - 1; earlier > 0; --earlier) {
    const ReconcileRecord& each = *trace.FindReconcile(earlier);
    if (each.actor == reconcile->actor && each.key == reconcile->key)
      return failed(each);
  }
  return false;
}

// Whether the field says something in our run, and the fault-free run never
// gives it a value except where something failed there too.
bool RecordsFailures(const Comparison& runs,
                     const StateDifference& difference) {
  const FieldChange& change = difference.change;
  if (!IsUnder(change.field, "status") &&
      !IsUnder(change.field, "metadata.annotations"))
    return false;
  // A condition says how things are now.
  if (IsUnder(change.field, "status.conditions")) return false;
  const Trace& trace = runs.theirs.trace();
  bool after_failure = false;
  for (const Effect& effect : trace.effects) {
    if (effect.change.key.resource != difference.key.resource) continue;
    for (const FieldChange& each : runs.theirs.FieldsOf(effect)) {
      if (!IsUnder(each.field, change.field) || each.after.is_null() ||
          each.after == 0 || each.after == "")
        continue;
      if (!FollowsFailure(trace, effect.author.reconcile)) return false;
      after_failure = true;
    }
  }
  // A write that first follows a failure may well have nothing to do with it.
  return change.before.is_null() || change.before == "0" ||
         (after_failure && change.before.is_int());
}

// If both runs have handled the object, a key that only one has in a handler's
// result tells the path taken: a retried create may take in the edit that an
// update handler would have seen.
bool IsKeyOfHandlerResult(const Comparison& runs,
                          const StateDifference& difference) {
  const FieldChange& change = difference.change;
  if (change.path.steps.size() < 3 ||
      change.before.is_null() == change.after.is_null())
    return false;
  const auto is_handled = [](const RunView& run, const Value& object) {
    return absl::c_any_of(run.trace().reconciles,
                          [&](const ReconcileRecord& each) {
                            return object["status"].Has(each.actor);
                          });
  };
  const RunView& with_key = change.after.is_null() ? runs.theirs : runs.ours;
  return is_handled(runs.ours, runs.our_rest.state->Get(difference.key)) &&
         is_handled(runs.theirs,
                    runs.their_rest.state->Get(difference.their_key)) &&
         IsResultOfHandler(with_key.trace(), change.path);
}

int CountCreations(const RunView& run, const Rest& rest,
                   const std::string& resource) {
  return static_cast<int>(
      absl::c_count_if(run.trace().effects, [&](const Effect& effect) {
        const Change& change = effect.change;
        return change.type == Change::Type::kAdded &&
               change.key.resource == resource &&
               change.sequence < rest.sequence;
      }));
}

class EndCheck {
 public:
  EndCheck(const Evidence& evidence, const Comparison& runs,
           CheckResults& results)
      : baseline_(evidence.baseline),
        runs_(runs),
        results_(results),
        may_miss_specs_(runs.ours.MayMissSpecs(runs.our_rest)) {}

  void Run() {
    const std::vector<StateDifference> differences = runs_.Differences();
    if (differences.empty()) return;
    excuses_.AddDivergent(baseline_.scenario(), runs_);
    excuses_.AddLateCreates(runs_.ours);
    // An evicted Pod comes back with the latest spec, out of its turn.
    if (may_miss_specs_ ||
        LostPods(runs_.ours.trace(), runs_.our_rest.sequence))
      excuses_.AddStalled(runs_, differences);
    if (may_miss_specs_) {
      excuses_.AddFrozen(baseline_, runs_.theirs, runs_.their_rest);
      excuses_.AddOrphaning(baseline_.scenario(), runs_.theirs,
                            runs_.their_rest);
      fresh_ = baseline_.FreshAfter(runs_.our_rest.steps);
      if (fresh_ != nullptr)
        from_fresh_ = Comparison{runs_.ours, runs_.our_rest, *fresh_,
                                 fresh_->rests().back()}
                          .Differences();
    }
    const std::vector<bool> pooled =
        baseline_.HasCompetitors() ? FromPool(runs_, differences)
                                   : std::vector<bool>(differences.size());
    for (size_t index = 0; index < differences.size(); ++index) {
      const StateDifference& difference = differences[index];
      if (may_miss_specs_ && MatchesFresh(difference)) continue;
      const std::string reason =
          pooled[index]
              ? "which object gets which value of a pool depends on the order"
              : WhySkipped(difference);
      Finding finding =
          runs_.FindingFor(difference, Check::kEnd, "in the fault-free run");
      if (!reason.empty()) {
        const ObjectKey identity =
            difference.kind == Kind::kMissing
                ? finding.identity
                : runs_.ours.aliases().IdentityOf(difference.key);
        results_.skipped.insert(
            {Check::kEnd,
             NameIn(runs_.ours.trace(),
                    baseline_.IsPeriodic({identity.resource, ""})
                        ? ObjectKey{identity.resource}
                        : identity),
             reason});
        continue;
      }
      finding.Soften(WhyIntended(difference));
      results_.Add(std::move(finding));
    }
  }

 private:
  // A controller that missed the specs in between may rightly end as one that
  // saw only the last.
  bool MatchesFresh(const StateDifference& difference) const {
    // How many claims a model leaves behind depends on the specs that it saw.
    if (difference.modelled && difference.kind == Kind::kMissing) return true;
    return fresh_ != nullptr &&
           absl::c_none_of(from_fresh_, [&](const StateDifference& other) {
             return other.kind == difference.kind &&
                    other.place() == difference.place();
           });
  }

  std::string WhySkipped(const StateDifference& difference) const {
    if (std::string reason = excuses_.ReasonFor(runs_, difference);
        !reason.empty())
      return reason;
    const Trace& trace = runs_.ours.trace();
    const std::string& resource = difference.key.resource;
    if (baseline_.IsPeriodic(difference.place()) ||
        (difference.kind == Kind::kField &&
         baseline_.IsPeriodic({resource, ""}))) {
      const bool too_many =
          difference.kind == Kind::kExtra && !may_miss_specs_ &&
          CountCreations(runs_.ours, runs_.our_rest, resource) >
              CountCreations(runs_.theirs, runs_.their_rest, resource);
      if (!too_many)
        return "it changes on a schedule, and a fault may delay or skip a turn";
    }
    const bool saw_other_specs =
        may_miss_specs_ ||
        Suffered(trace, ChoiceKind::kStaleRestart, runs_.our_rest.sequence);
    // A record's entries differ in their content too.
    if (saw_other_specs && (baseline_.DependsOnHistory(difference.place()) ||
                            (difference.kind == Kind::kField &&
                             baseline_.DependsOnHistory({resource, ""}) &&
                             IsRecord(difference.key)))) {
      return "it depends on which specs the controller has seen";
    }
    if (may_miss_specs_ && fresh_ == nullptr && runs_.our_rest.steps > 1 &&
        baseline_.FreshAfter(baseline_.scenario().steps.size()) != nullptr) {
      return "a step came early, and there is no run of only the last specs to "
             "compare this point with";
    }
    return "";
  }

  // Whether the controller never changes an object of that name once it is
  // made.
  bool IsRecord(const ObjectKey& key) const {
    return absl::c_none_of(
        runs_.theirs.trace().effects, [&](const Effect& effect) {
          return effect.change.key == key &&
                 effect.change.type == Change::Type::kModified &&
                 effect.author.is_controller();
        });
  }

  absl::string_view WhyIntended(const StateDifference& difference) const {
    const FieldChange& change = difference.change;
    if (change.reordered) {
      return OrderOf(change.path, change.schema) == ListOrder::kUnknown
                 ? "the order of this list may not matter"
                 : "";
    }
    if (difference.kind == Kind::kField && RecordsFailures(runs_, difference))
      return "the field may be a record of failures";
    if (difference.kind == Kind::kField &&
        IsKeyOfHandlerResult(runs_, difference))
      return "it may be what a handler last returned";
    if (difference.kind == Kind::kField && MayBeFromSequence(runs_, difference))
      return "each object has its own value there, which may come from a pool";
    return "";
  }

  const Baseline& baseline_;
  const Comparison& runs_;
  CheckResults& results_;
  const bool may_miss_specs_;
  Excuses excuses_;
  const RunView* fresh_ = nullptr;
  std::vector<StateDifference> from_fresh_;
};

}  // namespace

// A run with no choice counts too: its seed may decide the order of a map.
void CheckEnd(const Evidence& evidence, CheckResults& results) {
  if (evidence.is_baseline()) return;
  const RunView& fault_free = evidence.baseline.fault_free();
  std::pair<uint64_t, uint64_t> compared;
  for (const Rest& rest : evidence.run.rests()) {
    const Rest* same = fault_free.RestAfter(rest.steps);
    if (same == nullptr) {
      results.skipped.insert({Check::kEnd, "",
                              absl::StrCat("the fault-free run is not at rest ",
                                           evidence.run.When(rest))});
      continue;
    }
    const std::pair versions(rest.state->resource_version(),
                             same->state->resource_version());
    if (std::exchange(compared, versions) == versions) continue;
    EndCheck(evidence, {evidence.run, rest, fault_free, *same}, results).Run();
  }
}

}  // namespace reckon::sim
