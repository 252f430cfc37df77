#include "engine/kinds/profile_annotations.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/pod_spec.h"

namespace reckon {
namespace {

void ValidateSeccompAnnotation(Field annotation) {
  const Value profile = SeccompProfileOf(annotation.text());
  if (profile.is_null()) annotation.Invalid("must be a valid seccomp profile");
  ValidateDescendingPath(annotation.Holding(profile["localhostProfile"]));
}

// `named` is what the annotation stands for. `noun` is "seccomp" or "apparmor".
void ValidateAgreement(Field field, const Value& named,
                       absl::string_view noun) {
  if (!field) return;
  const auto disagree = [&](absl::string_view part, absl::string_view what) {
    field[part].Forbidden(
        absl::StrCat(noun, " ", what, " in annotation and field must match"));
  };
  if (field["type"].value() != named["type"]) {
    disagree("type", "type");
  } else if (named.Has("localhostProfile") &&
             field["localhostProfile"].value() != named["localhostProfile"]) {
    disagree("localhostProfile", "profile");
  }
}

}  // namespace

Value AppArmorProfileOf(absl::string_view annotation) {
  if (absl::ConsumePrefix(&annotation, "localhost/")) {
    return Value::Object(
        {{"type", "Localhost"}, {"localhostProfile", annotation}});
  }
  if (annotation != "unconfined" && annotation != "runtime/default") return {};
  return Value::Object(
      {{"type", annotation == "unconfined" ? "Unconfined" : "RuntimeDefault"}});
}

Value SeccompProfileOf(absl::string_view annotation) {
  return AppArmorProfileOf(annotation == "docker/default" ? "runtime/default"
                                                          : annotation);
}

bool IsAppArmorAnnotationInUse(const Value& pod, absl::string_view key) {
  absl::string_view name = key;
  if (!absl::ConsumePrefix(&name, kAppArmorAnnotation)) return false;
  const Value& spec = pod["spec"];
  const Value& of_pod = spec["securityContext"]["appArmorProfile"];
  const Value named =
      AppArmorProfileOf(pod["metadata"]["annotations"][key].as_string());
  for (absl::string_view list : {"initContainers", "containers"}) {
    for (const Value& container : spec[list].items()) {
      if (container["name"].as_string() != name) continue;
      return !container["securityContext"].Has("appArmorProfile") &&
             (of_pod.is_null() || of_pod != named);
    }
  }
  return false;
}

void ValidateProfileAnnotations(Field annotations, Field spec) {
  for (const Member& entry : annotations.value().members()) {
    absl::string_view key = entry.key();
    if (key == kPodSeccompAnnotation ||
        absl::StartsWith(key, kSeccompAnnotation))
      ValidateSeccompAnnotation(annotations[key]);
    if (!absl::ConsumePrefix(&key, kAppArmorAnnotation)) continue;
    const Field annotation = annotations.Key(entry.key());
    const Value name = key;
    if (!AnyHas(spec.value()["containers"], "name", name) &&
        !AnyHas(spec.value()["initContainers"], "name", name) &&
        !AnyHas(spec.value()["ephemeralContainers"], "name", name)) {
      annotation.Invalid(name, "container not found");
    }
    if (!annotation.empty() && AppArmorProfileOf(annotation.text()).is_null()) {
      annotation.Invalid("invalid AppArmor profile name: " +
                         Quoted(annotation.text()));
    }
  }
}

void ValidateProfilesAgree(const Value& annotations, Field spec) {
  if (annotations.empty()) return;
  const auto check_seccomp = [&](Field holder, absl::string_view key) {
    if (!annotations.Has(key)) return;
    ValidateAgreement(holder["securityContext"]["seccompProfile"],
                      SeccompProfileOf(annotations[key].as_string()),
                      "seccomp");
  };
  check_seccomp(spec, kPodSeccompAnnotation);
  for (const Field container : AllContainers(spec)) {
    const absl::string_view name = container["name"].text();
    check_seccomp(container, absl::StrCat(kSeccompAnnotation, name));
    const Value& armor = annotations[absl::StrCat(kAppArmorAnnotation, name)];
    if (armor.is_null()) continue;
    const Field own = container["securityContext"]["appArmorProfile"];
    ValidateAgreement(
        own ? own
            : own.Holding(spec.value()["securityContext"]["appArmorProfile"]),
        AppArmorProfileOf(armor.as_string()), "apparmor");
  }
}

void ValidateAppArmorUnchanged(Field annotations) {
  for (const Member& old : annotations.old().members()) {
    if (absl::StartsWith(old.key(), kAppArmorAnnotation) &&
        annotations.value()[old.key()] != old.value) {
      annotations.Key(old.key()).Forbidden(
          "may not remove or update AppArmor annotations");
    }
  }
  for (const Field entry : annotations.entries()) {
    if (absl::StartsWith(entry.key(), kAppArmorAnnotation) &&
        entry.old().is_null()) {
      entry.Forbidden("may not add AppArmor annotations");
    }
  }
}

}  // namespace reckon
