// What one pass over a log learns, so that any part can then be shown at once.

#ifndef RECKON_UI_RUN_INDEX_H_
#define RECKON_UI_RUN_INDEX_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/catalog_cache.h"
#include "engine/history/history.h"
#include "inspect/survey.h"
#include "log/event_log.h"
#include "ui/arrows.h"
#include "ui/mark.h"
#include "ui/object_history.h"
#include "ui/spans.h"

namespace reckon::ui {

// Sequence numbers, both included.
struct Range {
  bool Holds(uint64_t at) const { return first <= at && at <= last; }
  uint64_t size() const { return last - first + 1; }

  uint64_t first = 0;
  uint64_t last = 0;
};

// A place to replay from.
struct Checkpoint {
  const Catalog& catalog() { return *catalogs.For(moment.state); }

  Moment moment;
  CatalogCache catalogs{Release()};
  int64_t time_micros = 0;
};

struct RunIndex {
  struct Entry {
    uint64_t resource_version;  // After the event.
    uint32_t lane;
    uint32_t key;  // Among `keys`.
    Mark mark;
    bool refused;
  };
  struct Finding {
    uint64_t event;  // That reports it.
    uint64_t at;     // The event that shows it best.
  };

  // The log must outlive the index. InvalidArgument if it has no events.
  static absl::StatusOr<std::unique_ptr<RunIndex>> Of(const EventLog& log);

  const Entry& entry(uint64_t at) const { return entries[at - 1]; }

  bool IsLoaded(uint64_t at) const {
    return at >= first_loaded && at - first_loaded < loaded.size();
  }
  absl::StatusOr<proto::Event> EventAt(uint64_t at) const;
  // Keeps these events in memory for EventAt. Finding one in a log costs far
  // more than reading the next, above all in a compressed export.
  absl::Status Load(Range range);
  // Just before an event.
  absl::StatusOr<Checkpoint> Before(uint64_t at) const;
  // Moves `place` on to event `last`, visiting as Replay does.
  absl::Status Advance(
      Checkpoint& place, uint64_t last,
      absl::FunctionRef<void(const proto::Event&, const Change*)> visit) const;

  const EventLog& log;
  // All events, less those that made the new cluster or led up to a simulated
  // run, if there are any others.
  Range events;
  uint64_t bootstrap_version = 0;  // Once the new cluster was made.
  std::vector<Entry> entries;
  Survey survey;
  // Of all events, so of collections and of objects that were only asked for.
  std::vector<ObjectKey> keys;
  absl::flat_hash_map<std::string, uint32_t> key_numbers;  // By IdOf.
  std::vector<std::string> actors;  // By lane, in order of appearance.
  SpanFinder spans;
  ArrowFinder arrows;
  std::map<std::string, ObjectHistory, std::less<>> objects;  // By IdOf.
  uint64_t most_objects = 0;                                  // At one time.
  std::vector<Finding> findings;
  // Of a simulated run: "seed 2: lag, crash", or "no fault".
  std::string plan;
  std::vector<Checkpoint> checkpoints;
  uint64_t first_loaded = 0;
  std::vector<std::string> loaded;  // Serialized.
};

}  // namespace reckon::ui

#endif  // RECKON_UI_RUN_INDEX_H_
