#include "engine/crd/approval.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "model/crd/formats.h"
#include "model/meta/field_error.h"
#include "model/object.h"
#include "re2/re2.h"

namespace reckon {

Approval ApprovalOf(const Value& definition) {
  using enum Approval::State;
  const std::string group = "." + definition["spec"]["group"].copy_string();
  if (!absl::EndsWith(group, ".k8s.io") &&
      !absl::EndsWith(group, ".kubernetes.io")) {
    return {};
  }
  const std::string text =
      AnnotationsOf(definition)[kApprovalAnnotation].copy_string();
  if (absl::StartsWith(text, "unapproved")) {
    return {kBypassed, "UnapprovedAnnotation", "not approved: " + Quoted(text)};
  }
  static const LazyRE2 names_host = {"^[^:/]+://[^/?]"};
  if (RE2::PartialMatch(text, *names_host) && FindFormat("uri")(text)) {
    return {kApproved, "ApprovedAnnotation", "approved in " + text};
  }
  return {text.empty() ? kMissing : kInvalid,
          text.empty() ? "MissingAnnotation" : "InvalidAnnotation",
          absl::StrCat(
              "protected groups must have approval annotation ",
              Quoted(kApprovalAnnotation),
              text.empty() ? ""
                           : " with either a URL or a reason starting with "
                             "\"unapproved\"",
              ", see https://github.com/kubernetes/enhancements/pull/1111")};
}

}  // namespace reckon
