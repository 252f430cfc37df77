// Work that waits for a built-in actor.

#ifndef RECKON_ENGINE_ACTORS_BUILT_IN_TASK_H_
#define RECKON_ENGINE_ACTORS_BUILT_IN_TASK_H_

#include "absl/strings/string_view.h"
#include "model/object_key.h"

namespace reckon {

struct BuiltInTask {
  enum class Actor {
    kDefinitionStatus,
    kDefinitionCleanup,
    kGarbageCollector,
    kNamespaceCleanup,
    kVolumeProtection,
    kRoleAggregation,
  };

  friend auto operator<=>(const BuiltInTask&, const BuiltInTask&) = default;

  // As the log names it: "garbage-collector" and so on.
  absl::string_view actor_name() const;

  Actor actor;
  ObjectKey key;  // The object to look at.
};

}  // namespace reckon

#endif  // RECKON_ENGINE_ACTORS_BUILT_IN_TASK_H_
