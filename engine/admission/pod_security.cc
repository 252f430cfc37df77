// PodSecurity: holds Pods to the level that their namespace's labels name.

#include <algorithm>
#include <limits>
#include <map>
#include <optional>

#include "absl/strings/numbers.h"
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

// The 34 of "v1.34". Nothing for a malformed version.
std::optional<int> MinorOf(absl::string_view version) {
  if (version == "latest") return std::numeric_limits<int>::max();
  int minor = 0;
  if (absl::ConsumePrefix(&version, "v1.") &&
      absl::SimpleAtoi(version, &minor) && minor >= 0 &&
      absl::StrCat(minor) == version) {
    return minor;
  }
  return std::nullopt;
}

struct Policy {
  // Of a namespace with labels; `mode` is "enforce" or "warn".
  Policy(const Value& ns, absl::string_view mode, const Admission& admission)
      : newest(admission.kind.release.minor()) {
    const std::string key = absl::StrCat(kPrefix, mode);
    const absl::string_view name = LabelsOf(ns)[key].as_string();
    named = !name.empty();
    level = name == kLevels[2] ? 2 : name == kLevels[1];
    version = LabelsOf(ns)[key + "-version"].as_string();
  }

  absl::string_view Version() const {
    return version.empty() ? "latest" : version;
  }
  std::string Name() const {
    return Quoted(absl::StrCat(kLevels[level], ":", Version()));
  }

  // Empty if the Pod or template meets it.
  std::string Judge(const Value& pod, bool with_details) const {
    if (level == 0) return "";
    const int minor = std::min(MinorOf(version).value_or(newest), newest);
    return absl::StrJoin(ViolationsOf(pod, level == 2, minor), ", ",
                         [&](std::string* out, const Violation& violation) {
                           out->append(violation.reason);
                           if (with_details)
                             absl::StrAppend(out, " (", violation.detail, ")");
                         });
  }

  int newest;  // The minor version of the cluster.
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
    if (is_version ? MinorOf(text).has_value()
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
        const std::string fault = policy.Judge(pod, false);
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

// The Pod itself, or the template.
const Value& PodOf(const Value& object) {
  const Value& owner = object["spec"].Has("jobTemplate")
                           ? object["spec"]["jobTemplate"]
                           : object;
  if (owner.Has("template")) return owner["template"];
  return owner["spec"].Has("template") ? owner["spec"]["template"] : owner;
}

// Only another image makes an update of a Pod worth judging again.
bool ChangesImages(const Value& spec, const Value& old) {
  for (absl::string_view list :
       {"containers", "initContainers", "ephemeralContainers"}) {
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
  const Policy policy(admission.object, "enforce", admission);
  const Policy before(admission.old, "enforce", admission);
  if (policy.level > before.level || policy.Version() != before.Version())
    WarnOfExistingPods(admission, policy);
  return {};
}

ApiStatus CheckPodSecurity(const Admission& admission) {
  const Value* ns =
      admission.context.state.collection("namespaces").Find(admission.ns);
  // Every namespace has the label of its name.
  if (ns == nullptr || LabelsOf(*ns).size() < 2) return {};
  const Value& pod = PodOf(admission.object);
  const Policy enforced(*ns, "enforce", admission);
  if (admission.kind.storage == "pods") {
    if (!admission.old.is_null() &&
        !ChangesImages(pod["spec"], admission.old["spec"]))
      return {};
    if (const std::string fault = enforced.Judge(pod, true); !fault.empty()) {
      return Refuse(admission, absl::StrCat("violates PodSecurity ",
                                            enforced.Name(), ": ", fault));
    }
  }
  Policy warned(*ns, "warn", admission);
  if (!warned.named) {
    warned.level = enforced.level;
    if (warned.version.empty()) warned.version = enforced.version;
  }
  if (const std::string fault = warned.Judge(pod, true); !fault.empty()) {
    admission.context.warnings.push_back(
        absl::StrCat("would violate PodSecurity ", warned.Name(), ": ", fault));
  }
  return {};
}

}  // namespace reckon
