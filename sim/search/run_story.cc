#include "sim/search/run_story.h"

#include <set>

#include "absl/algorithm/container.h"
#include "inspect/story.h"
#include "sim/checks/history.h"
#include "sim/run/ignored_fields.h"

namespace reckon::sim {

absl::StatusOr<std::string> StoryOf(const Run& run, const EventLog& log) {
  const IgnoredFields ignored(run.world->scenario());
  std::set<uint64_t> routine;
  for (const Effect& effect : run.trace().effects) {
    const Change& change = effect.change;
    if (ignored.empty() || effect.material) continue;
    if (absl::c_all_of(ChangedFields(change.previous, change.object,
                                     SchemaIn(run.trace(), change.key)),
                       [&](const FieldChange& each) {
                         return ignored.Covers(change.object, each.path);
                       }))
      routine.insert(change.sequence);
  }
  return TellStory(log, *run.trace().catalog, routine);
}

}  // namespace reckon::sim
