#include "engine/watch.h"

#include "model/base/enum_table.h"

namespace reckon {

absl::string_view WatchEvent::type_name() const {
  static constexpr auto kNames =
      MakeEnumTable<Type>({{Type::kAdded, "ADDED"},
                           {Type::kModified, "MODIFIED"},
                           {Type::kDeleted, "DELETED"},
                           {Type::kBookmark, "BOOKMARK"},
                           {Type::kError, "ERROR"}});
  return kNames[type];
}

}  // namespace reckon
