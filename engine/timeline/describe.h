// Events in words, one line each. The text is Printable, and never holds a
// Secret's values.

#ifndef RECKON_ENGINE_TIMELINE_DESCRIBE_H_
#define RECKON_ENGINE_TIMELINE_DESCRIBE_H_

#include <string>

#include "engine/catalog.h"
#include "engine/state.h"
#include "log/event_log.h"

namespace reckon {

// What the event's actor did: `patched Deployment default/web: spec.replicas
// 1 -> 3`. `change` is as Replay gives it. The catalog only names kinds, so it
// may be of any moment.
std::string DescribeEvent(const proto::Event& event, const Change* change,
                          const Catalog& catalog);

// The description after the event's address, resourceVersion, time of day in
// UTC, and actor with its reconcile, in columns under TimelineHeading.
std::string TimelineLine(const proto::Event& event, const Change* change,
                         const Catalog& catalog);
std::string TimelineHeading();

// Whether the event is part of making a new cluster.
bool IsBootstrap(const proto::Event& event);

}  // namespace reckon

#endif  // RECKON_ENGINE_TIMELINE_DESCRIBE_H_
