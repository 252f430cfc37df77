// Questions about a run that several checks ask.

#ifndef RECKON_SIM_CHECKS_HISTORY_H_
#define RECKON_SIM_CHECKS_HISTORY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "sim/checks/check.h"

namespace reckon::sim {

// "Pod default/a".
std::string NameIn(const Trace& trace, const ObjectKey& key);

// That owner, or null if `state` holds none with its UID.
const Value& OwnerIn(const State& state, const Trace& trace,
                     const ObjectKey& dependent, const Value& reference);

// The object that was being reconciled when `effect` came about; may be null.
const ObjectKey* ParentOf(const Trace& trace, const Effect& effect);

// The last write to an object before the probes, or 0.
uint64_t LastWrite(const Trace& trace, const ObjectKey& key);

// Whether the scenario deletes an owner and keeps its dependents.
bool Orphans(const Scenario& scenario);

// Replaces the names and UIDs that a run invented by what they stand for, so
// that runs can be compared.
class Aliases {
 public:
  Aliases(const Trace& trace, const Noise& noise);

  // The same for all objects whose names were generated from one prefix.
  ObjectKey IdentityOf(const ObjectKey& key) const;
  // Also tells whether what the text refers to exists at rest.
  std::string Canonical(absl::string_view text) const;
  // The same for the IDs that fakes of outside services invented. Those can be
  // as plain as "1", so this is only for values that differ as they are.
  std::string WithoutOutsideIds(absl::string_view json) const;

 private:
  static constexpr size_t kTail = 5;

  struct Alias {
    std::string invented;
    std::string meaning;
    bool lasts = false;
  };

  std::string Replace(absl::string_view text, bool mark_deleted) const;

  const Noise& noise_;
  // By the last kTail characters of what was invented, which are random.
  absl::flat_hash_map<std::string, std::vector<Alias>> aliases_;
  // The service of each object that mirrors a fake's resource, by name.
  absl::flat_hash_map<std::string, std::string> services_;
  std::vector<Alias> outside_ids_;  // The longest first.
};

// Whether the server made up the object's name.
bool HasGeneratedName(const Value& object);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_HISTORY_H_
