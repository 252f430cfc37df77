#include "engine/actors/workloads/index.h"

#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "engine/actors/workloads/pod_inputs.h"
#include "model/meta/quantity.h"
#include "model/object.h"
#include "model/quota/amounts.h"
#include "model/quota/usage.h"
#include "model/random.h"

namespace reckon {
namespace {

constexpr std::pair<absl::string_view, const char*> kWorkloads[] = {
    {"DaemonSet", kDaemonSets},
    {"Deployment", kDeployments},
    {"Job", kJobs},
    {"ReplicaSet", kReplicaSets},
    {"StatefulSet", kStatefulSets}};

// One for each of Index's look-ups.
enum class List : char {
  kControlled,
  kOrphans,
  kAdopters,
  kTracked,
  kUnscheduled,
  kMounting,
  kStatefulSets,
  kClaims,
  kReserved,
  kFree,
  kOwnNodes,
  kLabelled,
  kSelectors,
  kNeeding,
  kOnNode,
  kAntiAffine,
  kUnplaced,
  kCounting,
  kTokens,
};

template <typename... Parts>
std::string ListName(List list, const Parts&... parts) {
  std::string name(1, static_cast<char>(list));
  (absl::StrAppend(&name, "\n", parts), ...);
  return name;
}

// The lists that hold an object, with its rank in each.
using Entries = std::vector<std::pair<std::string, int64_t>>;

void AddOwnership(const ObjectKey& key, const Value& object, Entries& entries) {
  if (const Value& controller = ControllerOf(object); !controller.is_null()) {
    entries.emplace_back(ListName(List::kControlled, key.ns, key.resource,
                                  controller["uid"].as_string()),
                         0);
    return;
  }
  if (IsDeleting(object) || key.resource == kJobs || key.resource == kSlices)
    return;
  entries.emplace_back(ListName(List::kOrphans, key.ns, key.resource), 0);
  for (const Member& label : LabelsOf(object).members()) {
    entries.emplace_back(ListName(List::kOrphans, key.ns, key.resource,
                                  label.key(), label.value.as_string()),
                         0);
  }
}

// One of the labels that it requires will do. The longest is likely the rarest.
void AddSelector(List list, const ObjectKey& key, const Value& labels,
                 Entries& entries) {
  const Member* longest = nullptr;
  for (const Member& label : labels.members()) {
    if (longest == nullptr || label.value.size() > longest->value.size())
      longest = &label;
  }
  entries.emplace_back(
      longest == nullptr
          ? ListName(list, key.ns)
          : ListName(list, key.ns, longest->key(), longest->value.as_string()),
      0);
}

void AddAdopter(const ObjectKey& key, const Value& workload, Entries& entries) {
  AddSelector(List::kAdopters, key, workload["spec"]["selector"]["matchLabels"],
              entries);
  for (const Value& claim : workload["spec"]["volumeClaimTemplates"].items()) {
    entries.emplace_back(ListName(List::kStatefulSets, key.ns,
                                  absl::StrCat(NameOf(claim), "-", key.name)),
                         0);
  }
}

void AddBoundPod(const ObjectKey& key, const Value& pod, Entries& entries) {
  const Value& spec = pod["spec"];
  entries.emplace_back(ListName(List::kOnNode, spec["nodeName"].as_string()),
                       0);
  if (spec["affinity"]["podAntiAffinity"].Has(kRequired) && !HasEnded(pod))
    entries.emplace_back(ListName(List::kAntiAffine), 0);
  if (pod["status"]["phase"] != "Pending") return;
  for (const PodInput& input : InputsOf(spec)) {
    entries.emplace_back(
        ListName(List::kNeeding, key.ns, input.resource, input.name), 0);
  }
}

void AddPod(const ObjectKey& key, const Value& pod, Entries& entries) {
  entries.emplace_back(ListName(List::kLabelled, key.ns), 0);
  for (const Member& label : LabelsOf(pod).members()) {
    entries.emplace_back(
        ListName(List::kLabelled, key.ns, label.key(), label.value.as_string()),
        0);
  }
  if (HasFinalizer(pod, kJobTracking)) {
    const Value& job = ControllerOf(pod);
    entries.emplace_back(
        ListName(List::kTracked, key.ns,
                 job["kind"] == "Job" ? job["name"].as_string() : ""),
        static_cast<int64_t>(StableHash(0, job["uid"].as_string())));
  }
  if (!pod["spec"]["nodeName"].empty()) return AddBoundPod(key, pod, entries);
  entries.emplace_back(ListName(List::kUnscheduled), 0);
  if (const Value& scheduled = ConditionOf(pod, "PodScheduled");
      scheduled["reason"] == "Unschedulable" &&
      scheduled["message"] != kUnboundClaims)
    entries.emplace_back(ListName(List::kUnplaced), 0);
  for (const Value& volume : pod["spec"]["volumes"].items()) {
    const Value& claim = volume["persistentVolumeClaim"]["claimName"];
    if (!claim.is_null())
      entries.emplace_back(ListName(List::kMounting, key.ns, claim.as_string()),
                           0);
  }
}

void AddVolume(const Value& spec, Entries& entries) {
  if (const Value& claim = spec["claimRef"]; !claim.is_null()) {
    entries.emplace_back(
        ListName(List::kReserved, claim["namespace"].as_string(),
                 claim["name"].as_string()),
        0);
  } else {
    entries.emplace_back(
        ListName(List::kFree, spec["storageClassName"].as_string()),
        Quantity::Of(spec["capacity"]["storage"]).RoundedValue());
  }
}

Entries EntriesOf(const ObjectKey& key, const Value& object) {
  Entries entries;
  if (object.is_null()) return entries;
  const std::string& resource = key.resource;
  if (resource == kPods || resource == kReplicaSets || resource == kRevisions ||
      resource == kJobs || resource == kSlices)
    AddOwnership(key, object, entries);
  for (const auto& [kind, workloads] : kWorkloads) {
    if (resource == workloads) AddAdopter(key, object, entries);
  }
  if (resource == kPods) AddPod(key, object, entries);
  if (resource == kVolumes) AddVolume(object["spec"], entries);
  if (resource == kClaims)
    entries.emplace_back(
        ListName(List::kClaims, object["spec"]["volumeName"].as_string()), 0);
  if (resource == kNodes && !LabelsOf(object).Has(kSimulatedLabel))
    entries.emplace_back(ListName(List::kOwnNodes), 0);
  const Value& selector = object["spec"]["selector"];
  if (resource == kServices && !selector.empty())
    AddSelector(List::kSelectors, key, selector, entries);
  if (resource == kBudgets)
    AddSelector(List::kSelectors, key, selector["matchLabels"], entries);
  if (resource == kQuotas) {
    for (const Member& limit : object["spec"]["hard"].members())
      entries.emplace_back(
          ListName(List::kCounting, key.ns, ResourceCountedBy(limit.key())), 0);
  }
  if (resource == kSecrets && !AccountOfToken(object).empty())
    entries.emplace_back(
        ListName(List::kTokens, key.ns, AccountOfToken(object)), 0);
  return entries;
}

}  // namespace

absl::string_view AccountOfToken(const Value& secret) {
  return secret["type"] == "kubernetes.io/service-account-token"
             ? AnnotationsOf(secret)["kubernetes.io/service-account.name"]
                   .as_string()
             : "";
}

Value RequestsOf(const Value& pod_spec) {
  return SumOfAmounts(PodAmounts(pod_spec, "requests"), pod_spec["overhead"])
      .With("pods", "1");
}

std::optional<ObjectKey> ControllerKey(const Value& object) {
  const Value& controller = ControllerOf(object);
  for (const auto& [kind, resource] : kWorkloads) {
    if (controller["kind"].as_string() == kind)
      return ObjectKey{resource, std::string(NamespaceOf(object)),
                       controller["name"].copy_string()};
  }
  return std::nullopt;
}

std::optional<Numbered> SplitNumber(absl::string_view name) {
  const size_t dash = name.rfind('-');
  const absl::string_view digits = name.substr(dash + 1);
  uint32_t number = 0;
  if (dash == name.npos || !absl::SimpleAtoi(digits, &number) ||
      absl::StrCat(number) != digits)
    return std::nullopt;
  return Numbered{name.substr(0, dash), number};
}

void Index::Observe(const ObjectKey& key, const Value& before,
                    const Value& after) {
  const Entries old = EntriesOf(key, before);
  if (const Entries entries = EntriesOf(key, after); entries != old) {
    for (const auto& [list, rank] : old) {
      Items& items = lists_[list];
      items.erase({rank, key});
      if (items.empty()) lists_.erase(list);
    }
    for (const auto& [list, rank] : entries) lists_[list].insert({rank, key});
  }
  if (after.is_null()) memos_.erase(key);
  if (key.resource == kPods) {
    ObservePod(key, before, -1);
    ObservePod(key, after, 1);
    if (!before["spec"].SameAs(after["spec"]) ||
        HasEnded(before) != HasEnded(after)) {
      ObserveRequests(before, -1);
      ObserveRequests(after, 1);
    }
  } else if (key.resource == kNodes) {
    ObserveNode(key, !after.is_null());
  } else if (key.resource == kClaims) {
    for (const Item& set : StatefulSetsOf(key)) {
      if (const auto memo = memos_.find(set.key); memo != memos_.end())
        memo->second.changed_others.insert(key.name);
    }
  }
}

void Index::ObservePod(const ObjectKey& key, const Value& pod, int sign) {
  if (const std::optional<ObjectKey> owner = ControllerKey(pod)) {
    if (const auto memo = memos_.find(*owner); memo != memos_.end())
      memo->second.changed.insert(key.name);
  }
  const std::string node = pod["spec"]["nodeName"].copy_string();
  if (node.empty()) return;
  int64_t& pods = pods_by_node_[node];
  auto entry = nodes_.extract({pods, {kNodes, "", node}});
  pods += sign;
  if (!entry.empty()) {
    entry.value().rank = pods;
    nodes_.insert(std::move(entry));
  }
}

void Index::ObserveRequests(const Value& pod, int sign) {
  const Value& spec = pod["spec"];
  if (spec["nodeName"].empty() || HasEnded(pod)) return;
  Value& total = requested_by_node_[spec["nodeName"].copy_string()];
  const Value requests = RequestsOf(spec);
  for (const Member& request : requests.members()) {
    const Quantity amount = Quantity::Of(request.value);
    total = total.With(request.key(), (Quantity::Of(total[request.key()]) +
                                       (sign > 0 ? amount : -amount))
                                          .ToString());
  }
}

const Value& Index::RequestedOf(const std::string& node) const {
  static const Value* const none = new Value;
  const auto found = requested_by_node_.find(node);
  return found != requested_by_node_.end() ? found->second : *none;
}

void Index::ObserveNode(const ObjectKey& key, bool exists) {
  const Item item{pods_by_node_[key.name], key};
  const std::optional<Numbered> name = SplitNumber(key.name);
  const bool numbered = name.has_value() && name->prefix == "node";
  if (exists) {
    nodes_.insert(item);
    lost_nodes_.erase(key.name);
    if (numbered) node_numbers_.Insert(name->number);
  } else {
    nodes_.erase(item);
    lost_nodes_.insert(key.name);
    if (numbered) node_numbers_.Erase(name->number);
  }
  for (auto memo = memos_.lower_bound({kDaemonSets});
       memo != memos_.end() && memo->first.resource == kDaemonSets; ++memo) {
    memo->second.changed_others.insert(key.name);
  }
}

const Index::Items& Index::Find(const std::string& list) const {
  static const Items* const none = new Items;
  const auto found = lists_.find(list);
  return found != lists_.end() ? found->second : *none;
}

const Index::Items& Index::ControlledBy(const Value& owner,
                                        absl::string_view resource) const {
  return Find(
      ListName(List::kControlled, NamespaceOf(owner), resource, UidOf(owner)));
}

const Index::Items& Index::OrphansFor(const Value& owner,
                                      absl::string_view resource) const {
  const absl::string_view ns = NamespaceOf(owner);
  const Items* fewest = &Find(ListName(List::kOrphans, ns, resource));
  for (const Member& label :
       owner["spec"]["selector"]["matchLabels"].members()) {
    if (fewest->empty()) break;
    const Items& labelled = Find(ListName(
        List::kOrphans, ns, resource, label.key(), label.value.as_string()));
    if (labelled.size() < fewest->size()) fewest = &labelled;
  }
  return *fewest;
}

Index::Items Index::AdoptersOf(const Value& orphan) const {
  const absl::string_view ns = NamespaceOf(orphan);
  Items adopters = Find(ListName(List::kAdopters, ns));
  for (const Member& label : LabelsOf(orphan).members()) {
    const Items& more = Find(
        ListName(List::kAdopters, ns, label.key(), label.value.as_string()));
    adopters.insert(more.begin(), more.end());
  }
  return adopters;
}

const Index::Items& Index::TrackedPods(absl::string_view ns,
                                       absl::string_view job) const {
  return Find(ListName(List::kTracked, ns, job));
}

const Index::Items& Index::PodsLabelled(absl::string_view ns,
                                        const Value& labels) const {
  const Items* fewest = &Find(ListName(List::kLabelled, ns));
  for (const Member& label : labels.members()) {
    const Items& labelled = Find(
        ListName(List::kLabelled, ns, label.key(), label.value.as_string()));
    if (labelled.size() < fewest->size()) fewest = &labelled;
  }
  return *fewest;
}

Index::Items Index::SelectorsOf(const Value& pod) const {
  const absl::string_view ns = NamespaceOf(pod);
  Items selectors = Find(ListName(List::kSelectors, ns));
  for (const Member& label : LabelsOf(pod).members()) {
    const Items& more = Find(
        ListName(List::kSelectors, ns, label.key(), label.value.as_string()));
    selectors.insert(more.begin(), more.end());
  }
  return selectors;
}

const Index::Items& Index::PodsNeeding(const ObjectKey& input) const {
  return Find(ListName(List::kNeeding, input.ns, input.resource, input.name));
}

const Index::Items& Index::PodsOn(absl::string_view node) const {
  return Find(ListName(List::kOnNode, node));
}

const Index::Items& Index::PodsWithAntiAffinity() const {
  return Find(ListName(List::kAntiAffine));
}

const Index::Items& Index::UnplacedPods() const {
  return Find(ListName(List::kUnplaced));
}

const Index::Items& Index::QuotasCounting(const ObjectKey& object) const {
  return Find(ListName(List::kCounting, object.ns, object.resource));
}

const Index::Items& Index::TokensOf(const ObjectKey& account) const {
  return Find(ListName(List::kTokens, account.ns, account.name));
}

const Index::Items& Index::UnscheduledPods() const {
  return Find(ListName(List::kUnscheduled));
}

const Index::Items& Index::UnscheduledPodsMounting(
    const ObjectKey& claim) const {
  return Find(ListName(List::kMounting, claim.ns, claim.name));
}

const Index::Items& Index::StatefulSetsOf(const ObjectKey& claim) const {
  return Find(ListName(List::kStatefulSets, claim.ns,
                       SplitNumber(claim.name).value_or(Numbered()).prefix));
}

const Index::Items& Index::ClaimsNaming(absl::string_view volume) const {
  return Find(ListName(List::kClaims, volume));
}

const Index::Items& Index::VolumesReservedFor(const ObjectKey& claim) const {
  return Find(ListName(List::kReserved, claim.ns, claim.name));
}

const Index::Items& Index::FreeVolumes(absl::string_view storage_class) const {
  return Find(ListName(List::kFree, storage_class));
}

bool Index::HasOwnNodes() const {
  return !Find(ListName(List::kOwnNodes)).empty();
}

PodMemo& Index::MemoOf(const ObjectKey& key, const Value& owner, Value basis) {
  basis = Value::Array(
      {owner["metadata"]["uid"], owner["spec"]["selector"], std::move(basis)});
  PodMemo& memo = memos_[key];
  if (memo.basis == basis) return memo;
  memo = {.basis = std::move(basis)};
  for (const Item& pod : ControlledBy(owner, kPods))
    memo.changed.insert(pod.key.name);
  return memo;
}

}  // namespace reckon
