#include "sim/run/scheduler.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/time/clock.h"
#include "engine/actor_names.h"
#include "sim/run/built_ins.h"
#include "sim/run/clock.h"
#include "sim/run/deferred_objects.h"
#include "sim/run/process_faults.h"
#include "sim/run/process_set.h"
#include "sim/run/ready.h"
#include "sim/run/request_faults.h"
#include "sim/run/script.h"
#include "sim/run/stored_plan.h"

namespace reckon::sim {
namespace {

constexpr absl::Duration kRequestTime = absl::Milliseconds(2);
// In the resync probe, long enough to move a timestamp.
constexpr absl::Duration kSlowRequestTime = absl::Seconds(1);
constexpr absl::Duration kQuietAfterRestart = absl::Seconds(5);

// A stale cache gets its next event after at most this many actions. A process
// with hidden timers is also given this long to act on what the cache shows.
constexpr uint64_t kMostActionsOnOldView = 40;
constexpr absl::Duration kTimeOnOldView = absl::Seconds(1);

// Later rounds of polling only repeat these, so no fault is spent on them.
constexpr int kRoundsWithFaults = 3;

class Scheduler {
 public:
  Scheduler(World& world, const Driver& driver, Chooser& chooser)
      : world_(world),
        real_time_(driver.real_time()),
        chooser_(&chooser),
        processes_(world, driver),
        built_ins_(world),
        script_(world),
        clock_(world, processes_, built_ins_, script_) {}

  void Play() {
    PlaceDeferredObjects(world_, [&] { processes_.Shutdown(); });
    if (world_.options().steps_first) script_.TakeAllRequests();
    processes_.RestartAll();
    NoteOutsideChange();
    while (Settle(world_.scenario().quiet) && !script_.done()) {
      AfterAction(script_.Take(/*early=*/false));
    }
    if (!world_.over()) {
      // The clock has stopped at the last timer within the quiet period.
      Mark(proto::Step::AT_REST,
           clock_.quiet_timer().since() + world_.scenario().quiet);
      if (!processes_.IsReconciling()) Probe();
    }
    processes_.Shutdown();
  }

 private:
  void Mark(proto::Step::Kind kind,
            absl::Time quiet_until = absl::UnixEpoch()) {
    proto::Event event;
    event.mutable_step()->set_kind(kind);
    event.mutable_step()->set_quiet_until_micros(
        absl::ToUnixMicros(quiet_until));
    world_.Record(event, {.actor = kSimulatorActor});
  }

  void Probe() {
    const size_t choices = world_.choices().size();
    chooser_ = &no_choices_;
    phase_ = Phase::kResync;
    world_.AdvanceTo(world_.now() + kSlowRequestTime);
    Mark(proto::Step::RESYNC);
    processes_.NoteDisturbance();  // By slow requests.
    for (ProcessLink& link : processes_.links()) link.Resync();
    NoteOutsideChange();
    if (Settle(world_.scenario().quiet)) {
      phase_ = Phase::kRestart;
      Mark(proto::Step::RESTART);
      processes_.RestartAll();
      NoteOutsideChange();
      Settle(kQuietAfterRestart);
    }
    RECKON_CHECK(world_.choices().size() == choices);
  }

  // A step, a fault or a delay gives the system new work, and new time for it.
  void NoteOutsideChange() {
    undisturbed_since_ = world_.released();
    clock_.quiet_timer().Reset(world_.now());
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
        if (!std::exchange(tasks_retried_, true) &&
            world_.engine().RetryRefusedTasks()) {
          continue;
        }
        RECKON_CHECK(IsIdle());
        return true;
      }
      if (world_.released() - undisturbed_since_ > MostActions()) {
        Mark(proto::Step::NEVER_RESTS);
        break;
      }
      if (tick) ready.push_back({&TimePassing()});
      const Ready next = Choose(ready);
      const Action action = *next.action;
      Release(next, tick);
      AfterAction(action);
    }
    return false;
  }

  Action& TimePassing() {
    if (!time_passing_) {
      time_passing_ =
          world_.NewAction(Action::Type::kClock, "clock",
                           {.verb = ActionId::Verb::kTimePasses}, std::nullopt);
    }
    return *time_passing_;
  }

  // How many undisturbed actions a system may take to settle.
  uint64_t MostActions() {
    if (objects_ == 0) {
      objects_ = world_.stage().deferred.size();
      world_.trace().start.ForAll([&](auto&, auto&) { ++objects_; });
    }
    // Each action of a real process costs real time.
    if (real_time_) return 2'000 + 50 * objects_;
    // A probe should take no longer than the whole scenario did.
    return phase_ == Phase::kScenario ? 10'000 + 50 * objects_
                                      : 1'000 + 2 * undisturbed_since_;
  }

  std::vector<Ready> Gather() {
    std::vector<Ready> ready;
    const bool stays_behind =
        world_.released() < caught_up_at_ + kMostActionsOnOldView;
    for (ProcessLink& link : processes_.links()) {
      for (auto& [id, call] : link.calls()) {
        ready.push_back({&call.action, &link, id});
      }
      for (auto& [id, stream] : link.watches().streams()) {
        if (stream.pending.empty()) continue;
        ready.push_back({&stream.pending.front().action, &link, id,
                         stays_behind && link.watches().IsCatchingUp(stream)
                             ? Ready::Tier::kCatchingUp
                             : Ready::Tier::kWatchEvent});
      }
    }
    for (auto& [name, start] : processes_.starts()) {
      ready.push_back({&start.action});
    }
    for (auto& [id, task] : built_ins_.Due()) ready.push_back({&task.action});
    OrderReady(ready, world_.now(), world_.released());
    return ready;
  }

  // Requests are slow in the resync probe, so a controller that polls would
  // never be idle. There, time passes only for a reconcile that sleeps.
  std::optional<absl::Time> NextTick(absl::Duration quiet,
                                     const std::vector<Ready>& ready) {
    if (phase_ == Phase::kResync && !processes_.IsReconciling()) {
      return std::nullopt;
    }
    return clock_.NextTick(quiet, ready);
  }

  // A process with hidden timers may need one to start work, as by polling for
  // its caches. So time passes on an old view before that catches up.
  std::optional<absl::Time> TickOnOldView(absl::Duration quiet,
                                          const std::vector<Ready>& ready) {
    if (ready.empty() || ready.front().tier != Ready::Tier::kCatchingUp) {
      return std::nullopt;
    }
    const absl::Time until = ready.front().action->since + kTimeOnOldView;
    const bool hidden = real_time_ || processes_.WithHiddenTimers() != nullptr;
    if (!hidden || until <= world_.now()) return std::nullopt;
    const std::optional<absl::Time> tick = NextTick(quiet, {});
    return tick ? std::make_optional(std::min(*tick, until)) : std::nullopt;
  }

  // Each action that the pick overtakes is held until the pick. Those holds
  // alone give the same order again.
  Ready Choose(const std::vector<Ready>& ready) {
    actions_.clear();
    for (const Ready& each : ready) actions_.push_back(each.action);
    const size_t picked = chooser_->Pick(actions_);
    RECKON_CHECK(picked < ready.size());
    std::vector<Choice>& choices = world_.choices();
    for (size_t index = 0; index < picked; ++index) {
      Action& held = *ready[index].action;
      RECKON_CHECK(MayWait(held, world_.now(), world_.released()));
      if (!held.choice) {
        held.choice = choices.size();
        choices.push_back({.kind = *held.hold, .at = held.id});
        proto::Event event;
        StoreChoice(choices.back(), *event.mutable_choice());
        world_.Record(event, {.actor = kSimulatorActor});
      }
      choices[*held.choice].until = ready[picked].action->id;
    }
    if (picked > 0 || ready[picked].action->choice) {
      processes_.NoteDisturbance();
      NoteOutsideChange();
    }
    return ready[picked];
  }

  void Release(const Ready& next, std::optional<absl::Time> tick) {
    world_.CountRelease();
    switch (next.action->type) {
      case Action::Type::kDelivery:
        if (Watches& watches = next.link->watches();
            watches.IsCatchingUp(watches.streams().at(next.call))) {
          caught_up_at_ = world_.released();
          if (real_time_) NoteOutsideChange();
        }
        return next.link->Deliver(next.call);
      case Action::Type::kRequest:
        return Serve(*next.link, next.call);
      case Action::Type::kTurn:
        return next.link->Answer(next.call, {});
      case Action::Type::kStart:
        caught_up_at_ = world_.released();
        return processes_.Launch(std::string(next.action->id.process));
      case Action::Type::kBuiltIn:
        return built_ins_.Run(next.action->id);
      case Action::Type::kClock:
      case Action::Type::kStep:
        break;
    }
    RECKON_CHECK(next.action->type == Action::Type::kClock && tick);
    time_passing_.reset();
    // Work that time brings on during a wait is not a failure to settle.
    if (script_.WaitsUntil()) undisturbed_since_ = world_.released();
    clock_.Tick(*tick);
  }

  void Serve(ProcessLink& link, CallId id) {
    const ProcessLink::ParkedCall& call = link.calls().at(id);
    world_.AdvanceTo(world_.now() + (phase_ == Phase::kResync ? kSlowRequestTime
                                                              : kRequestTime));
    std::optional<ChoiceKind> fault;
    if (!link.program().trusted &&
        clock_.quiet_timer().rounds() <= kRoundsWithFaults) {
      const std::vector<ChoiceKind> legal = LegalFaults(world_, call);
      fault = chooser_->Fail(call.action, legal);
      RECKON_CHECK(!fault || absl::c_linear_search(legal, *fault));
    }
    const Response response =
        fault ? ServeWithFault(world_, link, id, *fault) : link.Serve(id);
    if (fault) {
      processes_.NoteDisturbance();
      NoteOutsideChange();
    }
    link.watches().Poll();
    link.Answer(id, response);
  }

  // Spreads what an action did, and lets faults and early steps follow it.
  void AfterAction(Action last) {
    if (last.type == Action::Type::kStep) NoteOutsideChange();
    while (!world_.over()) {
      Propagate();
      std::vector<Choice> legal;
      const std::optional<Choice> choice = chooser_->Inject(
          last, IsIdle(), [&] { return legal = LegalChoicesAfter(last); });
      if (!choice || world_.over()) return;
      RECKON_CHECK(absl::c_linear_search(legal, *choice));
      if (choice->kind == ChoiceKind::kEarlyStep) {
        world_.choices().push_back(*choice);
        last = script_.Take(/*early=*/true);
      } else {
        StrikeProcess(world_, processes_, *choice);
      }
      NoteOutsideChange();
    }
  }

  // Queues watch events, fires the timers that are due, and clears up exits.
  void Propagate() {
    const std::vector<Effect>& effects = world_.trace().effects;
    for (; effects_seen_ < effects.size(); ++effects_seen_) {
      if (!effects[effects_seen_].material) continue;
      clock_.quiet_timer().Reset(world_.now());
      tasks_retried_ = false;
    }
    for (ProcessLink& link : processes_.links()) link.watches().Poll();
    // As in NextTick.
    if (phase_ != Phase::kResync || (processes_.IsReconciling() && IsIdle())) {
      for (ProcessLink& link : processes_.links()) link.FireTimers();
    }
    processes_.RemoveExited();
  }

  bool IsIdle() {
    for (ProcessLink& link : processes_.links()) {
      if (!link.calls().empty()) return false;
      for (const auto& [id, stream] : link.watches().streams()) {
        if (!stream.pending.empty()) return false;
      }
    }
    return processes_.starts().empty() && built_ins_.Due().empty();
  }

  std::vector<Choice> LegalChoicesAfter(const Action& last) {
    std::vector<Choice> legal;
    if (clock_.quiet_timer().rounds() > kRoundsWithFaults) return legal;
    ListProcessFaults(world_, processes_, last, legal);
    // No controller can notice a child that comes and goes unseen.
    const std::optional<ObjectKey> target = script_.EarlyTarget();
    if (target && processes_.AllKnowOf(*target)) {
      legal.push_back({.kind = ChoiceKind::kEarlyStep,
                       .at = last.id,
                       .amount = script_.number()});
    }
    std::erase_if(legal, [&](const Choice& choice) {
      return !world_.scenario().Allows(choice.kind);
    });
    return legal;
  }

  World& world_;
  const bool real_time_;
  Chooser* chooser_;
  Chooser no_choices_;
  ProcessSet processes_;
  BuiltIns built_ins_;
  Script script_;
  Clock clock_;

  Phase phase_ = Phase::kScenario;
  std::optional<Action> time_passing_;
  std::vector<const Action*> actions_;
  uint64_t objects_ = 0;
  size_t effects_seen_ = 0;
  // These two count released actions.
  uint64_t undisturbed_since_ = 0;
  uint64_t caught_up_at_ = 0;
  bool tasks_retried_ = false;
};

}  // namespace

void Play(World& world, const Driver& driver, Chooser& chooser) {
  if (driver.real_time()) world.AdvanceTo(absl::Now());
  Scheduler(world, driver, chooser).Play();
}

}  // namespace reckon::sim
