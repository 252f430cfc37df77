// How an event moves its log's resourceVersion.

#ifndef RECKON_MODEL_EVENT_VERSION_H_
#define RECKON_MODEL_EVENT_VERSION_H_

#include <algorithm>
#include <cstdint>

#include "model/event.pb.h"

namespace reckon {

// The log's resourceVersion after the event. In an imported log it is the
// highest that the cluster has given out so far, and so may skip or stand
// still.
inline uint64_t VersionAfter(const proto::Event& event, uint64_t before) {
  if (!event.has_write()) return before;
  if (!event.write().has_observed()) return before + 1;
  const proto::Observed& observed = event.write().observed();
  return observed.other_store() ? before
                                : std::max(before, observed.resource_version());
}

}  // namespace reckon

#endif  // RECKON_MODEL_EVENT_VERSION_H_
