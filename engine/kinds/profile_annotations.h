// The annotations that named AppArmor and seccomp profiles before fields did.

#ifndef RECKON_ENGINE_KINDS_PROFILE_ANNOTATIONS_H_
#define RECKON_ENGINE_KINDS_PROFILE_ANNOTATIONS_H_

#include "absl/strings/string_view.h"
#include "engine/kinds/field.h"

namespace reckon {

// A container's name follows these two.
inline constexpr absl::string_view kAppArmorAnnotation =
    "container.apparmor.security.beta.kubernetes.io/";
inline constexpr absl::string_view kSeccompAnnotation =
    "container.seccomp.security.alpha.kubernetes.io/";
inline constexpr absl::string_view kPodSeccompAnnotation =
    "seccomp.security.alpha.kubernetes.io/pod";

// The field's value for an annotation's; null if that is malformed.
Value AppArmorProfileOf(absl::string_view annotation);
Value SeccompProfileOf(absl::string_view annotation);

// Whether the key is an AppArmor annotation that says what no field of the Pod
// or template does, and so draws the advice.
bool IsAppArmorAnnotationInUse(const Value& pod, absl::string_view key);
inline constexpr absl::string_view kAppArmorAdvice =
    R"(deprecated since v1.30; use the "appArmorProfile" field instead)";

void ValidateProfileAnnotations(Field annotations, Field spec);
void ValidateProfilesAgree(const Value& annotations, Field spec);
// Of a Pod that exists.
void ValidateAppArmorUnchanged(Field annotations);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_PROFILE_ANNOTATIONS_H_
