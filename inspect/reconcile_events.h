// Finding the events of one reconcile, without folding any.

#ifndef RECKON_INSPECT_RECONCILE_EVENTS_H_
#define RECKON_INSPECT_RECONCILE_EVENTS_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "log/event_log.h"
#include "model/event.pb.h"

namespace reckon {

// Whether the event continues the request of the event before it.
bool ContinuesRequest(const proto::Event& event);

// The events that bear the reconcile's number; at least one. NotFound says
// which numbers there are.
absl::StatusOr<std::vector<proto::Event>> EventsOfReconcile(const EventLog& log,
                                                            uint64_t number);

struct Burst {
  std::vector<proto::Event> events;
  // Whether it went on before the first of them, and after the last.
  bool cut_before = false;
  bool cut_after = false;
  // The actor's last request before them, or 0.
  uint64_t previous = 0;
  // The watches that it had opened by then, each once.
  std::vector<proto::Event> watches;
};

// Where no reconcile is marked: the requests that the actor of `request` sent
// around it with no restart or pause of 250 ms, up to 20 events on each side.
absl::StatusOr<Burst> BurstAround(const EventLog& log,
                                  const proto::Event& request);

}  // namespace reckon

#endif  // RECKON_INSPECT_RECONCILE_EVENTS_H_
