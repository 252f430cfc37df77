#include "sim/run/process_set.h"

#include <algorithm>

#include "engine/actor_names.h"
#include "sim/run/request_faults.h"
#include "sim/run/touch.h"
#include "sim/run/webhook_router.h"

namespace reckon::sim {
namespace {

constexpr absl::Duration kRestartTime = absl::Seconds(1);

// Ends a late-crd fault with a change to the CRD, for those that watch it.
void Establish(World& world, FaultState& faults) {
  faults.catalog = nullptr;
  const std::string name = faults.discovery.value_or(Choice()).resource;
  TouchObject(world,
              {.group = "apiextensions.k8s.io",
               .version = "v1",
               .resource = "customresourcedefinitions",
               .name = name},
              {kDefinitions, "", name});
}

}  // namespace

ProcessSet::ProcessSet(World& world, const Driver& driver)
    : world_(world), driver_(driver), programs_(driver.programs()) {
  for (const Program& program : programs_) {
    if (program.webhooks) world.set_webhooks(this);
  }
}

absl::StatusOr<Value> ProcessSet::Call(const WebhookCall& call) {
  absl::Status unserved = absl::UnimplementedError("no program has webhooks");
  for (const Program* program :
       WebhookServersFor(call.client_config, programs_)) {
    absl::StatusOr<Value> review = ProcessOf(*program).Review(call);
    if (absl::IsUnimplemented(review.status())) continue;
    if (!absl::IsNotFound(review.status())) return review;
    unserved = review.status();
  }
  return unserved;
}

ProcessLink& ProcessSet::ProcessOf(const Program& program) {
  for (ProcessLink& link : links_) {
    if (link.program().name == program.name) return link;
  }
  return links_.emplace_back(world_, driver_, program, faults_[program.name]);
}

void ProcessSet::NoteDisturbance() {
  for (ProcessLink& link : links_) link.NoteDisturbance();
}

bool ProcessSet::IsReconciling() const {
  return std::any_of(links_.begin(), links_.end(), [](const ProcessLink& link) {
    return link.log().IsReconciling();
  });
}

ProcessLink* ProcessSet::WithHiddenTimers() {
  for (ProcessLink& link : links_) {
    if (link.HidesTimers()) return &link;
  }
  return nullptr;
}

void ProcessSet::QueueStart(const Program& program) {
  if (program.webhooks) return;
  starts_.emplace(program.name,
                  Start{world_.NewAction(Action::Type::kStart, program.name,
                                         {.verb = ActionId::Verb::kStart,
                                          .process = program.name},
                                         ChoiceKind::kReorder),
                        program});
}

void ProcessSet::RestartAll() {
  while (!links_.empty()) {
    const uint64_t instance = links_.front().log().self().origin.instance;
    links_.pop_front();
    ExpireLeases(instance);
  }
  for (auto& [name, faults] : faults_) faults.old_views.clear();
  for (const Program& program : programs_) QueueStart(program);
}

void ProcessSet::Launch(const std::string& name) {
  const auto start = starts_.extract(name);
  RECKON_CHECK(!start.empty());
  const Program& program = start.mapped().program;
  links_.emplace_back(world_, driver_, program, faults_[program.name]);
}

void ProcessSet::Crash(const ProcessLink& link) {
  std::optional<Program> restarted;
  if (!link.replaced()) restarted = link.program();
  const uint64_t instance = link.log().self().origin.instance;
  links_.remove_if([&](const ProcessLink& each) { return &each == &link; });
  ExpireLeases(instance);
  if (!restarted) return;
  world_.AdvanceTo(world_.now() + kRestartTime);
  QueueStart(*restarted);
}

// In real time, waiting out a dead leader's Lease would take longer than a run.
void ProcessSet::ExpireLeases(uint64_t instance) {
  if (!driver_.real_time()) return;
  std::map<ObjectKey, uint64_t> last_writers;
  for (const Effect& effect : world_.trace().effects) {
    if (effect.change.key.resource == kLeases)
      last_writers[effect.change.key] = effect.author.origin.instance;
  }
  // Some clients go by the holder, and some by the time alone.
  const Value expired =
      Value::Object({{"holderIdentity", ""},
                     {"leaseDurationSeconds", 1},
                     {"renewTime", "2000-01-01T00:00:00.000000Z"}});
  for (const auto& [key, writer] : last_writers) {
    if (writer != instance || world_.engine().state().Get(key).is_null())
      continue;
    world_.Handle(
        {.verb = Verb::kPatch,
         .group = "coordination.k8s.io",
         .version = "v1",
         .resource = "leases",
         .ns = key.ns,
         .name = key.name,
         .body = Value().With("spec", expired),
         .caller = {.actor = kSimulatorActor, .origin = {Role::kBuiltIn}}});
  }
}

std::optional<absl::Time> ProcessSet::NextAlarm() {
  std::optional<absl::Time> next;
  const auto consider = [&](std::optional<absl::Time> alarm) {
    if (alarm && (!next || *alarm < *next)) next = alarm;
  };
  for (const ProcessLink& link : links_) consider(link.NextAlarm());
  for (const auto& [name, faults] : faults_)
    consider(faults.NextAlarm(world_.now()));
  return next;
}

bool ProcessSet::FireAlarms() {
  bool fired = alarm_ && *alarm_ <= world_.now();
  for (auto& [name, faults] : faults_) {
    fired |= LandLateWrites(world_, faults);
    if (faults.catalog && world_.now() >= faults.discovery_until)
      Establish(world_, faults);
  }
  for (ProcessLink& link : links_) fired |= link.FireAlarm();
  alarm_ = NextAlarm();
  return fired;
}

void ProcessSet::EndDiscoveryFaults() {
  for (auto& [name, faults] : faults_) {
    faults.discovery_until = absl::InfinitePast();
    if (faults.catalog) Establish(world_, faults);
  }
}

void ProcessSet::RemoveExited() {
  for (auto link = links_.begin(); link != links_.end();) {
    const ProcessLink& current = *link++;
    if (current.exited()) Crash(current);
  }
}

bool ProcessSet::AllKnowOf(const ObjectKey& key) const {
  uint64_t created = 0;
  for (const Effect& effect : world_.trace().effects) {
    if (effect.change.type == Change::Type::kAdded &&
        effect.change.key == key && effect.author.origin.role != Role::kUser) {
      created = effect.change.resource_version;
    }
  }
  return std::all_of(links_.begin(), links_.end(),
                     [&](const ProcessLink& link) {
                       const uint64_t position = link.watches().PositionOf(key);
                       return position == 0 || position >= created;
                     });
}

}  // namespace reckon::sim
