#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/auth/users.h"
#include "engine/views/cells.h"
#include "model/object.h"

namespace reckon::cells {
namespace {

constexpr size_t kShown = 3;

// "name.group", or the name alone.
std::string InGroup(const Value& name, const Value& group) {
  return absl::StrCat(name.as_string(), group.empty() ? "" : ".",
                      group.as_string());
}

}  // namespace

Value ServiceExternalIp(const Value& service) {
  const Value& spec = service["spec"];
  if (spec["type"] == "ExternalName") return Text(spec["externalName"]);
  std::string addresses = TextOf(Joined(spec["externalIPs"]));
  if (spec["type"] != "LoadBalancer") return addresses;
  const Value balanced =
      LoadBalancerAddresses(service["status"]["loadBalancer"]);
  if (balanced.empty()) return addresses.empty() ? "<pending>" : addresses;
  return absl::StrCat(balanced.as_string(), addresses.empty() ? "" : ",",
                      addresses);
}

Value ServicePorts(const Value& ports) {
  return absl::StrJoin(
      ports.items(), ",", [](std::string* out, const Value& port) {
        absl::StrAppend(
            out, port["port"].as_int(), port.Has("nodePort") ? ":" : "",
            TextOf(port["nodePort"]), "/", TextOf(port["protocol"]));
      });
}

Value SubsetAddresses(const Value& subsets) {
  if (subsets.empty()) return "<none>";
  std::vector<std::string> addresses;
  for (const Value& subset : subsets.items()) {
    const std::vector<std::string> ips = Pluck(subset["addresses"], "ip");
    if (subset["ports"].empty()) {
      addresses.insert(addresses.end(), ips.begin(), ips.end());
    }
    for (const std::string& port : Pluck(subset["ports"], "port")) {
      for (const std::string& ip : ips) {
        addresses.push_back(absl::StrContains(ip, ':')
                                ? absl::StrCat("[", ip, "]:", port)
                                : absl::StrCat(ip, ":", port));
      }
    }
  }
  return Abridged(std::move(addresses), kShown);
}

Value SlicePorts(const Value& ports) {
  std::vector<std::string> shown;
  for (const Value& port : ports.items()) {
    shown.push_back(TextOf(port[port.Has("port") ? "port" : "name"]));
  }
  return Abridged(std::move(shown), kShown);
}

Value SliceAddresses(const Value& endpoints) {
  std::vector<std::string> addresses;
  for (const Value& endpoint : endpoints.items()) {
    for (const Value& address : endpoint["addresses"].items()) {
      addresses.push_back(TextOf(address));
    }
  }
  return Abridged(std::move(addresses), kShown);
}

Value LoadBalancerAddresses(const Value& load_balancer) {
  std::vector<std::string> addresses;
  for (const Value& ingress : load_balancer["ingress"].items()) {
    addresses.push_back(TextOf(ingress[ingress.Has("ip") ? "ip" : "hostname"]));
  }
  std::erase(addresses, "");
  std::sort(addresses.begin(), addresses.end());
  return absl::StrJoin(addresses.begin(),
                       std::unique(addresses.begin(), addresses.end()), ",");
}

Value IngressHosts(const Value& rules) {
  std::vector<std::string> hosts = Pluck(rules, "host");
  const bool ends_with_host = !hosts.empty() && !hosts.back().empty();
  std::erase(hosts, "");
  // Once it is abridged, rules without a host count among the rest.
  if (hosts.size() > kShown || (hosts.size() == kShown && !ends_with_host)) {
    hosts.resize(rules.size());
  }
  return Abridged(std::move(hosts), kShown);
}

Value IngressPorts(const Value& tls) { return tls.empty() ? "80" : "80, 443"; }

Value IngressClassName(const Value& ingress_class) {
  const bool is_default =
      AnnotationsOf(
          ingress_class)["ingressclass.kubernetes.io/is-default-class"] ==
      "true";
  return absl::StrCat(NameOf(ingress_class), is_default ? " (default)" : "");
}

Value IngressClassParameters(const Value& parameters) {
  if (parameters.is_null()) return "<none>";
  return absl::StrCat(InGroup(parameters["kind"], parameters["apiGroup"]), "/",
                      parameters["name"].as_string());
}

Value AddressParent(const Value& reference) {
  std::vector<std::string> parts = {
      absl::AsciiStrToLower(InGroup(reference["resource"], reference["group"])),
      TextOf(reference["namespace"]), TextOf(reference["name"])};
  std::erase(parts, "");
  return absl::StrJoin(parts, "/");
}

}  // namespace reckon::cells
