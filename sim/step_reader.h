// Reads the steps of a scenario file.

#ifndef RECKON_SIM_STEP_READER_H_
#define RECKON_SIM_STEP_READER_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "model/value.h"
#include "sim/step.h"

namespace reckon::sim {

// Gives the objects of the file or directory at a path.
using ObjectReader =
    absl::FunctionRef<absl::StatusOr<std::vector<Value>>(const Value& path)>;

// `places` has one for each item of the list, as far as is known. A `repeat`
// gives its steps that many times.
absl::StatusOr<std::vector<Step>> ParseSteps(
    const Value& list, const std::vector<std::string>& places,
    ObjectReader read);

}  // namespace reckon::sim

#endif  // RECKON_SIM_STEP_READER_H_
