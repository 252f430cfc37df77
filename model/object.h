// Reading the metadata that every Kubernetes object has.

#ifndef RECKON_MODEL_OBJECT_H_
#define RECKON_MODEL_OBJECT_H_

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon {

// Each is empty, null or 0 where the object has none.
absl::string_view NameOf(const Value& object);
absl::string_view NamespaceOf(const Value& object);
absl::string_view UidOf(const Value& object);
uint64_t ResourceVersionOf(const Value& object);
int64_t GenerationOf(const Value& object);
const Value& LabelsOf(const Value& object);
const Value& AnnotationsOf(const Value& object);
const Value& FinalizersOf(const Value& object);
const Value& OwnerReferencesOf(const Value& object);
// The owner reference marked as the controller.
const Value& ControllerOf(const Value& object);
// The entry of status.conditions with this type.
const Value& ConditionOf(const Value& object, absl::string_view type);
// Whether that entry's status is True.
bool ConditionHolds(const Value& object, absl::string_view type);
// Whether a Pod has succeeded or failed.
bool HasEnded(const Value& pod);
// The owner reference that makes `owner` an object's controller.
Value ControllerReference(const Value& owner);

// Through these a delete tells the garbage collector its policy.
inline constexpr absl::string_view kOrphanFinalizer = "orphan";
inline constexpr absl::string_view kForegroundFinalizer = "foregroundDeletion";
// These hold a claim or a volume that is in use, and a definition that has
// objects.
inline constexpr absl::string_view kClaimFinalizer =
    "kubernetes.io/pvc-protection";
inline constexpr absl::string_view kVolumeFinalizer =
    "kubernetes.io/pv-protection";
inline constexpr absl::string_view kDefinitionFinalizer =
    "customresourcecleanup.apiextensions.k8s.io";

// Whether deletionTimestamp is set.
bool IsDeleting(const Value& object);
bool HasFinalizer(const Value& object, absl::string_view finalizer);

// The first three set an entry, or remove it if `value` is null.
[[nodiscard]] Value WithMetadata(const Value& object, absl::string_view field,
                                 Value value);
[[nodiscard]] Value WithLabel(const Value& object, absl::string_view key,
                              Value value);
[[nodiscard]] Value WithAnnotation(const Value& object, absl::string_view key,
                                   Value value);
[[nodiscard]] Value WithFinalizer(const Value& object,
                                  absl::string_view finalizer);
[[nodiscard]] Value WithoutFinalizer(const Value& object,
                                     absl::string_view finalizer);

struct GroupVersion {
  // "apps/v1", or "v1" for the core group. Views `api_version`.
  static GroupVersion Parse(absl::string_view api_version);
  std::string ToString() const;

  absl::string_view group;
  absl::string_view version;
};

}  // namespace reckon

#endif  // RECKON_MODEL_OBJECT_H_
