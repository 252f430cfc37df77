#include "engine/kinds/service_allocation.h"

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "engine/kinds/addresses.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/defaults.h"
#include "model/object.h"

namespace reckon {
namespace {

bool HasType(const Value& spec, absl::string_view type) {
  return spec["type"].as_string() == type;
}

bool NeedsAddress(const Value& spec) {
  return !spec.is_null() && !HasType(spec, "ExternalName");
}

bool MayHaveNodePorts(const Value& spec) {
  return HasType(spec, "NodePort") || HasType(spec, "LoadBalancer");
}

bool GetsNodePorts(const Value& spec) {
  return MayHaveNodePorts(spec) &&
         (HasType(spec, "NodePort") ||
          spec["allocateLoadBalancerNodePorts"].as_bool());
}

std::set<int64_t> NodePortsOf(const Value& spec) {
  std::set<int64_t> ports;
  for (const Value& port : spec["ports"].items()) {
    if (port.Has("nodePort")) ports.insert(port["nodePort"].as_int());
  }
  return ports;
}

Value WithAllocationsKept(Value spec, const Value& old) {
  const auto keep = [&](absl::string_view name) {
    if (old.Has(name)) spec = WithDefault(spec, name, old[name]);
  };
  if (NeedsAddress(spec) && NeedsAddress(old)) {
    keep("clusterIP");
    keep("clusterIPs");
  }
  if (NeedsHealthCheckPort(spec)) keep("healthCheckNodePort");
  if (GetsNodePorts(spec) && GetsNodePorts(old)) {
    const std::set<int64_t> named = NodePortsOf(spec);
    spec = WithEachItem(spec, "ports", [&](const Value& port) {
      for (const Value& former : old["ports"].items()) {
        if (former["name"] == port["name"] && former.Has("nodePort") &&
            !named.contains(former["nodePort"].as_int())) {
          return WithDefault(port, "nodePort", former["nodePort"]);
        }
      }
      return port;
    });
  }
  // Older clients know clusterIP alone.
  const Value& ip = spec["clusterIP"];
  if (ip != old["clusterIP"] && spec["clusterIPs"] == old["clusterIPs"]) {
    return WithUnlessEmpty(spec, "clusterIPs",
                           ip.is_null() ? ip : Value::Array({ip}));
  }
  return spec;
}

Value WithoutFormerTypesFields(Value spec, const Value& old) {
  const auto drop = [&](absl::string_view name) {
    if (spec[name] == old[name]) spec = spec.Without(name);
  };
  if (!NeedsAddress(spec)) {
    spec = spec.Without("internalTrafficPolicy");
    if (spec["clusterIPs"] == old["clusterIPs"]) drop("clusterIP");
    drop("clusterIPs");
    drop("ipFamilies");
    drop("ipFamilyPolicy");
  }
  if (!MayHaveNodePorts(spec) && MayHaveNodePorts(old)) {
    const std::set<int64_t> now = NodePortsOf(spec), before = NodePortsOf(old);
    if (std::includes(before.begin(), before.end(), now.begin(), now.end())) {
      spec = WithEachItem(spec, "ports", [](const Value& port) {
        return port.Without("nodePort");
      });
    }
  }
  if (!NeedsHealthCheckPort(spec)) drop("healthCheckNodePort");
  if (!HasType(spec, "LoadBalancer")) {
    drop("allocateLoadBalancerNodePorts");
    drop("loadBalancerClass");
  }
  if (!IsExternallyAccessible(spec)) drop("externalTrafficPolicy");
  return spec;
}

// Neither the network's own address nor its last is given out.
bool GivesOut(const IpRange& range, const IpAddress& address) {
  const absl::uint128 offset = address.bits & range.host_mask();
  return range.Contains(address) && offset != 0 && offset != range.host_mask();
}

// Every create goes through all Services, so this parses only the addresses
// that may be spelt in another way than ToString's.
class TakenAddresses {
 public:
  explicit TakenAddresses(const State& state) {
    plain_.reserve(state.collection("services").size());
    state.ForEach("services", "", [&](const Value& service) {
      const absl::string_view text = service["spec"]["clusterIP"].as_string();
      if (IsPlain(text)) {
        plain_.insert(text);
      } else if (const auto address = IpAddress::Parse(text)) {
        others_.insert(address->bits);
      }
    });
  }

  bool Has(const IpAddress& address) const {
    return plain_.contains(address.ToString()) ||
           others_.contains(address.bits);
  }

 private:
  // Not IPv6, and with no leading zero.
  static bool IsPlain(absl::string_view text) {
    for (size_t i = 0; i + 1 < text.size(); ++i) {
      if (text[i] == ':' || (text[i] == '0' && text[i + 1] != '.' &&
                             (i == 0 || text[i - 1] == '.'))) {
        return false;
      }
    }
    return true;
  }

  absl::flat_hash_set<absl::string_view> plain_;
  std::set<absl::uint128> others_;
};

// Works on the mutation's spec; each step stops at the first that fails.
class Allocator {
 public:
  explicit Allocator(Mutation& mutation)
      : mutation_(mutation),
        findings_{mutation, errors_},
        range_(IpRange::Parse(mutation.context.settings.service_cidr)) {}

  ApiStatus Run() {
    if (!range_.has_value()) {
      return ApiStatus::Internal(
          "the cluster's service range is no valid CIDR");
    }
    if (NeedsAddress(spec().value())) {
      ChooseFamilies();
      if (errors_.empty()) AllocateAddress();
    }
    if (errors_.empty() && failure_.ok()) AllocateNodePorts();
    if (errors_.empty()) return failure_;
    return ApiStatus::Invalid(mutation_.kind.AsKind(NameOf(mutation_.object)),
                              errors_);
  }

 private:
  // Set ends the life of every Field.
  Field spec() { return Field(findings_)["spec"]; }
  void Set(absl::string_view name, Value value) {
    mutation_.object =
        mutation_.object.WithPath({"spec", name}, std::move(value));
  }

  void ChooseFamilies() {
    const bool free_of_cluster =
        spec()["clusterIP"] == "None" && !spec()["selector"];
    if (const Field policy = spec()["ipFamilyPolicy"]; !policy) {
      Set("ipFamilyPolicy", !policy.old().is_null() ? policy.old()
                            : free_of_cluster       ? "RequireDualStack"
                                                    : "SingleStack");
    }
    ValidateClusterIps(spec());
    if (!errors_.empty()) return;
    const bool single = spec()["ipFamilyPolicy"] == "SingleStack";
    if (const Field families = spec()["ipFamilies"];
        single && families.size() > 1 && families.value() == families.old()) {
      Set("ipFamilies", families.value().WithoutItem(1));
    }
    CheckStacks(single, free_of_cluster);
    Value families = spec()["ipFamilies"].value();
    if (families.empty()) families = Value::Array({range_->address.family()});
    if (free_of_cluster && !single && families.size() == 1) {
      families =
          families.WithAppended(families.Contains("IPv4") ? "IPv6" : "IPv4");
    }
    Set("ipFamilies", families);
  }

  // The cluster has one family.
  void CheckStacks(bool single, bool free_of_cluster) {
    const Field policy = spec()["ipFamilyPolicy"];
    const Field ips = spec()["clusterIPs"];
    const Field families = spec()["ipFamilies"];
    const auto first = IpAddress::Parse(ips.value().item(0).as_string());
    const auto second = IpAddress::Parse(ips.value().item(1).as_string());
    if (first && second && first->v6 == second->v6) {
      return ips.Invalid("may specify no more than one IP for each IP family");
    }
    constexpr char kWhen[] =
        "must be 'RequireDualStack' or 'PreferDualStack' when multiple ";
    if (single && ips.size() == 2) {
      policy.Invalid(absl::StrCat(kWhen, "cluster IPs are specified"));
    }
    if (single && families.size() == 2) {
      policy.Invalid(absl::StrCat(kWhen, "IP families are specified"));
    }
    for (const Field ip : ips.items()) {
      const std::optional<IpAddress> address = IpAddress::Parse(ip.text());
      if (address.has_value() && ip.index() >= families.size() &&
          address->v6 != range_->address.v6) {
        ip.Invalid(ips.value(),
                   absl::StrCat(address->family(),
                                " is not configured on this cluster"));
      }
    }
    if (!errors_.empty() || free_of_cluster) return;
    if (policy == "RequireDualStack") {
      policy.Invalid("this cluster is not configured for dual-stack services");
    }
    for (const Field family : families.items()) {
      if (family == range_->address.family()) continue;
      family.Invalid("not configured on this cluster");
    }
  }

  // A free one of [0, size), at random, and above `reserved` if possible.
  std::optional<uint64_t> Pick(uint64_t size, uint64_t reserved,
                               absl::FunctionRef<bool(uint64_t)> is_taken) {
    if (reserved >= size) reserved = 0;
    const uint64_t start = mutation_.context.random.Next() >> 1;
    for (uint64_t i = 0; i < size; ++i) {
      const uint64_t offset = i < size - reserved
                                  ? reserved + (start + i) % (size - reserved)
                                  : size - 1 - i;
      if (!is_taken(offset)) return offset;
    }
    return std::nullopt;
  }

  void ForEachSpec(absl::FunctionRef<void(const Value&)> visit) const {
    mutation_.context.state.ForEach(
        "services", "", [&](const Value& service) { visit(service["spec"]); });
  }

  void AllocateAddress() {
    const Field wanted = spec()["clusterIP"];
    // Validation refuses a change of address.
    if (wanted == "None" || !wanted.old().is_null()) return;
    const TakenAddresses taken(mutation_.context.state);
    const std::vector<IpRange> ranges =
        ServiceRanges(mutation_.context.state, mutation_.context.settings);
    if (const auto address = IpAddress::Parse(wanted.text())) {
      const bool inside = std::any_of(
          ranges.begin(), ranges.end(),
          [&](const IpRange& range) { return GivesOut(range, *address); });
      if (inside && !taken.Has(*address)) return;
      return spec()["clusterIPs"].Invalid(absl::StrCat(
          "failed to allocate IP ", wanted.text(), ": ",
          inside ? "provided IP is already allocated"
                 : "the provided network does not match the current range"));
    }
    if (dry_run()) return SetAddress(range_->At(0));
    for (const IpRange& range : ranges) {
      const uint64_t size = static_cast<uint64_t>(
          std::clamp<absl::uint128>(range.host_mask(), 1, 1 << 30) - 1);
      const std::optional<uint64_t> offset =
          Pick(size, std::clamp<uint64_t>(size / 16, 16, 256),
               [&](uint64_t i) { return taken.Has(range.At(i + 1)); });
      if (offset.has_value()) return SetAddress(range.At(*offset + 1));
    }
    failure_ =
        ApiStatus::Internal("failed to allocate a serviceIP: range is full");
  }

  // A dry run picks nothing: it shows the network's own address, and ports past
  // the usual range.
  bool dry_run() const {
    return !mutation_.context.request.options.dry_run.empty();
  }

  void SetAddress(const IpAddress& chosen) {
    const Value address = chosen.ToString();
    Set("clusterIP", address);
    Set("clusterIPs", Value::Array({address}));
  }

  // Takes `wanted`, or any port if that is 0. An error is the allocator's.
  absl::StatusOr<int64_t> TakePort(int64_t wanted) {
    if (!taken_ports_.has_value()) {
      taken_ports_.emplace();
      ForEachSpec([&](const Value& other) {
        taken_ports_->merge(NodePortsOf(other));
        taken_ports_->insert(other["healthCheckNodePort"].as_int());
      });
    }
    const int64_t first = mutation_.context.settings.first_node_port;
    const int64_t last = mutation_.context.settings.last_node_port;
    if (wanted == 0 && dry_run()) return ++last_port_;
    if (wanted == 0) {
      const uint64_t size = std::max<int64_t>(last - first + 1, 0);
      const std::optional<uint64_t> offset =
          Pick(size, std::clamp<uint64_t>(size / 32, 16, 128),
               [&](uint64_t i) { return taken_ports_->contains(first + i); });
      if (!offset.has_value()) return absl::UnknownError("range is full");
      wanted = first + static_cast<int64_t>(*offset);
    } else if (wanted < first || wanted > last) {
      return absl::UnknownError(
          absl::StrCat("provided port is not in the valid range. The range of "
                       "valid ports is ",
                       first, "-", last));
    }
    if (taken_ports_->insert(wanted).second) return last_port_ = wanted;
    return absl::UnknownError("provided port is already allocated");
  }

  // Ports that differ only in protocol share a node port.
  Value WithNodePort(Field port, std::map<int64_t, int64_t>& by_port,
                     std::set<int64_t>& held) {
    const Field wanted = port["nodePort"];
    const int64_t number = port["port"].number();
    if (!errors_.empty() || (wanted ? held.contains(wanted.number())
                                    : !GetsNodePorts(spec().value()))) {
      return port.value();
    }
    if (!wanted && by_port[number] != 0 && mutation_.is_create()) {
      return port.value().With("nodePort", by_port[number]);
    }
    const absl::StatusOr<int64_t> taken = TakePort(wanted.number());
    if (taken.ok()) {
      if (!mutation_.is_create()) held.insert(*taken);
      by_port[number] = *taken;
      return port.value().With("nodePort", *taken);
    }
    if (!wanted) {
      failure_ = ApiStatus::Internal(absl::StrCat(
          "failed to allocate a nodePort: ", taken.status().message()));
    } else if (by_port[number] != wanted.number()) {
      wanted.Invalid(taken.status().message());
    }
    return port.value();
  }

  void AllocateNodePorts() {
    if (!MayHaveNodePorts(spec().value())) return;
    std::map<int64_t, int64_t> by_port;
    std::set<int64_t> held = NodePortsOf(spec().old());
    size_t index = 0;
    const Value allocated =
        WithEachItem(spec().value(), "ports", [&](const Value&) {
          return WithNodePort(spec()["ports"].Item(index++), by_port, held);
        });
    mutation_.object = mutation_.object.With("spec", allocated);
    if (!NeedsHealthCheckPort(allocated) ||
        NeedsHealthCheckPort(spec().old())) {
      return;
    }
    const int64_t wanted = allocated["healthCheckNodePort"].as_int();
    if (const absl::StatusOr<int64_t> taken = TakePort(wanted); taken.ok()) {
      Set("healthCheckNodePort", *taken);
    } else {
      failure_ = ApiStatus::Internal(
          absl::StrCat("failed to allocate requested HealthCheck NodePort ",
                       wanted, ": ", taken.status().message()));
    }
  }

  Mutation& mutation_;
  FieldErrors errors_;
  ApiStatus failure_;
  Findings findings_;
  std::optional<IpRange> range_;
  std::optional<std::set<int64_t>> taken_ports_;
  int64_t last_port_ = 32768;
};

}  // namespace

std::vector<IpRange> ServiceRanges(const State& state,
                                   const Settings& settings) {
  const std::optional<IpRange> first = IpRange::Parse(settings.service_cidr);
  if (!first.has_value()) return {};
  std::vector<IpRange> ranges = {*first};
  state.ForEach(kServiceRanges, "", [&](const Value& object) {
    if (IsDeleting(object)) return;
    for (const Value& cidr : object["spec"]["cidrs"].items()) {
      const std::optional<IpRange> range = IpRange::Parse(cidr.as_string());
      if (range.has_value() && range->address.v6 == first->address.v6) {
        ranges.push_back(*range);
      }
    }
  });
  static const Settings& defaults = *new Settings;
  if (settings.service_cidr == defaults.service_cidr &&
      !AnnotationsOf(state.Get({kServiceRanges, "", "kubernetes"}))
           .Has(kExactRangeAnnotation)) {
    ranges.push_back({first->address, 16});
  }
  return ranges;
}

bool NeedsHealthCheckPort(const Value& spec) {
  return HasType(spec, "LoadBalancer") &&
         spec["externalTrafficPolicy"].as_string() == "Local";
}

bool IsExternallyAccessible(const Value& spec) {
  return MayHaveNodePorts(spec) ||
         (HasType(spec, "ClusterIP") && spec.Has("externalIPs"));
}

void ValidateClusterIps(Field spec) {
  if (!NeedsAddress(spec.value())) return;
  const Field ips = spec["clusterIPs"];
  if (!spec["clusterIP"]) {
    if (ips) ips.Invalid("must be empty when `clusterIP` is not specified");
  } else if (ips.Require() && ips.Item(0) != spec["clusterIP"].text()) {
    ips.Invalid("first value must match `clusterIP`");
  }
  const Field families = spec["ipFamilies"];
  TextSet seen;
  for (const Field family : families.items()) {
    family.OneOf({"IPv4", "IPv6"});
    family.Unique(seen);
  }
  spec["ipFamilyPolicy"].OneOf(
      {"PreferDualStack", "RequireDualStack", "SingleStack"});
  if (ips.size() > 2) ips.Invalid("may only hold up to 2 values");
  for (const Field ip : ips.items()) {
    if (ip.index() == 0 && ip == "None") {
      if (ips.size() > 1)
        ips.Invalid("'None' must be the first and only value");
      continue;
    }
    ip.Must(IpCheckOf(ip));
    const std::optional<IpAddress> address = IpAddress::Parse(ip.text());
    const Field family = families.Item(ip.index());
    if (address.has_value() && family && family != address->family()) {
      ip.Invalid(absl::StrCat("expected an ", family.text(),
                              " value as indicated by `ipFamilies[", ip.index(),
                              "]`"));
    }
  }
}

ApiStatus AllocateService(Mutation& mutation) {
  const Value& old = mutation.old["spec"];
  if (mutation.object["spec"].SameAs(old)) return {};
  mutation.object = mutation.object.With(
      "spec", WithAllocationsKept(mutation.object["spec"], old));
  if (ApiStatus status = Allocator(mutation).Run(); !status.ok()) return status;
  const Value spec = WithoutFormerTypesFields(mutation.object["spec"], old);
  mutation.object = mutation.object.With("spec", spec);
  if (!HasType(spec, "LoadBalancer")) {
    mutation.object =
        mutation.object.WithoutPath({"status", "loadBalancer", "ingress"});
  }
  return {};
}

}  // namespace reckon
