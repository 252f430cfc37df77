#include "engine/kinds/admission_checks.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "model/meta/names.h"

namespace reckon {
namespace {

void ValidateWildcardAlone(Field list, absl::string_view noun) {
  list.Require();
  if (list.size() > 1 && list.value().Contains("*")) {
    list.Invalid(
        absl::StrCat("if '*' is present, must not specify other ", noun));
  }
}

void ValidateRuleResources(Field resources) {
  resources.Require();
  bool has_plain = false;
  TextSet earlier;
  for (const Field resource : resources.items()) {
    resource.Require();
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(resource.text(), absl::MaxSplits('/', 1));
    for (const std::string& wider :
         {absl::StrCat(parts.first, "/*"), absl::StrCat("*/", parts.second)}) {
      if (parts.second.empty() || !earlier.contains(wider)) continue;
      resource.Invalid(absl::StrCat(
          "if '", wider, "' is present, must not specify ", resource.text()));
    }
    earlier.insert(resource.text());
    has_plain |= resource != "*" && !resource.empty() &&
                 !absl::StrContains(resource.text(), '/');
  }
  if (resources.size() > 1 && resources.value().Contains("*/*")) {
    resources.Invalid("if '*/*' is present, must not specify other resources");
  }
  if (has_plain && resources.value().Contains("*")) {
    resources.Invalid(
        "if '*' is present, must not specify other resources without "
        "subresources");
  }
}

}  // namespace

void ValidateAdmissionRule(Field rule) {
  ValidateWildcardAlone(rule["operations"], "operations");
  for (const Field operation : rule["operations"].items()) {
    operation.OneOf({"*", "CONNECT", "CREATE", "DELETE", "UPDATE"});
  }
  ValidateWildcardAlone(rule["apiGroups"], "API groups");
  ValidateWildcardAlone(rule["apiVersions"], "API versions");
  for (const Field version : rule["apiVersions"].items()) version.Require();
  ValidateRuleResources(rule["resources"]);
  rule["scope"].OneOf({"*", "Cluster", "Namespaced"});
}

void ValidateMatchConditions(Field conditions,
                             cel::AdmissionCompiler& compiler) {
  conditions.MaxItems(64);
  TextSet names;
  for (const Field condition : conditions.items()) {
    const Value trimmed =
        absl::StripAsciiWhitespace(condition["expression"].text());
    if (const Field text = condition["expression"].Holding(trimmed);
        text.Require()) {
      ValidateCompiled(
          text, compiler
                    .Compile(text.text(),
                             cel::AdmissionCompiler::Use::kMatchCondition)
                    .status);
    }
    if (condition["name"].Require(CheckQualifiedName))
      condition["name"].Unique(names);
  }
}

void ValidateCompiled(Field expression, const absl::Status& status) {
  if (absl::IsInternal(status)) {
    expression.errors().push_back({.type = FieldError::Type::kInternal,
                                   .path = expression.path().text(),
                                   .detail = std::string(status.message())});
  } else if (!status.ok()) {
    expression.Invalid(status.message());
  }
}

}  // namespace reckon
