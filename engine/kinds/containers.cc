// The checks of containers: ports, variables, mounts, resources and probes.

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/pod_spec.h"
#include "engine/kinds/restart_rules.h"
#include "model/meta/quantity.h"
#include "model/quota/amounts.h"

namespace reckon {
namespace {

Complaints CheckVariableName(absl::string_view text) {
  if (std::all_of(text.begin(), text.end(),
                  [](char c) { return absl::ascii_isprint(c) && c != '='; })) {
    return {};
  }
  return {
      "a valid environment variable name must consist only of printable ASCII "
      "characters other than '='"};
}

Complaints CheckHeaderName(absl::string_view text) {
  if (!text.empty() && std::all_of(text.begin(), text.end(), [](char c) {
        return absl::ascii_isalnum(c) || c == '-';
      })) {
    return {};
  }
  return {
      "a valid HTTP header must consist of alphanumeric characters or '-' "
      "(e.g. 'X-Header-Name', regex used for validation is '[-A-Za-z0-9]+')"};
}

void ValidatePorts(Field ports) {
  TextSet names;
  for (const Field port : ports.items()) {
    if (const Field name = port["name"]) {
      name.Must(CheckPortName);
      if (CheckPortName(name.text()).empty()) name.Unique(names);
    }
    if (port["containerPort"].number() == 0) {
      port["containerPort"].Required();
    } else {
      ValidatePortNumber(port["containerPort"]);
    }
    port["hostPort"].Between(1, 65535);
    port["protocol"].RequireOneOf(kProtocols);
  }
}

void ValidateValueFrom(Field variable) {
  const Field from = variable["valueFrom"];
  if (!from) return;
  ValidateFieldRef(from["fieldRef"], false);
  ValidateResourceFieldRef(from["resourceFieldRef"], false);
  for (const Field key : {from["configMapKeyRef"], from["secretKeyRef"]}) {
    if (!key) continue;
    key["name"].Must(CheckDnsSubdomain);
    key["key"].Require(CheckConfigKey);
  }
  if (const Field file = from["fileKeyRef"]) {
    file["key"].Require(CheckVariableName);
    file["volumeName"].Require(CheckDnsLabel);
    if (file["path"].Require()) ValidateNoBacksteps(file["path"]);
  }
  if (from.empty()) {
    from.Invalid("", absl::StrCat("must specify one of: `fieldRef`, "
                                  "`resourceFieldRef`, `configMapKeyRef`",
                                  from.release().Has("EnvFiles")
                                      ? ", `secretKeyRef` or `fileKeyRef`"
                                      : " or `secretKeyRef`"));
  } else if (variable["value"]) {
    from.Invalid("", "may not be specified when `value` is not empty");
  } else if (from.size() > 1) {
    from.Invalid("", "may not have more than one field specified at a time");
  }
}

void ValidateEnvironment(Field container) {
  for (const Field variable : container["env"].items()) {
    variable["name"].Require(CheckVariableName);
    ValidateValueFrom(variable);
  }
  const Field sources = container["envFrom"];
  for (const Field source : sources.items()) {
    source["prefix"].Check(CheckVariableName);
    int count = 0;
    for (const Field from : {source["configMapRef"], source["secretRef"]}) {
      if (!from) continue;
      ++count;
      from["name"].Require(CheckDnsSubdomain);
    }
    if (count == 0) {
      sources.Invalid("", "must specify one of: `configMapRef` or `secretRef`");
    } else if (count > 1) {
      sources.Invalid("",
                      "may not have more than one field specified at a time");
    }
  }
}

void ValidateMountModes(Field mounts, Field mount, bool privileged) {
  const Field propagation =
      mounts["mountPropagation"].Holding(mount.value()["mountPropagation"]);
  propagation.OneOf({"Bidirectional", "HostToContainer", "None"});
  if (propagation == "Bidirectional" && !privileged) {
    propagation.Forbidden(
        "Bidirectional mount propagation is available only to privileged "
        "containers");
  }
  const Field recursive =
      mounts["recursiveReadOnly"].Holding(mount.value()["recursiveReadOnly"]);
  recursive.OneOf({"Disabled", "Enabled", "IfPossible"});
  if (recursive != "Enabled" && recursive != "IfPossible") return;
  if (!mount["readOnly"].flag()) {
    recursive.Forbidden("may only be specified when readOnly is true");
  }
  if (propagation && propagation != "None") {
    recursive.Forbidden(
        "may only be specified when mountPropagation is None or not specified");
  }
}

void ValidateMounts(Field container, const VolumeIndex& volumes) {
  const Field mounts = container["volumeMounts"];
  const Value& devices = container.value()["volumeDevices"];
  TextSet paths;
  for (const Field mount : mounts.items()) {
    const Field name = mount["name"];
    const Field path = mount["mountPath"];
    name.Require();
    if (!volumes.contains(name.text())) name.NotFound();
    path.Require();
    if (!paths.insert(path.text()).second) path.Invalid("must be unique");
    if (AnyHas(devices, "name", name.value())) {
      name.Invalid("must not already exist in volumeDevices");
    }
    if (AnyHas(devices, "devicePath", path.value())) {
      path.Invalid("must not already exist as a path in volumeDevices");
    }
    ValidateDescendingPath(mounts["subPath"].Holding(mount.value()["subPath"]));
    if (const Field expression = mount["subPathExpr"]) {
      if (mount["subPath"]) {
        expression.Invalid("subPathExpr and subPath are mutually exclusive");
      }
      ValidateDescendingPath(mounts["subPathExpr"].Holding(expression.value()));
    }
    TextSet options;
    for (const Field option : mount["bindMountOptions"].items()) {
      option.OneOf({"nodev", "noexec", "nosuid"});
      option.Unique(options);
    }
    ValidateMountModes(mounts, mount,
                       container["securityContext"]["privileged"].flag());
  }
}

void ValidateDevices(Field container, const VolumeIndex& volumes) {
  const Value& mounts = container.value()["volumeMounts"];
  TextSet names, paths;
  for (const Field device : container["volumeDevices"].items()) {
    const Field name = device["name"];
    const Field path = device["devicePath"];
    name.Require();
    if (!names.insert(name.text()).second) name.Invalid("must be unique");
    if (const auto volume = volumes.find(name.text());
        volume == volumes.end()) {
      name.NotFound();
    } else if (!volume->second->Has("persistentVolumeClaim") &&
               !volume->second->Has("ephemeral") &&
               !volume->second->Has("spec")) {
      name.Invalid(
          "can only use volume source type of PersistentVolumeClaim or "
          "Ephemeral for block mode");
    }
    path.Require();
    if (paths.contains(path.text())) path.Invalid("must be unique");
    if (HasBackstep(path.text())) {
      path.Invalid("can not contain backsteps ('..')");
    } else {
      paths.insert(path.text());
    }
    if (AnyHas(mounts, "name", name.value())) {
      name.Invalid("must not already exist in volumeMounts");
    }
    if (AnyHas(mounts, "mountPath", path.value())) {
      path.Invalid("must not already exist as a path in volumeMounts");
    }
  }
}

bool IsHugePages(absl::string_view name) {
  return absl::StartsWith(name, "hugepages-");
}

bool IsNativeResource(absl::string_view name) {
  return !absl::StrContains(name, '/') ||
         absl::StrContains(name, "kubernetes.io/");
}

// A container takes a claim whole, or some of its requests, each once.
void ValidateClaimUses(Field uses, const Value& pod_claims) {
  std::set<std::string> known;
  for (const Value& claim : pod_claims.items()) {
    known.emplace(claim["name"].as_string());
  }
  std::set<std::pair<absl::string_view, absl::string_view>> taken;
  for (const Field use : uses.items()) {
    const Field name = use.Holding(use.value()["name"]);
    const Field request = use["request"];
    if (!name.Require()) continue;
    if (taken.contains({name.text(), ""})) {
      name.Duplicate();
    } else {
      request.Check(CheckDnsLabel);
      for (const auto& [claim, part] : taken) {
        if (claim != name.text()) continue;
        if (!request) {
          name.Duplicate();
        } else if (part == request.text()) {
          name.Duplicate(Value(absl::StrCat(claim, "/", part)));
        }
      }
      taken.emplace(name.text(), request.text());
    }
    if (known.contains(std::string(name.text()))) continue;
    name.NotFound();
    use.errors().back().detail = absl::StrCat(
        "must be one of the names in pod.spec.resourceClaims",
        known.empty() ? " which is empty" : ": ", absl::StrJoin(known, ", "));
  }
}

void ValidateContainerResource(Field entry) {
  if (entry.key() == "cpu" || entry.key() == "memory")
    return entry.NonNegative();
  ValidateContainerResourceName(entry, entry.key());
  ValidateResourceAmount(entry);
  absl::string_view page = entry.key();
  if (!absl::ConsumePrefix(&page, "hugepages-")) return;
  const int64_t size = Quantity::Of(page).RoundedValue();
  if (size <= 0 || Quantity::Of(entry.value()).RoundedValue() % size != 0) {
    entry.Invalid(absl::StrCat(
        entry.text(), " is not positive integer multiple of ", entry.key()));
  }
}

void ValidateResizePolicy(Field policies, const Value& pod_spec) {
  TextSet names;
  for (const Field policy : policies.items()) {
    const Value& name = policy.value()["resourceName"];
    policy.Holding(name).Unique(names);
    policies.Holding(name).RequireOneOf({"cpu", "memory"});
    const Field restart = policies.Holding(policy.value()["restartPolicy"]);
    restart.RequireOneOf({"NotRequired", "RestartContainer"});
    if (pod_spec["restartPolicy"].as_string() == "Never" &&
        restart != "NotRequired") {
      restart.Invalid("must be 'NotRequired' when `restartPolicy` is 'Never'");
    }
  }
}

void ValidateAction(Field action, int64_t grace_period) {
  if (action.key() == "exec") {
    action["command"].Require();
  } else if (action.key() == "sleep") {
    const int64_t seconds = action["seconds"].number();
    if (seconds < 0 || seconds > grace_period) {
      action.Invalid(seconds, absl::StrCat("must be non-negative and less than "
                                           "terminationGracePeriodSeconds (",
                                           grace_period, ")"));
    }
  } else {
    ValidatePortNumberOrName(action["port"]);
    action["scheme"].OneOf({"HTTP", "HTTPS"});
    action["protocol"].OneOf({"HTTP1", "HTTP2"});
    action["mode"].OneOf({"Plaintext", "TLS"});
    const Field headers = action["httpHeaders"];
    for (const Value& header : headers.value().items()) {
      headers.Holding(header["name"]).Must(CheckHeaderName);
    }
  }
}

void ValidateHandler(Field handler, int64_t grace_period) {
  bool found = false;
  for (absl::string_view type :
       {"exec", "httpGet", "tcpSocket", "grpc", "sleep"}) {
    const Field action = handler[type];
    if (!action) continue;
    if (std::exchange(found, true)) {
      action.Forbidden("may not specify more than 1 handler type");
    } else {
      ValidateAction(action, grace_period);
    }
  }
  if (!found) handler.Required("must specify a handler type");
}

void ValidateProbe(Field probe) {
  if (!probe) return;
  ValidateHandler(probe, 0);
  for (absl::string_view count :
       {"initialDelaySeconds", "timeoutSeconds", "periodSeconds",
        "successThreshold", "failureThreshold"}) {
    probe[count].NonNegative();
  }
  const Field grace = probe["terminationGracePeriodSeconds"];
  if (grace && grace.number() <= 0) grace.Invalid("must be greater than 0");
  if (probe.key() == "readinessProbe") {
    if (grace) grace.Invalid("must not be set for readinessProbes");
  } else if (probe["successThreshold"].number() != 1) {
    probe["successThreshold"].Invalid("must be 1");
  }
}

void ValidateHooksAndProbes(Field container, const Value& pod_spec) {
  const Field lifecycle = container["lifecycle"];
  for (const Field hook : {lifecycle["postStart"], lifecycle["preStop"]}) {
    if (!hook) continue;
    ValidateHandler(hook, pod_spec["terminationGracePeriodSeconds"].as_int());
  }
  if (!pod_spec.Has("os"))
    lifecycle["stopSignal"].Forbid(
        "may not be set for containers with empty `spec.os.name`");
  ValidateProbe(container["livenessProbe"]);
  ValidateProbe(container["readinessProbe"]);
  ValidateProbe(container["startupProbe"]);
}

void ValidateCommon(Field container, const Value& pod_spec,
                    const VolumeIndex& volumes) {
  container["name"].Require(CheckDnsLabel);
  container["image"].Require();
  container["terminationMessagePolicy"].RequireOneOf(
      {"File", "FallbackToLogsOnError"});
  ValidatePorts(container["ports"]);
  ValidateEnvironment(container);
  ValidateMounts(container, volumes);
  ValidateDevices(container, volumes);
  container["imagePullPolicy"].RequireOneOf(
      {"Always", "IfNotPresent", "Never"});
  ValidateResources(container["resources"], pod_spec["resourceClaims"]);
  ValidateResizePolicy(container["resizePolicy"], pod_spec);
  ValidateContainerSecurity(container["securityContext"], pod_spec);
}

void ValidateHostPorts(Field container, std::set<std::string>& taken) {
  for (const Field port : container["ports"].items()) {
    if (!port["hostPort"]) continue;
    const std::string place =
        absl::StrCat(port["protocol"].text(), "/", port["hostIP"].text(), "/",
                     port["hostPort"].number());
    if (!taken.insert(place).second) port["hostPort"].Duplicate(place);
  }
}

void ValidateInitContainer(Field container, const Value& pod_spec) {
  std::set<std::string> host_ports;
  ValidateRestartRules(container, /*is_init=*/true);
  ValidateHostPorts(container, host_ports);
  if (container["restartPolicy"] == "Always") {
    return ValidateHooksAndProbes(container, pod_spec);
  }
  for (absl::string_view name :
       {"lifecycle", "livenessProbe", "readinessProbe", "startupProbe"}) {
    container[name].Forbid(
        "may not be set for init containers without restartPolicy=Always");
  }
  if (!container.release().Since(35)) return;
  for (const Field policy : container["resizePolicy"].items()) {
    if (policy["restartPolicy"] == "RestartContainer")
      policy["restartPolicy"].Invalid(
          "must not be set to 'RestartContainer' for non-sidecar "
          "initContainers");
  }
}

void ValidateEphemeralContainer(Field container, const TextSet& targets) {
  const Field target = container["targetContainerName"];
  if (target && !targets.contains(target.text())) target.NotFound();
  constexpr char kWhy[] = "cannot be set for an Ephemeral Container";
  for (absl::string_view name :
       {"ports", "resources", "resizePolicy", "livenessProbe", "readinessProbe",
        "startupProbe", "lifecycle", "restartPolicy", "restartPolicyRules"}) {
    if (!container[name].empty()) container[name].Forbidden(kWhy);
  }
  for (const Field mount : container["volumeMounts"].items()) {
    mount["subPath"].Forbid(kWhy);
    mount["subPathExpr"].Forbid(kWhy);
  }
}

}  // namespace

void ValidateContainers(Field spec, const VolumeIndex& volumes) {
  TextSet names;
  spec["containers"].Require();
  for (const Field container : spec["containers"].items()) {
    ValidateCommon(container, spec.value(), volumes);
    container["name"].Unique(names);
    ValidateHooksAndProbes(container, spec.value());
    ValidateRestartRules(container, /*is_init=*/false);
  }
  std::set<std::string> host_ports;
  for (const Field container : spec["containers"].items()) {
    ValidateHostPorts(container, host_ports);
  }
  for (const Field container : spec["initContainers"].items()) {
    ValidateCommon(container, spec.value(), volumes);

    if (!container["name"].empty()) container["name"].Unique(names);
    ValidateInitContainer(container, spec.value());
  }
  if (!spec["ephemeralContainers"]) return;
  const TextSet targets = names;
  for (const Field container : spec["ephemeralContainers"].items()) {
    ValidateCommon(container, spec.value(), volumes);
    container["name"].Unique(names);
    ValidateEphemeralContainer(container, targets);
  }
}

void ValidateContainerResourceName(Field place, absl::string_view name) {
  ValidateResourceName(place, name);
  if (!absl::StrContains(name, '/')) {
    if (!IsOneOf(name, {"cpu", "memory", "ephemeral-storage"}) &&
        !IsHugePages(name)) {
      place.Invalid(name, "must be a standard resource for containers");
    }
  } else if (!IsNativeResource(name) && !IsExtendedResource(name)) {
    place.Invalid(name, "doesn't follow extended resource name standard");
  }
}

void ValidateOverhead(Field overhead, const Value& amounts) {
  const Value resources = Value::Object({{"limits", amounts}});
  if (!amounts.empty()) ValidateResources(overhead.Holding(resources), nullptr);
}

void ValidateResources(Field resources, const Value& pod_claims) {
  if (resources.empty()) return;
  const Field limits = resources["limits"];
  const Field requests = resources["requests"];
  bool huge_pages = false, cpu_or_memory = false;
  const auto validate_entry = [&](Field entry) {
    ValidateContainerResource(entry);
    huge_pages |= IsHugePages(entry.key());
    cpu_or_memory |= entry.key() == "cpu" || entry.key() == "memory";
  };
  for (const Field limit : limits.entries()) validate_entry(limit);
  for (const Field request : requests.entries()) {
    validate_entry(request);
    const absl::string_view name = request.key();
    const Value& limit = limits.value()[name];
    const bool exact = !IsNativeResource(name) || IsHugePages(name);
    if (limit.is_null()) {
      if (exact) {
        limits.Required("Limit must be set for non overcommitable resources");
      }
      continue;
    }
    const auto order = Quantity::Of(request.value()) <=> Quantity::Of(limit);
    if (exact ? order != 0 : order > 0) {
      requests.Invalid(
          request.value(),
          absl::StrCat("must be ", exact ? "" : "less than or ", "equal to ",
                       name, " limit of ", limit.as_string()));
    }
  }
  if (huge_pages && !cpu_or_memory) {
    resources.Forbidden("HugePages require cpu or memory");
  }
  ValidateClaimUses(resources["claims"], pod_claims);
}

void ValidateFieldRef(Field reference, bool in_volume) {
  if (!reference || !reference["fieldPath"].Require()) return;
  const Field path = reference["fieldPath"];
  const auto refuse = [&](absl::string_view why) {
    path.Invalid(absl::StrCat("error converting fieldPath: ", why));
  };
  if (reference["apiVersion"] != "v1") {
    return refuse(absl::StrCat("unsupported pod version: ",
                               reference["apiVersion"].text()));
  }
  const size_t bracket = path.text().find("['");
  if (bracket != std::string::npos && absl::EndsWith(path.text(), "']")) {
    const absl::string_view map = path.text().substr(0, bracket);
    const Value key = absl::StripSuffix(path.text().substr(bracket + 2), "']");
    if (map == "metadata.labels") {
      reference.Holding(key).Must(CheckQualifiedName);
    } else if (map == "metadata.annotations") {
      reference.Holding(key).Must(CheckQualifiedNameInAnyCase);
    } else {
      refuse(absl::StrCat("field label does not support subscript: ",
                          path.text()));
    }
    return;
  }
  constexpr absl::string_view kInVolume[] = {
      "metadata.annotations", "metadata.labels", "metadata.name",
      "metadata.namespace", "metadata.uid"};
  constexpr absl::string_view kInVariable[] = {"metadata.name",
                                               "metadata.namespace",
                                               "metadata.uid",
                                               "spec.nodeName",
                                               "spec.serviceAccountName",
                                               "status.hostIP",
                                               "status.hostIPs",
                                               "status.podIP",
                                               "status.podIPs"};
  if (IsOneOf(path.text(), kInVolume) || IsOneOf(path.text(), kInVariable) ||
      IsOneOf(path.text(),
              {"spec.restartPolicy", "spec.schedulerName", "status.phase"})) {
    path.OneOf(in_volume ? Choices(kInVolume) : Choices(kInVariable));
  } else if (path != "spec.host") {
    refuse(absl::StrCat("field label not supported: ", path.text()));
  }
}

void ValidateResourceFieldRef(Field reference, bool in_volume) {
  if (!reference) return;
  const Field resource = reference["resource"];
  if ((!in_volume || reference["containerName"].Require()) &&
      !absl::StrContains(resource.text(), ".hugepages-")) {
    resource.RequireOneOf({"limits.cpu", "limits.ephemeral-storage",
                           "limits.memory", "requests.cpu",
                           "requests.ephemeral-storage", "requests.memory"});
  }
  const Field divisor = reference["divisor"];
  if (divisor == "0" || divisor == "1") return;
  if (absl::EndsWith(resource.text(), ".cpu") && divisor != "1m") {
    divisor.Invalid(
        resource.value(),
        "only divisor's values 1m and 1 are supported with the cpu resource");
  } else if (absl::EndsWith(resource.text(), ".memory") &&
             !IsOneOf(divisor.text(),
                      {"1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi",
                       "1Ti", "1Pi", "1Ei"})) {
    divisor.Invalid(
        resource.value(),
        "only divisor's values 1, 1k, 1M, 1G, 1T, 1P, 1E, 1Ki, 1Mi, "
        "1Gi, 1Ti, 1Pi, 1Ei are supported with the memory resource");
  }
}

}  // namespace reckon
