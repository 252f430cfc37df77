// Comparing the states in which two runs came to rest.

#ifndef RECKON_SIM_CHECKS_END_STATE_H_
#define RECKON_SIM_CHECKS_END_STATE_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "sim/checks/check.h"

namespace reckon::sim {

struct StateDifference {
  enum class Kind { kExtra, kMissing, kField };

  Kind kind = Kind::kField;
  ObjectKey key;  // The other run's, if it is missing.
  // Whether a workload model made the object.
  bool modelled = false;
  std::string path;
  // The field as JSON, or how many objects of that identity there are.
  std::string ours;
  std::string theirs;
};

// Leaves out what rightly depends on the way taken: times, versions, invented
// names, allocated addresses, the order of lists, and `noise`. Both runs must
// have come to rest.
std::vector<StateDifference> Differences(const Trace& ours, const Trace& theirs,
                                         const Scenario& scenario,
                                         const Noise& noise);

// Adds what differs between two fault-free runs.
void LearnNoise(const Trace& one, const Trace& other, const Scenario& scenario,
                Noise& noise);

// `other_run` finishes the sentence: "in the fault-free run".
Finding FindingFor(const StateDifference& difference, const Trace& trace,
                   absl::string_view check, absl::string_view other_run);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_END_STATE_H_
