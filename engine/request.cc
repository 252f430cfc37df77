#include "engine/request.h"

#include "model/base/enum_table.h"

namespace reckon {

absl::string_view VerbName(Verb verb) {
  static constexpr auto kNames =
      MakeEnumTable<Verb>({{Verb::kGet, "get"},
                           {Verb::kList, "list"},
                           {Verb::kWatch, "watch"},
                           {Verb::kCreate, "create"},
                           {Verb::kUpdate, "update"},
                           {Verb::kPatch, "patch"},
                           {Verb::kDelete, "delete"},
                           {Verb::kDeleteCollection, "deletecollection"}});
  return kNames[verb];
}

}  // namespace reckon
