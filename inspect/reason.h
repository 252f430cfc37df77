// One node of an explanation.

#ifndef RECKON_INSPECT_REASON_H_
#define RECKON_INSPECT_REASON_H_

#include <cstdint>
#include <string>
#include <vector>

#include "model/object_key.h"

namespace reckon {

struct Reason {
  // For scripts: "Finalizer", "OwnerDeleted". docs/debugging.md lists them.
  std::string type;
  // Not yet Printable.
  std::string message;
  ObjectKey key;       // The object that it is about.
  uint64_t event = 0;  // The event that shows it, if one does.
  std::vector<Reason> causes;
};

}  // namespace reckon

#endif  // RECKON_INSPECT_REASON_H_
