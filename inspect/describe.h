// Events in words, one line each. The text is Printable.

#ifndef RECKON_INSPECT_DESCRIBE_H_
#define RECKON_INSPECT_DESCRIBE_H_

#include <cstdint>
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

// What precedes that in a line: the event's address, resourceVersion, time of
// day in UTC, and actor with its reconcile, in columns under TimelineHeading.
std::string TimelineLead(const proto::Event& event, const Change* change);
std::string TimelineHeading();

// "Deployment default/web", or "deployments in default". Not yet Printable.
std::string DescribeKey(const ObjectKey& key, const Catalog& catalog);
// "website #3", with the reconcile if there is one. Not yet Printable.
std::string DescribeActor(const std::string& actor, uint64_t reconcile);
// The same for whoever made an event's changes. "alice or earlier" says that
// they may include some that an audit log did not record.
std::string DescribeAuthor(const proto::Event& write);
// A change's resourceVersion, or "?" if it was not recorded.
std::string DescribeVersion(uint64_t resource_version);

// Whether the event is part of making a new cluster.
bool IsBootstrap(const proto::Event& event);

}  // namespace reckon

#endif  // RECKON_INSPECT_DESCRIBE_H_
