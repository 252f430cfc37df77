// The objects whose state rightly depends on how far their controller had got.
// An excuse covers one object and what it owns, and never a whole run.

#ifndef RECKON_SIM_CHECKS_EXCUSES_H_
#define RECKON_SIM_CHECKS_EXCUSES_H_

#include <map>
#include <string>
#include <vector>

#include "sim/checks/baseline.h"
#include "sim/checks/finding.h"

namespace reckon::sim {

class Excuses {
 public:
  // Each of these adds some.
  // Those that the user has left paused or terminating.
  void AddFrozen(const Baseline& baseline, const RunView& run,
                 const Rest& rest);
  // Those that the user has deleted without their dependents.
  void AddOrphaning(const Scenario& scenario, const RunView& run,
                    const Rest& rest);
  // Those for which a step went otherwise in the two runs, or a webhook was
  // skipped.
  void AddDivergent(const Scenario& scenario, const Comparison& runs);
  // Those whose create timed out, and landed once their parent was being
  // deleted. No controller can prevent that.
  void AddLateCreates(const RunView& run);
  // Those whose rollout a Pod that is not ready holds up in both runs, at
  // different points.
  void AddStalled(const Comparison& runs,
                  const std::vector<StateDifference>& differences);

  // Why the object is excused; empty if it is not.
  std::string ReasonFor(const RunView& run, const ObjectKey& key) const;
  // The same for either run's object.
  std::string ReasonFor(const Comparison& runs,
                        const StateDifference& difference) const;

 private:
  // With the topmost object that it belongs to, whose other parts may follow
  // it.
  void AddFamily(const RunView& run, const ObjectKey& key,
                 const std::string& reason);

  std::map<ObjectKey, std::string> reasons_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_EXCUSES_H_
