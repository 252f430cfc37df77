#include "sim/run/scheduler.h"

#include <algorithm>
#include <tuple>

#include "absl/time/clock.h"
#include "engine/actor_names.h"
#include "sim/run/built_ins.h"
#include "sim/run/deferred_objects.h"
#include "sim/run/event_fields.h"
#include "sim/run/process_set.h"
#include "sim/run/request_faults.h"
#include "sim/run/script.h"

namespace reckon::sim {
namespace {

constexpr absl::Duration kRequestTime = absl::Milliseconds(2);
// In the resync probe, long enough to move a timestamp.
constexpr absl::Duration kSlowRequestTime = absl::Seconds(1);
constexpr absl::Duration kQuietAfterRestart = absl::Seconds(5);

// How long an action can be held back: in time, and in actions.
constexpr absl::Duration kLongestHold = absl::Seconds(30);
constexpr uint64_t kMostOvertakers = 400;
// How many actions an old view lasts before its next event forces its way in.
constexpr uint64_t kMostOnOldView = 40;
constexpr absl::Duration kTimeOnOldView = absl::Seconds(1);
// The tier of that event, which comes after all else that is ready.
constexpr int kCatchingUp = 2;

// Timers fire on time for this many rounds in which nothing changes. After that
// the clock takes ever longer strides, so that polling costs little to outwait.
constexpr int kPunctualRounds = 12;
constexpr int kPunctualRoundsInReconcile = 200;
// Later rounds only repeat these, so no fault is spent on them.
constexpr int kRoundsWithFaults = 3;

struct Ready {
  Action* action;
  Life* life = nullptr;
  CallId call = 0;
  const std::string* name = nullptr;  // Of a start or an errand.
  int tier = 1;
};

class Scheduler {
 public:
  Scheduler(World& world, const Driver& driver, Chooser& chooser)
      : world_(world),
        real_time_(driver.real_time()),
        chooser_(&chooser),
        fleet_(world, driver),
        built_ins_(world),
        script_(world) {}

  void Play() {
    PlaceDeferredObjects(world_, [&] { fleet_.Shutdown(); });
    if (world_.options().steps_first) script_.TakeAllRequests();
    fleet_.RestartAll();
    Stir();
    while (Settle(world_.scenario().quiet) && !script_.done()) {
      Follow(script_.Take(/*early=*/false));
    }
    for (const Life& life : fleet_.lives()) {
      world_.trace().living.insert(life.id());
    }
    world_.trace().catalog = world_.engine().catalog();
    if (!world_.over()) {
      world_.trace().at_rest = world_.engine().state();
      // The clock stops at the last timer within the quiet period.
      world_.trace().rested =
          std::max(world_.now(), quiet_since_ + world_.scenario().quiet);
      Mark(proto::Step::AT_REST);
      if (!IsReconciling()) Probe();
    }
    fleet_.Shutdown();
  }

 private:
  void Mark(proto::Step::Kind kind) {
    proto::Event event;
    event.mutable_step()->set_kind(kind);
    world_.Record(event, {.actor = kSimulatorActor});
  }

  void Probe() {
    chooser_ = &plain_;
    world_.set_phase(Phase::kResync);
    world_.AdvanceTo(world_.now() + kSlowRequestTime);
    Mark(proto::Step::RESYNC);
    fleet_.NoteDisturbance();  // By slow requests.
    for (Life& life : fleet_.lives()) life.Resync();
    Stir();
    if (!Settle(world_.scenario().quiet)) return;
    world_.set_phase(Phase::kRestart);
    Mark(proto::Step::RESTART);
    fleet_.RestartAll();
    Stir();
    Settle(kQuietAfterRestart);
  }

  // Something from outside has disturbed the system, which may now work anew.
  void Stir() {
    stirred_at_ = world_.released();
    quiet_since_ = world_.now();
    quiet_rounds_ = 0;
  }

  bool IsReconciling() {
    return std::any_of(fleet_.lives().begin(), fleet_.lives().end(),
                       [](const Life& life) { return life.IsReconciling(); });
  }

  // Releases actions until the user's next step is due. False if the run ended.
  bool Settle(absl::Duration quiet) {
    while (!world_.over()) {
      std::vector<Ready> ready = Gather();
      std::optional<absl::Time> tick = TickOnOldView(quiet, ready);
      if (tick) {
        ready.clear();
      } else {
        tick = NextTick(quiet, ready);
      }
      if (ready.empty() && !tick) {
        if (std::exchange(chores_retried_, true) ||
            !world_.engine().RetryRefusedChores()) {
          return true;
        }
        continue;
      }
      if (world_.released() - stirred_at_ > Patience()) {
        world_.trace().restless = true;
        break;
      }
      if (tick) {
        if (!clock_) {
          clock_ = world_.NewAction(Action::Type::kClock, "clock",
                                    "time passes", std::nullopt);
        }
        ready.push_back({&*clock_});
      }
      const Ready next = Choose(ready);
      const Action action = *next.action;
      Release(next, tick);
      Follow(action);
    }
    return false;
  }

  // How many undisturbed actions a system may take to settle.
  uint64_t Patience() {
    if (objects_ == 0) {
      objects_ = world_.stage().deferred.size();
      world_.trace().start.ForAll([&](auto&, auto&) { ++objects_; });
    }
    // Each action of a real process costs real time.
    if (real_time_) return 2'000 + 50 * objects_;
    // A probe should take no longer than the whole scenario did.
    return world_.phase() == Phase::kScenario ? 10'000 + 50 * objects_
                                              : 1'000 + 2 * stirred_at_;
  }

  // What is ready, in plain order, up to the first that may not be overtaken.
  std::vector<Ready> Gather() {
    std::vector<Ready> ready;
    for (Life& life : fleet_.lives()) {
      for (auto& [id, call] : life.calls()) {
        ready.push_back({&call.action, &life, id});
      }
      for (auto& [id, stream] : life.watches().streams()) {
        if (stream.pending.empty()) continue;
        Action& action = stream.pending.front().action;
        const bool last = life.watches().IsCatchingUp(stream) &&
                          world_.released() < caught_up_at_ + kMostOnOldView;
        ready.push_back({&action, &life, id, nullptr, last ? kCatchingUp : 0});
      }
    }
    for (auto& [name, start] : fleet_.starts()) {
      ready.push_back({.action = &start.action, .name = &name});
    }
    for (auto& [name, errand] : built_ins_.Errands()) {
      ready.push_back({.action = &errand.action, .name = &name});
    }
    std::sort(ready.begin(), ready.end(), [](const Ready& a, const Ready& b) {
      return std::tie(a.tier, a.action->rank) <
             std::tie(b.tier, b.action->rank);
    });
    const auto urgent =
        std::find_if(ready.begin(), ready.end(), [&](const Ready& each) {
          return !MayWait(*each.action, world_.now());
        });
    if (urgent != ready.end()) ready.erase(urgent + 1, ready.end());
    return ready;
  }

  bool MayWait(const Action& action, absl::Time until) const {
    return action.hold && until - action.since <= kLongestHold &&
           world_.released() - action.released_before <= kMostOvertakers;
  }

  // The longest quiet period that a process asks for, if any does.
  std::optional<absl::Duration> QuietAfter(absl::Time since) {
    std::optional<absl::Duration> quiet;
    for (const Life& life : fleet_.lives())
      quiet = std::max(quiet, life.Quiet(since));
    return quiet;
  }

  // The time that the clock may jump to, ahead of all that is ready.
  std::optional<absl::Time> NextTick(absl::Duration quiet,
                                     const std::vector<Ready>& ready) {
    if (script_.HasWaited()) return std::nullopt;
    if (world_.phase() == Phase::kResync && !IsReconciling())
      return std::nullopt;
    if (fleet_.Sleeper() != nullptr) return SleepLimit(quiet, ready);
    quiet = QuietAfter(quiet_since_).value_or(quiet);
    absl::Time tick = NextWatchDeadline();
    for (const Life& life : fleet_.lives()) {
      tick = std::min(tick, life.NextTimer().value_or(tick));
    }
    const std::optional<absl::Time> waits_until = script_.WaitsUntil();
    if (tick <= quiet_since_ + quiet) {
      tick = Stride(tick, quiet_since_ + quiet);
    }
    tick = std::min(tick, built_ins_.NextTimer().value_or(tick));
    if (waits_until) {
      if (world_.now() >= *waits_until) return std::nullopt;
      tick = std::min(tick, *waits_until);
    } else if (tick > quiet_since_ + quiet) {
      return std::nullopt;
    }
    for (const Ready& each : ready) {
      const absl::Time since = each.action->since;
      if (!MayWait(*each.action, tick) ||
          tick - since > QuietAfter(since).value_or(kLongestHold)) {
        return std::nullopt;
      }
    }
    return tick;
  }

  // With hidden timers, the latest time that the clock may run to.
  std::optional<absl::Time> SleepLimit(absl::Duration quiet,
                                       const std::vector<Ready>& ready) {
    absl::Time limit = script_.WaitsUntil().value_or(quiet_since_ + quiet);
    if (const absl::Time deadline = NextWatchDeadline(); deadline < limit) {
      limit = std::max(Stride(deadline, limit),
                       world_.now() + absl::Microseconds(1));
    }
    limit = std::min(limit, built_ins_.NextTimer().value_or(limit));
    for (const Ready& each : ready) {
      if (!MayWait(*each.action, world_.now())) return std::nullopt;
      limit = std::min(limit, each.action->since + kLongestHold);
    }
    return limit > world_.now() ? std::make_optional(limit) : std::nullopt;
  }

  // A process with hidden timers may need one to start work, as by polling for
  // its caches. So time passes on an old view before that catches up.
  std::optional<absl::Time> TickOnOldView(absl::Duration quiet,
                                          const std::vector<Ready>& ready) {
    if (ready.empty() || ready.front().tier != kCatchingUp) return std::nullopt;
    const absl::Time until = ready.front().action->since + kTimeOnOldView;
    const bool hidden = real_time_ || fleet_.Sleeper() != nullptr;
    if (!hidden || until <= world_.now()) return std::nullopt;
    const std::optional<absl::Time> tick = NextTick(quiet, {});
    return tick ? std::make_optional(std::min(*tick, until)) : std::nullopt;
  }

  absl::Time NextWatchDeadline() {
    absl::Time next = absl::InfiniteFuture();
    for (const Life& life : fleet_.lives()) {
      next = std::min(next, life.watches().NextDeadline());
    }
    return std::max(next, world_.now());
  }

  // When a timer that is due at `tick` fires: late, after many quiet rounds.
  absl::Time Stride(absl::Time tick, absl::Time limit) {
    if (script_.WaitsUntil() ||
        quiet_rounds_ <
            (IsReconciling() ? kPunctualRoundsInReconcile : kPunctualRounds)) {
      return tick;
    }
    return std::clamp(world_.now() + (world_.now() - quiet_since_), tick,
                      limit);
  }

  // Each action that the pick overtakes is held until the pick. Those holds
  // alone give the same order again.
  Ready Choose(const std::vector<Ready>& ready) {
    actions_.clear();
    for (const Ready& each : ready) actions_.push_back(each.action);
    const size_t picked = chooser_->Pick(actions_);
    std::vector<Choice>& choices = world_.trace().choices;
    for (size_t index = 0; index < picked; ++index) {
      Action& held = *ready[index].action;
      if (!held.choice) {
        held.choice = choices.size();
        choices.push_back({.kind = *held.hold, .at = held.name});
        proto::Event event;
        SetChoice(choices.back(), *event.mutable_choice());
        world_.Record(event, {.actor = kSimulatorActor});
      }
      choices[*held.choice].until = ready[picked].action->name;
    }
    if (picked > 0 || ready[picked].action->choice) {
      fleet_.NoteDisturbance();
      Stir();
    }
    return ready[picked];
  }

  void Release(const Ready& next, std::optional<absl::Time> tick) {
    world_.CountRelease();
    switch (next.action->type) {
      case Action::Type::kDelivery:
        if (Watches& watches = next.life->watches();
            watches.IsCatchingUp(watches.streams().at(next.call))) {
          caught_up_at_ = world_.released();
          if (real_time_) Stir();
        }
        return next.life->Deliver(next.call);
      case Action::Type::kRequest:
        return Serve(*next.life, next.call);
      case Action::Type::kTurn:
        return next.life->Answer(next.call, {});
      case Action::Type::kStart:
        caught_up_at_ = world_.released();
        return fleet_.Launch(std::string(*next.name));
      case Action::Type::kBuiltIn:
        return built_ins_.Run(std::string(*next.name));
      default:
        clock_.reset();
        ++quiet_rounds_;
        // Work that time brings on during a wait is not a failure to settle.
        if (script_.WaitsUntil()) stirred_at_ = world_.released();
        if (Life* sleeper = fleet_.Sleeper()) {
          return sleeper->Sleep(*tick, [&](absl::Time woke) {
            world_.AdvanceTo(Stride(woke, *tick));
          });
        }
        return world_.AdvanceTo(*tick);
    }
  }

  void Serve(Life& life, CallId id) {
    const Life::Call& call = life.calls().at(id);
    world_.AdvanceTo(world_.now() + (world_.phase() == Phase::kResync
                                         ? kSlowRequestTime
                                         : kRequestTime));
    std::optional<ChoiceKind> fault;
    if (!life.program().trusted && quiet_rounds_ <= kRoundsWithFaults) {
      fault = chooser_->Fail(call.action, LegalFaults(world_, call));
    }
    const Response response =
        fault ? ServeWithFault(world_, life, id, *fault) : life.Serve(id);
    if (fault) {
      fleet_.NoteDisturbance();
      Stir();
    }
    life.watches().Poll();
    life.Answer(id, response);
  }

  // Spreads what an action did, and lets faults and early steps follow it.
  void Follow(Action last) {
    if (last.type == Action::Type::kStep) Stir();
    while (!world_.over()) {
      Spread();
      const std::optional<Choice> choice =
          chooser_->Inject(last, IsIdle(), [&] { return Options(last); });
      if (!choice || world_.over()) return;
      if (choice->kind == ChoiceKind::kEarlyStep) {
        world_.trace().choices.push_back(*choice);
        last = script_.Take(/*early=*/true);
      } else {
        fleet_.Strike(*choice);
      }
      Stir();
    }
  }

  void Spread() {
    const std::vector<Effect>& effects = world_.trace().effects;
    for (; effects_seen_ < effects.size(); ++effects_seen_) {
      if (!effects[effects_seen_].material) continue;
      quiet_since_ = world_.now();
      quiet_rounds_ = 0;
      chores_retried_ = false;
    }
    for (Life& life : fleet_.lives()) life.watches().Poll();
    // Requests are slow in the resync probe, so a controller that polls would
    // never be idle. There, timers fire only to wake a sleeping reconcile.
    if (world_.phase() != Phase::kResync || (IsReconciling() && IsIdle())) {
      for (Life& life : fleet_.lives()) life.FireTimers();
    }
    fleet_.Reap();
  }

  bool IsIdle() {
    for (Life& life : fleet_.lives()) {
      if (!life.calls().empty()) return false;
      for (const auto& [id, stream] : life.watches().streams()) {
        if (!stream.pending.empty()) return false;
      }
    }
    return fleet_.starts().empty() && built_ins_.Errands().empty();
  }

  std::vector<Choice> Options(const Action& last) {
    std::vector<Choice> options;
    if (quiet_rounds_ > kRoundsWithFaults) return options;
    fleet_.ListFaults(last, options);
    // No controller can notice a child that comes and goes unseen.
    const std::optional<ObjectKey> target = script_.EarlyTarget();
    if (target && fleet_.AllKnowOf(*target)) {
      options.push_back({.kind = ChoiceKind::kEarlyStep,
                         .at = last.name,
                         .amount = script_.number()});
    }
    std::erase_if(options, [&](const Choice& choice) {
      return !world_.scenario().Allows(choice.kind);
    });
    return options;
  }

  World& world_;
  const bool real_time_;
  Chooser* chooser_;
  Chooser plain_;
  Fleet fleet_;
  BuiltIns built_ins_;
  Script script_;

  std::optional<Action> clock_;
  std::vector<const Action*> actions_;
  uint64_t objects_ = 0;
  size_t effects_seen_ = 0;
  // These two count released actions.
  uint64_t stirred_at_ = 0;
  uint64_t caught_up_at_ = 0;
  absl::Time quiet_since_;
  int quiet_rounds_ = 0;
  bool chores_retried_ = false;
};

}  // namespace

void Play(World& world, const Driver& driver, Chooser& chooser) {
  if (driver.real_time()) world.AdvanceTo(absl::Now());
  Scheduler(world, driver, chooser).Play();
}

}  // namespace reckon::sim
