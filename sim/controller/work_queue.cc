#include "sim/controller/work_queue.h"

#include <algorithm>

namespace reckon::sim {

void WorkQueue::Add(const NamespacedName& name, Wake wake) {
  std::vector<Wake>& wakes = waiting_[name];
  if (wakes.empty() && !active_.contains(name)) order_.push_back(name);
  const bool repeated = !wakes.empty() && wakes.back().reason == wake.reason &&
                        wakes.back().write == wake.write &&
                        wakes.back().key == wake.key;
  if (!repeated) wakes.push_back(std::move(wake));
}

std::vector<Wake> WorkQueue::Take() {
  std::vector<Wake> wakes = std::move(waiting_.extract(front()).mapped());
  active_.insert(front());
  order_.pop_front();
  return wakes;
}

void WorkQueue::Done(const NamespacedName& name,
                     const ReconcileOutcome& outcome, absl::Time now) {
  active_.erase(name);
  if (waiting_.contains(name)) order_.push_back(name);
  if (outcome.error.empty()) {
    last_retry_.erase(name);
    if (outcome.requeue_after > absl::ZeroDuration()) {
      AddAt(name, {now + outcome.requeue_after, Wake::Reason::kRequeue});
    }
  } else if (!outcome.terminal) {
    absl::Duration& delay = last_retry_[name];
    delay = std::min(std::max(2 * delay, first_retry_), longest_retry_);
    AddAt(name, {now + delay, Wake::Reason::kRetry});
  }
}

void WorkQueue::AddAt(const NamespacedName& name, Timer timer) {
  Timer& standing = timers_.try_emplace(name, timer).first->second;
  if (timer.due < standing.due) standing = timer;
}

std::optional<absl::Time> WorkQueue::NextTimer() const {
  std::optional<absl::Time> next;
  for (const auto& [name, timer] : timers_) {
    if (!next || timer.due < *next) next = timer.due;
  }
  return next;
}

void WorkQueue::FireTimers(absl::Time now) {
  for (auto timer = timers_.begin(); timer != timers_.end();) {
    if (timer->second.due > now) {
      ++timer;
      continue;
    }
    Add(timer->first, {.reason = timer->second.reason});
    timer = timers_.erase(timer);
  }
}

}  // namespace reckon::sim
