#include "sim/run/built_ins.h"

#include "absl/strings/str_cat.h"
#include "engine/actors/workloads/workloads.h"

namespace reckon::sim {

BuiltIns::BuiltIns(World& world) : world_(world) {
  if (world.scenario().workloads.is_null()) return;
  const absl::StatusOr<WorkloadConfig> config =
      WorkloadConfig::Parse(world.scenario().workloads);
  world.Note(config.status());
  if (!config.ok()) return;
  workloads_ = std::make_unique<Workloads>(*config, world.trace().start);
}

BuiltIns::~BuiltIns() = default;

std::map<std::string, BuiltIns::Errand>& BuiltIns::Errands() {
  std::map<std::string, Errand> due;
  // An errand that was due before keeps its action, and so its place in line.
  const auto add = [&](absl::string_view actor, const ObjectKey& key,
                       ChoiceKind hold, std::function<absl::Status()> run) {
    const std::string name = absl::StrCat(actor, " handles ", key.ToString());
    if (due.contains(name)) return;
    const auto known = errands_.find(name);
    due[name] = {known != errands_.end()
                     ? std::move(known->second.action)
                     : world_.NewAction(Action::Type::kBuiltIn,
                                        std::string(actor), name, hold),
                 std::move(run)};
  };
  for (const Chore& chore : world_.engine().Chores()) {
    add(chore.actor_name(), chore.key, ChoiceKind::kSlowCollector,
        [this, chore] {
          return world_.engine().RunChore(chore, world_.webhooks());
        });
  }
  if (workloads_) {
    const std::vector<Effect>& effects = world_.trace().effects;
    for (; effects_seen_ < effects.size(); ++effects_seen_) {
      workloads_->Observe(effects[effects_seen_].change);
    }
    for (const Workloads::Task& task :
         workloads_->Tasks(world_.engine(), world_.now())) {
      add(task.actor_name(), task.key, ChoiceKind::kReorder, [this, task] {
        return workloads_->Run(task, world_.engine(), world_.now(),
                               world_.webhooks());
      });
    }
  }
  errands_ = std::move(due);
  return errands_;
}

void BuiltIns::Run(const std::string& name) {
  const Errand errand = std::move(errands_.extract(name).mapped());
  world_.Note(errand.run());
  world_.Attribute({.actor = errand.action.lane});
}

std::optional<absl::Time> BuiltIns::NextTimer() const {
  return workloads_ ? workloads_->NextWake() : std::nullopt;
}

}  // namespace reckon::sim
