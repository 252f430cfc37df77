#include "sim/search/nearby.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace reckon::sim {
namespace {

constexpr size_t kMostSchedulesInRealTime = 10;

bool IsWrite(const ActionId& action) {
  using Verb = ActionId::Verb;
  constexpr Verb kWrites[] = {
      Verb::kCreate, Verb::kUpdate,           Verb::kPatch,
      Verb::kDelete, Verb::kDeleteCollection, Verb::kCall};
  return absl::c_linear_search(kWrites, action.verb);
}

int Likeness(const Choice& one, const Choice& other) {
  const ActionId& a = one.at;
  const ActionId& b = other.at;
  return 8 * (a.key.resource == b.key.resource &&
              one.resource == other.resource) +
         4 * (a.verb == b.verb) +
         2 * (a.subresource == b.subresource && one.amount == other.amount) +
         (a.key.name == b.key.name) + (a.actor == b.actor) +
         (a.occurrence == b.occurrence);
}

// What was renamed for one choice was renamed for the others too.
void Rename(const ActionId& from, const ActionId& to, ActionId& action) {
  if (action.key.resource == from.key.resource &&
      action.key.name == from.key.name)
    action.key = to.key;
  if (!from.actor.empty() && action.actor == from.actor && !to.actor.empty())
    action.actor = to.actor;
}

}  // namespace

const Finding* Recurrence(const std::string& name, const Findings& findings) {
  auto found = absl::c_find_if(
      findings, [&](const Finding& each) { return each.name == name; });
  if (found == findings.end()) {
    found = absl::c_find_if(findings, [&](const Finding& each) {
      const bool same_check =
          absl::StartsWith(name, kCheckNames[each.check]) &&
          (each.check == Check::kPanic || each.check == Check::kSettle);
      return each.level == Level::kFailure &&
             (same_check ||
              absl::StrContains(name + "/",
                                absl::StrCat("/", each.key.resource, "/")));
    });
  }
  return found == findings.end() ? nullptr : &*found;
}

absl::StatusOr<Nearby> SearchNearby(Simulator& simulator, const Plan& plan,
                                    const std::vector<Choice>& unfired,
                                    const std::string& finding,
                                    size_t most_schedules) {
  const Choice& lost = unfired.front();
  Plan before = plan;
  std::erase_if(before.choices, [&](const Choice& each) {
    return absl::c_linear_search(unfired, each);
  });
  RECKON_ASSIGN_OR_RETURN(std::vector<SingleFault> faults,
                          simulator.FaultsAfter(before));
  std::erase_if(faults, [&](const SingleFault& each) {
    return each.choices.size() > 1 ||
           (IsWrite(lost.at) && !IsWrite(each.choices[0].at));
  });
  // If nothing can meet that kind of fault any more, the others must do.
  if (absl::c_any_of(faults, [&](const SingleFault& each) {
        return each.choices[0].kind == lost.kind;
      })) {
    std::erase_if(faults, [&](const SingleFault& each) {
      return each.choices[0].kind != lost.kind;
    });
  }
  absl::c_stable_sort(faults, [&](const SingleFault& a, const SingleFault& b) {
    return Likeness(lost, a.choices[0]) > Likeness(lost, b.choices[0]);
  });
  faults.resize(std::min(faults.size(), simulator.driver().real_time()
                                            ? kMostSchedulesInRealTime
                                            : most_schedules));
  Nearby nearby;
  for (const SingleFault& fault : faults) {
    const Choice& found = fault.choices[0];
    Plan near = before;
    near.choices.push_back(found);
    for (Choice other : absl::MakeSpan(unfired).subspan(1)) {
      Rename(lost.at, found.at, other.at);
      Rename(lost.at, found.at, other.until);
      near.choices.push_back(std::move(other));
    }
    RECKON_ASSIGN_OR_RETURN(Run run, simulator.RunPlanSafely(near));
    nearby.schedules += absl::c_any_of(run.choices(), [&](const Choice& each) {
      return each.kind == found.kind && each.at == found.at;
    });
    if (Recurrence(finding, run.findings) == nullptr) continue;
    nearby.run = std::move(run);
    break;
  }
  return nearby;
}

}  // namespace reckon::sim
