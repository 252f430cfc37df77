#include "inspect/hot_loops.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace reckon {
namespace {

constexpr size_t kRecentEvents = 2048;
constexpr size_t kRoundsShown = 2;
// Fewer rounds after those are no loop, and are cheaper to read than a count.
constexpr size_t kFewestFolded = 5;

// Whether it changed something, or tried to and failed.
bool IsNotable(const proto::Event& event) {
  return event.has_write() || event.has_refusal() || event.has_fault() ||
         event.has_gap() || event.has_lifecycle() ||
         !event.reconcile_end().error().empty();
}

std::string SortOf(const proto::Event& event, const Change* change) {
  const proto::Key& key = event.key();
  std::string sort = absl::StrCat(
      event.outcome_case(), "\n", event.actor(), "\n", key.resource(), "\n",
      key.namespace_name(), "/", key.name(), "\n", event.ask().verb(), "\n",
      event.ask().subresource(), "\n", event.refusal().code(), "\n",
      event.fault().kind(), "\n", event.lifecycle().kind(), "\n",
      event.lifecycle().message(), "\n", IsNotable(event));
  if (event.has_step() || event.has_finding() || event.has_choice() ||
      event.has_test_start() || (event.has_gap() && !event.has_ask())) {
    absl::StrAppend(&sort, "\n", event.sequence());
  }
  if (change != nullptr) {
    absl::StrAppend(&sort, "\n", static_cast<int>(change->type));
  }
  for (const proto::Edit& edit : event.write().edits()) {
    // Its times have whole seconds, so they move in some rounds only.
    if (absl::StartsWith(edit.pointer(), "/metadata/managedFields")) continue;
    absl::StrAppend(&sort, "\n", edit.pointer());
  }
  return sort;
}

}  // namespace

size_t LoopFolder::Remember(const std::string& sort) {
  recent_.push_back(recent_counts_.try_emplace(sort).first);
  const size_t earlier = recent_.back()->second++;
  if (recent_.size() > kRecentEvents) {
    if (--recent_.front()->second == 0) recent_counts_.erase(recent_.front());
    recent_.pop_front();
  }
  return earlier;
}

void LoopFolder::Add(const proto::Event& event, const Change* change) {
  Entry entry{.event = event, .since = event.sequence()};
  if (change != nullptr) entry.change = *change;
  const std::string sort = SortOf(event, change);
  if (Remember(sort) < kRoundsShown) {
    Flush();
    emit_(entry);
    return;
  }
  if (!is_loop_) held_.push_back(entry);
  if (const auto last = latest_.find(sort); last != latest_.end()) {
    entry.count += last->second.count;
    entry.since = last->second.since;
  }
  is_loop_ |= entry.count >= kFewestFolded;
  latest_[sort] = std::move(entry);
}

void LoopFolder::Flush() {
  if (is_loop_) {
    held_.clear();
    const bool any_notable = std::any_of(
        latest_.begin(), latest_.end(),
        [](const auto& each) { return IsNotable(each.second.event); });
    for (auto& [sort, entry] : latest_) {
      folded_ += entry.count;
      if (any_notable && !IsNotable(entry.event)) continue;
      --folded_;
      held_.push_back(std::move(entry));
    }
    std::sort(held_.begin(), held_.end(),
              [](const Entry& left, const Entry& right) {
                return left.event.sequence() < right.event.sequence();
              });
  }
  for (const Entry& entry : held_) emit_(entry);
  held_.clear();
  latest_.clear();
  is_loop_ = false;
}

}  // namespace reckon
