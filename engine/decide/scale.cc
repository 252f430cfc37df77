#include "engine/decide/scale.h"

#include <limits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "model/fields/field_manager.h"
#include "model/meta/selector.h"
#include "model/object.h"

namespace reckon {
namespace {

// Stands for a custom object's missing replicas, which a write must replace.
constexpr int kUnsetReplicas = std::numeric_limits<int32_t>::min();

std::vector<absl::string_view> Steps(absl::string_view dotted) {
  return absl::StrSplit(dotted, '.', absl::SkipEmpty());
}

ApiStatusOr<std::string> SelectorText(const Kind& kind, const Value& parent) {
  const std::string& path = kind.rules->traits().scale.selector;
  const Value selector = path.empty() ? Value() : parent.At(Steps(path));
  if (!selector.is_object()) return selector.copy_string();
  const bool structured = selector["matchLabels"].is_object() ||
                          selector["matchExpressions"].is_array();
  const absl::StatusOr<LabelSelector> parsed = LabelSelector::FromValue(
      structured ? selector : Value::Object({{"matchLabels", selector}}));
  if (!parsed.ok()) return ApiStatus::BadRequest(parsed.status().message());
  return parsed->ToString();
}

ApiStatusOr<Value> BuildScale(const Kind& kind, const Value& parent) {
  const ScalePaths& paths = kind.rules->traits().scale;
  Value scale = Value::Object({{"apiVersion", "autoscaling/v1"},
                               {"kind", "Scale"},
                               {"spec", Value::Object()}});
  for (absl::string_view field :
       {"creationTimestamp", "name", "namespace", "resourceVersion", "uid"}) {
    scale = WithMetadata(scale, field, parent["metadata"][field]);
  }
  const int64_t replicas =
      parent.At(Steps(paths.spec_replicas)).as_int(kUnsetReplicas);
  if (replicas != 0) scale = scale.WithPath({"spec", "replicas"}, replicas);
  scale = scale.WithPath({"status", "replicas"},
                         parent.At(Steps(paths.status_replicas)).as_int());
  RECKON_ASSIGN_OR_RETURN(const std::string selector,
                          SelectorText(kind, parent));
  return selector.empty() ? scale
                          : scale.WithPath({"status", "selector"}, selector);
}

std::string ReplicasField(const Kind& kind) {
  return absl::StrCat("the spec replicas field ",
                      Quoted("." + kind.rules->traits().scale.spec_replicas));
}

}  // namespace

ApiStatusOr<Value> ScaleOf(const Kind& kind, const Value& parent) {
  RECKON_ASSIGN_OR_RETURN(Value scale, BuildScale(kind, parent));
  if (scale["spec"]["replicas"] == kUnsetReplicas)
    return ApiStatus::Internal(ReplicasField(kind) + " does not exist");
  return scale;
}

ApiStatusOr<Value> EditableScaleOf(const Kind& kind, const Value& parent) {
  RECKON_ASSIGN_OR_RETURN(const Value scale, BuildScale(kind, parent));
  const Value owners = ManagedFieldsForScale(
      parent, Steps(kind.rules->traits().scale.spec_replicas));
  return owners.empty() ? scale : WithMetadata(scale, "managedFields", owners);
}

ApiStatusOr<Value> WithScale(const Kind& kind, const Value& parent,
                             const Value& scale) {
  const int64_t replicas = scale["spec"]["replicas"].as_int();
  if (replicas == kUnsetReplicas)
    return ApiStatus::BadRequest(ReplicasField(kind) + " cannot be empty");
  if (!kind.is_custom()) {
    FieldErrors errors;
    ValidateMetadata(scale["metadata"], nullptr, kind.namespaced,
                     CheckDnsSubdomain, "metadata", errors);
    if (replicas < 0)
      errors.push_back(FieldError::Invalid(
          "spec.replicas", replicas, "must be greater than or equal to 0"));
    if (!errors.empty())
      return ApiStatus::Invalid({"autoscaling", "Scale", NameOf(parent)},
                                errors);
    if (!UidOf(scale).empty() && UidOf(scale) != UidOf(parent)) {
      return ApiStatus::Conflict(
          {kind.group, kind.plural + "/scale", NameOf(parent)},
          absl::StrCat("Precondition failed: UID in precondition: ",
                       UidOf(scale), ", UID in object meta: ", UidOf(parent)));
    }
  }
  const std::vector<absl::string_view> path =
      Steps(kind.rules->traits().scale.spec_replicas);
  const Value owners = ManagedFieldsFromScale(parent, scale, path);
  const Value scaled =
      WithMetadata(parent.WithPath(path, replicas), "managedFields",
                   owners.empty() ? Value() : owners);
  // A Scale without a resourceVersion is unconditional, for any kind.
  const Value& version = scale["metadata"]["resourceVersion"];
  return version.empty() ? scaled
                         : WithMetadata(scaled, "resourceVersion", version);
}

}  // namespace reckon
