// What a Service gets: Endpoints, EndpointSlices and a load balancer.

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/actors/workloads/model.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr char kSliceManagerLabel[] = "endpointslice.kubernetes.io/managed-by";
constexpr char kSliceManager[] = "endpointslice-controller.k8s.io";
constexpr size_t kEndpointsInSlice = 100;

bool HasEndpoints(const Value& service) {
  return !service["spec"]["selector"].empty() &&
         service["spec"]["type"] != "ExternalName" && !IsDeleting(service);
}

std::vector<Value> BackendsOf(const Value& service, const Look& look) {
  std::vector<Value> pods = PodsSelectedBy(
      NamespaceOf(service),
      Value::Object({{"matchLabels", service["spec"]["selector"]}}), look);
  std::erase_if(pods, HasEnded);
  return pods;
}

// Null if the Pod has no address of that family.
Value AddressOf(const Value& pod, const Value& family) {
  for (const Value& address : pod["status"]["podIPs"].items()) {
    if (absl::StrContains(address["ip"].as_string(), ':') == (family == "IPv6"))
      return address["ip"];
  }
  return nullptr;
}

// Null if the target is a name that the Pod does not have.
Value TargetOf(const Value& port, const Value& pod) {
  const Value& target = port["targetPort"];
  if (!target.is_string()) return target;
  for (absl::string_view list : {"containers", "initContainers"}) {
    for (const Value& container : pod["spec"][list].items()) {
      if (list != "containers" && container["restartPolicy"] != "Always")
        continue;
      for (const Value& each : container["ports"].items()) {
        if (each["name"] == target && each["protocol"] == port["protocol"])
          return each["containerPort"];
      }
    }
  }
  return nullptr;
}

std::vector<Value> PortsOf(const Value& service, const Value& pod) {
  std::vector<Value> ports;
  for (const Value& port : service["spec"]["ports"].items()) {
    const Value number = TargetOf(port, pod);
    if (number.is_null()) continue;
    ports.push_back(Value::Object({{"appProtocol", port["appProtocol"]},
                                   {"name", port["name"].as_string()},
                                   {"port", number},
                                   {"protocol", port["protocol"]}}));
  }
  return ports;
}

// The fields that both kinds of endpoint have.
Value EndpointOf(const Value& service, const Value& pod) {
  const Value& spec = pod["spec"];
  return Value::Object(
      {{"hostname",
        spec["subdomain"] == NameOf(service) ? spec["hostname"] : Value()},
       {"nodeName", spec["nodeName"]},
       {"targetRef", Value::Object({{"kind", "Pod"},
                                    {"name", NameOf(pod)},
                                    {"namespace", NamespaceOf(pod)},
                                    {"uid", UidOf(pod)}})}});
}

Value LabelsFor(const Value& service) {
  return LabelsOf(service).WithPathOrWithout(
      {"service.kubernetes.io/headless"},
      service["spec"]["clusterIP"] == "None" ? "" : Value());
}

// Ports that have the same addresses share a subset.
Value SubsetsOf(const Value& service, const Look& look) {
  const Value& spec = service["spec"];
  const bool lists_all = spec["publishNotReadyAddresses"].as_bool();
  // By the port's JSON, and then by the name of the list.
  std::map<std::string, std::map<std::string, std::vector<Value>>> by_port;
  for (const Value& pod : BackendsOf(service, look)) {
    const Value address = AddressOf(pod, spec["ipFamilies"].item(0));
    if (address.is_null() || (IsDeleting(pod) && !lists_all)) continue;
    std::vector<Value> ports = PortsOf(service, pod);
    if (spec["ports"].empty()) ports.emplace_back();
    for (const Value& port : ports) {
      by_port[ToJson(port)]
             [lists_all || IsReady(pod) ? "addresses" : "notReadyAddresses"]
                 .push_back(EndpointOf(service, pod).With("ip", address));
    }
  }
  std::vector<Value> subsets;
  for (auto& [text, lists] : by_port) {
    Value addresses;
    for (auto& [name, list] : lists)
      addresses = addresses.With(name, Value::Array(std::move(list)));
    auto subset = std::find_if(
        subsets.begin(), subsets.end(),
        [&](const Value& each) { return each.Without("ports") == addresses; });
    if (subset == subsets.end()) subset = subsets.insert(subset, addresses);
    if (const Value port = Json(text); !port.is_null())
      *subset = subset->With("ports", (*subset)["ports"].WithAppended(port));
  }
  return Value::Array(std::move(subsets));
}

Value SliceEndpointOf(const Value& service, const Value& pod,
                      const Value& address, const State& state) {
  const Value& node =
      state.Get({kNodes, "", pod["spec"]["nodeName"].copy_string()});
  const bool ready = service["spec"]["publishNotReadyAddresses"].as_bool() ||
                     (IsReady(pod) && !IsDeleting(pod));
  return EndpointOf(service, pod)
      .With("addresses", Value::Array({address}))
      .With("conditions", Value::Object({{"ready", ready},
                                         {"serving", IsReady(pod)},
                                         {"terminating", IsDeleting(pod)}}))
      .With("zone", LabelsOf(node)["topology.kubernetes.io/zone"]);
}

// Without their metadata. A family with no endpoints has one empty slice.
std::vector<Value> SlicesOf(const Value& service, const Look& look) {
  const std::vector<Value> pods = BackendsOf(service, look);
  std::vector<Value> slices;
  for (const Value& family : service["spec"]["ipFamilies"].items()) {
    std::map<std::string, std::vector<Value>> by_ports;  // As JSON.
    for (const Value& pod : pods) {
      const Value address = AddressOf(pod, family);
      if (address.is_null()) continue;
      by_ports[ToJson(Value::Array(PortsOf(service, pod)))].push_back(
          SliceEndpointOf(service, pod, address, look.state));
    }
    const Value empty = Value::Object({{"addressType", family}});
    if (by_ports.empty()) slices.push_back(empty);
    for (const auto& [ports, all] : by_ports) {
      for (size_t first = 0; first < all.size(); first += kEndpointsInSlice) {
        const auto part =
            absl::MakeConstSpan(all).subspan(first, kEndpointsInSlice);
        slices.push_back(
            empty.With("ports", Json(ports))
                .With("endpoints", Value::Array(std::vector<Value>(
                                       part.begin(), part.end()))));
      }
    }
  }
  return slices;
}

}  // namespace

Step NextForEndpoints(const ObjectKey& key, Look& look) {
  const Value& service = look.state.Get(key);
  const Value& endpoints = look.state.Get({kEndpoints, key.ns, key.name});
  if (service.is_null() && !endpoints.is_null() && !IsDeleting(endpoints))
    return DeleteStep(look, kEndpoints, endpoints, Propagation::kBackground);
  if (!HasEndpoints(service)) return std::nullopt;
  const Value wanted =
      WithMetadata(endpoints, "labels",
                   LabelsFor(service).With("endpoints.kubernetes.io/managed-by",
                                           "endpoint-controller"))
          .With("subsets", SubsetsOf(service, look));
  if (!endpoints.is_null())
    return ChangeStep(look, kEndpoints, endpoints, wanted);
  return CreateStep(look, kEndpoints,
                    WithMetadata(WithMetadata(wanted, "name", key.name),
                                 "namespace", key.ns));
}

Step NextForSlices(const ObjectKey& key, Look& look) {
  const Value& service = look.state.Get(key);
  if (!HasEndpoints(service)) return std::nullopt;
  const Value labels = LabelsFor(service)
                           .With("kubernetes.io/service-name", key.name)
                           .With(kSliceManagerLabel, kSliceManager);
  const auto change = [&](const Value& slice, const Value& content) {
    return ChangeStep(look, kSlices, slice,
                      WithMetadata(slice, "labels", labels)
                          .With("addressType", content["addressType"])
                          .With("endpoints", content["endpoints"])
                          .With("ports", content["ports"]));
  };
  std::vector<Value> spare;
  for (const Index::Item& item : look.index.ControlledBy(service, kSlices)) {
    const Value& slice = look.state.Get(item.key);
    if (LabelsOf(slice)[kSliceManagerLabel] == kSliceManager &&
        !IsDeleting(slice))
      spare.push_back(slice);
  }
  std::optional<Value> missing;
  for (const Value& content : SlicesOf(service, look)) {
    const auto same =
        std::find_if(spare.begin(), spare.end(), [&](const Value& slice) {
          return slice["endpoints"].item(0)["addresses"] ==
                     content["endpoints"].item(0)["addresses"] &&
                 !change(slice, content).has_value();
        });
    if (same != spare.end()) {
      spare.erase(same);
    } else if (!missing.has_value()) {
      missing = content;
    }
  }
  if (!missing.has_value()) {
    return spare.empty() ? std::nullopt
                         : DeleteStep(look, kSlices, spare.front(),
                                      Propagation::kBackground);
  }
  for (const Value& slice : spare) {
    if (slice["addressType"] == (*missing)["addressType"])
      return change(slice, *missing);
  }
  const Value metadata = Value::Object(
      {{"generateName", key.name + "-"},
       {"labels", labels},
       {"namespace", key.ns},
       {"ownerReferences", Value::Array({ControllerReference(service)})}});
  return CreateStep(look, kSlices, missing->With("metadata", metadata));
}

// It leaves alone an ingress that another has written. The API clears it when
// the type changes.
Step NextForLoadBalancer(const ObjectKey& key, Look& look) {
  const Value& service = look.state.Get(key);
  const Value& spec = service["spec"];
  if (spec["type"] != "LoadBalancer" || spec.Has("loadBalancerClass") ||
      IsDeleting(service) ||
      !service["status"]["loadBalancer"]["ingress"].empty())
    return std::nullopt;
  // From the range that is set aside for benchmarks, which nothing routes.
  const uint64_t hash = StableHash(StableHash(0, key.ns), key.name);
  const Value address =
      spec["loadBalancerIP"].empty()
          ? absl::StrCat("198.18.", hash & 255, ".", 1 + (hash >> 8) % 254)
          : spec["loadBalancerIP"];
  return StatusStep(
      look, kServices, service,
      service.WithPath(
          {"status", "loadBalancer", "ingress"},
          Value::Array({Value::Object({{"ip", address}, {"ipMode", "VIP"}})})));
}

}  // namespace reckon
