// LEAK: something that a controller made outlives the parent that it was for.

#include "absl/strings/str_cat.h"
#include "model/object.h"
#include "sim/checks/check.h"
#include "sim/checks/history.h"

namespace reckon::sim {
namespace {

bool WasDeleted(const Trace& trace, const ObjectKey& key) {
  return trace.at_rest->Get(key).is_null() && LastWrite(trace, key) != 0;
}

// Whether another parent has adopted the object, or needs it too.
bool IsStillNeeded(const Evidence& evidence, const ObjectKey& key,
                   const Value& object) {
  const Trace& trace = evidence.trace;
  for (const Value& reference : OwnerReferencesOf(object).items()) {
    if (!OwnerIn(*trace.at_rest, trace, key, reference).is_null()) return true;
  }
  if (evidence.fresh == nullptr) return false;
  const ObjectKey identity = Aliases(trace, evidence.noise).IdentityOf(key);
  const Aliases fresh_aliases(*evidence.fresh, evidence.noise);
  const auto count = [&](const Trace& run, const Aliases& aliases) {
    int found = 0;
    run.at_rest->ForEach(key.resource, key.ns, [&](const Value& each) {
      found += aliases.IdentityOf({key.resource, key.ns,
                                   std::string(NameOf(each))}) == identity;
    });
    return found;
  };
  return count(*evidence.fresh, fresh_aliases) >=
         count(trace, Aliases(trace, evidence.noise));
}

}  // namespace

void CheckLeak(const Evidence& evidence, Findings& findings) {
  const Trace& trace = evidence.trace;
  if (!trace.at_rest || Orphans(evidence.scenario)) return;
  for (const Effect& effect : trace.effects) {
    const Change& change = effect.change;
    const ObjectKey* parent = ParentOf(trace, effect);
    if (change.type != Change::Type::kAdded || !effect.material ||
        !effect.author.is_controller() || parent == nullptr) {
      continue;
    }
    const Value& object = trace.at_rest->Get(change.key);
    if (UidOf(object) != UidOf(change.object) || IsDeleting(object) ||
        !WasDeleted(trace, *parent) ||
        IsStillNeeded(evidence, change.key, object)) {
      continue;
    }
    findings.push_back({absl::StrCat("LEAK/", change.key.resource),
                        absl::StrCat(NameIn(trace, change.key), " outlives ",
                                     NameIn(trace, *parent), ", for which ",
                                     effect.author.actor, " made it"),
                        change.key, change.sequence});
  }
}

}  // namespace reckon::sim
