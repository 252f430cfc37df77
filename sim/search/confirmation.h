// In real time a driver only guesses that its process has finished, so a slow
// controller looks like one that forgot something. A finding must therefore
// come again with longer waits before it is told. A variant's finding must come
// again with a careful simulator.

#ifndef RECKON_SIM_SEARCH_CONFIRMATION_H_
#define RECKON_SIM_SEARCH_CONFIRMATION_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "sim/search/causes.h"
#include "sim/search/simulator.h"

namespace reckon::sim {

class Confirmation {
 public:
  // `simulator` must outlive this. A plan is run up to `tries` times.
  Confirmation(Simulator& simulator, int tries)
      : simulator_(simulator), tries_(tries) {}

  // What stands of a run whose findings are led by `lead`: all of them if that
  // comes again, and otherwise what the longer run has.
  absl::StatusOr<Findings> Confirmed(const Plan& plan, const Finding& lead,
                                     const Findings& findings);
  // Whether the fault-free run's findings all come again.
  absl::StatusOr<bool> ConfirmsFaultFree();
  // The simulator that waits longer, once ConfirmsFaultFree has returned false.
  Simulator& patient() { return *patient_; }

  // One for each finding that was never confirmed.
  std::vector<std::string> Notes() const;

 private:
  bool IsInDoubt(const Finding& finding) const;
  absl::Status Prepare();
  absl::StatusOr<Findings> Again(Simulator& simulator, const Plan& plan,
                                 const Finding& lead,
                                 const Findings& findings) const;

  Simulator& simulator_;
  const int tries_;
  std::unique_ptr<Simulator> patient_;
  std::map<CauseKey, int> refuted_;  // In how many runs.
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_CONFIRMATION_H_
