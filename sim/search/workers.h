// Decides which processes make the runs of one search.

#ifndef RECKON_SIM_SEARCH_WORKERS_H_
#define RECKON_SIM_SEARCH_WORKERS_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "sim/search/search.h"
#include "sim/search/simulator.h"

namespace reckon::sim {

class Workers {
 public:
  // A driver's workers start now, beside the fault-free runs.
  explicit Workers(const SearchOptions& options);

  // After those runs. A driver's workers are used only if the fault-free run
  // is no worse in one of them.
  void Enter(Simulator& simulator);
  std::unique_ptr<Executor> NewSeedExecutor(Simulator& simulator,
                                            std::function<bool()> stop) const;

  // Is told of each seed's run, in order.
  void Count(uint64_t seed, const RunSummary& summary);
  // Whether so many runs have hung that the search should end.
  bool has_waited_enough() const;
  // The seeds that cost a worker, each with its fatal turn if that is known.
  using Losses = std::map<uint64_t, std::optional<FatalTurn>>;
  const Losses& losses() const { return losses_; }
  std::vector<std::string> Notes() const;

 private:
  const SearchOptions& options_;
  DriverWorkers* of_driver_;  // Null if they are not used.
  int count_;
  Losses losses_;
  int hangs_ = 0;
  std::set<std::string> notes_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_WORKERS_H_
