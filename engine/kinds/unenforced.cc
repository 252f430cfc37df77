// Kinds that are stored, but lack the effect or the checks of a real cluster.
// Each write of one says so.

#include "absl/strings/str_cat.h"
#include "engine/kinds/rules.h"

namespace reckon {
namespace {

void WarnThatItIsOnlyStored(Field object, absl::string_view lack) {
  object.WarnPlainly(absl::StrCat("reckon stores this ", object["kind"].text(),
                                  ", but ", lack));
}

void WarnOfFlowControl(Field object) {
  WarnThatItIsOnlyStored(object, "does not queue or throttle requests");
}

void WarnOfAggregation(Field object) {
  WarnThatItIsOnlyStored(object,
                         object["spec"]["service"]
                             ? "does not pass requests on to its service"
                             : "does not serve a group because of it");
}

}  // namespace

void AddUnenforced(RuleBook& book) {
  for (absl::string_view kind : {"FlowSchema", "PriorityLevelConfiguration"}) {
    book.push_back(
        {.kind = kind, .generation = "spec", .validate = WarnOfFlowControl});
  }
  book.push_back({.kind = "APIService",
                  .traits = {.name_check = CheckPathSegment,
                             .unconditional_update = false},
                  .validate = WarnOfAggregation});
}

}  // namespace reckon
