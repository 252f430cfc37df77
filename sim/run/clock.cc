#include "sim/run/clock.h"

#include <algorithm>

namespace reckon::sim {

std::optional<absl::Time> Clock::NextTick(absl::Duration quiet,
                                          const std::vector<Ready>& ready) {
  if (script_.HasWaited()) return std::nullopt;
  return processes_.WithHiddenTimers() != nullptr
             ? SleepLimit(quiet, ready)
             : NextKnownTimer(QuietAfter(quiet_timer_.since()).value_or(quiet),
                              ready);
}

void Clock::Tick(absl::Time time) {
  quiet_timer_.CountRound();
  ProcessLink* sleeper = processes_.WithHiddenTimers();
  if (sleeper == nullptr) return world_.AdvanceTo(time);
  sleeper->Sleep(
      time, [&](absl::Time woke) { world_.AdvanceTo(FiringTime(woke, time)); });
}

std::optional<absl::Time> Clock::NextKnownTimer(
    absl::Duration quiet, const std::vector<Ready>& ready) {
  const absl::Time quiet_until = quiet_timer_.since() + quiet;
  absl::Time tick = NextWatchDeadline();
  for (const ProcessLink& link : processes_.links()) {
    tick = std::min(tick, link.NextTimer().value_or(tick));
  }
  if (tick <= quiet_until) tick = FiringTime(tick, quiet_until);
  tick = std::min(tick, built_ins_.NextTimer().value_or(tick));
  const std::optional<absl::Time> alarm = processes_.NextAlarm();
  tick = std::min(tick, alarm.value_or(tick));
  if (const std::optional<absl::Time> due = StepDue()) {
    if (world_.now() >= *due) return std::nullopt;
    tick = std::min(tick, *due);
  } else if (tick > quiet_until && !alarm) {
    return std::nullopt;
  }
  for (const Ready& each : ready) {
    const absl::Time since = each.action->since;
    if (!MayWait(*each.action, std::max(tick, world_.now()),
                 world_.released()) ||
        tick - since > QuietAfter(since).value_or(kLongestHold)) {
      return std::nullopt;
    }
  }
  return tick;
}

// With hidden timers, the latest time that the clock may run to.
std::optional<absl::Time> Clock::SleepLimit(absl::Duration quiet,
                                            const std::vector<Ready>& ready) {
  absl::Time limit = StepDue().value_or(quiet_timer_.since() + quiet);
  if (const std::optional<absl::Time> alarm = processes_.NextAlarm()) {
    limit = StepDue() ? std::min(limit, *alarm) : *alarm;
  }
  if (const absl::Time deadline = NextWatchDeadline(); deadline < limit) {
    limit = std::max(FiringTime(deadline, limit),
                     world_.now() + absl::Microseconds(1));
  }
  limit = std::min(limit, built_ins_.NextTimer().value_or(limit));
  for (const Ready& each : ready) {
    if (!MayWait(*each.action, world_.now(), world_.released())) {
      return std::nullopt;
    }
    limit = std::min(limit, each.action->since + kLongestHold);
  }
  return limit > world_.now() ? std::make_optional(limit) : std::nullopt;
}

std::optional<absl::Duration> Clock::QuietAfter(absl::Time since) const {
  std::optional<absl::Duration> quiet;
  for (const ProcessLink& link : processes_.links()) {
    quiet = std::max(quiet, link.Quiet(since));
  }
  return quiet;
}

std::optional<absl::Time> Clock::StepDue() const {
  return script_.WaitsUntil() ? script_.WaitsUntil() : pace_.due();
}

absl::Time Clock::NextWatchDeadline() {
  absl::Time next = absl::InfiniteFuture();
  for (const ProcessLink& link : processes_.links()) {
    next = std::min(next, link.watches().NextDeadline());
  }
  return std::max(next, world_.now());
}

// During a wait every timer is on time.
absl::Time Clock::FiringTime(absl::Time due, absl::Time limit) {
  if (script_.WaitsUntil() || pace_.punctual()) return due;
  // A leader whose renewal waits for 5 s gives up its Lease, by client-go's
  // defaults.
  constexpr absl::Duration kLongestDelayOfLeader = absl::Seconds(4);
  const std::vector<Effect>& effects = world_.trace().effects;
  if (!effects.empty() && effects.back().change.key.resource == kLeases)
    limit = std::min(limit, due + kLongestDelayOfLeader);
  return quiet_timer_.FiringTime(due, world_.now(), limit,
                                 processes_.IsReconciling());
}

}  // namespace reckon::sim
