#include "sim/search/replay.h"

#include <algorithm>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "engine/history/history.h"
#include "model/event.pb.h"
#include "model/json.h"
#include "sim/run/stage.h"
#include "sim/run/stored_plan.h"
#include "sim/search/log_difference.h"
#include "sim/search/nearby.h"
#include "sim/search/run_story.h"
#include "sim/search/simulator.h"

namespace reckon::sim {
namespace {

// How a run is judged depends on the release, so a replay is not held to it.
bool IsVerdict(const proto::Event& event) {
  return event.has_finding() || event.step().kind() == proto::Step::NEVER_RESTS;
}

// What a controller derives from a stand-in, such as a checksum, is not what it
// derived from the real value.
Value Compared(proto::Event event, const Recording& recording) {
  if (IsVerdict(event)) return "the end of the run";
  if (event.has_choice())
    MigrateChoice(recording.action_names, *event.mutable_choice());
  return recording.stand_ins ? EventOutline(event)
                             : ComparableEvent(std::move(event));
}

// Follows a run event by event, and says where it must end.
class Tracker {
 public:
  Tracker(const ReplayOptions& options, const std::vector<Value>& expected,
          const Recording& recording)
      : options_(options), expected_(expected), recording_(recording) {}

  bool Follow(const proto::Event& event) {
    const uint64_t sequence = event.sequence();
    if (options_.on_event) options_.on_event(sequence);
    // A log that ends with no verdict may be a fork.
    if (!options_.guided && differs_at_ == 0 && sequence <= expected_.size() &&
        Compared(event, recording_) != expected_[sequence - 1]) {
      differs_at_ = sequence;
    }
    if ((differs_at_ == 0 || options_.tries_past_difference > 0) &&
        sequence != options_.stop_at) {
      return true;
    }
    if (options_.on_stop) options_.on_stop();
    ended_at_ = sequence;
    return false;
  }

  // Compares the events that loaded the scenario's objects, which `run` shares
  // with every other.
  absl::Status CompareStart(const EventLog& run) {
    return run.Scan(1, [&](const proto::Event& event) {
      const uint64_t sequence = event.sequence();
      if (options_.guided || sequence >= recording_.start) return false;
      if (Compared(event, recording_) != expected_[sequence - 1])
        differs_at_ = sequence;
      return differs_at_ == 0;
    });
  }

  // The first event that differs in a run that got as far as `head`, or 0.
  uint64_t Difference(uint64_t head) const {
    if (differs_at_ != 0 || ended_at_ != 0) return differs_at_;
    return !options_.guided && head < expected_.size() ? head + 1 : 0;
  }
  uint64_t ended_at() const { return ended_at_; }

 private:
  const ReplayOptions& options_;
  const std::vector<Value>& expected_;
  const Recording& recording_;
  uint64_t ended_at_ = 0;
  uint64_t differs_at_ = 0;
};

// Judges a replay that carried on past a difference.
absl::Status CompareOutcomes(const EventLog& log, const Recording& recording,
                             const Run& run, Replayed& replayed) {
  const Findings& findings = replayed.findings;
  replayed.same_verdict =
      recording.findings.empty() ? findings.empty() : replayed.recurs;
  if (recording.stand_ins) {
    replayed.harmless = replayed.same_verdict;
    return absl::OkStatus();
  }
  RECKON_ASSIGN_OR_RETURN(
      const std::optional<std::string> at_rest,
      DifferenceAtRest(log, run.log(), run.world->scenario()));
  replayed.difference_at_rest = at_rest.value_or("");
  // Of runs that never rest, only a finding shows that they end alike.
  replayed.harmless =
      replayed.same_verdict && (at_rest ? at_rest->empty() : !findings.empty());
  return absl::OkStatus();
}

// `own` is the name of the log's first finding, if it has one.
void TakeFindings(const std::string& own, const Run& run, Replayed& replayed) {
  const Finding* again = own.empty() ? nullptr : Recurrence(own, run.findings);
  replayed.recurs = again != nullptr && again->level != Level::kNote;
  for (const Finding& each : run.findings) {
    if (each.level != Level::kNote)
      replayed.findings.insert(
          &each == again ? replayed.findings.begin() : replayed.findings.end(),
          each);
  }
}

absl::StatusOr<Replayed> ReplayOnce(const EventLog& log,
                                    const Recording& recording,
                                    const std::vector<Value>& expected,
                                    Simulator& simulator,
                                    const ReplayOptions& options) {
  // A stop before the run's start ends it at once.
  ReplayOptions from_start = options;
  if (options.stop_at != 0) {
    from_start.stop_at = std::max(options.stop_at, recording.start);
  }
  Tracker tracker(from_start, expected, recording);
  RECKON_RETURN_IF_ERROR(tracker.CompareStart(simulator.plain().log()));
  const RunOptions tracked = {.on_event = [&](const proto::Event& event) {
    return tracker.Follow(event);
  }};
  RECKON_ASSIGN_OR_RETURN(
      Run run, options.on_stop
                   ? simulator.RunPlan(recording.plan, tracked)
                   : simulator.RunPlanSafely(recording.plan, tracked));

  Replayed replayed = {.logged = log.head(), .stand_ins = recording.stand_ins};
  uint64_t last =
      tracker.ended_at() == 0 ? run.log().head() : tracker.ended_at();
  const uint64_t difference = tracker.Difference(run.log().head());
  if (difference != 0) {
    RECKON_ASSIGN_OR_RETURN(
        replayed.divergence,
        DifferenceAt(difference, log, run.log(), *run.trace().catalog));
  }
  if (tracker.ended_at() != 0) {
    if (difference == 0) last = options.stop_at;
  } else if (difference == 0 || options.tries_past_difference > 0) {
    replayed.unfired = Unfired(recording.plan.choices, run.choices());
    const std::string own =
        recording.findings.empty() ? "" : recording.findings.front();
    if (options.guided && !own.empty() && !replayed.unfired.empty() &&
        Recurrence(own, run.findings) == nullptr) {
      RECKON_ASSIGN_OR_RETURN(
          Nearby nearby,
          SearchNearby(simulator, recording.plan, replayed.unfired, own));
      replayed.nearby = nearby.schedules;
      if (nearby.run) run = *std::move(nearby.run);
      last = run.log().head();
    }
    TakeFindings(own, run, replayed);
    replayed.went_on = recording.findings.empty() &&
                       run.log().head() - replayed.findings.size() > log.head();
    if (difference != 0) {
      RECKON_RETURN_IF_ERROR(CompareOutcomes(log, recording, run, replayed));
    }
  }
  RECKON_ASSIGN_OR_RETURN(
      replayed.log,
      replayed.findings.empty()
          ? CopyOf(run.log(), last)
          : WithLeadingFinding(run.log(), replayed.findings.front()));
  RECKON_ASSIGN_OR_RETURN(const Moment moment,
                          MomentAtEvent(replayed.log, last));
  replayed.state = moment.state;
  RECKON_ASSIGN_OR_RETURN(replayed.story, StoryOf(run, replayed.log));
  replayed.mask =
      std::make_shared<const RunMask>(simulator.MaskFor({&log, &run.log()}));
  replayed.mask->Hide(replayed.findings);
  replayed.mask->Hide(replayed.unfired);
  replayed.mask->Hide(replayed.difference_at_rest);
  return replayed;
}

}  // namespace

bool Replayed::fails() const {
  return recurs || nearby == 0 ||
         absl::c_any_of(findings, [](const Finding& each) {
           return each.level == Level::kFailure;
         });
}

absl::StatusOr<MemoryLog> WithLeadingFinding(const EventLog& log,
                                             const Finding& lead) {
  MemoryLog copy;
  std::vector<proto::Event> verdict;
  absl::Status copied;
  RECKON_RETURN_IF_ERROR(log.Scan(1, [&](const proto::Event& event) {
    if (!event.has_finding()) return (copied = copy.Append({&event, 1})).ok();
    const proto::Finding& found = event.finding();
    const bool leads =
        found.name() == lead.name && found.message() == lead.message;
    verdict.insert(leads ? verdict.begin() : verdict.end(), event);
    return true;
  }));
  RECKON_RETURN_IF_ERROR(copied);
  for (size_t index = 0; index < verdict.size(); ++index)
    verdict[index].set_sequence(copy.head() + 1 + index);
  RECKON_RETURN_IF_ERROR(copy.Append(verdict));
  return copy;
}

std::vector<Choice> Unfired(std::vector<Choice> planned,
                            const std::vector<Choice>& made) {
  std::erase_if(planned, [&](const Choice& choice) {
    return std::any_of(made.begin(), made.end(), [&](const Choice& fired) {
      return fired.kind == choice.kind && fired.at == choice.at;
    });
  });
  return planned;
}

absl::StatusOr<MemoryLog> CopyOf(const EventLog& log, uint64_t last) {
  MemoryLog copy;
  absl::Status status;
  RECKON_RETURN_IF_ERROR(log.Scan(1, [&](const proto::Event& event) {
    status = copy.Append({&event, 1});
    return status.ok() && event.sequence() < last;
  }));
  RECKON_RETURN_IF_ERROR(status);
  return copy;
}

absl::StatusOr<Recording> ReadRecording(const EventLog& log) {
  Recording recording;
  proto::RunStart start;
  RECKON_RETURN_IF_ERROR(log.Scan(1, [&](const proto::Event& event) {
    recording.action_names.Learn(event);
    if (event.has_finding())
      recording.findings.push_back(event.finding().name());
    if (event.has_run_start()) {
      start = event.run_start();
      recording.start = event.sequence();
    }
    return true;
  }));
  if (recording.start == 0) {
    return absl::InvalidArgumentError(
        "the log holds no simulated run; only a log that a search or a "
        "simulation test saved can be replayed");
  }
  const Value scenario = ParseJson(start.scenario()).value_or(nullptr);
  recording.stand_ins = scenario.Has(kStandInsKey);
  RECKON_ASSIGN_OR_RETURN(
      recording.scenario,
      ParseScenario(recording.stand_ins ? ToJson(scenario.Without(kStandInsKey))
                                        : start.scenario()));
  if (!recording.findings.empty()) {
    Finding first = {.name = recording.findings.front()};
    RunMask(recording.scenario, {&log}).Hide(first);
    recording.shown_finding = first.name;
  }
  for (proto::Choice& choice : *start.mutable_choices()) {
    MigrateChoice(recording.action_names, choice);
  }
  RECKON_ASSIGN_OR_RETURN(recording.plan, LoadPlan(start));
  return recording;
}

absl::StatusOr<Replayed> ReplayLog(const EventLog& log, const Scenario& given,
                                   const Driver& driver,
                                   const ReplayOptions& options) {
  RECKON_ASSIGN_OR_RETURN(const Recording recording, ReadRecording(log));
  RECKON_ASSIGN_OR_RETURN(
      const Scenario scenario,
      ScenarioForReplay(given, recording.scenario, log, recording.start));
  if (options.stop_at > log.head()) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot stop at @", options.stop_at, ": the log ends at @",
                     log.head()));
  }
  std::vector<Value> expected;
  RECKON_RETURN_IF_ERROR(log.Scan(1, [&](const proto::Event& event) {
    expected.push_back(Compared(event, recording));
    return !IsVerdict(event);
  }));
  RECKON_ASSIGN_OR_RETURN(
      const std::unique_ptr<Simulator> simulator,
      Simulator::Create(scenario, driver, SimulatorOptionsFor(recording.plan)));
  for (int tries = 1;; ++tries) {
    RECKON_ASSIGN_OR_RETURN(
        Replayed replayed,
        ReplayOnce(log, recording, expected, *simulator, options));
    if (replayed.divergence.empty() || replayed.same_verdict ||
        tries >= options.tries_past_difference) {
      return replayed;
    }
  }
}

}  // namespace reckon::sim
