#include "drivers/command/hidden_timers.h"

#include <algorithm>

namespace reckon {

void HiddenTimers::Expect(const std::string& retry, absl::Time now) {
  expected_[retry] = now;
}

void HiddenTimers::Saw(const std::string& retry, absl::Time now) {
  if (expected_.erase(retry) > 0) last_retry_ = now;
}

void HiddenTimers::Worked(absl::Time from, absl::Time until) {
  work_.emplace_back(from, until);
}

absl::Duration HiddenTimers::Quiet(absl::Time since) const {
  absl::Time from = std::max(since, last_retry_);
  absl::Time end = from + quiet_;
  for (const auto& [retry, refused_at] : expected_) {
    if (refused_at + backoff_ <= end) continue;
    from = std::max(since, refused_at);
    end = refused_at + backoff_;
  }
  absl::Duration work;
  absl::Duration later_work;
  for (auto each = work_.rbegin(); each != work_.rend() && each->second > since;
       ++each) {
    work += each->second - each->first;
    if (each->second > from) later_work = work;
  }
  // A process that is refused for ever must still settle.
  return std::min(end - since + later_work, backoff_ + quiet_ + work);
}

}  // namespace reckon
