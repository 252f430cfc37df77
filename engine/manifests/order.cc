#include "engine/manifests/order.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "model/object.h"

namespace reckon {
namespace {

// Admission looks these up, so they go before the objects that name them.
constexpr absl::string_view kFirstKinds[] = {
    "Namespace",      "CustomResourceDefinition",
    "PriorityClass",  "RuntimeClass",
    "ServiceAccount", "StorageClass",
    "IngressClass",   "ServiceCIDR"};
constexpr int kAfterDefinitions = 2;
// A Service that names its address must not find it given away.
constexpr int kFixedServices = std::size(kFirstKinds) + 1;
constexpr int kOtherKinds = kFixedServices + 1;
// Also ends the walk round a cycle of owners.
constexpr int kMaxOwnerDepth = 16;
constexpr int kLast = 1000;

using ServiceName = std::pair<absl::string_view, absl::string_view>;

// The Services that lead somewhere, though reckon runs no containers.
std::set<ServiceName> ReachableServices(absl::Span<const Manifest> manifests) {
  std::set<ServiceName> services;
  for (const Manifest& manifest : manifests) {
    const Value& object = manifest.object;
    const absl::string_view ns =
        NamespaceOf(object).empty() ? "default" : NamespaceOf(object);
    if (object["kind"] == "EndpointSlice") {
      services.emplace(
          ns, LabelsOf(object)["kubernetes.io/service-name"].as_string());
    } else if (object["kind"] == "Endpoints" ||
               object["spec"]["type"] == "ExternalName") {
      services.emplace(ns, NameOf(object));
    }
  }
  return services;
}

bool CallsUnreachableService(const Value& configuration,
                             const std::set<ServiceName>& reachable) {
  const absl::Span<const Value> webhooks = configuration["webhooks"].items();
  return std::any_of(webhooks.begin(), webhooks.end(), [&](const Value& each) {
    const Value& service = each["clientConfig"]["service"];
    return !service.is_null() &&
           !reachable.contains(
               {service["namespace"].as_string(), service["name"].as_string()});
  });
}

int StageOfKind(const Value& object) {
  const int index = std::find(kFirstKinds, std::end(kFirstKinds),
                              object["kind"].as_string()) -
                    kFirstKinds;
  if (index < std::ssize(kFirstKinds)) {
    return index < kAfterDefinitions ? index : index + 1;
  }
  const Value& address = object["spec"]["clusterIP"];
  return address.empty() || address == "None" ? kOtherKinds : kFixedServices;
}

}  // namespace

std::vector<const Manifest*> InLoadingOrder(
    absl::Span<const Manifest> manifests, bool webhooks_first) {
  std::map<absl::string_view, int> depths;  // By exported UID.
  const auto depth_of = [&](const Value& object) {
    int depth = 0;
    for (const Value& owner : OwnerReferencesOf(object).items()) {
      const auto found = depths.find(owner["uid"].as_string());
      if (found != depths.end()) depth = std::max(depth, found->second + 1);
    }
    return depth;
  };
  for (int round = 0; round < kMaxOwnerDepth; ++round) {
    for (const Manifest& manifest : manifests) {
      const absl::string_view uid = UidOf(manifest.object);
      if (!uid.empty()) depths[uid] = depth_of(manifest.object);
    }
  }
  const std::set<ServiceName> reachable = ReachableServices(manifests);
  const auto stage_of = [&](const Value& object) {
    if (IsWebhookConfiguration(object)) {
      if (webhooks_first) return kAfterDefinitions;
      if (CallsUnreachableService(object, reachable)) return kLast;
    }
    const int depth = depth_of(object);
    return depth > 0 ? std::min(kOtherKinds + depth, kLast - 1)
                     : StageOfKind(object);
  };
  std::vector<std::pair<int, const Manifest*>> staged;
  for (const Manifest& manifest : manifests) {
    staged.emplace_back(stage_of(manifest.object), &manifest);
  }
  std::sort(staged.begin(), staged.end());
  std::vector<const Manifest*> ordered;
  ordered.reserve(staged.size());
  for (const auto& [stage, manifest] : staged) ordered.push_back(manifest);
  return ordered;
}

}  // namespace reckon
