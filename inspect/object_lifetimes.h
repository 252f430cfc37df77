// The events that mattered to each object of a log, up to one moment.

#ifndef RECKON_INSPECT_OBJECT_LIFETIMES_H_
#define RECKON_INSPECT_OBJECT_LIFETIMES_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/state.h"
#include "log/event_log.h"
#include "model/object_key.h"
#include "model/value.h"

namespace reckon {

// Events are named by their sequence numbers, and 0 is none.
using EventsByName = std::map<std::string, uint64_t, std::less<>>;

// Events of one sort in a row, such as failures with no success since.
struct Streak {
  void Add(uint64_t event) {
    last = event;
    ++count;
  }

  uint64_t last = 0;
  size_t count = 0;
};

// One object from its creation to its removal. Its name may have other lives.
struct Lifetime {
  ObjectKey key;
  Value object;  // Its last state.
  uint64_t created = 0;
  uint64_t deleted = 0;  // The first delete.
  uint64_t removed = 0;
  uint64_t spec_changed = 0;  // Its generation moved.
  uint64_t status_changed = 0;
  // Who added each finalizer, and who gave each condition its status or reason.
  EventsByName finalizers;
  EventsByName conditions;
  // The last change to an owner's spec between its creation and deletion.
  uint64_t owner_changed = 0;
  uint64_t status_dropped = 0;  // Since its status last changed.
  uint64_t warning = 0;         // A Kubernetes Event of that type.
  Streak refused_dependents;
  // Its last writes with no pause between them.
  Streak rapid_writes;
  int64_t written_micros = 0;
};

// What went on around one name, whether or not an object had it.
struct Attempts {
  Streak refused_writes;
  uint64_t reconciled = 0;  // The start of the last reconcile.
  Streak failed_reconciles;
  std::vector<uint64_t> findings;
};

struct ActorTrace {
  uint64_t last_request = 0;
  uint64_t last_refusal = 0;  // But for NotFound and conflicts.
  uint64_t stopped = 0;       // Unless it has started again.
};

class ObjectLifetimes {
 public:
  // Give it every event from the first, as Replay does.
  void Add(const proto::Event& event, const Change* change);

  // These give null, or an empty record, for what the log does not have.
  // Of the lives of a name, `back` 0 is the latest.
  const Lifetime* Find(const ObjectKey& key, size_t back = 0) const;
  const Lifetime* FindUid(absl::string_view uid) const;
  Attempts AttemptsOn(const ObjectKey& key) const;
  ActorTrace TraceOf(const std::string& actor) const;
  // The simulator's last choice or fault between two events.
  uint64_t LastDisturbance(uint64_t after, uint64_t before) const;

 private:
  void AddWrite(const proto::Event& event, const Change& change);
  void AddRefusal(const proto::Event& event, const ObjectKey& key);
  Lifetime* Mutable(absl::string_view uid) const;

  std::deque<Lifetime> lifetimes_;
  std::map<ObjectKey, std::vector<Lifetime*>> by_key_;
  std::map<std::string, Lifetime*, std::less<>> by_uid_;
  std::map<ObjectKey, Attempts> attempts_;
  std::map<std::string, ActorTrace> actors_;
  std::vector<uint64_t> disturbances_;
};

}  // namespace reckon

#endif  // RECKON_INSPECT_OBJECT_LIFETIMES_H_
