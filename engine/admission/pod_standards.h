// The Pod Security Standards, as of 1.34.

#ifndef RECKON_ENGINE_ADMISSION_POD_STANDARDS_H_
#define RECKON_ENGINE_ADMISSION_POD_STANDARDS_H_

#include <string>
#include <vector>

#include "model/value.h"

namespace reckon {

struct Violation {
  std::string reason;
  std::string detail;
};

// How a Pod's spec falls short of the baseline level, or the restricted one.
std::vector<Violation> ViolationsOf(const Value& spec, bool restricted);

}  // namespace reckon

#endif  // RECKON_ENGINE_ADMISSION_POD_STANDARDS_H_
