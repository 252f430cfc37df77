// Snapshots: states that are kept beside a log's events, to shorten a replay.
// docs/log-format.md gives their form.

#ifndef RECKON_ENGINE_HISTORY_SNAPSHOT_H_
#define RECKON_ENGINE_HISTORY_SNAPSHOT_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/state.h"

namespace reckon {

std::string EncodeSnapshot(const State& state);

// Neighbours that are alike come to share what they have in common.
absl::StatusOr<State> DecodeSnapshot(absl::string_view text,
                                     uint64_t resource_version);

}  // namespace reckon

#endif  // RECKON_ENGINE_HISTORY_SNAPSHOT_H_
