#include "engine/kinds/rewording.h"

#include <re2/re2.h>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace reckon {
namespace {

struct Rewording {
  int since;
  // Parts of an error's detail.
  absl::string_view before;
  absl::string_view after;
  // A pattern to find in "KIND PATH"; anywhere if it is empty.
  const char* where = "";
};

constexpr char kImmutable[] = "field is immutable";

constexpr char kClaimDriver[] =
    R"(^ResourceClaim.*(opaque|results\[\d+\])\.driver$)";

constexpr Rewording kRewordings[] = {
    {35, "a qualified name must consist", "a valid label key must consist"},
    {35, "when `restartPolicy` is 'Never'",
     "when pod `restartPolicy` is 'Never'"},
    {35, "name part must be no more than 63 characters",
     "name part must be no more than 63 bytes"},
    {35, "prefix part must be no more than 253 characters",
     "prefix part must be no more than 253 bytes"},
    {35, "63 characters", "63 bytes",
     " .*(?i:labels|selector|tolerations|taints)"},
    {35, "cannot change roleRef", kImmutable},
    {36, "at least one validation action is required", ""},
    {36, "the domain must not be empty", "prefix must not be empty",
     "Attribute$"},
    {36, "the name must not be empty", "name must not be empty", "Attribute$"},
    {36, "a lowercase RFC 1123 subdomain",
     "prefix: a lowercase RFC 1123 subdomain", "Attribute$"},
    {36, "a lowercase RFC 1123 subdomain must consist of lower case",
     "an RFC 1123 subdomain must consist of", kClaimDriver},
    {36, "'example.com'", "'Example.com'", kClaimDriver},
    {36, "verbs must contain at least one value", "", "^(Cluster)?Role "},
    {36, "must contain at least 1 address", ""},
    {36, "must be set and greater than 0", ""},
};

// Fields whose change is refused by generated code, which shows no value.
constexpr struct {
  int since;
  const char* where;
} kUnshown[] = {
    {36, "^ResourceClaim (spec|status.allocation)$"},
    {36, "^(StorageClass |EndpointSlice |RuntimeClass |VolumeAttachment )"},
};

}  // namespace

void Reword(Release release, absl::string_view kind, FieldErrors& errors) {
  for (FieldError& error : errors) {
    const auto is_at = [&](const char* where) {
      return RE2::PartialMatch(absl::StrCat(kind, " ", error.path), where);
    };
    for (const Rewording& each : kRewordings) {
      if (release.Since(each.since) &&
          absl::StrContains(error.detail, each.before) && is_at(each.where))
        absl::StrReplaceAll({{each.before, each.after}}, &error.detail);
    }
    for (const auto& [since, where] : kUnshown) {
      if (release.Since(since) && error.detail == kImmutable && is_at(where))
        error.value = "null";
    }
  }
}

}  // namespace reckon
