#include "model/readiness/readiness.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "model/base/enum_table.h"
#include "model/object.h"
#include "model/readiness/kind_readiness.h"

namespace reckon {
namespace {

constexpr char kNoReport[] = "no controller has reported yet";

const Schema* FieldSchema(const Schema* parent, absl::string_view name) {
  const Schema::Field* field = parent ? parent->FindField(name) : nullptr;
  return field ? field->schema : nullptr;
}

// Whether a status, or a part of one, holds only what the server filled in:
// defaults and, in a built-in kind, the zeros of its Go type.
bool IsBlank(const Value& value, const Schema* schema, bool is_built_in) {
  if (value.is_null() || (schema && value == schema->default_value))
    return true;
  if (!value.is_object()) {
    return is_built_in && value.empty() && !value.as_bool() &&
           value.as_double() == 0;
  }
  return std::all_of(
      value.members().begin(), value.members().end(),
      [&](const Member& member) {
        return (schema &&
                member.value == schema->default_value[member.key()]) ||
               IsBlank(member.value, FieldSchema(schema, member.key()),
                       is_built_in);
      });
}

bool AwaitsFirstReport(const Value& object, const ReadinessOptions& options) {
  const Schema* status = FieldSchema(options.schema, "status");
  return (status != nullptr || options.has_status_subresource) &&
         IsBlank(object["status"], status,
                 options.schema && !options.schema->name.empty());
}

Readiness Unreported(const Value& object, const ReadinessOptions& options) {
  Readiness readiness{options.strict ? Verdict::kUnknown : Verdict::kCurrent,
                      kNoReport};
  const Schema* observed =
      FieldSchema(FieldSchema(options.schema, "status"), "observedGeneration");
  if (!object.Has("status") && observed && !observed->default_value.is_null()) {
    absl::StrAppend(&readiness.reason,
                    "; the CRD's default for status.observedGeneration does "
                    "nothing unless status itself defaults to {}");
  }
  return readiness;
}

Readiness Terminating(const Value& object) {
  std::vector<absl::string_view> holders;
  for (const Value& finalizer : FinalizersOf(object).items()) {
    holders.push_back(finalizer.as_string());
  }
  return {Verdict::kTerminating,
          absl::StrCat("it is being deleted",
                       holders.empty() ? "" : ", and waits for ",
                       absl::StrJoin(holders, ", "))};
}

// The rules that come before those of any kind.
std::optional<Readiness> ReadinessOfAnyKind(const Value& object) {
  if (IsDeleting(object)) return Terminating(object);
  const Value& generation = object["metadata"]["generation"];
  const Value& observed = object["status"]["observedGeneration"];
  if (generation.is_int() && !observed.is_null()) {
    if (!observed.is_int()) {
      return Readiness{Verdict::kUnknown,
                       "status.observedGeneration is not an integer"};
    }
    if (observed != generation) {
      return Readiness{
          Verdict::kInProgress,
          absl::StrCat("generation is ", generation.as_int(),
                       ", but observedGeneration is ", observed.as_int())};
    }
  }
  for (const Value& condition : object["status"]["conditions"].items()) {
    if (condition["status"] != "True") continue;
    if (condition["type"] == "Reconciling") {
      return Readiness{Verdict::kInProgress, DescribeCondition(condition)};
    }
    if (condition["type"] == "Stalled") {
      return Readiness{Verdict::kFailed, DescribeCondition(condition)};
    }
  }
  return std::nullopt;
}

}  // namespace

absl::string_view VerdictName(Verdict verdict) {
  static constexpr auto kNames =
      MakeEnumTable<Verdict>({{Verdict::kCurrent, "Current"},
                              {Verdict::kInProgress, "InProgress"},
                              {Verdict::kFailed, "Failed"},
                              {Verdict::kTerminating, "Terminating"},
                              {Verdict::kUnknown, "Unknown"}});
  return kNames[verdict];
}

Readiness ReadinessOf(const Value& object, const ReadinessOptions& options) {
  std::optional<Readiness> found = ReadinessOfAnyKind(object);
  if (!found) found = ReadinessByKind(object, options.now);
  const Value& ready = ConditionOf(object, "Ready");
  if (!found && (ready["status"] == "False" || ready["status"] == "Unknown")) {
    found = {Verdict::kInProgress, DescribeCondition(ready)};
  }
  const bool unreported = AwaitsFirstReport(object, options);
  if (found) {
    if (unreported && found->verdict == Verdict::kInProgress) {
      found->reason = absl::StrCat(kNoReport, ": ", found->reason);
    }
    return *found;
  }
  if (unreported) return Unreported(object, options);
  if (ready["status"] == "True") {
    return {Verdict::kCurrent, DescribeCondition(ready)};
  }
  return {Verdict::kCurrent, object["status"].is_null()
                                 ? "its kind has no status"
                                 : "its status shows nothing pending"};
}

}  // namespace reckon
