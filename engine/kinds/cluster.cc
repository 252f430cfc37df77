// Namespaces, Nodes, Leases, PriorityClasses and RuntimeClasses.

#include <re2/re2.h>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/kinds/addresses.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/defaults.h"
#include "engine/kinds/pod_spec.h"
#include "engine/kinds/rules.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

Value WithNameLabel(const Value& ns, const Value& canonical) {
  if (NameOf(ns).empty()) return ns;
  return ns.WithPath({"metadata", "labels", "kubernetes.io/metadata.name"},
                     ns["metadata"]["name"]);
}

ApiStatus PrepareNamespace(Mutation& mutation) {
  Value& ns = mutation.object;
  if (mutation.is_create()) {
    const Value& finalizers = ns["spec"]["finalizers"];
    if (!finalizers.Contains("kubernetes")) {
      ns = ns.WithPath({"spec", "finalizers"},
                       finalizers.WithAppended("kubernetes"));
    }
    ns = WithNameLabel(ns, nullptr).WithPath({"status", "phase"}, "Active");
  } else if (mutation.subresource != "finalize") {
    KeepOld(mutation, {"spec"});
  }
  return {};
}

void ValidateNamespaceFinalizers(Field ns) {
  const Field finalizers = ns["spec"]["finalizers"];
  for (const Field item : finalizers.items()) {
    const Field name = ns.updating() ? item : finalizers.Holding(item.value());
    name.Must(CheckQualifiedName);
    if (!absl::StrContains(name.text(), '/') &&
        !IsOneOf(name.text(),
                 {"kubernetes", kOrphanFinalizer, kForegroundFinalizer})) {
      name.Invalid(
          "name is neither a standard finalizer name nor is it fully "
          "qualified");
    }
  }
}

void ValidateNamespaceSubresource(Field ns) {
  if (ns.mutation().subresource == "finalize") {
    return ValidateNamespaceFinalizers(ns);
  }
  const Field phase =
      ns["status"]["Phase"].Holding(ns.value()["status"]["phase"]);
  if (!IsDeleting(ns.value()) && phase != "Active") {
    phase.Invalid("may only be 'Active' if `deletionTimestamp` is empty");
  } else if (IsDeleting(ns.value()) && phase != "Terminating") {
    phase.Invalid(
        "may only be 'Terminating' if `deletionTimestamp` is not empty");
  }
}

// podCIDR is the first of podCIDRs, and wins where they differ.
Value DefaultNode(const Value& node, const Value& canonical) {
  const Value& range = node["spec"]["podCIDR"];
  const Value& first = node["spec"]["podCIDRs"].item(0);
  if (range == first) return node;
  return range.is_null()
             ? node.WithPath({"spec", "podCIDR"}, first)
             : node.WithPath({"spec", "podCIDRs"}, Value::Array({range}));
}

void ValidateTaints(Field taints) {
  std::set<std::pair<absl::string_view, absl::string_view>> seen;
  for (const Field taint : taints.items()) {
    taint["key"].Must(CheckQualifiedName);
    taint["value"].Check(CheckLabelValue);
    ValidateTaintEffect(taint["effect"]);
    if (seen.emplace(taint["key"].text(), taint["effect"].text()).second)
      continue;
    taint.Duplicate();
    taint.errors().back().detail =
        "taints must be unique by key and effect pair";
  }
}

void ValidateDeclaredFeatures(Field features) {
  static const LazyRE2 kName = {"[A-Z][a-zA-Z0-9]*(/[a-zA-Z][a-zA-Z0-9]*)*"};
  const std::vector<Field> all = features.items();
  for (size_t index = 0; index < all.size(); ++index) {
    const Field feature = all[index];
    const std::string start = "invalid feature name " + Quoted(feature.text());
    if (feature.size() > 253) {
      feature.Invalid(start + ": must be no more than 253 characters");
    } else if (!RE2::FullMatch(feature.value().copy_string(), *kName)) {
      feature.Invalid(start +
                      ": must start with an UpperCamelCase segment, with "
                      "subsequent segments separated by '/' "
                      "(e.g., MyFeature or MyFeature/mySubFeature), and "
                      "contain only alphanumeric characters and slashes");
    }
    if (index + 1 == all.size()) break;
    const Field next = all[index + 1];
    if (next == feature.text()) next.Duplicate();
    if (next.text() < feature.text())
      next.Invalid("list must be sorted alphabetically");
  }
}

void ValidateNode(Field node) {
  const Field spec = node["spec"];
  const size_t earlier = node.errors().size();
  ValidateTaints(spec["taints"]);
  // The API reports them under metadata.
  for (FieldError& error : absl::MakeSpan(node.errors()).subspan(earlier)) {
    error.path.replace(0, error.path.find('.'), "metadata");
  }
  for (absl::string_view list : {"capacity", "allocatable"}) {
    const Field resources = node["status"][list];
    for (const Member& entry : resources.value().members()) {
      ValidateResourceAmount(resources[entry.key()]);
    }
  }
  const Field ranges = spec["podCIDRs"];
  for (const Field range : ranges.items()) range.Must(CidrCheckOf(range));
  if (ranges.size() > 2 ||
      (ranges.size() == 2 &&
       absl::StrContains(ranges.Item(0).text(), ':') ==
           absl::StrContains(ranges.Item(1).text(), ':'))) {
    ranges.Invalid("may specify no more than one CIDR for each IP family");
  }
  if (spec["externalID"]) {
    spec["externalID"].Warn(
        "this field is deprecated, and is unused by Kubernetes");
  }
  if (!node.updating()) return;
  if (spec["externalID"].changed()) {
    spec["externalID"].Forbidden("may not be updated");
  }
  std::set<std::pair<absl::string_view, absl::string_view>> addresses;
  for (const Field address : node["status"]["addresses"].items()) {
    if (!addresses.emplace(address["type"].text(), address["address"].text())
             .second) {
      address.Duplicate();
    }
  }
  ValidateDeclaredFeatures(node["status"]["declaredFeatures"]);
  if (!ranges.old().empty() && ranges.changed()) {
    ranges.Forbidden(
        R"(node updates may not change podCIDR except from "" to valid)");
  }
  const Field provider = spec["providerID"];
  if (provider.old().empty() || !provider.changed()) return;
  if (!node.release().Since(35)) {
    return provider.Forbidden(
        R"(node updates may not change providerID except from "" to valid)");
  }
  provider.Invalid(nullptr, provider ? "field cannot be modified once set"
                                     : "field cannot be cleared once set");
}

void ValidateLease(Field lease) {
  const Field duration = lease["spec"]["leaseDurationSeconds"];
  if (duration && duration.number() <= 0)
    duration.Invalid("must be greater than 0");
  lease["spec"]["leaseTransitions"].NonNegative();
}

void ValidatePriorityClass(Field object) {
  const Field name = object["metadata"]["name"];
  const Field value = object["value"];
  if (object.updating()) {
    if (value.changed()) value.Forbidden("may not be changed in an update.");
    return object["preemptionPolicy"].Immutable();
  }
  if (absl::StartsWith(name.text(), "system-")) {
    if (name != "system-node-critical" && name != "system-cluster-critical") {
      name.Forbidden(absl::StrCat(
          "priority class names with 'system-' prefix are reserved for system "
          "use only. error: ",
          name.text(), " is not a known system priority class"));
    }
  } else if (value.number() > 1'000'000'000) {
    value.Forbidden(
        "maximum allowed value of a user defined priority is 1000000000");
  }
  object["preemptionPolicy"].OneOf({"PreemptLowerPriority", "Never"});
}

void ValidateRuntimeClass(Field object) {
  if (!object.release().Since(35) || object["handler"].Require())
    object["handler"].Must(CheckDnsLabel);
  object["handler"].Immutable();
  std::set<std::string> seen;
  for (const Field toleration : object["scheduling"]["tolerations"].items()) {
    if (!seen.insert(ToJson(toleration.value().Without("tolerationSeconds")))
             .second)
      toleration.Duplicate();
  }
  ValidateOverhead(object["overhead"], object.value()["overhead"]["podFixed"]);
  object["scheduling"]["nodeSelector"].Labels();
  const Field tolerations = object["scheduling"]["tolerations"];
  ValidateTolerations(
      object.release().Since(35)
          ? tolerations
          : tolerations["tolerations"].Holding(tolerations.value()));
}

}  // namespace

void AddCluster(RuleBook& book) {
  book.push_back(
      {.kind = "Namespace",
       .traits = {.name_check = CheckDnsLabel, .delete_returns_object = true},
       .selectable = "status.phase",
       .defaults = WithNameLabel,
       .prepare = PrepareNamespace,
       .validate = ValidateNamespaceFinalizers,
       .validate_subresource = ValidateNamespaceSubresource,
       .begin_deletion = [](const Value& ns) {
         return ns.WithPath({"status", "phase"}, "Terminating");
       }});
  book.push_back({.kind = "Node",
                  .selectable = "spec.unschedulable",
                  .creates_with_status = true,
                  .defaults = DefaultNode,
                  .validate = ValidateNode,
                  .validate_subresource = ValidateNode});
  book.push_back(
      {.kind = "Lease",
       .traits = {.create_on_update = true, .unconditional_update = false},
       .validate = ValidateLease});
  // No change moves its generation on.
  book.push_back({.kind = "PriorityClass",
                  .generation = "kind",
                  .validate = ValidatePriorityClass});
  book.push_back(
      {.kind = "RuntimeClass",
       .traits = {.create_on_update = true, .unconditional_update = false},
       .validate = ValidateRuntimeClass});
}

}  // namespace reckon
