// What a Pod or a template may hold, but should not.

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/pod_spec.h"
#include "engine/kinds/profile_annotations.h"
#include "model/meta/quantity.h"

namespace reckon {
namespace {

constexpr absl::string_view kOldNodeLabels[][2] = {
    {"beta.kubernetes.io/arch",
     R"(deprecated since v1.14; use "kubernetes.io/arch" instead)"},
    {"beta.kubernetes.io/os",
     R"(deprecated since v1.14; use "kubernetes.io/os" instead)"},
    {"failure-domain.beta.kubernetes.io/region",
     R"(deprecated since v1.17; use "topology.kubernetes.io/region" instead)"},
    {"failure-domain.beta.kubernetes.io/zone",
     R"(deprecated since v1.17; use "topology.kubernetes.io/zone" instead)"},
    {"beta.kubernetes.io/instance-type",
     R"(deprecated since v1.17; use "node.kubernetes.io/instance-type" instead)"},
    {"node-role.kubernetes.io/master",
     R"(use "node-role.kubernetes.io/control-plane" instead)"},
};

constexpr absl::string_view kOldVolumes[][2] = {
    {"photonPersistentDisk", "deprecated in v1.11, non-functional in v1.16+"},
    {"gitRepo", "deprecated in v1.11, and disabled by default in v1.33+"},
    {"scaleIO", "deprecated in v1.16, non-functional in v1.22+"},
    {"flocker", "deprecated in v1.22, non-functional in v1.25+"},
    {"storageos", "deprecated in v1.22, non-functional in v1.25+"},
    {"quobyte", "deprecated in v1.22, non-functional in v1.25+"},
    {"glusterfs", "deprecated in v1.25, non-functional in v1.26+"},
    {"cephfs", "deprecated in v1.28, non-functional in v1.31+"},
    {"rbd", "deprecated in v1.28, non-functional in v1.31+"},
};

void WarnOfOldNodeLabel(Field key) {
  for (const auto& [label, advice] : kOldNodeLabels) {
    if (key == label) key.Warn(absl::StrCat(label, " is ", advice));
  }
}

void WarnOfPlacement(Field spec) {
  for (const Field entry : spec["nodeSelector"].entries()) {
    for (const auto& [label, advice] : kOldNodeLabels) {
      if (entry.key() == label) entry.Warn(advice);
    }
  }
  const Field nodes = spec["affinity"]["nodeAffinity"];
  std::vector<Field> terms =
      nodes["requiredDuringSchedulingIgnoredDuringExecution"]
           ["nodeSelectorTerms"]
               .items();
  for (const Field weighted :
       nodes["preferredDuringSchedulingIgnoredDuringExecution"].items()) {
    terms.push_back(weighted["preference"]);
  }
  for (const Field term : terms) {
    for (const Field expression : term["matchExpressions"].items()) {
      WarnOfOldNodeLabel(expression["key"]);
    }
  }
  const auto warn_of_null_selector = [](Field term) {
    if (term["labelSelector"]) return;
    term["labelSelector"].Warn(
        "a null labelSelector results in matching no pod");
  };
  for (const Field constraint : spec["topologySpreadConstraints"].items()) {
    WarnOfOldNodeLabel(constraint["topologyKey"]);
    warn_of_null_selector(constraint);
  }
  for (absl::string_view type : {"podAffinity", "podAntiAffinity"}) {
    const Field pods = spec["affinity"][type];
    for (const Field term :
         pods["requiredDuringSchedulingIgnoredDuringExecution"].items()) {
      warn_of_null_selector(term);
    }
    for (const Field weighted :
         pods["preferredDuringSchedulingIgnoredDuringExecution"].items()) {
      warn_of_null_selector(weighted["podAffinityTerm"]);
    }
  }
}

// Whether it is a seccomp annotation with no field beside it.
bool IsSeccompAnnotationInUse(Field pod, absl::string_view key) {
  if (key == kPodSeccompAnnotation)
    return !pod["spec"]["securityContext"]["seccompProfile"];
  if (!absl::ConsumePrefix(&key, kSeccompAnnotation)) return false;
  for (const Field container : AllContainers(pod["spec"])) {
    if (container["name"] == key)
      return !container["securityContext"]["seccompProfile"];
  }
  return false;
}

void WarnOfAnnotations(Field pod) {
  for (const Field entry : pod["metadata"]["annotations"].entries()) {
    const absl::string_view key = entry.key();
    if (key == "scheduler.alpha.kubernetes.io/critical-pod") {
      entry.Warn(
          R"(non-functional in v1.16+; use the "priorityClassName" field instead)");
    } else if (IsSeccompAnnotationInUse(pod, key)) {
      entry.Warn(
          R"(non-functional in v1.27+; use the "seccompProfile" field instead)");
    } else if (IsAppArmorAnnotationInUse(pod.value(), key)) {
      entry.Warn(kAppArmorAdvice);
    }
  }
}

void WarnOfContainer(Field container) {
  for (absl::string_view list : {"limits", "requests"}) {
    for (const Field entry : container["resources"][list].entries()) {
      if ((entry.key() == "memory" || entry.key() == "ephemeral-storage") &&
          Quantity::Of(entry.value()).MilliValue() % 1000 != 0) {
        entry.Warn(absl::StrCat("fractional byte value ", Quoted(entry.text()),
                                " is invalid, must be an integer"));
      }
    }
  }
  TextSet names;
  for (const Field variable : container["env"].items()) {
    const absl::string_view name = variable["name"].text();
    if (names.insert(name).second) continue;
    variable.Warn(absl::StrCat("hides previous definition of ", Quoted(name),
                               ", which may be dropped when using apply"));
  }
}

void WarnOfPorts(const std::vector<Field>& containers) {
  std::map<std::pair<int64_t, absl::string_view>, std::vector<Field>> by_number;
  std::map<absl::string_view, Field> by_name;
  for (const Field container : containers) {
    for (const Field port : container["ports"].items()) {
      std::vector<Field>& others =
          by_number[{port["containerPort"].number(), port["protocol"].text()}];
      for (const Field other : others) {
        if (other["hostIP"] == port["hostIP"].text() &&
            other["hostPort"].number() == port["hostPort"].number()) {
          port.Warn("duplicate port definition with " + other.path().text());
        } else if (!other["hostPort"] || !port["hostPort"]) {
          port.Warn("overlapping port definition with " + other.path().text());
        }
      }
      // Enough to name the mistake, however many ports repeat it.
      if (others.size() < 8) others.push_back(port);
      if (!port["name"]) continue;
      const auto [first, fresh] = by_name.emplace(port["name"].text(), port);
      if (fresh) continue;
      port.Warn(absl::StrCat(
          "duplicate port name ", Quoted(first->first), " with ",
          first->second.path().text(),
          ", services and probes that select ports by name will use ",
          first->second.path().text()));
    }
  }
}

void WarnOfRepeats(Field list, absl::string_view key) {
  TextSet seen;
  for (const Field item : list.items()) {
    const Field field = item[key];
    if (field.empty()) {
      field.Warn(absl::StrCat("invalid empty ", key, " \"\""));
    }
    if (!seen.insert(field.text()).second) {
      field.Warn(absl::StrCat("duplicate ", key, " ", Quoted(field.text())));
    }
  }
}

}  // namespace

void WarnOfPod(Field pod) {
  const Field spec = pod["spec"];
  WarnOfPlacement(spec);
  WarnOfAnnotations(pod);
  for (const Field volume : spec["volumes"].items()) {
    for (const Value& source : volume.value()["projected"]["sources"].items()) {
      if (!source.empty()) continue;
      volume.WarnPlainly(absl::StrCat("volume ", Quoted(volume["name"].text()),
                                      " (Projected) has no sources provided"));
    }
    for (const auto& [type, fate] : kOldVolumes) {
      if (volume.value().Has(type)) volume[type].Warn(fate);
    }
  }
  WarnOfRepeats(spec["hostAliases"], "ip");
  WarnOfRepeats(spec["imagePullSecrets"], "name");
  const std::vector<Field> containers = AllContainers(spec);
  for (const Field container : containers) WarnOfContainer(container);
  WarnOfPorts(containers);
  if (spec["terminationGracePeriodSeconds"].number() < 0) {
    spec["terminationGracePeriodSeconds"].Warn(
        "must be >= 0; negative values are invalid and will be treated as 1");
  }
  for (const Field server : spec["dnsConfig"]["nameservers"].items()) {
    WarnOfSloppyIp(server);
  }
  for (const Field alias : spec["hostAliases"].items())
    WarnOfSloppyIp(alias["ip"]);
}

}  // namespace reckon
