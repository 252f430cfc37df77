// LEAK: something that a controller made outlives the parent that it was for.

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "model/object.h"
#include "sim/checks/check.h"
#include "sim/checks/excuses.h"
#include "sim/checks/history.h"

namespace reckon::sim {
namespace {

int CountOf(const RunView& run, const State& state, const ObjectKey& identity,
            const ObjectKey& key) {
  int found = 0;
  state.ForEach(key.resource, key.ns, [&](const Value& each) {
    found += run.aliases().IdentityOf(
                 {key.resource, key.ns, std::string(NameOf(each))}) == identity;
  });
  return found;
}

// Whether another parent has adopted the object, or needs it too.
bool IsStillNeeded(const Evidence& evidence, const Rest& rest,
                   const ObjectKey& key) {
  for (const Value& reference :
       OwnerReferencesOf(rest.state->Get(key)).items()) {
    if (!OwnerIn(*rest.state, evidence.trace(), key, reference).is_null())
      return true;
  }
  const RunView* fresh = evidence.baseline.FreshAfter(rest.steps);
  const ObjectKey identity = evidence.run.aliases().IdentityOf(key);
  return fresh != nullptr &&
         CountOf(*fresh, *fresh->rests().back().state, identity, key) >=
             CountOf(evidence.run, *rest.state, identity, key);
}

// Why the fault-free run may keep the object on purpose; empty if it does not
// keep it, or shows no such sign.
absl::string_view WhyKept(const Baseline& baseline, const Rest& rest,
                          const ObjectKey& key, const ObjectKey& identity,
                          const ObjectKey& parent) {
  const RunView& run = baseline.fault_free();
  const Rest* same = run.RestAfter(rest.steps);
  if (same == nullptr) return "";
  // How many claims there are to keep depends on when the parent goes.
  if (HoldsData(key.resource) &&
      absl::c_any_of(run.touched(), [&](const ObjectKey& each) {
        return each.resource == key.resource &&
               !same->state->Get(each).is_null() && run.BelongsTo(each, parent);
      }))
    return "it may be kept for its data";
  if (CountOf(run, *same->state, identity, key) == 0) return "";
  for (const Effect& effect : run.trace().effects) {
    const ObjectKey* reconciled = ParentOf(run.trace(), effect);
    if (effect.change.type != Change::Type::kModified ||
        reconciled == nullptr || effect.change.key != key)
      continue;
    const Value& object = effect.after.Get(*reconciled);
    if (*reconciled != parent && reconciled->resource == parent.resource)
      return "several parents share it";
    if (object.is_null() || IsDeleting(object))
      return "the controller let go of it, and did not delete it";
  }
  return run.rests().back().state->Get(parent).is_null()
             ? ""
             : "its parent comes back, and may take it up";
}

}  // namespace

void CheckLeak(const Evidence& evidence, CheckResults& results) {
  const Trace& trace = evidence.trace();
  for (const Rest& rest : evidence.run.rests()) {
    Excuses excuses;
    excuses.AddOrphaning(evidence.scenario(), evidence.run, rest);
    excuses.AddLateCreates(evidence.run);
    for (const Effect& effect : trace.effects) {
      const Change& change = effect.change;
      const ObjectKey* parent = ParentOf(trace, effect);
      if (change.sequence > rest.sequence) break;
      if (change.type != Change::Type::kAdded || !effect.material ||
          !effect.author.is_controller() || parent == nullptr ||
          !rest.state->Get(*parent).is_null())
        continue;
      const Value& object = rest.state->Get(change.key);
      if (UidOf(object) != UidOf(change.object) || IsDeleting(object) ||
          LastWrite(trace, *parent, rest.sequence) == 0 ||
          IsStillNeeded(evidence, rest, change.key))
        continue;
      const ObjectKey identity = evidence.run.aliases().IdentityOf(change.key);
      const std::string excuse = excuses.ReasonFor(evidence.run, change.key);
      if (!excuse.empty()) {
        results.skipped.insert({Check::kLeak, NameIn(trace, identity), excuse});
        continue;
      }
      Finding& finding = results.Add(
          Finding::Of(Check::kLeak, {change.key.resource},
                      absl::StrCat(NameIn(trace, change.key), " outlives ",
                                   NameIn(trace, *parent), ", for which ",
                                   effect.author.actor, " made it"),
                      change.key, change.sequence));
      finding.actor = effect.author.actor;
      finding.judged_at = rest.sequence;
      finding.Soften(
          WhyKept(evidence.baseline, rest, change.key, identity, *parent));
    }
  }
}

}  // namespace reckon::sim
