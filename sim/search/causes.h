// Groups the findings of a search's runs by what causes them.

#ifndef RECKON_SIM_SEARCH_CAUSES_H_
#define RECKON_SIM_SEARCH_CAUSES_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "sim/checks/finding.h"
#include "sim/choice.h"
#include "sim/scenario.h"

namespace reckon::sim {

// Findings with one key are taken for one bug: they have one name and actor,
// and their objects' names differ only in digits or in the parent's name.
using CauseKey = std::tuple<std::string, std::string, std::string>;
CauseKey KeyOf(const Finding& finding);

// The run's finding with that key, if it is as severe; else null.
const Finding* FindLike(const Finding& wanted, const Findings& findings);

// Most operators that have one such warning have many, which are told as one.
bool IsHabit(const Finding& finding);

struct Cause {
  // It accepts `finding` on each object that it was seen on.
  Waiver ToWaiver() const;

  // From the first run that showed it at its most severe. A run of the scenario
  // itself goes before one of a variant.
  Finding finding;
  Plan plan;
  uint64_t seed = 0;
  uint64_t runs = 0;
  bool on_several_names = false;
  bool for_several_parents = false;
  bool in_several_namespaces = false;
  // Whether a fault-free run of seed 0 has it.
  bool fault_free = false;
};

class Causes {
 public:
  // Each finding of such a run counts, and comes before any of another run.
  void AddFaultFree(const Plan& plan, const Findings& findings);

  // The finding that stands for a run: the most telling of those that no
  // fault-free run has. Null if there is none.
  const Finding* LeadOf(const Findings& findings) const;
  // Whether Add would begin a cause with it, or make one more severe.
  bool IsNew(const Finding& lead) const;
  void Add(uint64_t seed, const Plan& plan, const Finding& lead);

  // Whether a fault-free run has it, as severely.
  bool IsKnown(const Finding& finding) const;
  const std::vector<Cause>& all() const { return causes_; }

 private:
  std::vector<Cause> causes_;
  std::map<CauseKey, size_t> places_;
  Findings fault_free_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_CAUSES_H_
