// The stretches of a run that a lane shows as bars.

#ifndef RECKON_UI_SPANS_H_
#define RECKON_UI_SPANS_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "log/event_log.h"
#include "ui/mark.h"

namespace reckon::ui {

struct Span {
  enum class Kind {
    kReconcile,
    kFailedReconcile,
    // From a write until its watch event reaches the actor's cache.
    kLag,
    // From a process's crash until it starts again.
    kDown,
  };

  Kind kind;
  uint32_t lane;
  uint64_t from;
  uint64_t to;  // Past any event, for a process that stays down.
  uint64_t reconcile = 0;
};

class SpanFinder {
 public:
  // Give it every event in order.
  void Add(const proto::Event& event, Mark mark, uint32_t lane);

  const std::vector<Span>& spans() const { return spans_; }
  // The event at which a reconcile began; 0 if there is no such reconcile.
  uint64_t BeginningOf(uint64_t reconcile) const;

 private:
  void AddLag(uint32_t lane, uint64_t from, uint64_t to);

  std::vector<Span> spans_;
  // Indexes into `spans_`: by reconcile, and the latest by lane.
  std::map<uint64_t, size_t> reconciles_;
  std::map<uint32_t, size_t> lags_;
  std::map<uint32_t, size_t> outages_;
};

}  // namespace reckon::ui

#endif  // RECKON_UI_SPANS_H_
