// The Kubernetes release and the settings that a log's first event records.

#ifndef RECKON_ENGINE_HISTORY_CLUSTER_SETUP_H_
#define RECKON_ENGINE_HISTORY_CLUSTER_SETUP_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "engine/settings.h"
#include "log/event_log.h"

namespace reckon {

struct ClusterSetup {
  Release release;
  // As the cluster was made; a later writer may use others. Absent if the log
  // does not say.
  std::optional<Settings> settings;
};

// For the first event of a new log.
void RecordSetup(const Settings& settings, proto::Event& event);
// A log that records no release is of 1.34. It is an error if this build lacks
// the release.
absl::StatusOr<ClusterSetup> ReadSetup(const EventLog& log);
// For reading a log, which the newest kinds will do for in that case.
Release ReleaseToRead(const EventLog& log);

}  // namespace reckon

#endif  // RECKON_ENGINE_HISTORY_CLUSTER_SETUP_H_
