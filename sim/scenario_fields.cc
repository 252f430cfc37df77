#include "sim/scenario_fields.h"

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/manifests/manifest.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon::sim::fields {
namespace {

// "Ready", or "Ready=False".
std::string RuleForCondition(absl::string_view condition) {
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(condition, absl::MaxSplits('=', 1));
  return absl::StrCat(
      "has(object.status) && has(object.status.conditions) && "
      "object.status.conditions.exists(c, c.type == ",
      ToJson(parts.first),
      " && c.status == ", ToJson(parts.second.empty() ? "True" : parts.second),
      ")");
}

}  // namespace

absl::Status Bad(absl::string_view where, absl::string_view why) {
  return absl::InvalidArgumentError(absl::StrCat(where, ": ", why));
}

absl::Status CheckKeys(const Value& value, absl::string_view where,
                       absl::Span<const absl::string_view> known) {
  if (!value.is_object()) return Bad(where, "expected a mapping");
  for (const Member& member : value.members()) {
    if (!absl::c_linear_search(known, member.key())) {
      return Bad(absl::StrCat(where, where.empty() ? "" : ".", member.key()),
                 absl::StrCat("unknown key; the keys are ",
                              absl::StrJoin(known, ", ")));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> ParseText(const Value& value,
                                      absl::string_view where) {
  if (!value.is_string()) return Bad(where, "expected a string");
  return value.copy_string();
}

absl::StatusOr<absl::Duration> ParseDuration(const Value& value,
                                             absl::string_view where) {
  absl::Duration duration;
  if (!absl::ParseDuration(value.as_string(), &duration) ||
      duration <= absl::ZeroDuration() ||
      duration == absl::InfiniteDuration()) {
    return Bad(where, "expected a duration such as 30s or 1h");
  }
  return duration;
}

absl::StatusOr<Value> ParseObject(const Value& value, absl::string_view where) {
  if (const std::string fault = FaultOfObject(value); !fault.empty())
    return Bad(where, fault);
  if (NameOf(value).empty()) return Bad(where, "metadata.name not set");
  return value;
}

absl::StatusOr<VariantKind> ParseVariant(const Value& value,
                                         absl::string_view where) {
  if (const auto kind = kVariantNames.Find(value.as_string())) return *kind;
  return Bad(where,
             absl::StrCat("unknown variant ", ToJson(value),
                          "; the variants are ", kVariantNames.Join(", ")));
}

absl::StatusOr<Assertion> ParseAssertion(const Value& value,
                                         absl::string_view where) {
  RECKON_RETURN_IF_ERROR(
      CheckKeys(value, where, {"name", "rule", "condition", "each", "object"}));
  if (!value["name"].is_string() ||
      (value.Has("rule") && value.Has("condition")) ||
      !(value["rule"].is_string() || value["condition"].is_string())) {
    return Bad(where, "an assertion needs a name, and a rule or a condition");
  }
  Assertion assertion = {
      .name = value["name"].copy_string(),
      .rule = value.Has("rule")
                  ? value["rule"].copy_string()
                  : RuleForCondition(value["condition"].as_string())};
  if (value.Has("each") && value.Has("object"))
    return Bad(where, "expected `each` or `object`, and not both");
  if (value.Has("each")) {
    const std::string each = absl::StrCat(where, ".each");
    RECKON_RETURN_IF_ERROR(
        CheckKeys(value["each"], each, {"apiVersion", "kind"}));
    if (const std::string fault = FaultOfObject(value["each"]); !fault.empty())
      return Bad(each, fault);
    assertion.each = Type::Of(value["each"]);
  } else if (value.Has("object")) {
    RECKON_ASSIGN_OR_RETURN(
        const Value object,
        ParseObject(value["object"], absl::StrCat(where, ".object")));
    assertion.each = Type::Of(object);
    assertion.only = NamespacedName::Of(object);
  } else if (value.Has("condition")) {
    return Bad(where,
               "a condition needs `object` or `each`, to say which objects "
               "must have it");
  }
  return assertion;
}

}  // namespace reckon::sim::fields
