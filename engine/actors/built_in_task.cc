#include "engine/actors/built_in_task.h"

namespace reckon {

absl::string_view Chore::actor_name() const {
  static constexpr absl::string_view kNames[] = {
      "definition-status", "definition-cleanup", "garbage-collector",
      "namespace-cleanup", "volume-protection"};
  return kNames[static_cast<int>(actor)];
}

}  // namespace reckon
