// The worker processes of a driver whose programs a fork of reckon cannot run,
// such as those of a Go or Python test.

#ifndef RECKON_SIM_SEARCH_DRIVER_WORKERS_H_
#define RECKON_SIM_SEARCH_DRIVER_WORKERS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace reckon::sim {

// A run that loses its worker ends with a panic, whose message starts with one
// of these. The next run gets a new worker.
inline constexpr char kWorkerDied[] = "ended its process";
inline constexpr char kWorkerHung[] = "did not fall idle";

class DriverWorkers {
 public:
  virtual ~DriverWorkers() = default;

  // Asks for that many, without waiting for them.
  virtual void Start(int count) = 0;
  // Waits for them, and gives how many came. The driver's runs are then made in
  // workers. An error says why none came.
  virtual absl::StatusOr<int> Enter() = 0;
  // Its runs are made in its own process again.
  virtual void Leave() = 0;
  // On both sides of a fork. The fork takes a worker for itself.
  virtual void Forked(bool in_fork) = 0;
  // What the workers have asked the report to say since the last call.
  virtual std::vector<std::string> TakeNotes() = 0;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_DRIVER_WORKERS_H_
