// The built-in kinds for which kstatus has rules of their own.

#ifndef RECKON_MODEL_READINESS_KIND_READINESS_H_
#define RECKON_MODEL_READINESS_KIND_READINESS_H_

#include <optional>

#include "model/readiness/readiness.h"

namespace reckon {

// Nothing for any other kind.
std::optional<Readiness> ReadinessByKind(const Value& object, absl::Time now);

}  // namespace reckon

#endif  // RECKON_MODEL_READINESS_KIND_READINESS_H_
