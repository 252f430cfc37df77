#include "inspect/reconcile_events.h"

#include <algorithm>
#include <deque>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "engine/actor_parts.h"
#include "model/base/check.h"

namespace reckon {
namespace {

using proto::Event;

// client-go's default rate limit spaces requests by 200 ms.
constexpr absl::Duration kPause = absl::Milliseconds(250);
constexpr size_t kEventsEachSide = 20;

}  // namespace

bool ContinuesRequest(const Event& event) {
  return !event.has_ask() && (event.has_write() || event.has_refusal());
}

absl::StatusOr<std::vector<Event>> EventsOfReconcile(const EventLog& log,
                                                     uint64_t number) {
  std::vector<Event> events;
  uint64_t highest = 0;
  RECKON_RETURN_IF_ERROR(log.Scan(1, [&](const Event& event) {
    highest = std::max(highest, event.reconcile());
    if (number == 0 || event.reconcile() != number) return true;
    events.push_back(event);
    return !event.has_reconcile_end();
  }));
  if (!events.empty()) return events;
  return absl::NotFoundError(absl::StrCat(
      "there is no reconcile #", number, ": ",
      highest > 0 ? absl::StrCat("the log has #1 to #", highest)
                  : "this log marks none, so name an event, such as @30"));
}

absl::StatusOr<Burst> BurstAround(const EventLog& log, const Event& request) {
  Burst burst;
  std::deque<Event> events;
  std::set<std::string> watched;
  size_t after = 0;
  // An event has the time at which its request arrived. One that waited for a
  // webhook was answered no sooner than the latest of those logged before it.
  absl::Time latest = absl::InfinitePast();
  absl::Time answered = latest;
  RECKON_RETURN_IF_ERROR(log.Scan(1, [&](const Event& event) {
    const bool is_past = event.sequence() > request.sequence();
    const absl::Time arrived = absl::FromUnixMicros(event.time_micros());
    const bool paused = !events.empty() && arrived - answered >= kPause;
    latest = std::max(latest, arrived);
    if (is_past && paused) return false;
    if (WithoutPart(event.actor()) != WithoutPart(request.actor()) ||
        event.reconcile() != 0)
      return true;
    if (event.has_lifecycle() &&
        event.lifecycle().kind() == proto::Lifecycle::STARTED) {
      if (is_past) return false;
      burst = {};
      events.clear();
      watched.clear();
    }
    if (!event.has_ask() && !ContinuesRequest(event)) return true;
    // Watches fill caches in the background.
    if (event.ask().verb() == proto::Ask::WATCH &&
        event.sequence() != request.sequence()) {
      if (!is_past && event.has_read() &&
          watched
              .insert(absl::StrCat(
                  event.key().resource(), "\n", event.key().namespace_name(),
                  "\n", event.key().name(), "\n", event.ask().label_selector(),
                  "\n", event.ask().field_selector()))
              .second) {
        burst.watches.push_back(event);
      }
      return true;
    }
    if (is_past) {
      burst.cut_after = ++after > kEventsEachSide;
      if (burst.cut_after) return false;
    } else if (paused) {
      burst.previous = events.back().sequence();
      burst.cut_before = false;
      events.clear();
    } else if (events.size() > kEventsEachSide) {
      burst.previous = events.front().sequence();
      burst.cut_before = true;
      events.pop_front();
    }
    events.push_back(event);
    answered = latest;
    return true;
  }));
  burst.events.assign(events.begin(), events.end());
  return burst;
}

}  // namespace reckon
