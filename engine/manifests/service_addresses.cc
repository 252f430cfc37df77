#include "engine/manifests/service_addresses.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "engine/kinds/addresses.h"
#include "engine/kinds/service_allocation.h"
#include "engine/manifests/manifest.h"
#include "model/object.h"

namespace reckon {
namespace {

// The size of kubeadm's 10.96.0.0/12, and of its IPv6 range.
constexpr int kHostBits = 20;

bool IsService(const Value& object) {
  return object["apiVersion"] == "v1" && object["kind"] == "Service";
}

bool HasIpv6(const Engine& engine) {
  const auto range = IpRange::Parse(engine.settings().service_cidr);
  return range && range->address.v6;
}

Value WithOneFamily(Value spec, bool v6) {
  const absl::string_view other = v6 ? "IPv4" : "IPv6";
  if (!spec["ipFamilies"].Contains(other) || spec["clusterIP"].empty() ||
      (spec["clusterIP"] == "None" && spec["selector"].empty())) {
    return spec;
  }
  Value kept = spec["clusterIP"] == "None" ? spec["clusterIP"] : Value();
  for (const Value& text : spec["clusterIPs"].items()) {
    const auto address = IpAddress::Parse(text.as_string());
    if (address && address->v6 == v6) kept = text;
  }
  if (spec["ipFamilyPolicy"] == "RequireDualStack") {
    spec = spec.With("ipFamilyPolicy", "PreferDualStack");
  }
  return spec.Without("ipFamilies")
      .WithPathOrWithout({"clusterIP"}, kept)
      .WithPathOrWithout({"clusterIPs"},
                         kept.is_null() ? kept : Value::Array({kept}));
}

// Another cluster may have a wider range. Without the field, it gets a port.
Value WithPossibleNodePorts(Value spec, const Settings& settings,
                            std::vector<std::string>& warnings) {
  const auto without_if_outside = [&](const Value& holder, const char* field) {
    const int64_t port = holder[field].as_int();
    if (port == 0 ||
        (port >= settings.first_node_port && port <= settings.last_node_port)) {
      return holder;
    }
    warnings.push_back(absl::StrCat("gets another node port for ", port,
                                    ", which is outside this cluster's range"));
    return holder.Without(field);
  };
  for (size_t i = 0; i < spec["ports"].items().size(); ++i) {
    const Value port = without_if_outside(spec["ports"].item(i), "nodePort");
    spec = spec.With("ports", spec["ports"].WithItem(i, port));
  }
  return without_if_outside(spec, "healthCheckNodePort");
}

}  // namespace

Value WithPossibleAddresses(const Engine& engine, const Kind& kind,
                            Value object, std::vector<std::string>& warnings) {
  if (!IsService(object) && kind.storage != kServiceRanges) return object;
  const Value given = object["spec"];
  Value spec = given;
  const Value& own =
      engine.state().Get(kind.KeyOf(NamespaceOf(object), NameOf(object)));
  if (NameOf(own) == "kubernetes" &&
      (!kind.namespaced || NamespaceOf(own) == "default")) {
    for (const char* field :
         {"cidrs", "clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"}) {
      if (spec.Has(field)) spec = spec.With(field, own["spec"][field]);
    }
    if (spec != given) warnings.emplace_back("keeps this cluster's addresses");
  } else if (spec = WithOneFamily(spec, HasIpv6(engine)); spec != given) {
    warnings.push_back(absl::StrCat("has only ",
                                    HasIpv6(engine) ? "IPv6" : "IPv4",
                                    " here, as the cluster has"));
  }
  if (IsFromDump(object)) {
    spec = WithPossibleNodePorts(spec, engine.settings(), warnings);
  }
  return spec == given ? object : object.With("spec", spec);
}

Value RangeNeededBy(const Engine& engine, const Value& object) {
  const std::optional<IpAddress> address =
      IpAddress::Parse(object["spec"]["clusterIP"].as_string());
  if (!IsService(object) || !address || address->v6 != HasIpv6(engine)) {
    return nullptr;
  }
  const std::vector<IpRange> ranges =
      ServiceRanges(engine.state(), engine.settings());
  if (std::any_of(ranges.begin(), ranges.end(), [&](const IpRange& range) {
        return range.Contains(*address);
      })) {
    return nullptr;
  }
  const IpAddress network = {address->v6,
                             address->bits >> kHostBits << kHostBits};
  const std::string cidr =
      absl::StrCat(network.ToString(), "/", address->width() - kHostBits);
  const std::string name =
      absl::StrReplaceAll(cidr, {{".", "-"}, {":", "-"}, {"/", "-"}});
  return Value::Object({{"apiVersion", "networking.k8s.io/v1"},
                        {"kind", "ServiceCIDR"},
                        {"metadata", Value().With("name", "imported-" + name)},
                        {"spec", Value().With("cidrs", Value::Array({cidr}))}});
}

}  // namespace reckon
