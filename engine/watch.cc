#include "engine/watch.h"

namespace reckon {

absl::string_view WatchEvent::type_name() const {
  static constexpr absl::string_view kNames[] = {"ADDED", "MODIFIED", "DELETED",
                                                 "BOOKMARK", "ERROR"};
  return kNames[static_cast<int>(type)];
}

}  // namespace reckon
