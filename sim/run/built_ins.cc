#include "sim/run/built_ins.h"

#include <string>
#include <utility>

namespace reckon::sim {

BuiltIns::BuiltIns(World& world) : world_(world) {
  if (world.scenario().workloads.is_null()) return;
  const absl::StatusOr<WorkloadConfig> config =
      WorkloadConfig::Parse(world.scenario().workloads);
  world.Note(config.status());
  if (!config.ok()) return;
  workloads_ = std::make_unique<Workloads>(*config, world.trace().start);
  workloads_->StartSchedulesAt(absl::InfiniteFuture());
}

BuiltIns::~BuiltIns() = default;

std::map<ActionId, BuiltIns::DueTask>& BuiltIns::Due() {
  std::map<ActionId, DueTask> due;
  // A task that was due before keeps its action, and so its place in line.
  const auto add = [&](absl::string_view actor, const ObjectKey& key,
                       std::optional<ChoiceKind> hold,
                       std::function<absl::Status()> run) {
    const ActionId id = {.verb = ActionId::Verb::kHandle,
                         .actor = std::string(actor),
                         .key = key};
    if (due.contains(id)) return;
    const auto known = due_.find(id);
    due[id] = {known != due_.end() ? std::move(known->second.action)
                                   : world_.NewAction(Action::Type::kBuiltIn,
                                                      id.actor, id, hold),
               std::move(run)};
    due[id].action.routine |= !hold.has_value();
  };
  for (const BuiltInTask& task : world_.engine().Tasks()) {
    add(task.actor_name(), task.key, ChoiceKind::kSlowCollector, [this, task] {
      return world_.engine().RunTask(task, world_.webhooks());
    });
  }
  if (workloads_) {
    const std::vector<Effect>& effects = world_.trace().effects;
    for (; effects_seen_ < effects.size(); ++effects_seen_) {
      workloads_->Observe(effects[effects_seen_].change);
    }
    for (const Workloads::Task& task :
         workloads_->Tasks(world_.engine(), world_.now())) {
      add(task.actor_name(), task.key,
          task.is_routine() ? std::nullopt
                            : std::optional(ChoiceKind::kReorder),
          [this, task] {
            return workloads_->Run(task, world_.engine(), world_.now(),
                                   world_.webhooks());
          });
    }
  }
  due_ = std::move(due);
  return due_;
}

void BuiltIns::Run(const ActionId& action) {
  const auto task = due_.extract(action.WithoutOccurrence());
  RECKON_CHECK(!task.empty());
  world_.Note(task.mapped().run());
}

void BuiltIns::SetWaiting(bool waiting) {
  if (workloads_ && std::exchange(waiting_, waiting) != waiting)
    workloads_->StartSchedulesAt(waiting ? world_.now()
                                         : absl::InfiniteFuture());
}

std::optional<absl::Time> BuiltIns::NextTimer() const {
  return workloads_ ? workloads_->NextWake() : std::nullopt;
}

}  // namespace reckon::sim
