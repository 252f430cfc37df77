// A run in a few lines, from its log alone.

#ifndef RECKON_INSPECT_STORY_H_
#define RECKON_INSPECT_STORY_H_

#include <string>

#include "absl/status/statusor.h"
#include "engine/catalog.h"
#include "log/event_log.h"

namespace reckon {

// The user's steps, the faults, the writes that bear on the run's first
// finding, and the stale reads behind those writes. Each line starts with its
// event's address. Secrets are hidden. The catalog only names kinds.
absl::StatusOr<std::string> TellStory(const EventLog& log,
                                      const Catalog& catalog);

}  // namespace reckon

#endif  // RECKON_INSPECT_STORY_H_
