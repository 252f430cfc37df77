// PodSecurity: holds Pods to the level that their namespace's labels name.

#include <algorithm>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "engine/admission/plugins.h"
#include "engine/admission/pod_standards.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr absl::string_view kPrefix = "pod-security.kubernetes.io/";
constexpr absl::string_view kLevels[] = {"privileged", "baseline",
                                         "restricted"};

struct Policy {
  // Of a namespace with labels; `mode` is "enforce" or "warn".
  Policy(const Value& ns, absl::string_view mode) {
    const std::string key = absl::StrCat(kPrefix, mode);
    const absl::string_view name = LabelsOf(ns)[key].as_string();
    named = !name.empty();
    level = name == kLevels[2] ? 2 : name == kLevels[1];
    if (level > 0) version = LabelsOf(ns)[key + "-version"].as_string();
  }

  std::string Name() const {
    return Quoted(absl::StrCat(kLevels[level], ":",
                               version.empty() ? "latest" : version));
  }

  // Empty if the spec meets it.
  std::string Judge(const Value& spec, bool with_details) const {
    if (level == 0) return "";
    return absl::StrJoin(ViolationsOf(spec, level == 2), ", ",
                         [&](std::string* out, const Violation& violation) {
                           out->append(violation.reason);
                           if (with_details)
                             absl::StrAppend(out, " (", violation.detail, ")");
                         });
  }

  bool named;
  int level;
  absl::string_view version;
};

FieldErrors LabelErrors(const Value& labels) {
  FieldErrors errors;
  for (const Member& label : labels.members()) {
    absl::string_view mode = label.key();
    if (!absl::ConsumePrefix(&mode, kPrefix)) continue;
    const bool is_version = absl::ConsumeSuffix(&mode, "-version");
    if (mode != "enforce" && mode != "audit" && mode != "warn") continue;
    const absl::string_view text = label.value.as_string();
    if (is_version ? text == "latest" || absl::StartsWith(text, "v1.")
                   : std::find(kLevels, std::end(kLevels), text) !=
                         std::end(kLevels)) {
      continue;
    }
    errors.push_back(FieldError::Invalid(
        FieldPath("metadata.labels").Key(label.key()), label.value,
        is_version ? R"(must be "latest" or "v1.x")"
                   : "must be one of privileged, baseline, restricted"));
  }
  return errors;
}

void WarnOfExistingPods(const Admission& admission, const Policy& policy) {
  std::map<std::string, std::vector<absl::string_view>> pods_by_fault;
  admission.context.state.ForEach(
      "pods", admission.name, [&](const Value& pod) {
        const std::string fault = policy.Judge(pod["spec"], false);
        if (!fault.empty()) pods_by_fault[fault].push_back(NameOf(pod));
      });
  if (pods_by_fault.empty()) return;
  std::vector<std::string>& warnings = admission.context.warnings;
  warnings.push_back(absl::StrCat(
      "existing pods in namespace ", Quoted(admission.name),
      " violate the new PodSecurity enforce level ", policy.Name()));
  for (const auto& [fault, pods] : pods_by_fault) {
    const std::string others =
        absl::StrCat(" (and ", pods.size() - 1,
                     pods.size() > 2 ? " other pods)" : " other pod)");
    warnings.push_back(
        absl::StrCat(pods[0], pods.size() > 1 ? others : "", ": ", fault));
  }
}

const Value& PodSpecOf(const Value& object) {
  const Value& owner = object["spec"].Has("jobTemplate")
                           ? object["spec"]["jobTemplate"]
                           : object;
  if (owner.Has("template")) return owner["template"]["spec"];
  return owner["spec"].Has("template") ? owner["spec"]["template"]["spec"]
                                       : owner["spec"];
}

// Only another image makes an update of a Pod worth judging again.
bool ChangesImages(const Value& spec, const Value& old) {
  for (absl::string_view list : {"containers", "initContainers"}) {
    for (size_t i = 0; i < spec[list].size(); ++i) {
      if (spec[list].item(i)["image"] != old[list].item(i)["image"])
        return true;
    }
  }
  return false;
}

}  // namespace

ApiStatus CheckSecurityLabels(const Admission& admission) {
  if (LabelsOf(admission.object).SameAs(LabelsOf(admission.old))) return {};
  const FieldErrors errors = LabelErrors(LabelsOf(admission.object));
  if (!errors.empty())
    return ApiStatus::Invalid(admission.kind.AsKind(admission.name), errors);
  const Policy policy(admission.object, "enforce");
  if (policy.level > Policy(admission.old, "enforce").level)
    WarnOfExistingPods(admission, policy);
  return {};
}

ApiStatus CheckPodSecurity(const Admission& admission) {
  const Value* ns =
      admission.context.state.collection("namespaces").Find(admission.ns);
  // Every namespace has the label of its name.
  if (ns == nullptr || LabelsOf(*ns).size() < 2) return {};
  const Value& spec = PodSpecOf(admission.object);
  const Policy enforced(*ns, "enforce");
  if (admission.kind.storage == "pods") {
    if (!admission.old.is_null() && !ChangesImages(spec, admission.old["spec"]))
      return {};
    if (const std::string fault = enforced.Judge(spec, true); !fault.empty()) {
      return Refuse(admission, absl::StrCat("violates PodSecurity ",
                                            enforced.Name(), ": ", fault));
    }
  }
  Policy warned(*ns, "warn");
  if (!warned.named) warned = enforced;
  if (const std::string fault = warned.Judge(spec, true); !fault.empty()) {
    admission.context.warnings.push_back(
        absl::StrCat("would violate PodSecurity ", warned.Name(), ": ", fault));
  }
  return {};
}

}  // namespace reckon
