#include "sim/scenario.h"

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon::sim {

Value Waiver::ToValue() const {
  Value value = Value::Object();
  for (const auto& [key, part] : kWaiverParts) {
    if (!(this->*part).empty()) value = value.With(key, this->*part);
  }
  return value.size() == 1 && !finding.empty() ? Value(finding) : value;
}

std::string Waiver::ToString() const {
  if (ToValue().is_string()) return ToJson(finding);
  std::vector<std::string> parts;
  for (const auto& [key, part] : kWaiverParts) {
    if (!(this->*part).empty())
      parts.push_back(absl::StrCat(key, ": ", ToJson(this->*part)));
  }
  return absl::StrCat("{", absl::StrJoin(parts, ", "), "}");
}

bool IsOfKind(const Value& object, const Type& type) {
  return object["kind"] == type.kind &&
         GroupVersion::Parse(object["apiVersion"].as_string()).group ==
             GroupVersion::Parse(type.api_version).group;
}

bool Scenario::NeedsFreshRun(size_t taken) const {
  if (is_derived() &&
      (taken != steps.size() ||
       steps[FirstDerived(steps)].derived == VariantKind::kDrift))
    return false;
  return absl::c_none_of(
      absl::MakeSpan(steps).first(taken),
      [](const Step& each) { return each.kind == Step::Kind::kFail; });
}

}  // namespace reckon::sim
