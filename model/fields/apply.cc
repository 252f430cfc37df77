// Server-side apply.

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "model/base/go_format.h"
#include "model/base/timestamp.h"
#include "model/fields/field_manager.h"
#include "model/fields/managers.h"
#include "model/fields/merge.h"
#include "model/fields/ownership.h"
#include "model/fields/paths.h"
#include "model/json.h"
#include "model/meta/type_name.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr absl::string_view kLastApplied =
    "kubectl.kubernetes.io/last-applied-configuration";
constexpr size_t kMaxAnnotationBytes = 256 << 10;

ApiStatus CheckFits(const ManagedWrite& write, const Value& object,
                    bool is_live) {
  const std::string misfits =
      Shape(write.schema)
          .Misfits(object, nullptr, /*allow_duplicates=*/is_live);
  if (misfits.empty()) return {};
  return ApiStatus::Unclassified(
      absl::StrCat("failed to create typed ", is_live ? "live" : "patch",
                   " object (", NamespaceOf(object), "/", NameOf(object), "; ",
                   DescribeType(object), "): ", misfits));
}

ApiStatus CheckConfiguration(const ManagedWrite& write, const Value& live,
                             const Value& configuration) {
  const Value& kind = live["kind"];
  if (configuration["apiVersion"] != write.api_version ||
      (!kind.is_null() && configuration["kind"] != kind)) {
    return ApiStatus::BadRequest(
        absl::StrCat("invalid object type: ", DescribeType(configuration)));
  }
  if (ManagedFieldsOf(configuration).is_array()) {
    return ApiStatus::BadRequest("metadata.managedFields must be nil");
  }
  RECKON_RETURN_IF_ERROR(CheckFits(write, configuration, false));
  return CheckFits(write, live, true);
}

FieldSet AllPaths(const VersionedObject& versioned) {
  const Shape shape(versioned.schema);
  return WithEnclosingFields(shape, AppliedPaths(shape, versioned.object));
}

// `object`, in any version, in `api_version`.
ApiStatusOr<VersionedObject> Converted(const ManagedWrite& write,
                                       const VersionedObject& from,
                                       absl::string_view api_version) {
  if (!write.convert || from.object["apiVersion"] == api_version) return from;
  return write.convert(from.object, api_version);
}

// `merged` without what `last` applied and no manager owns any more. What only
// hangs beneath such a field goes with it, even if it has an owner.
ApiStatusOr<Value> Prune(const ManagedWrite& write, const Value& merged,
                         const Manager& last, const Managers& managers) {
  RECKON_ASSIGN_OR_RETURN(const VersionedObject whole,
                          InVersion(write, merged, last.api_version));
  if (whole.schema == nullptr) return merged;
  const Shape shape(whole.schema);
  const FieldSet applied = WithEnclosingFields(shape, last.fields);

  // The last applied version goes first.
  std::map<std::pair<bool, absl::string_view>, FieldSet> owned;
  for (const Manager& manager : managers) {
    FieldSet& set =
        owned[{manager.api_version != last.api_version, manager.api_version}];
    set = set | manager.fields;
  }
  VersionedObject pruned{WithoutPaths(shape, whole.object, applied),
                         whole.schema};
  for (const auto& [key, fields] : owned) {
    RECKON_ASSIGN_OR_RETURN(const VersionedObject all,
                            InVersion(write, merged, key.second));
    if (all.schema == nullptr) continue;
    RECKON_ASSIGN_OR_RETURN(pruned, Converted(write, pruned, key.second));
    const Shape versioned(all.schema);
    const FieldSet kept =
        AllPaths(pruned) | WithEnclosingFields(versioned, fields);
    pruned = {WithoutPaths(versioned, all.object, AllPaths(all) - kept),
              all.schema};
  }
  RECKON_ASSIGN_OR_RETURN(pruned, Converted(write, pruned, last.api_version));
  pruned.object = WithoutPaths(shape, whole.object,
                               (AllPaths(whole) - AllPaths(pruned)) & applied);
  RECKON_ASSIGN_OR_RETURN(pruned, Converted(write, pruned, write.api_version));
  return pruned.object;
}

// The fields that still hold what client-side kubectl apply last gave them.
FieldSet UnchangedSinceLastApplied(const ManagedWrite& write,
                                   const Value& live) {
  const Shape shape(write.schema);
  const absl::StatusOr<Value> last =
      ParseJson(AnnotationsOf(live)[kLastApplied].as_string());
  if (!last.ok() || (*last)["apiVersion"] != write.api_version ||
      (*last)["kind"].empty() ||
      !shape.Misfits(*last, nullptr, false).empty()) {
    return {};
  }
  const FieldChanges changes = CompareFields(shape, *last, live);
  return AppliedPaths(shape, *last) - changes.changed - changes.removed;
}

// Keeps the annotation true, so that client-side apply can take over again.
Value WithLastApplied(const Value& object, const Value& configuration) {
  if (AnnotationsOf(object)[kLastApplied].empty()) return object;
  Value sent = AnnotationsOf(configuration);
  for (const Member& annotation : AnnotationsOf(configuration).members()) {
    if (annotation.value.is_null()) sent = sent.With(annotation.key(), "");
  }
  const Value recorded =
      WithMetadata(configuration, "annotations",
                   sent.is_null() ? Value() : sent.Without(kLastApplied));
  Value annotations =
      AnnotationsOf(object).With(kLastApplied, GoJson(recorded) + "\n");
  size_t bytes = 0;
  for (const Member& annotation : annotations.members()) {
    bytes += annotation.name.size() + annotation.value.size();
  }
  if (bytes > kMaxAnnotationBytes) {
    annotations = annotations.Without(kLastApplied);
  }
  return WithMetadata(object, "annotations", std::move(annotations));
}

// Success if `owners` hold no field but those `allowed`.
ApiStatus CheckConflicts(const Managers& owners, const FieldSet& allowed) {
  std::vector<Value> causes;
  std::vector<std::string> lines;
  for (const Manager& owner : owners) {
    const std::vector<std::string> paths = (owner.fields - allowed).Describe();
    if (paths.empty()) continue;
    lines.push_back(absl::StrCat("conflicts with ", owner.Describe(), ":"));
    for (const std::string& path : paths) {
      lines.push_back("- " + path);
      causes.push_back(
          Value::Object({{"field", path},
                         {"message", "conflict with " + owner.Describe()},
                         {"reason", "FieldManagerConflict"}}));
    }
  }
  if (causes.empty()) return {};
  const std::string message =
      causes.size() == 1
          ? absl::StrCat("1 conflict: ", causes[0]["message"].as_string(), ": ",
                         causes[0]["field"].as_string())
          : absl::StrCat(causes.size(),
                         " conflicts: ", absl::StrJoin(lines, "\n"));
  return {409, "Conflict", "Apply failed with " + message,
          Value::Object({{"causes", Value::Array(std::move(causes))}})};
}

// The managers of `live`, brought up to date with its schema.
ApiStatusOr<Managers> ManagersBeforeApply(const ManagedWrite& write,
                                          const Value& live) {
  Managers managers = ReadManagers(ManagedFieldsOf(live));
  if (managers.empty() && !live.is_null()) {
    Manager earlier = ActorOf(write, false);
    earlier.name = "before-first-apply";
    RECKON_RETURN_IF_ERROR(
        RecordUpdate(write, earlier, write.blank, live, managers));
  }
  for (Manager& manager : managers) {
    if (manager.api_version != write.api_version) continue;
    manager.fields = CollapseAtomicFields(Shape(write.schema), manager.fields,
                                          manager.fields);
  }
  return managers;
}

}  // namespace

ApiStatusOr<Value> Apply(const ManagedWrite& write, const Value& live,
                         const Value& configuration, bool force) {
  const Value before = WithMetadata(live.is_null() ? write.blank : live,
                                    "managedFields", nullptr);
  RECKON_RETURN_IF_ERROR(CheckConfiguration(write, before, configuration));
  RECKON_ASSIGN_OR_RETURN(Managers managers, ManagersBeforeApply(write, live));

  const Shape shape(write.schema);
  Manager& applier = FindOrAdd(managers, ActorOf(write, true));
  const Manager last = applier;
  applier.api_version = write.api_version;
  applier.fields = WithoutIgnored(write, AppliedPaths(shape, configuration));
  // An applier mostly claims what it had, and then has nothing to give up.
  const bool same_claim = WithoutIdentity(applier.fields) == last.fields;

  Value after = MergeApplied(shape, before, configuration);
  if (last.api_version != write.api_version ||
      (!same_claim && !(last.fields - applier.fields).empty())) {
    RECKON_ASSIGN_OR_RETURN(after, Prune(write, after, last, managers));
  }
  RECKON_ASSIGN_OR_RETURN(const Managers losers,
                          Dispossess(write, before, after, applier, managers));
  const bool is_kubectl = write.manager == "kubectl";
  if (!force && !losers.empty()) {
    RECKON_RETURN_IF_ERROR(CheckConflicts(
        losers,
        is_kubectl ? UnchangedSinceLastApplied(write, before) : FieldSet()));
  }

  applier.fields = same_claim ? last.fields : WithoutIdentity(applier.fields);
  if (after != before) applier.time = FormatTimestamp(write.now);
  if (is_kubectl) after = WithLastApplied(after, configuration);
  return WithMetadata(
      after, "managedFields",
      WriteManagers(std::move(managers), ManagedFieldsOf(live)));
}

}  // namespace reckon
