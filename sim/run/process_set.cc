#include "sim/run/process_set.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "sim/run/webhook_router.h"

namespace reckon::sim {
namespace {

constexpr absl::Duration kRestartTime = absl::Seconds(1);
// By client-go's defaults a leader gives up after 10 s, and its lease ends
// after 15 s.
constexpr absl::Duration kTakeoverTime = absl::Seconds(5);

// A fault names a watch by its resource, and its place among these.
std::vector<CallId> WatchesOf(Life& life, const std::string& resource) {
  std::vector<CallId> ids;
  for (const auto& [id, stream] : life.watches().streams()) {
    if (stream.resource == resource) ids.push_back(id);
  }
  return ids;
}

}  // namespace

Fleet::Fleet(World& world, const Driver& driver)
    : world_(world), driver_(driver), programs_(driver.programs()) {
  for (const Program& program : programs_) {
    if (program.webhooks) world.set_webhooks(this);
  }
}

absl::StatusOr<Value> Fleet::Call(const WebhookCall& call) {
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

Life& Fleet::ProcessOf(const Program& program) {
  for (Life& life : lives_) {
    if (life.program().name == program.name) return life;
  }
  return lives_.emplace_back(world_, driver_, program,
                             afflictions_[program.name]);
}

void Fleet::NoteDisturbance() {
  for (Life& life : lives_) life.NoteDisturbance();
}

Life* Fleet::Sleeper() {
  for (Life& life : lives_) {
    if (life.HidesTimers()) return &life;
  }
  return nullptr;
}

void Fleet::QueueStart(const Program& program) {
  if (program.webhooks) return;
  starts_.emplace(program.name,
                  Start{world_.NewAction(Action::Type::kStart, program.name,
                                         absl::StrCat(program.name, " starts"),
                                         ChoiceKind::kReorder),
                        program});
}

void Fleet::RestartAll() {
  lives_.clear();
  for (auto& [name, afflictions] : afflictions_) afflictions.old_views.clear();
  for (const Program& program : programs_) QueueStart(program);
}

void Fleet::Launch(const std::string& name) {
  const Program program = starts_.extract(name).mapped().program;
  lives_.emplace_back(world_, driver_, program, afflictions_[program.name]);
}

void Fleet::Crash(std::list<Life>::iterator life) {
  const Program program = life->program();
  const bool replaced = life->deposed();
  lives_.erase(life);
  if (replaced) return;
  world_.AdvanceTo(world_.now() + kRestartTime);
  QueueStart(program);
}

void Fleet::Reap() {
  for (auto life = lives_.begin(); life != lives_.end();) {
    const auto current = life++;
    if (current->exited()) Crash(current);
  }
}

bool Fleet::AllKnowOf(const ObjectKey& key) const {
  uint64_t created = 0;
  for (const Effect& effect : world_.trace().effects) {
    if (effect.change.type == Change::Type::kAdded &&
        effect.change.key == key && effect.author.role != Author::Role::kUser) {
      created = effect.change.resource_version;
    }
  }
  return std::all_of(lives_.begin(), lives_.end(), [&](const Life& life) {
    const uint64_t position = life.watches().PositionOf(key);
    return position == 0 || position >= created;
  });
}

std::vector<uint64_t> Fleet::ChangesOf(const std::string& resource) const {
  std::vector<uint64_t> versions;
  const std::vector<Effect>& effects = world_.trace().effects;
  for (auto effect = effects.rbegin(); effect != effects.rend(); ++effect) {
    if (effect->material && effect->change.key.resource == resource) {
      versions.push_back(effect->change.resource_version);
    }
  }
  return versions;
}

void Fleet::ListWatchFaults(Life& life, Choice fault,
                            std::vector<Choice>& faults) {
  std::map<std::string, uint64_t> earlier;  // Watches, by resource.
  for (const auto& [id, stream] : life.watches().streams()) {
    fault.resource = stream.resource;
    fault.amount = earlier[stream.resource]++;
    if (!stream.pending.empty()) {
      for (const auto kind :
           {ChoiceKind::kDropWatch, ChoiceKind::kExpireWatch}) {
        fault.kind = kind;
        faults.push_back(fault);
      }
    }
    if (fault.amount > 0 || !life.watches().AcceptsOldView(stream.resource)) {
      continue;
    }
    // A view catches up through every later state, so a few depths cover all.
    fault.kind = ChoiceKind::kStaleRestart;
    const uint64_t changes = ChangesOf(stream.resource).size();
    for (uint64_t back = 1; fault.amount < changes; back += (back + 1) / 2) {
      fault.amount = std::min(back, changes);
      faults.push_back(fault);
    }
  }
}

void Fleet::ListFaults(const Action& last, std::vector<Choice>& faults) {
  const std::vector<std::string>& election = world_.scenario().election;
  for (Life& life : lives_) {
    if (life.program().trusted || life.deposed()) continue;
    const std::string& name = life.program().name;
    const auto offer = [&](ChoiceKind kind) {
      faults.push_back({.kind = kind, .at = last.name, .process = name});
    };
    offer(ChoiceKind::kCrash);
    if (last.type == Action::Type::kStart && last.lane == name &&
        !afflictions_[name].shuffled) {
      offer(ChoiceKind::kShuffle);
    }
    if (std::find(election.begin(), election.end(), name) != election.end()) {
      offer(ChoiceKind::kDepose);
    }
    ListWatchFaults(life, {.at = last.name, .process = name}, faults);
  }
}

void Fleet::Strike(const Choice& fault) {
  const auto life =
      std::find_if(lives_.begin(), lives_.end(), [&](const Life& each) {
        return each.program().name == fault.process && !each.deposed();
      });
  NoteDisturbance();
  switch (fault.kind) {
    case ChoiceKind::kCrash:
      world_.RecordFault(fault, "crashes, and will restart");
      return Crash(life);
    case ChoiceKind::kStaleRestart: {
      const uint64_t version = ChangesOf(fault.resource)[fault.amount - 1] - 1;
      const int caches =
          static_cast<int>(WatchesOf(*life, fault.resource).size());
      afflictions_[fault.process].old_views[fault.resource] = {version, caches,
                                                               caches};
      world_.RecordFault(
          fault, absl::StrCat("restarts onto a server whose ", fault.resource,
                              " are still at rv ", version));
      return Crash(life);
    }
    case ChoiceKind::kShuffle:
      afflictions_[fault.process].shuffled = true;
      return world_.RecordFault(fault, "gets its cached lists in any order");
    case ChoiceKind::kDepose:
      world_.RecordFault(fault, "loses its lease; a second replica takes over");
      life->Depose();
      world_.AdvanceTo(world_.now() + kTakeoverTime);
      QueueStart(life->program());
      return Launch(fault.process);
    default:
      break;
  }
  const bool expired = fault.kind == ChoiceKind::kExpireWatch;
  world_.RecordFault(
      fault, absl::StrCat("loses its watch of ", fault.resource,
                          expired ? " with 410, and must list again" : ""));
  life->CloseStream(WatchesOf(*life, fault.resource).at(fault.amount), expired);
}

}  // namespace reckon::sim
