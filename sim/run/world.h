// The cluster, the clock and the log of one run.

#ifndef RECKON_SIM_RUN_WORLD_H_
#define RECKON_SIM_RUN_WORLD_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/engine.h"
#include "log/memory_log.h"
#include "sim/client/virtual_environment.h"
#include "sim/driver.h"
#include "sim/run/accounts.h"
#include "sim/run/action.h"
#include "sim/run/fault_times.h"
#include "sim/run/stage.h"
#include "sim/run/trace.h"
#include "sim/run/unserved_webhooks.h"
#include "sim/scenario.h"

namespace reckon::sim {

// A turn is one call into a process. They are numbered from 1 within a run.
struct FatalTurn {
  uint64_t turn = 0;
  std::string what;  // "never returned", "died of SIGSEGV".
};

// How a run that only serves as a reference differs from the others.
struct Variation {
  // Whether the user does everything before any controller starts.
  bool steps_first = false;
  // If not 0, moves the clock and the resourceVersions, to show what depends on
  // them.
  int perturbation = 0;
  // Replaces the scenario's quiet period.
  std::optional<absl::Duration> quiet;
  // If not 0, the run ends once a step has had this many cycles: see Pace.
  int cycles_of_a_schedule = 0;
  // Whether the run is to find the times of a timetable.
  bool makes_timetable = false;
  bool probes = true;
  // If not 0, it also ends after this many cycles, but is like any run until
  // then.
  int most_cycles = 0;
};

struct RunOptions {
  // Sees each event of the run as it is appended. If it returns false, the run
  // ends once the current action has.
  std::function<bool(const proto::Event&)> on_event;
  // Told of each turn, and 0 once it is over, so that another process can tell
  // which one is stuck.
  std::function<void(uint64_t turn)> on_turn;
  // A turn that is known to kill the run: it is reported and not taken.
  std::optional<FatalTurn> fatal;
  Variation variation;
  // See Wire::WaitsLonger.
  bool waits_longer = false;
};

// What a run with `cycles_of_a_schedule` or `makes_timetable` has found.
struct PeriodSurvey {
  // The time between the last two cycles; 0 if the controller has no schedule.
  absl::Duration period;
  std::vector<absl::Duration> timetable;
  // Whether the run has seen enough, and ends.
  bool is_over = false;
};

class World {
 public:
  // Logs the start of a run with this plan.
  World(Stage& stage, const Driver& driver, Plan plan, RunOptions options);
  ~World();

  const Scenario& scenario() const { return stage_.scenario; }
  Stage& stage() { return stage_; }
  const Plan& plan() const { return plan_; }
  const FaultTimes& fault_times() const { return fault_times_; }
  // Whether the scenario, the driver and the plan all have room for this fault.
  bool Allows(ChoiceKind kind) const;
  PeriodSurvey& period_survey() { return period_survey_; }
  const RunOptions& options() const { return options_; }
  Engine& engine() { return *engine_; }
  const Engine& engine() const { return *engine_; }
  const EventLog& log() const;
  // Of the events so far.
  const Trace& trace() const;
  uint64_t head() const { return engine_->state().resource_version(); }

  // The choices that have taken effect. As a plan, they give this run again.
  std::vector<Choice>& choices() { return choices_; }
  const std::vector<Choice>& choices() const { return choices_; }
  // The answer to each step so far. A client refuses some itself, and those are
  // not in the log.
  std::vector<ApiStatus>& step_answers() { return step_answers_; }

  absl::Time now() { return environment_.Now(); }
  void AdvanceTo(absl::Time time) { environment_.AdvanceTo(time); }

  // Whether the run must end: see `status`, Trace and RunOptions::on_event.
  bool over() const;
  bool stopped() const;
  // The first failure of reckon itself.
  const absl::Status& status() const { return status_; }
  void Note(const absl::Status& status) { status_.Update(status); }

  // Numbers the occurrence of `id`.
  Action NewAction(Action::Type type, std::string lane, ActionId id,
                   std::optional<ChoiceKind> hold);
  // Something has changed, so no action is a repeat of an earlier one.
  void ForgetRepeats() { ++epoch_; }
  // While set, new actions are routine, and cannot be held.
  void set_winding_down(bool winding_down) { winding_down_ = winding_down; }
  uint64_t released() const { return released_; }
  void CountRelease() { ++released_; }
  // Whether the next turn may be taken.
  bool BeginTurn();
  void EndTurn() const;
  uint64_t NewId() { return ++ids_; }
  uint64_t NewInstance() { return ++instances_; }
  uint64_t NextShuffleSeed() { return shuffles_.Next(); }

  UnservedWebhooks* webhooks() { return &webhooks_; }
  // Null unless a program serves webhooks.
  void set_webhooks(WebhookCaller* programs) {
    webhooks_.set_programs(programs);
  }

  // The object or collection of a request.
  ObjectKey KeyOf(const Request& request) const;
  // If the program has a ServiceAccount, makes that the request's user, and
  // logs a refusal unless its roles allow the request.
  ApiStatus Authorize(const std::string& program, Request& request,
                      bool optional);
  const std::set<Permission>& used_permissions() const {
    return used_permissions_;
  }
  // Answers any request but a watch, from `view` if there is one.
  Response Handle(const Request& request, const State* view = nullptr);

  // Appends an event that is no write, and gives its sequence number.
  uint64_t Record(proto::Event& event, const Caller& caller,
                  const ObjectKey& key = {});
  void RecordRead(const Request& request, uint64_t as_of, uint64_t count,
                  bool cached);
  // These also add to the choices, unless the fault names no action because it
  // only goes on from an earlier one. `code` is what the victim is answered.
  void RecordFault(const Choice& fault, absl::string_view description,
                   const Caller& victim, const ObjectKey& key, int code = 0);
  void RecordFault(const Choice& fault, absl::string_view description,
                   const Request& request, int code = 0);

 private:
  class TracedLog;
  struct Occurrences {
    uint64_t all = 0;
    uint64_t epoch = 0;
    int in_epoch = 0;
  };

  Stage& stage_;
  const Driver& driver_;
  const Plan plan_;
  const FaultTimes fault_times_;
  const RunOptions options_;
  std::unique_ptr<TracedLog> log_;
  VirtualEnvironment environment_;
  std::unique_ptr<Engine> engine_;
  Random shuffles_;
  UnservedWebhooks webhooks_;

  std::vector<Choice> choices_;
  std::vector<ApiStatus> step_answers_;
  std::set<Permission> used_permissions_;
  absl::Status status_;
  PeriodSurvey period_survey_;
  std::map<ActionId, Occurrences> occurrences_;
  uint64_t epoch_ = 0;
  bool winding_down_ = false;
  uint64_t ids_ = 0;
  uint64_t instances_ = 0;
  uint64_t released_ = 0;
  uint64_t turns_ = 0;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_WORLD_H_
