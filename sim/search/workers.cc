#include "sim/search/workers.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "sim/search/causes.h"
#include "sim/search/cores.h"

namespace reckon::sim {
namespace {

// Starting a driver's worker costs about as much as this many runs.
constexpr uint64_t kSeedsForAWorker = 10;
// A shorter search is over sooner without workers, and has none by default.
constexpr uint64_t kFewestSeeds = 50;
// In all, for runs that hang.
constexpr absl::Duration kLongestWait = absl::Minutes(5);
constexpr size_t kMostSeedsNamed = 20;

int CountFor(const SearchOptions& options) {
  const uint64_t seeds = options.shard.Size(options.first_seed, options.seeds);
  const uint64_t useful =
      options.driver_workers != nullptr && options.workers == 0
          ? seeds / kSeedsForAWorker
          : seeds;
  return static_cast<int>(std::clamp<uint64_t>(
      useful, 1, options.workers > 0 ? options.workers : AvailableCores()));
}

// A worker has not run the tests before this one, and so may lack something
// that they did.
absl::Status CheckFaultFreeRun(Simulator& simulator) {
  RECKON_ASSIGN_OR_RETURN(const Run run,
                          simulator.RunPlan(simulator.plain().plan()));
  const Finding* failure = run.failure();
  if (failure == nullptr ||
      FindLike(*failure, simulator.plain().findings) != nullptr)
    return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("the fault-free run differs between processes: only in a "
                   "worker does it show ",
                   failure->name));
}

}  // namespace

Workers::Workers(const SearchOptions& options)
    : options_(options),
      // One seed is run for a closer look, perhaps in a debugger.
      of_driver_(options.seeds >= (options.workers > 0 ? 2 : kFewestSeeds)
                     ? options.driver_workers
                     : nullptr),
      count_(CountFor(options)) {
  if (of_driver_ != nullptr) of_driver_->Start(count_);
}

void Workers::Enter(Simulator& simulator) {
  if (!simulator.can_search()) of_driver_ = nullptr;
  if (of_driver_ == nullptr) return;
  const absl::StatusOr<int> came = of_driver_->Enter();
  const absl::Status usable =
      came.ok() ? CheckFaultFreeRun(simulator) : came.status();
  if (usable.ok()) {
    if (*came < count_) {
      notes_.insert(absl::StrCat("only ", *came, " of ", count_,
                                 " worker processes could start"));
    }
    count_ = *came;
    return;
  }
  std::exchange(of_driver_, nullptr)->Leave();
  if (absl::IsCancelled(usable)) return;
  notes_.insert(
      absl::StrCat("all schedules ran in the test's own process, on "
                   "one core: ",
                   usable.message()));
}

std::unique_ptr<Executor> Workers::NewSeedExecutor(
    Simulator& simulator, std::function<bool()> stop) const {
  if (of_driver_ == nullptr)
    return simulator.NewExecutor(count_, std::move(stop));
  return NewForkExecutor(
      {.workers = count_,
       .stop = std::move(stop),
       .on_fork = std::bind_front(&DriverWorkers::Forked, of_driver_)},
      [&simulator, workers = of_driver_](const RunSpec& spec,
                                         const ProgressCallback&) {
        // The fork outlives what hangs or dies, so the pool need not look out.
        RunSummary summary = simulator.Summarize(spec, nullptr);
        summary.notes = workers->TakeNotes();
        return summary;
      });
}

void Workers::Count(uint64_t seed, const RunSummary& summary) {
  notes_.insert(summary.notes.begin(), summary.notes.end());
  if (summary.loss != Loss::kNone) losses_[seed] = summary.fatal;
  hangs_ += summary.loss == Loss::kHung;
}

bool Workers::has_waited_enough() const {
  return hangs_ * options_.patience >= kLongestWait;
}

std::vector<std::string> Workers::Notes() const {
  std::vector<std::string> notes(notes_.begin(), notes_.end());
  if (losses_.empty()) return notes;
  std::vector<uint64_t> seeds;
  for (const auto& [seed, turn] : losses_) {
    if (seeds.size() < kMostSeedsNamed) seeds.push_back(seed);
  }
  notes.push_back(absl::StrCat(
      "a worker died or hung, and was replaced, in seed",
      seeds.size() == 1 ? " " : "s ", absl::StrJoin(seeds, ", "),
      seeds.size() == losses_.size()
          ? ""
          : absl::StrCat(" and ", losses_.size() - seeds.size(), " more")));
  if (has_waited_enough()) {
    notes.push_back(absl::StrCat("the search ended early, as ", hangs_,
                                 " of its runs hung"));
  }
  return notes;
}

}  // namespace reckon::sim
