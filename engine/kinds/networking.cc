// The kinds of networking.k8s.io.

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "engine/kinds/addresses.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/rules.h"

namespace reckon {
namespace {

Complaints CheckHost(absl::string_view host) {
  if (!absl::StrContains(host, '*')) return CheckDnsSubdomain(host);
  if (absl::ConsumePrefix(&host, "*.") && CheckDnsSubdomain(host).empty())
    return {};
  return {
      "a wildcard DNS-1123 subdomain must start with '*.', followed by a valid "
      "DNS subdomain, which must consist of lower case alphanumeric "
      "characters, "
      "'-' or '.' and end with an alphanumeric character (e.g. "
      "'*.example.com', "
      R"(regex used for validation is '\*\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)"
      R"((\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*'))"};
}

void ValidateTypedReference(Field reference) {
  reference["apiGroup"].Check(CheckDnsSubdomain);
  reference["kind"].Require(CheckPathSegment);
  reference["name"].Require(CheckPathSegment);
}

void ValidateBackend(Field backend) {
  const Field service = backend["service"];
  if (service && backend["resource"]) {
    return backend.Invalid("", "cannot set both resource and service backends");
  }
  if (backend["resource"]) return ValidateTypedReference(backend["resource"]);
  if (!service)
    return backend.Invalid("", "resource or service backend is required");
  service["name"].Require(backend.release().Has("RelaxedServiceNameValidation")
                              ? CheckDnsLabel
                              : CheckDns1035Label);
  const Field port = service["port"];
  if (port.size() > 1) {
    backend.Invalid("", "cannot set both port name & port number");
  } else if (port.empty()) {
    backend.Required("port name or number is required");
  } else {
    port["name"].Check(CheckPortName);
    port["number"].Between(1, 65535);
  }
}

void ValidateIngressPath(Field entry) {
  const Field type = entry["pathType"];
  const Field path = entry["path"];
  if (!type) return type.Required("pathType must be specified");
  const bool strict = type == "Exact" || type == "Prefix";
  type.OneOf({"Exact", "ImplementationSpecific", "Prefix"});
  if ((strict || (path && type == "ImplementationSpecific")) &&
      !absl::StartsWith(path.text(), "/")) {
    path.Invalid("must be an absolute path");
  }
  if (strict) {
    for (absl::string_view banned : {"//", "/./", "/../", "%2f", "%2F"}) {
      if (!absl::StrContains(path.text(), banned)) continue;
      path.Invalid(absl::StrCat("must not contain '", banned, "'"));
    }
    for (absl::string_view banned : {"/..", "/."}) {
      if (!absl::EndsWith(path.text(), banned)) continue;
      path.Invalid(absl::StrCat("cannot end with '", banned, "'"));
    }
  }
  ValidateBackend(entry["backend"]);
}

void ValidateIngress(Field ingress) {
  const Field spec = ingress["spec"];
  if (spec["defaultBackend"]) {
    ValidateBackend(spec["defaultBackend"]);
  } else if (!spec["rules"]) {
    spec.Invalid(nullptr,
                 "either `defaultBackend` or `rules` must be specified");
  }
  for (const Field rule : spec["rules"].items()) {
    if (IpAddress::Parse(rule["host"].text()).has_value()) {
      rule["host"].Invalid("must be a DNS name, not an IP address");
    }
    rule["host"].Check(CheckHost);
    if (!rule["http"]) continue;
    rule["http"]["paths"].Require();
    for (const Field path : rule["http"]["paths"].items())
      ValidateIngressPath(path);
  }
  for (const Field tls : spec["tls"].items()) {
    for (const Field host : tls["hosts"].items()) host.Must(CheckHost);
    tls["secretName"].Check(CheckDnsSubdomain);
  }
  const Field name = spec["ingressClassName"];
  name.Check(CheckDnsSubdomain);
  constexpr char kAnnotation[] = "kubernetes.io/ingress.class";
  const Field old_style = ingress["metadata"]["annotations"][kAnnotation];
  if (!old_style || ingress.updating()) return;
  if (!name) {
    ingress.WarnPlainly(
        R"(annotation "kubernetes.io/ingress.class" is deprecated, please use )"
        "'spec.ingressClassName' instead");
  } else if (name != old_style.text()) {
    ingress["annotations"][kAnnotation].Invalid(
        old_style.value(),
        "must match `ingressClassName` when both are specified");
  }
}

void ValidateIngressStatus(Field ingress) {
  for (const Field point :
       ingress["status"]["loadBalancer"]["ingress"].items()) {
    point["ip"].Check(IpCheckOf(point));
    ValidateHostname(point["hostname"]);
  }
}

void ValidateIngressClass(Field object) {
  const Field controller = object["spec"]["controller"];
  controller.Immutable();
  controller.MaxBytes(250);
  ValidateDomainPrefixedPath(controller);
  if (const Field parameters = object["spec"]["parameters"]) {
    ValidateTypedReference(parameters);
    const Field scope = parameters["scope"];
    const Field ns = parameters["namespace"];
    scope.OneOf({"Cluster", "Namespace"});
    if (scope == "Cluster") {
      ns.Forbid("`parameters.scope` is set to 'Cluster'");
    } else if (scope == "Namespace" &&
               ns.Require("`parameters.scope` is set to 'Namespace'")) {
      ns.Must(CheckDnsLabel);
    }
  }
}

void ValidatePolicyPort(Field entry) {
  const Field port = entry["port"];
  const Field end = entry["endPort"];
  entry["protocol"].OneOf({"TCP", "UDP", "SCTP"});
  if (!port) {
    if (end) end.Invalid("may not be specified when `port` is not specified");
  } else if (port.value().is_string()) {
    if (end) end.Invalid("may not be specified when `port` is non-numeric");
    port.Must(CheckPortName);
  } else {
    ValidatePortNumber(port);
    if (end && end.number() < port.number()) {
      end.Invalid((end.release().Since(35) ? end : port).value(),
                  "must be greater than or equal to `port`");
    }
    end.Between(1, 65535);
  }
}

void ValidatePeer(Field peer) {
  peer["podSelector"].Selector();
  peer["namespaceSelector"].Selector();
  const Field block = peer["ipBlock"];
  if (block && block["cidr"].Require(CidrCheckOf(block))) {
    const std::optional<IpRange> range = IpRange::Parse(block["cidr"].text());
    WarnOfSloppyCidr(block["cidr"]);
    for (const Field except : block["except"].items()) {
      if (!range.has_value()) break;
      except.Must(CidrCheckOf(except));
      WarnOfSloppyCidr(except);
      const std::optional<IpRange> hole = IpRange::Parse(except.text());
      if (hole.has_value() &&
          (!range->Contains(hole->address) || hole->prefix <= range->prefix)) {
        except.Invalid("must be a strict subset of `cidr`");
      }
    }
  }
  if (peer.empty()) {
    peer.Required("must specify a peer");
  } else if (block && peer.size() > 1) {
    peer.Forbidden("may not specify both ipBlock and another peer");
  }
}

void ValidateNetworkPolicy(Field object) {
  const Field spec = object["spec"];
  spec["podSelector"].Selector();
  for (absl::string_view direction : {"ingress", "egress"}) {
    for (const Field rule : spec[direction].items()) {
      for (const Field port : rule["ports"].items()) ValidatePolicyPort(port);
      for (const Field peer :
           rule[direction == "ingress" ? "from" : "to"].items()) {
        ValidatePeer(peer);
      }
    }
  }
  const Field types = spec["policyTypes"];
  if (types.size() > 2)
    return types.Invalid("may not specify more than two policyTypes");
  for (const Field type : types.items()) type.OneOf({"Ingress", "Egress"});
}

void ValidateServiceRange(Field object) {
  const Field ranges = object["spec"]["cidrs"];
  ranges.Require("at least one CIDR required");
  for (const Field range : ranges.items()) range.Must(CheckStrictCidr);
  if (ranges.Item(0).changed()) ranges.Item(0).Immutable();
}

void ValidateIpAddress(Field object) {
  const Field parent = object["spec"]["parentRef"];
  if (!parent.Require()) return;
  parent["resource"].Require(CheckPathSegment);
  parent["name"].Require(CheckPathSegment);
  parent.Immutable();
}

}  // namespace

void AddNetworking(RuleBook& book) {
  book.push_back({.kind = "Ingress",
                  .generation = "spec",
                  .validate = ValidateIngress,
                  .validate_subresource = ValidateIngressStatus});
  book.push_back({.kind = "IngressClass",
                  .generation = "spec",
                  .validate = ValidateIngressClass});
  book.push_back({.kind = "NetworkPolicy",
                  .generation = "spec",
                  .validate = ValidateNetworkPolicy});
  KindRules::Traits range;
  if (book.release.Since(36))
    range.ignored_subresource_fields.emplace_back("metadata");
  book.push_back({.kind = "ServiceCIDR",
                  .traits = range,
                  .prepare = KeepOldMetadataOnSubresource,
                  .validate = ValidateServiceRange});
  book.push_back({.kind = "IPAddress",
                  .traits = {.name_check = CheckIp},
                  .validate = ValidateIpAddress});
}

}  // namespace reckon
