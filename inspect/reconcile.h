// One reconcile, with what the rest of the log says of it: what woke it, what
// its reads missed, why its writes were refused, and what it woke in turn.

#ifndef RECKON_INSPECT_RECONCILE_H_
#define RECKON_INSPECT_RECONCILE_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "engine/state.h"
#include "log/event_log.h"
#include "model/event.pb.h"

namespace reckon {

// An event and, for a write, what replay made of it.
struct FoldedEvent {
  const Change* change_or_null() const { return change ? &*change : nullptr; }

  proto::Event event;
  std::optional<Change> change;
};

// A count of events, and the first few of them.
struct SomeEvents {
  static constexpr size_t kKept = 10;
  void Add(const proto::Event& event, const Change* change);

  uint64_t count = 0;
  std::vector<FoldedEvent> first;
};

struct Reconcile {
  // How old a view was when a request was made.
  struct View {
    // What a read saw, or the version of the object that a write demanded.
    uint64_t as_of = 0;
    // The cluster's resourceVersion then.
    uint64_t head = 0;
    // The changes in between that would have shown.
    SomeEvents missed;
    // Since the first of those.
    absl::Duration age;
  };

  // A request's event, a fault that struck it, or another's write.
  struct Entry {
    FoldedEvent what;
    // Another's write to something that the reconcile had read or written.
    bool meanwhile = false;
    std::optional<View> view;
    // For AlreadyExists and NotFound: the creation or removal behind it.
    std::optional<FoldedEvent> cause;
    // Where deliveries are logged and cached reads are not: earlier changes of
    // this resource that reached the actor only after this write.
    SomeEvents unheard;
  };

  struct Wake {
    proto::ReconcileStart::Wake wake;
    // For a watch, the write that it told of.
    std::optional<FoldedEvent> write;
  };

  // 0 if the log marks no reconcile here. The entries are then a burst of the
  // actor's requests, and the wakes the last changes that it was watching.
  uint64_t number = 0;
  // Whether such a burst went on before the first entry, and after the last.
  bool cut_before = false;
  bool cut_after = false;

  // Its first and last events, of whatever type.
  proto::Event first;
  proto::Event last;
  std::vector<Wake> wakes;
  std::vector<Entry> entries;
  // Its end or its panic; failing that, the next crash or exit. For a burst,
  // only one that came before the actor's next request.
  std::optional<FoldedEvent> ending;
  // The starts of the reconciles that its writes woke.
  SomeEvents woke;
  // Those that point at one of its events.
  SomeEvents findings;
};

// Each call scans the log. NotFound and OutOfRange say what there is.
absl::StatusOr<Reconcile> ReconcileNumbered(const EventLog& log,
                                            uint64_t number);
// The reconcile that an event belongs to or, for a finding, points at.
absl::StatusOr<Reconcile> ReconcileAtEvent(const EventLog& log,
                                           uint64_t sequence);

}  // namespace reckon

#endif  // RECKON_INSPECT_RECONCILE_H_
