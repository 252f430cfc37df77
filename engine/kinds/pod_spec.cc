#include "engine/kinds/pod_spec.h"

#include <limits>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "engine/kinds/addresses.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/profile_annotations.h"
#include "model/meta/quantity.h"
#include "model/meta/selector.h"

namespace reckon {
namespace {

void ValidateResourceClaims(Field claims) {
  TextSet names;
  for (const Field claim : claims.items()) {
    if (claim["name"].Require() && claim["name"].Unique(names)) {
      claim["name"].Must(CheckDnsLabel);
    }
    const Field direct = claim["resourceClaimName"];
    const Field templated = claim["resourceClaimTemplateName"];
    if (direct && templated) {
      claim.Invalid(
          "at most one of `resourceClaimName` or `resourceClaimTemplateName` "
          "may be specified");
    } else if (!direct && !templated) {
      claim.Invalid(
          "must specify one of: `resourceClaimName`, "
          "`resourceClaimTemplateName`");
    }
    direct.Check(CheckDnsSubdomain);
    templated.Check(CheckDnsSubdomain);
  }
}

void ValidatePodResources(Field spec) {
  const Field resources = spec["resources"];
  if (!resources) return;
  resources["claims"].Forbid(
      "claims may not be set for Resources at pod-level");
  // A resource that a Pod cannot set gets no further checks.
  Value supported = resources.value();
  for (absl::string_view type : {"limits", "requests"}) {
    for (const Field entry : resources[type].entries()) {
      const absl::string_view name = entry.key();
      if (IsPodLevelResource(name)) continue;
      supported = supported.WithoutPath({type, name});
      const size_t earlier = entry.errors().size();
      ValidateResourceName(entry, name);
      if (entry.errors().size() > earlier) continue;
      entry.errors().push_back(FieldError::NotSupported(
          entry.path(), name, {"cpu", "hugepages-", "memory"}));
    }
  }
  ValidateResources(resources.Holding(supported),
                    spec["resourceClaims"].value());
  for (const Field request : resources["requests"].entries()) {
    Quantity total;
    for (const Value& container : spec["containers"].value().items()) {
      total += Quantity::Of(container["resources"]["requests"][request.key()]);
    }
    if (!total.is_zero() && total > Quantity::Of(request.value())) {
      request.Invalid(absl::StrCat(
          "must be greater than or equal to aggregate container requests of ",
          total.ToString()));
    }
  }
  for (const Field container : spec["containers"].items()) {
    for (const Field limit : container["resources"]["limits"].entries()) {
      const Value& bound = resources.value()["limits"][limit.key()];
      if (bound.is_null() ||
          Quantity::Of(limit.value()) <= Quantity::Of(bound)) {
        continue;
      }
      resources["containers"]
          .Item(container.index())
          .Key(limit.key())["limits"]
          .Invalid(limit.value(),
                   absl::StrCat("must be less than or equal to pod limits of ",
                                bound.as_string()));
    }
  }
}

void ValidateHostNetworkPorts(Field spec) {
  if (!spec["hostNetwork"].flag()) return;
  for (const Field container : spec["containers"].items()) {
    for (const Field port : container["ports"].items()) {
      const Field host = port["hostPort"];
      if (host && host.number() != port["containerPort"].number()) {
        host.Invalid("must match `containerPort` when `hostNetwork` is true");
      }
    }
  }
}

void ValidateDnsConfig(Field spec) {
  const Field config = spec["dnsConfig"];
  const Field servers = config["nameservers"];
  if (spec["dnsPolicy"] == "None") {
    if (!config) {
      return config.Required(
          "must provide `dnsConfig` when `dnsPolicy` is None");
    }
    if (!servers.Require(
            "must provide at least one DNS nameserver when `dnsPolicy` is "
            "None")) {
      return;
    }
  }
  if (!config) return;
  if (servers.size() > 3)
    servers.Invalid("must not have more than 3 nameservers");
  for (const Field server : servers.items()) server.Must(IpCheckOf(server));
  const Field searches = config["searches"];
  if (searches.size() > 32) {
    searches.Invalid("must not have more than 32 search paths");
  }
  size_t length = 0;
  for (const Value& search : searches.value().items())
    length += search.size() + 1;
  if (length > 2048 + 1) {
    searches.Invalid(
        "must not have more than 2048 characters (including spaces) in the "
        "search list");
  }
  for (const Field search : searches.items()) {
    const absl::string_view domain = absl::StripSuffix(search.text(), ".");
    if (search == "." ||
        CheckDnsSubdomain(absl::StrReplaceAll(domain, {{"_", "a"}})).empty()) {
      continue;
    }
    search.Invalid(
        domain,
        "a lowercase RFC 1123 subdomain must consist of lower case "
        "alphanumeric characters, '_', '-' or '.', and must start and end with "
        "an alphanumeric character (e.g. 'example.com', regex used for "
        R"(validation is '_?[a-z0-9]([-_a-z0-9]*[a-z0-9])?(\._?[a-z0-9])"
        R"(([-_a-z0-9]*[a-z0-9])?)*'))");
  }
  for (const Field option : config["options"].items()) {
    if (option["name"].empty()) option.Required("must not be empty");
  }
}

void ValidateGates(Field spec) {
  for (const Field gate : spec["readinessGates"].items()) {
    gate["conditionType"].Must(CheckQualifiedName);
  }
  TextSet names;
  for (const Field gate : spec["schedulingGates"].items()) {
    const Field name = gate.Holding(gate.value()["name"]);
    name.Must(CheckQualifiedName);
    name.Unique(names);
  }
}

void ValidateHostProcesses(Field spec) {
  constexpr absl::string_view kFlag[] = {"securityContext", "windowsOptions",
                                         "hostProcess"};
  const Value& of_pod = spec.value().At(kFlag);
  const std::vector<Field> containers = AllContainers(spec);
  size_t count = 0;
  for (const Field container : containers) {
    const Value& own = container.value().At(kFlag);
    count += own.as_bool(of_pod.as_bool());
    if (own.is_null() || of_pod.is_null() || own == of_pod) continue;
    container[kFlag[0]][kFlag[1]][kFlag[2]].Invalid(absl::StrCat(
        "pod hostProcess value must be identical if both are specified, was ",
        of_pod.as_bool() ? "true" : "false"));
  }
  if (count == 0) return;
  if (count != containers.size()) {
    spec.Invalid("",
                 "If pod contains any hostProcess containers then all "
                 "containers must be HostProcess containers");
  }
  if (spec["hostNetwork"].flag()) return;
  spec["hostNetwork"].Invalid(
      "hostNetwork must be true if pod contains any hostProcess containers");
}

void ValidateHostUsers(Field spec) {
  if (spec["hostUsers"].value().as_bool(true)) return;
  constexpr absl::string_view kShared[][2] = {{"hostNetwork", "hostNetwork"},
                                              {"hostPID", "HostPID"},
                                              {"hostIPC", "HostIPC"}};
  for (const auto& [name, reported] : kShared) {
    if (spec[name].flag())
      spec[reported].Forbidden("when `hostUsers` is false");
  }
}

void ValidateHostnameOverride(Field spec) {
  const Field name = spec["hostnameOverride"];
  if (!name) return;
  for (absl::string_view other : {"setHostnameAsFQDN", "hostNetwork"}) {
    if (spec[other].flag())
      name.Forbidden(
          absl::StrCat("may not be specified when ", other, " is true"));
  }
  name.MaxBytes(64);
  name.Must(CheckDnsSubdomain);
}

void ValidateVariableFiles(Field spec) {
  if (!spec.release().Has("EnvFiles")) return;
  const absl::Span<const Value> volumes = spec.value()["volumes"].items();
  for (const Field container : AllContainers(spec)) {
    for (const Value& variable : container.value()["env"].items()) {
      if (!variable["valueFrom"].Has("fileKeyRef")) continue;
      const Field name = container["env"].Item(
          &variable - container.value()["env"]
                          .items()
                          .data())["valueFrom"]["fileKeyRef"]["volumeName"];
      const auto volume = absl::c_find_if(volumes, [&](const Value& each) {
        return name == each["name"].as_string();
      });
      if (volume == volumes.end()) {
        name.NotFound();
      } else if (!volume->Has("emptyDir")) {
        name.Invalid("referenced volume must be of type emptyDir");
      }
    }
  }
}

void ValidateOs(Field spec) {
  const Field os = spec["os"];
  if (!os || !os["name"].Require()) return;
  os.Holding(os.value()["name"]).OneOf({"linux", "windows"});
  if (os["name"] == "linux") {
    constexpr char kWhy[] = "windows options cannot be set for a linux pod";
    spec["securityContext"]["windowsOptions"].Forbid(kWhy);
    for (const Field container : AllContainers(spec)) {
      container["securityContext"]["windowsOptions"].Forbid(kWhy);
    }
  }
  if (os["name"] != "windows") return;
  constexpr char kWhy[] = "cannot be set for a windows pod";
  const Field context = spec["securityContext"];
  for (const Field field :
       {context["appArmorProfile"], context["seLinuxOptions"],
        spec["hostUsers"], spec["hostPID"], spec["hostIPC"],
        context["seccompProfile"], context["fsGroup"],
        context["fsGroupChangePolicy"], context["sysctls"],
        spec["shareProcessNamespace"], context["runAsUser"],
        context["runAsGroup"], context["supplementalGroups"]}) {
    field.Forbid(kWhy);
  }
  for (const Field container : AllContainers(spec)) {
    for (absl::string_view name :
         {"appArmorProfile", "seLinuxOptions", "seccompProfile", "capabilities",
          "readOnlyRootFilesystem", "privileged", "allowPrivilegeEscalation",
          "procMount", "runAsUser", "runAsGroup"}) {
      container["securityContext"][name].Forbid(kWhy);
    }
  }
}

}  // namespace

bool IsPodLevelResource(absl::string_view name) {
  return name == "cpu" || name == "memory" ||
         absl::StartsWith(name, "hugepages-");
}

std::vector<Field> AllContainers(Field spec) {
  std::vector<Field> all;
  for (absl::string_view list :
       {"initContainers", "containers", "ephemeralContainers"}) {
    for (const Field container : spec[list].items()) all.push_back(container);
  }
  return all;
}

void ValidatePodSpec(Field spec, const Value& claim_templates) {
  const VolumeIndex volumes = ValidateVolumes(spec["volumes"], claim_templates);
  ValidateResourceClaims(spec["resourceClaims"]);
  ValidateContainers(spec, volumes);
  ValidatePodResources(spec);
  ValidateHostNetworkPorts(spec);
  spec["restartPolicy"].RequireOneOf({"Always", "OnFailure", "Never"});
  spec["dnsPolicy"].RequireOneOf(
      {"ClusterFirstWithHostNet", "ClusterFirst", "Default", "None"});
  spec["nodeSelector"].Labels();
  ValidatePodSecurity(spec);
  ValidateAffinity(spec["affinity"]);
  ValidateDnsConfig(spec);
  ValidateGates(spec);
  ValidateTopologySpread(spec["topologySpreadConstraints"]);
  ValidateHostProcesses(spec);
  ValidateHostUsers(spec);
  ValidateHostnameOverride(spec);
  spec["serviceAccountName"].Check(CheckDnsSubdomain);
  spec["nodeName"].Check(CheckDnsSubdomain);
  spec["activeDeadlineSeconds"].Between(1, std::numeric_limits<int32_t>::max());
  spec["hostname"].Check(CheckDnsLabel);
  spec["subdomain"].Check(CheckDnsLabel);
  ValidateTolerations(spec["tolerations"]);
  for (const Field alias : spec["hostAliases"].items()) {
    alias["ip"].Must(IpCheckOf(alias));
    for (const Field host : alias["hostnames"].items()) {
      host.Must(CheckDnsSubdomain);
    }
  }
  spec["priorityClassName"].Check(CheckDnsSubdomain);
  spec["runtimeClassName"].Check(CheckDnsSubdomain);
  spec["preemptionPolicy"].OneOf({"PreemptLowerPriority", "Never"});
  ValidateOverhead(spec["overhead"], spec.value()["overhead"]);
  ValidateOs(spec);
  ValidateVariableFiles(spec);
}

bool ValidateSelectsTemplate(Field spec) {
  const absl::StatusOr<LabelSelector> selector =
      LabelSelector::FromValue(spec["selector"].value());
  const Field labels = spec["template"]["metadata"]["labels"];
  if (selector.ok() && !selector->Matches(labels.value())) {
    labels.Invalid("`selector` does not match template `labels`");
  }
  return selector.ok();
}

void ValidatePodAnnotations(Field annotations, Field spec) {
  if (annotations.empty()) return;
  ValidateProfileAnnotations(annotations, spec);
  const Field cost =
      annotations.Key("controller.kubernetes.io/pod-deletion-cost");
  int32_t number = 0;
  if (cost && (!absl::SimpleAtoi(cost.text(), &number) ||
               cost != absl::StrCat(number))) {
    cost.Invalid("must be a 32bit integer");
  }
}

void ValidatePodTemplate(Field pod_template, const Value& claim_templates) {
  if (pod_template.untouched()) return;
  const Value& metadata = pod_template.value()["metadata"];
  pod_template["labels"].Holding(metadata["labels"]).Labels();
  const Field annotations =
      pod_template["annotations"].Holding(metadata["annotations"]);
  annotations.Annotations();
  ValidatePodAnnotations(annotations, pod_template["spec"]);
  ValidatePodSpec(pod_template["spec"], claim_templates);
  ValidateProfilesAgree(annotations.value(), pod_template["spec"]);
  pod_template["spec"]["ephemeralContainers"].Forbid(
      "ephemeral containers not allowed in pod template");
}

}  // namespace reckon
