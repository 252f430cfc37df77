// The objects of a scenario that its controller works for, as the fault-free
// run shows them.

#ifndef RECKON_SIM_VARIANTS_PARENTS_H_
#define RECKON_SIM_VARIANTS_PARENTS_H_

#include <cstddef>
#include <map>
#include <vector>

#include "sim/checks/baseline.h"

namespace reckon::sim {

struct Parent {
  ObjectKey key;
  // The last point of rest at which it lives, and the steps up to there.
  const Rest* rest = nullptr;
  std::vector<Step> steps;
  // What the user has made by then, itself included, each as the user wrote it:
  // with its namespace, and nothing that a server or a controller added.
  std::map<ObjectKey, Value> written;
  // The user's Secrets and ConfigMaps that it names or is reconciled from.
  std::vector<ObjectKey> inputs;
  // The user's other custom objects, which its deletion may rightly wait for.
  std::vector<ObjectKey> others;
  // What the controller keeps for it.
  std::vector<ObjectKey> children;

  const Value& manifest() const { return written.at(key); }
};

// The first of each kind, for a few kinds.
std::vector<Parent> FindParents(const Baseline& baseline);

// All that names the object in a step.
Value Reference(const Value& object);
// Deletes the parent in that way, and then the others.
std::vector<Step> DeleteFamily(const Parent& parent, Step first);

}  // namespace reckon::sim

#endif  // RECKON_SIM_VARIANTS_PARENTS_H_
