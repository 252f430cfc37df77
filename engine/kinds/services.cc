// Services.

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/kinds/addresses.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/defaults.h"
#include "engine/kinds/rules.h"
#include "engine/kinds/service_allocation.h"
#include "model/object.h"

namespace reckon {
namespace {

Value DefaultServiceSpec(const Value& sent) {
  Value spec = WithDefault(WithDefault(sent, "sessionAffinity", "None"), "type",
                           "ClusterIP");
  const absl::string_view affinity = sent["sessionAffinity"].as_string();
  constexpr absl::string_view kTimeout[] = {"sessionAffinityConfig", "clientIP",
                                            "timeoutSeconds"};
  if (affinity.empty() || affinity == "None") {
    spec = spec.Without("sessionAffinityConfig");
  } else if (affinity == "ClientIP" && spec.At(kTimeout).is_null()) {
    spec = spec.WithPath(kTimeout, 10800);
  }
  if (IsExternallyAccessible(spec)) {
    spec = WithDefault(spec, "externalTrafficPolicy", "Cluster");
  }
  const absl::string_view type = sent["type"].as_string();
  if (type != "ExternalName") {
    spec = WithDefault(spec, "internalTrafficPolicy", "Cluster");
  }
  return type == "LoadBalancer"
             ? WithDefault(spec, "allocateLoadBalancerNodePorts", true)
             : spec;
}

Value DefaultService(const Value& sent, const Value& canonical) {
  const Value service = sent.With("spec", DefaultServiceSpec(sent["spec"]));
  if (service["spec"]["type"].as_string() != "LoadBalancer") return service;
  return service.WithPath(
      {"status", "loadBalancer"},
      WithEachItem(
          sent["status"]["loadBalancer"], "ingress", [](const Value& point) {
            return point.Has("ip") ? WithDefault(point, "ipMode", "VIP")
                                   : point;
          }));
}

ApiStatus PrepareService(Mutation& mutation) {
  return mutation.subresource.empty() ? AllocateService(mutation) : ApiStatus();
}

void ValidateExternalName(Field spec) {
  constexpr char kWhy[] = "may not be set for ExternalName services";
  spec["clusterIPs"].Forbid(kWhy);
  spec["ipFamilies"].Forbid(kWhy);
  spec["ipFamilyPolicy"].Forbid(kWhy);
  const Value name = absl::StripSuffix(spec["externalName"].text(), ".");
  spec["externalName"].Holding(name).Require(CheckDnsSubdomain);
}

void ValidatePorts(Field ports) {
  TextSet names;
  for (const Field port : ports.items()) {
    if (port["name"]) {
      port["name"].Must(CheckDnsLabel);
      port["name"].Unique(names);
    } else if (ports.size() > 1) {
      port["name"].Required();
    }
    ValidatePortNumber(port["port"]);
    port["protocol"].RequireOneOf(kProtocols);
    ValidatePortNumberOrName(port["targetPort"]);
    port["appProtocol"].Check(CheckQualifiedName);
  }
}

void ValidateDistinctPorts(Field spec) {
  const std::vector<Field> ports = spec["ports"].items();
  std::set<std::pair<absl::string_view, int64_t>> node_ports, own_ports;
  for (const Field port : ports) {
    if (spec["type"] == "ClusterIP") {
      port["nodePort"].Forbid("may not be used when `type` is 'ClusterIP'");
    }
  }
  for (const Field port : ports) {
    const Field number = port["nodePort"];
    if (number &&
        !node_ports.emplace(port["protocol"].text(), number.number()).second) {
      number.Duplicate();
    }
  }
  for (const Field port : ports) {
    if (own_ports.emplace(port["protocol"].text(), port["port"].number())
            .second) {
      continue;
    }
    const Value key = Value::Object({{"port", port["port"].value()},
                                     {"protocol", port["protocol"].value()}});
    port.Holding(key).Duplicate();
  }
}

// The older way to give them. `forbidden` says why it may not be used at all.
void ValidateSourceRangesAnnotation(Field spec, absl::string_view forbidden) {
  constexpr char kKey[] =
      "service.beta.kubernetes.io/load-balancer-source-ranges";
  const Value& ranges = AnnotationsOf(spec.mutation().object)[kKey];
  if (ranges.is_null()) return;
  const FieldPath path = FieldPath("metadata.annotations").Key(kKey);
  if (!forbidden.empty())
    spec.errors().push_back(FieldError::Forbidden(path, forbidden));
  if (absl::StripAsciiWhitespace(ranges.as_string()).empty()) return;
  for (absl::string_view range : absl::StrSplit(ranges.as_string(), ',')) {
    range = absl::StripAsciiWhitespace(range);
    for (const std::string& complaint : CidrCheckOf(spec)(range))
      spec.errors().push_back(FieldError::Invalid(path, range, complaint));
  }
}

void ValidateLoadBalancerFields(Field spec) {
  constexpr char kOnly[] = "may only be used when `type` is 'LoadBalancer'";
  const bool balanced = spec["type"] == "LoadBalancer";
  const Field ranges = spec["LoadBalancerSourceRanges"].Holding(
      spec.value()["loadBalancerSourceRanges"]);
  if (!balanced) ranges.Forbid(kOnly);
  for (const Field range : ranges.items()) {
    const Value trimmed = absl::StripAsciiWhitespace(range.text());
    range.Holding(trimmed).Must(CidrCheckOf(spec));
  }
  if (!ranges) ValidateSourceRangesAnnotation(spec, balanced ? "" : kOnly);
  if (!balanced) spec["allocateLoadBalancerNodePorts"].Forbid(kOnly);
  const Field balancer_class = spec["loadBalancerClass"];
  if (balanced) {
    balancer_class.Check(CheckQualifiedName);
  } else {
    balancer_class.Forbid(kOnly);
  }
}

void ValidateTrafficPolicies(Field spec) {
  const Field external = spec["externalTrafficPolicy"];
  if (IsExternallyAccessible(spec.value())) {
    external.RequireOneOf({"Cluster", "Local"});
  } else if (external) {
    external.Invalid("may only be set for externally-accessible services");
  }
  const Field health = spec["healthCheckNodePort"];
  if (health && !NeedsHealthCheckPort(spec.value())) {
    health.Invalid(
        "may only be set when `type` is 'LoadBalancer' and "
        "`externalTrafficPolicy` is 'Local'");
  }
  spec["internalTrafficPolicy"].OneOf({"Cluster", "Local"});
  spec["trafficDistribution"].OneOf(
      {"PreferClose", "PreferSameZone", "PreferSameNode"});
}

void ValidateServiceUpdate(Field spec) {
  const Field ips = spec["clusterIPs"];
  if (ips && !ips.old().empty() && ips.Item(0).changed()) {
    ips.Item(0).Invalid(ips.value(), "may not change once set");
  }
  const Field families = spec["ipFamilies"];
  if (families && !families.old().empty() && spec["clusterIP"] != "None" &&
      families.Item(0).changed()) {
    families.Item(0).Invalid(families.value(), "may not change once set");
  }
  if (spec["type"] == "LoadBalancer" && !spec["type"].changed() &&
      spec["loadBalancerClass"].changed()) {
    spec["loadBalancerClass"].Invalid("may not change once set");
  }
  if (NeedsHealthCheckPort(spec.value()) && NeedsHealthCheckPort(spec.old()) &&
      spec["healthCheckNodePort"].changed()) {
    spec["healthCheckNodePort"].Forbidden("field is immutable");
  }
}

void WarnOfService(Field spec) {
  for (const Field ip : spec["clusterIPs"].items()) WarnOfSloppyIp(ip);
  if (spec["clusterIP"] == "None") {
    constexpr char kIgnored[] = " is ignored for headless services";
    if (spec["loadBalancerIP"]) {
      spec.WarnPlainly(absl::StrCat("spec.loadBalancerIP", kIgnored));
    }
    if (spec["externalIPs"]) {
      spec.WarnPlainly(absl::StrCat("spec.externalIPs", kIgnored));
    }
    if (spec["sessionAffinity"] != "None") {
      spec.WarnPlainly(absl::StrCat("spec.SessionAffinity", kIgnored));
    }
  }
  for (const Field ip : spec["externalIPs"].items()) WarnOfSloppyIp(ip);
  const bool tells_of_deprecation = spec.release().Since(35);
  if (tells_of_deprecation && spec["externalIPs"] &&
      spec["clusterIP"] != "None" && spec["type"] != "ExternalName") {
    spec.WarnPlainly(
        "spec.externalIPs is deprecated and may no longer be implemented in "
        "some clusters");
  }
  WarnOfSloppyIp(spec["loadBalancerIP"]);
  for (const Field range : spec["loadBalancerSourceRanges"].items())
    WarnOfSloppyCidr(range);
  if (spec["type"] == "ExternalName" && spec["externalIPs"]) {
    spec.WarnPlainly(
        R"(spec.externalIPs is ignored when spec.type is "ExternalName")");
  }
  if (spec["type"] != "ExternalName" && spec["externalName"]) {
    spec.WarnPlainly(
        R"(spec.externalName is ignored when spec.type is not "ExternalName")");
  }
  if (tells_of_deprecation && spec["trafficDistribution"] == "PreferClose")
    spec["trafficDistribution"].Warn(
        R"("PreferClose" is deprecated; use "PreferSameZone")");
}

void ValidateService(Field service) {
  const Field spec = service["spec"];
  const Field type = spec["type"];
  const bool headless = spec["clusterIP"] == "None";
  ValidateServiceUpdate(spec);
  if (!headless && type != "ExternalName") spec["ports"].Require();
  if (headless && (type == "LoadBalancer" || type == "NodePort")) {
    spec["clusterIPs"].Item(0).Invalid(absl::StrCat(
        "may not be set to 'None' for ", type.text(), " services"));
  }
  if (type == "ExternalName") ValidateExternalName(spec);
  ValidatePorts(spec["ports"]);
  spec["selector"].Labels();
  spec["sessionAffinity"].RequireOneOf({"ClientIP", "None"});
  const Field timeout =
      spec["sessionAffinityConfig"]["clientIP"]["timeoutSeconds"];
  if (timeout && (timeout.number() <= 0 || timeout.number() > 86400)) {
    timeout.Invalid("must be greater than 0 and less than 86400");
  }
  ValidateClusterIps(spec);
  for (const Field ip : spec["externalIPs"].items()) ValidateEndpointIp(ip);
  type.RequireOneOf({"ClusterIP", "ExternalName", "LoadBalancer", "NodePort"});
  ValidateDistinctPorts(spec);
  ValidateLoadBalancerFields(spec);
  ValidateTrafficPolicies(spec);
  WarnOfService(spec);
}

void ValidateServiceStatus(Field service) {
  const Field points = service["status"]["loadBalancer"]["ingress"];
  if (service["spec"]["type"] != "LoadBalancer") {
    return points.Forbid("may only be used when `spec.type` is 'LoadBalancer'");
  }
  for (const Field point : points.items()) {
    point["ip"].Check(IpCheckOf(point));
    if (point["ip"]) {
      point["ipMode"].OneOf({"Proxy", "VIP"});
    } else {
      point["ipMode"].Forbid("may not be specified when `ip` is not set");
    }
    ValidateHostname(point["hostname"]);
  }
}

}  // namespace

void AddServices(RuleBook& book) {
  book.push_back(
      {.kind = "Service",
       .traits = {.name_check = book.release.Has("RelaxedServiceNameValidation")
                                    ? CheckDnsLabel
                                    : CheckDns1035Label,
                  .create_on_update = true,
                  .delete_returns_object = true},
       .selectable = "spec.clusterIP spec.type",
       .defaults = DefaultService,
       .prepare = PrepareService,
       .validate = ValidateService,
       .validate_subresource = ValidateServiceStatus});
}

}  // namespace reckon
