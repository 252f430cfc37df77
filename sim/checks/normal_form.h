// An object without what rightly depends on the way that a run took: versions,
// times, invented names, assigned addresses, and the order of unordered lists.

#ifndef RECKON_SIM_CHECKS_NORMAL_FORM_H_
#define RECKON_SIM_CHECKS_NORMAL_FORM_H_

#include <map>
#include <set>
#include <string>
#include <utility>

#include "sim/checks/aliases.h"
#include "sim/run/ignored_fields.h"
#include "sim/run/trace.h"

namespace reckon::sim {

// Stands for any timestamp.
inline constexpr char kSomeTime[] = "(a time)";
// Stands for an observedGeneration that is not the generation.
inline constexpr char kBehind[] = "behind";

// A resource and a short path, which is empty for its objects as a whole.
using Place = std::pair<std::string, std::string>;

// What differs between fault-free runs, and so proves nothing.
struct Noise {
  enum class Extent { kValue, kPresence };

  bool HasFieldOf(const std::string& resource) const {
    const auto first = fields.lower_bound({resource, ""});
    return first != fields.end() && first->first.first == resource;
  }

  std::map<Place, Extent> fields;
  std::set<std::string> names;  // Resources whose objects' names vary.
};

// What a list's schema says of its order.
enum class ListOrder {
  kMeaningless,
  // The list is atomic, which may be only because its author did not say.
  kUnknown,
  kMeaningful,
};
ListOrder OrderOf(const KeyedPath& list, const Schema* schema);

class NormalForm {
 public:
  // All four must outlive this.
  NormalForm(const Trace& trace, const Aliases& aliases, const Noise& noise,
             const IgnoredFields& ignored);

  // Of the object that `state` has under that key.
  Value Of(const ObjectKey& key, const State& state) const;

 private:
  class Walk;

  Value WithoutAssigned(const ObjectKey& key, Value object) const;

  const Trace& trace_;
  const Aliases& aliases_;
  const Noise& noise_;
  const IgnoredFields& ignored_;
  // The objects whose status something other than a model wrote, by UID, and
  // the resourceVersion of the first such write.
  std::map<std::string, uint64_t, std::less<>> reported_;
  // By resource, the annotations that only the cluster's own actors write.
  std::map<std::string, std::set<std::string>> built_in_annotations_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_NORMAL_FORM_H_
