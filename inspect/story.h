// A run in a few lines, from its log alone.

#ifndef RECKON_INSPECT_STORY_H_
#define RECKON_INSPECT_STORY_H_

#include <cstdint>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "engine/catalog.h"
#include "log/event_log.h"

namespace reckon {

// What caused the run's first finding, in a line. Then the user's steps, the
// faults, the writes that bear on the finding, and the stale reads and
// swallowed errors behind them, each with its event's address. Secrets are
// hidden. The catalog only names kinds. `routine` has the writes, by their
// sequence, that only keep a framework's records.
absl::StatusOr<std::string> TellStory(const EventLog& log,
                                      const Catalog& catalog,
                                      const std::set<uint64_t>& routine);

}  // namespace reckon

#endif  // RECKON_INSPECT_STORY_H_
