// Looking for the schedules that break a controller.

#ifndef RECKON_SIM_SEARCH_SEARCH_H_
#define RECKON_SIM_SEARCH_SEARCH_H_

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "log/memory_log.h"
#include "sim/checks/finding.h"
#include "sim/driver.h"
#include "sim/scenario.h"
#include "sim/search/coverage.h"
#include "sim/search/driver_workers.h"
#include "sim/search/run_mask.h"

namespace reckon::sim {

// The seeds that leave `index` when divided by `count`.
struct Shard {
  // From "I/N".
  static absl::StatusOr<Shard> Parse(absl::string_view text);

  // Of the budget that starts at `first`: its own first seed, and how many it
  // has.
  uint64_t FirstSeed(uint64_t first) const {
    return first + (index + count - first % count) % count;
  }
  uint64_t Size(uint64_t first, uint64_t seeds) const {
    const uint64_t skipped = FirstSeed(first) - first;
    return seeds <= skipped ? 0 : (seeds - skipped - 1) / count + 1;
  }

  uint64_t index = 0;
  uint64_t count = 1;
};

// A finding as a report tells it: a failure, or a warning.
struct Failure {
  Finding finding;
  // The first seed that showed it, and how many did.
  uint64_t seed = 0;
  uint64_t schedules = 0;
  // The choices of that seed that matter, and how many it made.
  std::vector<Choice> choices;
  size_t choices_before_shrinking = 0;
  // Together they accept it, and no finding on another object, field or actor.
  std::vector<Waiver> waivers;
  // Other findings that have the same cause.
  Findings symptoms;
  // False if the same choices did not give the finding again, because the
  // controller is not deterministic.
  bool reproduced = true;
  // Its run kills or hangs the process that makes it, so it is not shrunk.
  bool is_fatal = false;
  std::string story;
  // If a variant showed it.
  std::optional<VariantKind> variant;
  // The smallest scenario that was found to show it, as a file has it. Null if
  // that is the one that was searched.
  Value scenario;
  // Of the shrunk run.
  MemoryLog log;
  // Of the fault-free run. Empty if that is the run that failed.
  MemoryLog fault_free;
  std::string log_path;  // Once it is saved.
};

// The log of a seed, whatever its verdict.
struct KeptLog {
  uint64_t seed = 0;
  MemoryLog log;
  std::string log_path;  // Once it is saved.
};

// All of it but the logs has the values of Secrets hidden.
struct Report {
  bool passed() const {
    return failures.empty() && (warnings.empty() || !strict) &&
           interruption.empty();
  }
  // The failures, and then the warnings.
  std::vector<Failure*> findings();
  std::vector<const Failure*> findings() const;

  std::string scenario;
  Release release;
  uint64_t schedules = 0;
  // How often each kind of choice took effect.
  std::map<ChoiceKind, uint64_t> fired;
  // One for each cause, in order of seed.
  std::vector<Failure> failures;
  std::vector<Failure> warnings;
  bool strict = false;
  Shard shard;
  Coverage coverage;
  std::optional<KeptLog> kept;
  std::vector<std::string> notes;
  // What ended the search before its budget did, such as "SIGINT". If there is
  // such a thing, having no failures is not a pass.
  std::string interruption;
  // For any text that a caller adds.
  std::shared_ptr<const RunMask> mask;
};

struct SearchOptions {
  // The budget, for all shards together.
  uint64_t first_seed = 0;
  uint64_t seeds = 1000;
  absl::Duration time = absl::InfiniteDuration();
  bool stop_at_first = false;  // At the first finding that fails it.
  Shard shard;
  // 0 for one on each core. The report does not depend on it.
  int workers = 0;
  // How long a controller's code may run, in real time, between two calls.
  absl::Duration patience = absl::Seconds(20);
  // How many runs may go into shrinking a failure, and then into getting it
  // again for its story and log.
  int shrink_runs = std::numeric_limits<int>::max();
  int tries = 1;
  // Told after each schedule, and of the fault-free run's findings at once. The
  // findings have no story yet.
  std::function<void(const Report&)> on_progress;
  // Asked often, also in forks. Once it names a cause, no more seeds are tried,
  // and the failures so far get only a moment of shrinking.
  std::function<std::string()> interruption;
  // Whether a warning fails it too.
  bool strict = false;
  // A seed whose log the report is to hold.
  std::optional<uint64_t> keep_seed;
  // It overrides the scenario's.
  ReleaseChoice cluster;
  // Without them, a driver that does not fork makes one run at a time.
  DriverWorkers* driver_workers = nullptr;
};

// Controllers run in forks of this process, so what they do to its memory is
// lost.
absl::StatusOr<Report> Search(const Scenario& scenario, const Driver& driver,
                              const SearchOptions& options = {});

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_SEARCH_H_
