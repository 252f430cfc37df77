// A watch: a cursor that moves along the log.

#ifndef RECKON_ENGINE_WATCH_H_
#define RECKON_ENGINE_WATCH_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/request.h"
#include "model/value.h"

namespace reckon {

class Catalog;

struct WatchEvent {
  enum class Type { kAdded, kModified, kDeleted, kBookmark, kError };

  // "ADDED" and so on.
  absl::string_view type_name() const;

  Type type = Type::kAdded;
  Value object;  // A Status for an error.
  // The write that it tells of; 0 for initial events, bookmarks and errors.
  uint64_t sequence = 0;
};

// Plain data, which Engine::OpenWatch fills in and Engine::Poll moves on.
struct Watch {
  Request request;
  // Every change up to here has been given.
  uint64_t resource_version = 0;
  // Whether the objects that exist at `resource_version` are still to be given.
  bool initial_events_due = false;
  // After an error, or once its kind is no longer served.
  bool ended = false;
  // The last one that served its kind, for the events that outlast the kind.
  std::shared_ptr<const Catalog> catalog;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_WATCH_H_
