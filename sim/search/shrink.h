// Cutting a failing run down to the choices that matter.

#ifndef RECKON_SIM_SEARCH_SHRINK_H_
#define RECKON_SIM_SEARCH_SHRINK_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "sim/choice.h"

namespace reckon::sim {

// Gives choices that still fail, and of which no single one can be removed.
// Where it fails too, a hold lasts as long as it may and waits for no action,
// which suits a changed controller better.
std::vector<Choice> Shrink(
    std::vector<Choice> choices,
    absl::FunctionRef<bool(const std::vector<Choice>&)> fails);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_SHRINK_H_
