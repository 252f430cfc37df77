// Appends what another cluster did to a new log. It applies no rule.

#ifndef RECKON_ENGINE_HISTORY_RECORDER_H_
#define RECKON_ENGINE_HISTORY_RECORDER_H_

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "engine/history/history.h"
#include "log/event_log.h"
#include "model/event.pb.h"
#include "model/value.h"

namespace reckon {

// After a failure it does nothing more, and Flush gives the cause.
class Recorder {
 public:
  // The log is empty, and must outlive this.
  explicit Recorder(EventLog& log) : log_(log) {}

  // Both give the event its sequence number.
  void Add(proto::Event event);
  // For an observed write: gives it the edits that make `object`, which for a
  // removal is the last state.
  void AddWrite(proto::Event event, const Value& object);

  absl::Status Flush();

  const absl::Status& status() const { return status_; }
  const State& state() const { return head_.state; }
  uint64_t sequence() const { return head_.sequence; }
  uint64_t objects() const { return objects_; }

 private:
  EventLog& log_;
  Moment head_;
  std::vector<proto::Event> pending_;
  absl::Status status_;
  uint64_t objects_ = 0;
  uint64_t last_snapshot_ = 0;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_HISTORY_RECORDER_H_
