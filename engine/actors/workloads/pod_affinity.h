// Where other Pods require a Pod to be, or not to be.

#ifndef RECKON_ENGINE_ACTORS_WORKLOADS_POD_AFFINITY_H_
#define RECKON_ENGINE_ACTORS_WORKLOADS_POD_AFFINITY_H_

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/actors/workloads/model.h"

namespace reckon {

class PodAffinity {
 public:
  PodAffinity(const Value& pod, const Look& look);

  bool Allows(const Value& node) const;

 private:
  // A Node's label, and its value.
  using Domain = std::pair<std::string, std::string>;
  struct Requirement {
    std::string label;
    // Unset if the Pod is the first of its group, and so may go anywhere.
    std::optional<std::set<Domain>> domains;
  };

  std::vector<Requirement> required_;
  std::set<Domain> forbidden_;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_ACTORS_WORKLOADS_POD_AFFINITY_H_
