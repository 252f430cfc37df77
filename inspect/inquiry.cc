#include "inspect/inquiry.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/actor_parts.h"
#include "inspect/describe.h"
#include "model/base/check.h"
#include "model/object.h"

namespace reckon {

absl::Status Inquiry::Read(uint64_t last_event) {
  if (last_event <= moment_.sequence) return absl::OkStatus();
  RECKON_RETURN_IF_ERROR(Replay(
      log_, moment_, [&](const proto::Event& event, const Change* change) {
        lifetimes_.Add(event, change);
        return event.sequence() < last_event;
      }));
  dependents_.clear();
  moment_.state.ForAll([&](const ObjectKey& key, const Value& object) {
    for (const Value& owner : OwnerReferencesOf(object).items()) {
      dependents_[owner["uid"].copy_string()].push_back(lifetimes_.Find(key));
    }
  });
  return absl::OkStatus();
}

proto::Event Inquiry::EventAt(uint64_t sequence) {
  proto::Event found;
  if (sequence == 0) return found;
  status_.Update(log_.Scan(sequence, [&](const proto::Event& event) {
    found = event;
    return false;
  }));
  return found;
}

Reconcile Inquiry::ReconcileAt(uint64_t sequence) {
  if (reconciles_.contains(sequence)) return reconciles_.at(sequence);
  absl::StatusOr<Reconcile> found = ReconcileAtEvent(log_, sequence);
  if (absl::IsDataLoss(found.status())) status_.Update(found.status());
  return reconciles_[sequence] = std::move(found).value_or(Reconcile());
}

std::vector<const Lifetime*> Inquiry::DependentsOf(
    const Lifetime& owner) const {
  const auto found = dependents_.find(std::string(UidOf(owner.object)));
  if (found == dependents_.end()) return {};
  return found->second;
}

std::string Inquiry::Name(const ObjectKey& key) const {
  return DescribeKey(key, *survey_.catalog());
}

std::string Inquiry::Who(uint64_t sequence) {
  const proto::Event event = EventAt(sequence);
  return event.actor() == kUnrecordedActor ? "someone unrecorded"
                                           : DescribeAuthor(event);
}

std::string Inquiry::What(const proto::Event& event,
                          const Change* change) const {
  const std::string what = DescribeEvent(event, change, *survey_.catalog());
  const std::string who = DescribeActor(event.actor(), event.reconcile());
  return who.empty() || who == kUnrecordedActor ? what
                                                : absl::StrCat(who, " ", what);
}

}  // namespace reckon
