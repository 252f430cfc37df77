#include "server/api/write_spacing.h"

#include <algorithm>

#include "model/object.h"

namespace reckon {

void WriteSpacing::Observe(const Change& change, absl::Time now) {
  Forget(now);
  const bool all = scope_ == Scope::kAllWrites;
  const bool gone = change.type == Change::Type::kDeleted;
  absl::Time sent = holds_.empty() ? now : holds_.back().until;
  if (const auto last = sent_at_.find(change.key);
      last != sent_at_.end() && (all || gone)) {
    if (const absl::Time due = last->second + kGap;
        due > sent && due <= now + kMaxLag) {
      holds_.push_back({change.resource_version, due});
      sent = due;
    }
  }
  if (all ||
      (!gone && IsDeleting(change.object) && !IsDeleting(change.previous))) {
    sent_at_[change.key] = sent;
    sent_in_order_.emplace_back(sent, change.key);
  }
}

void WriteSpacing::Forget(absl::Time now) {
  while (!holds_.empty() && holds_.front().until <= now) holds_.pop_front();
  while (!sent_in_order_.empty() &&
         sent_in_order_.front().first + kGap <= now) {
    const auto& [time, key] = sent_in_order_.front();
    if (const auto last = sent_at_.find(key);
        last != sent_at_.end() && last->second == time)
      sent_at_.erase(last);
    sent_in_order_.pop_front();
  }
}

std::optional<WriteSpacing::Hold> WriteSpacing::FirstHold(
    absl::Time now) const {
  const auto first = std::partition_point(
      holds_.begin(), holds_.end(),
      [now](const Hold& hold) { return hold.until <= now; });
  return first == holds_.end() ? std::nullopt : std::optional(*first);
}

absl::Time WriteSpacing::EndOfHoldsAfter(uint64_t resource_version) const {
  return !holds_.empty() && holds_.back().resource_version > resource_version
             ? holds_.back().until
             : absl::InfinitePast();
}

}  // namespace reckon
