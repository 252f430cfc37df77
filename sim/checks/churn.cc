// CHURN: an object is created or deleted more often than in the fault-free run.

#include <map>

#include "absl/strings/str_cat.h"
#include "model/object.h"
#include "sim/checks/check.h"
#include "sim/checks/history.h"

namespace reckon::sim {
namespace {

struct Tally {
  int count = 0;
  // The last one that a controller made, if any.
  const Effect* by_controller = nullptr;
};
// By identity, and by whether they are deletes.
using Tallies = std::map<std::pair<ObjectKey, bool>, Tally>;

bool BeginsDeletion(const Change& change) {
  return change.type != Change::Type::kAdded && !IsDeleting(change.previous) &&
         (change.type == Change::Type::kDeleted || IsDeleting(change.object));
}

bool IsGoing(const Value& object) {
  return object.is_null() || IsDeleting(object);
}

// Any controller with a cache makes these, and they do no harm once removed:
// an object for a parent that has just gone, or for a spec in an old view.
bool IsUnavoidable(const Trace& trace, const Effect& creation) {
  const Change& change = creation.change;
  if (!creation.author.is_controller() ||
      UidOf(trace.at_rest->Get(change.key)) == UidOf(change.object)) {
    return false;
  }
  for (const Value& reference : OwnerReferencesOf(change.object).items()) {
    if (IsGoing(OwnerIn(creation.after, trace, change.key, reference))) {
      return true;
    }
  }
  const ObjectKey* parent = ParentOf(trace, creation);
  return creation.author.origin.stale_view ||
         (parent != nullptr && IsGoing(creation.after.Get(*parent)));
}

// The UIDs of the objects that do not count.
std::set<absl::string_view> Excused(const Trace& trace) {
  std::set<absl::string_view> excused;
  std::map<absl::string_view, uint64_t> made_in;
  for (const Effect& effect : trace.effects) {
    const absl::string_view uid = UidOf(effect.change.object);
    if (effect.change.type == Change::Type::kAdded) {
      made_in[uid] = effect.author.reconcile;
      if (IsUnavoidable(trace, effect)) excused.insert(uid);
    } else if (BeginsDeletion(effect.change) && effect.author.reconcile != 0 &&
               made_in[uid] == effect.author.reconcile) {
      excused.insert(uid);  // The reconcile that made it took it back.
    }
  }
  return excused;
}

Tallies Count(const Trace& trace, const Noise& noise,
              const std::set<absl::string_view>& excused) {
  const Aliases aliases(trace, noise);
  Tallies tallies;
  for (const Effect& effect : trace.effects) {
    const Change& change = effect.change;
    const bool deletes = BeginsDeletion(change);
    if (effect.phase != Phase::kScenario || !effect.material ||
        (change.type != Change::Type::kAdded && !deletes) ||
        excused.contains(UidOf(change.object))) {
      continue;
    }
    Tally& tally = tallies[{aliases.IdentityOf(change.key), deletes}];
    ++tally.count;
    if (effect.author.is_controller()) tally.by_controller = &effect;
  }
  return tallies;
}

std::string Times(int count) {
  if (count == 0) return "never";
  return count == 1 ? "once" : absl::StrCat(count, " times");
}

}  // namespace

void CheckChurn(const Evidence& evidence, Findings& findings) {
  if (&evidence.trace == &evidence.plain || !evidence.IsComparable()) return;
  const Trace& trace = evidence.trace;
  // A spec that comes sooner may rightly cost more, as when a bad image reaches
  // every member before the first has shown it to be bad.
  if (evidence.HasEarlyStep()) return;
  Tallies expected = Count(evidence.plain, evidence.noise, {});
  const Tallies tallies = Count(trace, evidence.noise, Excused(trace));
  // Deletes first: they are what loses data.
  for (const bool deletes : {true, false}) {
    for (const auto& [what, tally] : tallies) {
      const ObjectKey& identity = what.first;
      if (what.second != deletes || tally.by_controller == nullptr ||
          tally.count <= expected[what].count) {
        continue;
      }
      const absl::string_view done = deletes ? "deleted" : "created";
      const Change& change = tally.by_controller->change;
      findings.push_back(
          {absl::StrCat("CHURN/", identity.resource, "/", done),
           absl::StrCat(NameIn(trace, identity), " is ", done, " ",
                        Times(tally.count), ", but ",
                        Times(expected[what].count), " in the fault-free run"),
           change.key, change.sequence});
    }
  }
}

}  // namespace reckon::sim
