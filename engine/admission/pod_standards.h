// The Pod Security Standards, in each version.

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

// How a Pod or a template falls short of the baseline level, or the restricted
// one, as version 1.`minor` defines it.
std::vector<Violation> ViolationsOf(const Value& pod, bool restricted,
                                    int minor);

}  // namespace reckon

#endif  // RECKON_ENGINE_ADMISSION_POD_STANDARDS_H_
