// Running a logged run again, with the controllers as they are now.

#ifndef RECKON_SIM_SEARCH_REPLAY_H_
#define RECKON_SIM_SEARCH_REPLAY_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/state.h"
#include "log/memory_log.h"
#include "sim/checks/finding.h"
#include "sim/driver.h"
#include "sim/run/action_names.h"
#include "sim/scenario.h"
#include "sim/search/run_mask.h"

namespace reckon::sim {

// What a log says of its run.
struct Recording {
  // Without its C++ assertions.
  Scenario scenario;
  Plan plan;
  uint64_t start = 0;                 // The sequence number of its RunStart.
  std::vector<std::string> findings;  // By name.
  std::string shown_finding;          // The first of them, with Secrets hidden.
  // Whether it is from an export, which has stand-ins for the values of
  // Secrets.
  bool stand_ins = false;
  ActionNames action_names;
};
// InvalidArgument for a log that no simulation made.
absl::StatusOr<Recording> ReadRecording(const EventLog& log);

struct ReplayOptions {
  // Strict replay ends at the first event that differs, and carries on past the
  // end of a fork. Guided replay makes the same choices wherever their actions
  // still come, carries on past any difference, and tries a fault that no
  // longer fires nearby.
  bool guided = false;
  // For controllers whose own order of work the simulator does not hold. Unless
  // 0, a strict replay notes its first difference and carries on by the log's
  // choices, and is made up to this often until the log's finding comes again.
  int tries_past_difference = 0;
  // If not 0, the run ends at this event.
  uint64_t stop_at = 0;
  // Called as that event is logged, with the run's stacks as they are: the
  // place for a breakpoint. With it the run is not first tried in a child
  // process.
  std::function<void()> on_stop;
  // Told the sequence number of each event of the replayed run.
  std::function<void(uint64_t)> on_event;
};

// All of it but the log and the state has the values of Secrets hidden.
struct Replayed {
  // Whether it has a failure or the log's own finding, or tested nothing.
  bool fails() const;

  // The new run's, up to where it ended.
  MemoryLog log;
  State state;
  // How many events the old log has.
  uint64_t logged = 0;
  // Of strict replay: the first difference. Empty if there is none.
  std::string divergence;
  // These three are of a strict replay that carried on past a difference.
  // Whether the log's first finding came again, or neither run has one.
  bool same_verdict = false;
  // How the runs differ once at rest. Empty if they do not, or one never rests.
  std::string difference_at_rest;
  // Whether they got the same verdict by other ways, and end alike.
  bool harmless = false;
  // The choices whose actions never came.
  std::vector<Choice> unfired;
  // Set if that made a guided replay search nearby: how many schedules it
  // tried. If one shows the finding, the log, the findings and the story are
  // its own.
  std::optional<uint64_t> nearby;
  // Whether the log's first finding came again.
  bool recurs = false;
  // Whether it went on past the end of a fork.
  bool went_on = false;
  // The log's own first. None if the run was cut short.
  Findings findings;
  std::string story;
  // As in Recording. A strict replay then compares no values.
  bool stand_ins = false;
  // For any text that a caller adds.
  std::shared_ptr<const RunMask> mask;
};

absl::StatusOr<Replayed> ReplayLog(const EventLog& log, const Scenario& given,
                                   const Driver& driver,
                                   const ReplayOptions& options = {});

// The planned choices that a run did not make.
std::vector<Choice> Unfired(std::vector<Choice> planned,
                            const std::vector<Choice>& made);

// A copy of a run's log with this finding first, since that is the one which
// its story, its page and its replay are about.
absl::StatusOr<MemoryLog> WithLeadingFinding(const EventLog& log,
                                             const Finding& lead);

// The events of a log up to `last`.
absl::StatusOr<MemoryLog> CopyOf(const EventLog& log, uint64_t last);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_REPLAY_H_
