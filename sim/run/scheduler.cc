#include "sim/run/scheduler.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/time/clock.h"
#include "engine/actor_names.h"
#include "sim/run/built_ins.h"
#include "sim/run/clock.h"
#include "sim/run/cluster_faults.h"
#include "sim/run/deferred_objects.h"
#include "sim/run/pace.h"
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

// Retries after an outage may be as far apart as it was long, twice over.
constexpr absl::Duration kQuietAfterOutage = absl::Minutes(5);

enum class Settled { kAtRest, kNever, kRunIsOver };

class Scheduler {
 public:
  Scheduler(World& world, const Driver& driver, Chooser& chooser)
      : world_(world),
        real_time_(driver.real_time()),
        chooser_(&chooser),
        processes_(world, driver),
        built_ins_(world),
        script_(world),
        pace_(world),
        clock_(world, processes_, built_ins_, script_, pace_) {}

  void Play() {
    PlaceDeferredObjects(world_, [&] { processes_.Shutdown(); });
    if (world_.options().variation.steps_first) script_.TakeAllRequests();
    processes_.RestartAll();
    NoteOutsideChange();
    Settled settled = SettleStep();
    // A loop of the controller's own must not hide the steps after it.
    for (; !script_.done() &&
           (settled == Settled::kAtRest ||
            (settled == Settled::kNever &&
             (world_.choices().empty() || world_.plan().most_actions > 0)));
         settled = SettleStep()) {
      const Action step = script_.NextAction();
      const std::vector<ChoiceKind> legal = script_.LegalFaults();
      const std::optional<ChoiceKind> fault = chooser_->Fail(step, legal);
      RECKON_CHECK(!fault || absl::c_linear_search(legal, *fault));
      TakeStep(
          step, /*early=*/false,
          fault ? std::make_optional(Choice{*fault, step.id}) : std::nullopt);
      AfterAction(step);
    }
    if (settled == Settled::kAtRest) {
      // The clock has stopped at the last timer within the quiet period.
      Mark(proto::Step::AT_REST, world_.plan().timetable.empty()
                                     ? clock_.quiet_timer().since() + Quiet()
                                     : world_.now());
      if (!processes_.IsReconciling() && world_.options().variation.probes)
        Probe();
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

  absl::Duration Quiet() const {
    const absl::Duration quiet =
        world_.options().variation.quiet.value_or(world_.scenario().quiet);
    return after_outage_ ? std::max(quiet, kQuietAfterOutage) : quiet;
  }

  Settled SettleStep() {
    pace_.BeginStep();
    const Settled settled = Settle();
    if (settled == Settled::kAtRest) {
      pace_.EndStep(script_.WaitsUntil() || script_.HasWaited()
                        ? world_.now()
                        : clock_.quiet_timer().since() + Quiet());
    }
    world_.set_winding_down(false);
    never_rested_ = settled == Settled::kNever;
    return settled;
  }

  void TakeStep(const Action& step, bool early,
                const std::optional<Choice>& fault) {
    processes_.EndDiscoveryFaults();
    Observing(step, [&] { script_.Take(early, fault); });
    if (early) pace_.BeginStep();
  }

  void Observing(const Action& action, absl::FunctionRef<void()> release) {
    const std::vector<Effect>& effects = world_.trace().effects;
    const size_t before = effects.size();
    const uint64_t calls = world_.webhooks()->calls();
    release();
    chooser_->Observe(
        action, {std::any_of(effects.begin() + before, effects.end(),
                             [](const Effect& each) {
                               return !IsBookkeeping(each.change.key.resource);
                             }),
                 world_.webhooks()->calls() != calls});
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
    if (Settle() == Settled::kAtRest) {
      phase_ = Phase::kRestart;
      Mark(proto::Step::RESTART);
      processes_.RestartAll();
      NoteOutsideChange();
      Settle();
    }
    RECKON_CHECK(world_.choices().size() == choices);
  }

  // A step, a fault or a delay gives the system new work, and new time for it.
  void NoteOutsideChange() {
    undisturbed_since_ = world_.released();
    clock_.quiet_timer().Reset(world_.now());
    world_.ForgetRepeats();
  }

  // Releases actions until the user's next step is due.
  Settled Settle() {
    while (!world_.over()) {
      const absl::Duration quiet =
          phase_ == Phase::kRestart ? kQuietAfterRestart : Quiet();
      std::vector<Ready> ready = Gather();
      if (ready.empty() && phase_ == Phase::kScenario && !script_.WaitsUntil())
        pace_.NoteIdle();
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
        return Settled::kAtRest;
      }
      if (world_.released() - undisturbed_since_ > MostActions()) {
        Mark(proto::Step::NEVER_RESTS);
        return Settled::kNever;
      }
      if (tick) ready.push_back({&TimePassing()});
      const Ready next = Choose(ready);
      const Action action = *next.action;
      Observing(action, [&] { Release(next, tick); });
      AfterAction(action);
    }
    return Settled::kRunIsOver;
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
    if (phase_ == Phase::kScenario && world_.plan().most_actions > 0)
      return world_.plan().most_actions;
    // A loop that has been found need not be confirmed at each step.
    if (never_rested_) return real_time_ ? 200 : 1'000;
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
    built_ins_.SetWaiting(script_.WaitsUntil().has_value());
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
        return Start(*next.action);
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
    world_.set_winding_down(pace_.IsWindingDown());
  }

  void Start(const Action& start) {
    const std::string name = start.id.process;
    std::vector<Choice> legal;
    const std::optional<Choice> fault = chooser_->BeforeStart(start, [&] {
      legal.clear();
      ListStartFaults(world_, start, processes_.starts().at(name).program,
                      legal);
      return legal = Allowed(std::move(legal));
    });
    RECKON_CHECK(!fault || absl::c_linear_search(legal, *fault));
    if (fault) StrikeStart(world_, processes_, *fault);
    processes_.Launch(name);
  }

  void Serve(ProcessLink& link, CallId id) {
    const ProcessLink::ParkedCall& call = link.calls().at(id);
    world_.AdvanceTo(world_.now() + (phase_ == Phase::kResync ? kSlowRequestTime
                                                              : kRequestTime));
    const size_t departures = world_.trace().departures.size();
    std::optional<Response> response =
        RefuseUnderLastingFault(world_, link, id);
    if (!response && !link.program().trusted) {
      const std::vector<ChoiceKind> legal = LegalFaults(world_, call);
      if (const std::optional<ChoiceKind> fault =
              chooser_->Fail(call.action, legal)) {
        RECKON_CHECK(absl::c_linear_search(legal, *fault));
        response = ServeWithFault(world_, link, id, *fault);
        after_outage_ |= fault == ChoiceKind::kOutage && !real_time_;
      }
    }
    if (!response) response = link.Serve(id);
    if (world_.trace().departures.size() != departures) {
      processes_.NoteDisturbance();
      NoteOutsideChange();
    }
    link.watches().Poll();
    link.Answer(id, *response);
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
        last = script_.NextAction();
        TakeStep(last, /*early=*/true, std::nullopt);
      } else if (choice->process.empty()) {
        StrikeCluster(world_, *choice);
      } else {
        StrikeProcess(world_, processes_, *choice);
      }
      NoteOutsideChange();
    }
  }

  // Queues watch events, fires the timers that are due, and clears up exits.
  void Propagate() {
    if (processes_.FireAlarms()) NoteOutsideChange();
    script_.NoteChanges();
    const std::vector<Effect>& effects = world_.trace().effects;
    for (; effects_seen_ < effects.size(); ++effects_seen_) {
      if (!effects[effects_seen_].material) continue;
      // A schedule's cycles are not a failure to settle either.
      if (pace_.NoteChange(world_.now() - clock_.quiet_timer().since(),
                           clock_.quiet_timer().rounds()) &&
          (pace_.punctual() ||
           world_.options().variation.cycles_of_a_schedule > 0)) {
        undisturbed_since_ = world_.released();
      }
      clock_.quiet_timer().Reset(world_.now());
      world_.ForgetRepeats();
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
    ListProcessFaults(world_, processes_, last, legal);
    ListClusterFaults(world_, last, legal);
    // No controller can notice a child that comes and goes unseen.
    const std::vector<ObjectKey> targets = script_.EarlyTargets();
    if (!targets.empty() && absl::c_all_of(targets, [&](const ObjectKey& key) {
          return processes_.AllKnowOf(key);
        })) {
      legal.push_back({.kind = ChoiceKind::kEarlyStep,
                       .at = last.id,
                       .amount = script_.number()});
    }
    return Allowed(std::move(legal));
  }

  std::vector<Choice> Allowed(std::vector<Choice> choices) const {
    std::erase_if(choices, [&](const Choice& choice) {
      return !world_.Allows(choice.kind);
    });
    return choices;
  }

  World& world_;
  const bool real_time_;
  Chooser* chooser_;
  Chooser no_choices_;
  ProcessSet processes_;
  BuiltIns built_ins_;
  Script script_;
  Pace pace_;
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
  bool after_outage_ = false;
  bool never_rested_ = false;  // At the last step.
};

}  // namespace

void Play(World& world, const Driver& driver, Chooser& chooser) {
  if (driver.real_time()) world.AdvanceTo(absl::Now());
  Scheduler(world, driver, chooser).Play();
}

}  // namespace reckon::sim
