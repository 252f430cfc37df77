#include "engine/actors/built_in_task.h"

#include "model/base/enum_table.h"

namespace reckon {

absl::string_view BuiltInTask::actor_name() const {
  static constexpr auto kNames =
      MakeEnumTable<Actor>({{Actor::kDefinitionStatus, "definition-status"},
                            {Actor::kDefinitionCleanup, "definition-cleanup"},
                            {Actor::kGarbageCollector, "garbage-collector"},
                            {Actor::kNamespaceCleanup, "namespace-cleanup"},
                            {Actor::kVolumeProtection, "volume-protection"},
                            {Actor::kRoleAggregation, "role-aggregation"}});
  return kNames[actor];
}

}  // namespace reckon
