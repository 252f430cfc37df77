#include "model/quota/usage.h"

#include <algorithm>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "model/meta/quantity.h"
#include "model/object.h"
#include "model/quota/amounts.h"

namespace reckon {
namespace {

constexpr char kClaims[] = "persistentvolumeclaims";
constexpr char kDeviceClaims[] = "resourceclaims.resource.k8s.io";
constexpr char kByStorageClass[] = ".storageclass.storage.k8s.io/";
constexpr char kByDeviceClass[] = ".deviceclass.resource.k8s.io/devices";
// What a request for all devices is charged: the most that a claim can hold.
constexpr int kAllDevices = 32;

// Whether its plain name counts objects, as well as "count/NAME".
bool HasPlainCount(absl::string_view resource) {
  constexpr absl::string_view kPlain[] = {
      "configmaps",     kClaims,   "pods",    "replicationcontrollers",
      "resourcequotas", "secrets", "services"};
  return absl::c_linear_search(kPlain, resource);
}

bool IsComputeResource(absl::string_view name) {
  return name == "cpu" || name == "memory" || name == "ephemeral-storage";
}

Value PodUsage(const Value& pod) {
  const Value& spec = pod["spec"];
  Value limits = PodAmounts(spec, "limits");
  for (const Member& entry : spec["overhead"].members()) {
    if (limits.Has(entry.key()))
      limits = SumOfAmounts(limits, Value::Object({entry}));
  }
  return QuotaUsageOfResources(
      Value::Object({{"limits", limits},
                     {"requests", SumOfAmounts(PodAmounts(spec, "requests"),
                                               spec["overhead"])}}));
}

Value ServiceUsage(const Value& spec) {
  const bool balanced = spec["type"] == "LoadBalancer";
  const bool opens_all =
      spec["type"] == "NodePort" ||
      (balanced && spec["allocateLoadBalancerNodePorts"].as_bool(true));
  const auto node_ports =
      absl::c_count_if(spec["ports"].items(), [&](const Value& port) {
        return opens_all || (balanced && port.Has("nodePort"));
      });
  return Value::Object({{"services.loadbalancers", balanced ? "1" : "0"},
                        {"services.nodeports", absl::StrCat(node_ports)}});
}

Value ClaimUsage(const Value& claim) {
  const Value size =
      std::max(Quantity::Of(claim["spec"]["resources"]["requests"]["storage"]),
               Quantity::Of(claim["status"]["allocatedResources"]["storage"]))
          .RoundedUp(0)
          .ToString();
  const Value usage = Value::Object({{"requests.storage", size}});
  const Value& old_style =
      AnnotationsOf(claim)["volume.beta.kubernetes.io/storage-class"];
  const Value& storage_class =
      old_style.is_null() ? claim["spec"]["storageClassName"] : old_style;
  if (storage_class.empty()) return usage;
  const std::string prefix =
      absl::StrCat(storage_class.as_string(), kByStorageClass);
  return usage.With(prefix + kClaims, "1")
      .With(prefix + "requests.storage", size);
}

Value DeviceUsage(const Value& claim) {
  const auto usage_of = [](const Value& request) {
    if (request.is_null()) return Value();
    return Value::Object(
        {{absl::StrCat(request["deviceClassName"].as_string(), kByDeviceClass),
          absl::StrCat(request["allocationMode"] == "All"
                           ? kAllDevices
                           : request["count"].as_int())}});
  };
  Value usage;
  for (const Value& request : claim["spec"]["devices"]["requests"].items()) {
    Value most = usage_of(request["exactly"]);
    for (const Value& choice : request["firstAvailable"].items())
      most = MaxOfAmounts(most, usage_of(choice));
    usage = SumOfAmounts(usage, most);
  }
  return usage;
}

bool HasAffinityAcrossNamespaces(const Value& pod_spec) {
  const auto reaches_out = [](const Value& term) {
    return term.Has("namespaces") || term.Has("namespaceSelector");
  };
  for (absl::string_view type : {"podAffinity", "podAntiAffinity"}) {
    for (const Member& terms : pod_spec["affinity"][type].members()) {
      for (const Value& term : terms.value.items()) {
        if (reaches_out(term) || reaches_out(term["podAffinityTerm"]))
          return true;
      }
    }
  }
  return false;
}

// Whether one of the class names, which may be null, meets the expression.
bool SelectsClass(const Value& expression, std::vector<Value> names) {
  std::erase_if(names, [](const Value& name) { return name.empty(); });
  const Value& op = expression["operator"];
  if (names.empty()) return op == "NotIn" || op == "DoesNotExist";
  if (op != "In" && op != "NotIn") return op == "Exists";
  return absl::c_any_of(names, [&](const Value& name) {
    return expression["values"].Contains(name) == (op == "In");
  });
}

bool IsInScope(const Value& expression, absl::string_view resource,
               const Value& object) {
  const Value& scope = expression["scopeName"];
  const Value& spec = object["spec"];
  const Value& status = object["status"];
  if (resource == kClaims && scope == "VolumeAttributesClass") {
    return SelectsClass(
        expression,
        {spec["volumeAttributesClassName"],
         status["currentVolumeAttributesClassName"],
         status["modifyVolumeStatus"]["targetVolumeAttributesClassName"]});
  }
  if (resource != "pods") return false;
  if (scope == "Terminating" || scope == "NotTerminating")
    return spec.Has("activeDeadlineSeconds") == (scope == "Terminating");
  if (scope == "BestEffort" || scope == "NotBestEffort")
    return (status["qosClass"] == "BestEffort") == (scope == "BestEffort");
  if (scope == "PriorityClass")
    return SelectsClass(expression, {spec["priorityClassName"]});
  return scope == "CrossNamespacePodAffinity" &&
         HasAffinityAcrossNamespaces(spec);
}

}  // namespace

std::string ResourceCountedBy(absl::string_view entry) {
  if (absl::ConsumePrefix(&entry, "count/") || HasPlainCount(entry))
    return std::string(entry);
  if (entry == "services.nodeports" || entry == "services.loadbalancers")
    return "services";
  if (entry == "requests.storage" ||
      absl::EndsWith(entry, absl::StrCat(kByStorageClass, kClaims)) ||
      absl::EndsWith(entry, absl::StrCat(kByStorageClass, "requests.storage")))
    return kClaims;
  if (absl::EndsWith(entry, kByDeviceClass)) return kDeviceClaims;
  if (absl::ConsumePrefix(&entry, "limits."))
    return IsComputeResource(entry) ? "pods" : "";
  const bool is_request = absl::ConsumePrefix(&entry, "requests.");
  return IsComputeResource(entry) || absl::StartsWith(entry, "hugepages-") ||
                 (is_request && IsExtendedResource(entry))
             ? "pods"
             : "";
}

Value QuotaUsageOf(absl::string_view resource, const Value& object) {
  const Value count = Value::Object({{absl::StrCat("count/", resource), "1"}});
  if (resource == "pods" && HasEnded(object)) return count;
  const Value usage = resource == "pods"          ? PodUsage(object)
                      : resource == "services"    ? ServiceUsage(object["spec"])
                      : resource == kClaims       ? ClaimUsage(object)
                      : resource == kDeviceClaims ? DeviceUsage(object)
                                                  : Value();
  return SumOfAmounts(
      usage, HasPlainCount(resource) ? count.With(resource, "1") : count);
}

Value QuotaUsageOfResources(const Value& resources) {
  std::vector<Member> usage;
  for (const Member& request : resources["requests"].members()) {
    const absl::string_view name = request.key();
    const bool is_native =
        IsComputeResource(name) || absl::StartsWith(name, "hugepages-");
    if (is_native) usage.push_back(request);
    if (is_native || IsExtendedResource(name))
      usage.push_back({absl::StrCat("requests.", name), request.value});
  }
  for (const Member& limit : resources["limits"].members()) {
    if (IsComputeResource(limit.key()))
      usage.push_back({absl::StrCat("limits.", limit.key()), limit.value});
  }
  return Value::Object(std::move(usage));
}

bool IsInQuotaScopes(const Value& quota, absl::string_view resource,
                     const Value& object) {
  for (const Value& scope : quota["spec"]["scopes"].items()) {
    if (!IsInScope(
            Value::Object({{"scopeName", scope}, {"operator", "Exists"}}),
            resource, object)) {
      return false;
    }
  }
  return absl::c_all_of(
      quota["spec"]["scopeSelector"]["matchExpressions"].items(),
      [&](const Value& each) { return IsInScope(each, resource, object); });
}

}  // namespace reckon
