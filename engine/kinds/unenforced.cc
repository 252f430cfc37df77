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

void WarnOfPolicy(Field object) {
  WarnThatItIsOnlyStored(object, "does not evaluate admission policies");
}

void WarnOfFlowControl(Field object) {
  WarnThatItIsOnlyStored(object, "does not queue or throttle requests");
}

void WarnOfDevices(Field object) {
  WarnThatItIsOnlyStored(object, "does not validate its spec");
}

void WarnOfAggregation(Field object) {
  WarnThatItIsOnlyStored(object,
                         object["spec"]["service"]
                             ? "does not pass requests on to its service"
                             : "does not serve a group because of it");
}

}  // namespace

void AddUnenforced(RuleBook& book) {
  const KindRules::Traits versioned = {.unconditional_update = false};
  for (absl::string_view kind :
       {"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"}) {
    book.push_back({.kind = kind,
                    .traits = versioned,
                    .generation = "spec",
                    .validate = WarnOfPolicy});
  }
  for (absl::string_view kind : {"FlowSchema", "PriorityLevelConfiguration"}) {
    book.push_back(
        {.kind = kind, .generation = "spec", .validate = WarnOfFlowControl});
  }
  book.push_back({.kind = "APIService",
                  .traits = {.name_check = CheckPathSegment,
                             .unconditional_update = false},
                  .validate = WarnOfAggregation});
  const KindRules::Traits returned = {.delete_returns_object = true};
  for (absl::string_view kind : {"ResourceClaim", "ResourceClaimTemplate"}) {
    book.push_back(
        {.kind = kind, .traits = returned, .validate = WarnOfDevices});
  }
  book.push_back({.kind = "DeviceClass",
                  .traits = returned,
                  .generation = "spec",
                  .validate = WarnOfDevices});
  book.push_back({.kind = "ResourceSlice",
                  .traits = returned,
                  .generation = "spec",
                  .selectable = "spec.nodeName spec.driver",
                  .validate = WarnOfDevices});
}

}  // namespace reckon
