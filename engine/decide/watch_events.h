// What a watcher is told of a state, and of the changes after it.

#ifndef RECKON_ENGINE_DECIDE_WATCH_EVENTS_H_
#define RECKON_ENGINE_DECIDE_WATCH_EVENTS_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "engine/kind.h"
#include "engine/watch.h"
#include "model/api_status.h"

namespace reckon {

// The context's request is the watch.

// ADDED for each object in the context's state, and for a streaming list the
// bookmark that closes them.
ApiStatus AddInitialEvents(const Kind& kind, Context& context,
                           std::vector<WatchEvent>& events);

// `changes` are to objects of this kind in the watched namespace.
ApiStatus AddChangeEvents(const Kind& kind, Context& context,
                          absl::Span<const Change> changes,
                          std::vector<WatchEvent>& events);

WatchEvent BookmarkAt(const Kind& kind, uint64_t resource_version);

}  // namespace reckon

#endif  // RECKON_ENGINE_DECIDE_WATCH_EVENTS_H_
