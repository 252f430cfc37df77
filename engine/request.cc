#include "engine/request.h"

namespace reckon {

absl::string_view VerbName(Verb verb) {
  static constexpr absl::string_view kNames[] = {
      "get",    "list",  "watch",  "create",
      "update", "patch", "delete", "deletecollection"};
  return kNames[static_cast<int>(verb)];
}

}  // namespace reckon
