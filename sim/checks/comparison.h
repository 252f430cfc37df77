// Compares the states in which two runs came to rest.

#ifndef RECKON_SIM_CHECKS_COMPARISON_H_
#define RECKON_SIM_CHECKS_COMPARISON_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "sim/checks/finding.h"
#include "sim/checks/run_view.h"

namespace reckon::sim {

struct StateDifference {
  enum class Kind { kExtra, kMissing, kField };

  // Its resource, and its field if it has one.
  Place place() const { return {key.resource, change.field}; }

  Kind kind = Kind::kField;
  // The object in our run and in theirs; one stands for both if it is alone.
  ObjectKey key;
  ObjectKey their_key;
  // Whether a workload model made the object.
  bool modelled = false;
  // Of a field, between normal forms: `before` is theirs, and `after` ours.
  FieldChange change;
  // How many objects of that identity each run has.
  size_t our_count = 0;
  size_t their_count = 0;
};

struct Comparison {
  // Whole objects come before fields, and a status after the rest.
  std::vector<StateDifference> Differences() const;

  // `other_run` finishes the sentence: "in the fault-free run".
  Finding FindingFor(const StateDifference& difference, Check check,
                     absl::string_view other_run) const;

  const RunView& ours;
  const Rest& our_rest;
  const RunView& theirs;
  const Rest& their_rest;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_COMPARISON_H_
