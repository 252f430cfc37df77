// Says what a CEL rule that does not hold has looked at.

#ifndef RECKON_SIM_RUN_SEEN_VALUES_H_
#define RECKON_SIM_RUN_SEEN_VALUES_H_

#include <string>

#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon::sim {

// "spec.replicas is 2": the fields that the rule selects, in `object` or else
// in those of `objects` that it names by kind or by name. Empty if there are
// none. The values of Secrets are left out.
std::string ValuesSeenBy(absl::string_view rule, const Value& object,
                         const Value& objects);

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_SEEN_VALUES_H_
