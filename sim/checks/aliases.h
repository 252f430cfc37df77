// Replaces the names, UIDs and addresses that a run invented by what they stand
// for, so that runs can be compared.

#ifndef RECKON_SIM_CHECKS_ALIASES_H_
#define RECKON_SIM_CHECKS_ALIASES_H_

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "sim/run/trace.h"

namespace reckon::sim {

class Aliases {
 public:
  // `varying_names` are the resources whose objects' names prove nothing.
  Aliases(const Trace& trace, std::set<std::string> varying_names);

  // The same for all objects whose names were generated from one prefix.
  ObjectKey IdentityOf(const ObjectKey& key) const;
  // Also tells whether what the text refers to exists in `state`.
  std::string Canonical(absl::string_view text, const State& state) const;
  // The same for the IDs that fakes of outside services invented. Those can be
  // as plain as "1", so this is only for values that differ as they are.
  std::string WithoutOutsideIds(absl::string_view json,
                                const State& state) const;

 private:
  static constexpr size_t kTail = 5;

  struct Alias {
    bool ExistsIn(const State& state) const;

    std::string invented;
    std::string meaning;
    ObjectKey key;
    std::string uid;
  };

  void AddAssigned(const Effect& effect);
  // With a state, marks what it lacks.
  std::string Replace(absl::string_view text, const State* state) const;

  std::set<std::string> varying_names_;
  // By the last kTail characters of what was invented, which are random.
  absl::flat_hash_map<std::string, std::vector<Alias>> aliases_;
  // What the cluster assigned: Services' addresses, and Pods' Nodes.
  absl::flat_hash_map<std::string, std::string> assigned_;
  // The service of each object that mirrors a fake's resource, by name.
  absl::flat_hash_map<std::string, std::string> services_;
  std::vector<Alias> outside_ids_;  // The longest first.
};

// Whether the server made up the object's name.
bool HasGeneratedName(const Value& object);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_ALIASES_H_
