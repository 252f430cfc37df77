// Works out how many evictions a PodDisruptionBudget allows.

#include <algorithm>
#include <map>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/actors/workloads/model.h"
#include "model/meta/condition.h"
#include "model/meta/field_error.h"
#include "model/object.h"

namespace reckon {
namespace {

// How long an evicted Pod counts as gone before its deletion shows.
constexpr absl::Duration kDeletionTimeout = absl::Minutes(2);

int64_t ReplicasOf(const Kind& kind, const Value& owner, const State& state) {
  if (!kind.is_custom()) return owner["spec"]["replicas"].as_int();
  const Value& definition = state.Get({kDefinitions, "", kind.storage});
  for (const Value& version : definition["spec"]["versions"].items()) {
    if (version["name"] != kind.version) continue;
    const std::vector<absl::string_view> path = absl::StrSplit(
        version["subresources"]["scale"]["specReplicasPath"].as_string(), '.',
        absl::SkipEmpty());
    return owner.At(path).as_int();
  }
  return 0;
}

// Null if it is gone, or its kind is unknown.
Value ControllerObject(const Value& object, const Kind* kind,
                       const Look& look) {
  if (kind == nullptr) return nullptr;
  const Value& reference = ControllerOf(object);
  const Value& owner =
      look.state.Get(kind->KeyOf(kind->namespaced ? NamespaceOf(object) : "",
                                 reference["name"].as_string()));
  return reference["uid"] == UidOf(owner) ? owner : Value();
}

const Kind* ControllerKind(const Value& object, const Look& look) {
  const Value& reference = ControllerOf(object);
  return look.catalog.FindKind(reference["apiVersion"].as_string(),
                               reference["kind"].as_string());
}

// How many Pods the controllers of these want.
absl::StatusOr<int64_t> ScaleOf(const std::vector<Value>& pods,
                                const Look& look) {
  std::map<std::string, int64_t> replicas;  // By the controller's UID.
  for (const Value& pod : pods) {
    if (ControllerOf(pod).is_null()) continue;
    const Kind* kind = ControllerKind(pod, look);
    if (kind != nullptr && kind->FindSubresource("scale") == nullptr)
      return absl::FailedPreconditionError(absl::StrCat(
          kind->storage, " does not implement the scale subresource"));
    Value owner = ControllerObject(pod, kind, look);
    if (owner.is_null())
      return absl::NotFoundError(
          absl::StrCat("found no controllers for pod ", Quoted(NameOf(pod))));
    if (kind->storage == kReplicaSets &&
        ControllerOf(owner)["kind"] == "Deployment") {
      const Value deployment =
          ControllerObject(owner, ControllerKind(owner, look), look);
      if (!deployment.is_null()) owner = deployment;
    }
    replicas[std::string(UidOf(owner))] = ReplicasOf(*kind, owner, look.state);
  }
  int64_t total = 0;
  for (const auto& [uid, count] : replicas) total += count;
  return total;
}

Step WriteStatus(const Value& budget, const Value& status,
                 absl::string_view reason, absl::string_view message,
                 const Look& look) {
  const Value condition = Value::Object(
      {{"message", message},
       {"observedGeneration", status["observedGeneration"]},
       {"reason", reason},
       {"status", status["disruptionsAllowed"].as_int() > 0 ? "True" : "False"},
       {"type", "DisruptionAllowed"}});
  return StatusStep(
      look, kBudgets, budget,
      WithConditionEntry(budget.With("status", status), condition, look.now));
}

}  // namespace

Step NextForBudget(const ObjectKey& key, Look& look) {
  const Value& budget = look.state.Get(key);
  if (budget.is_null()) return std::nullopt;
  const Value& spec = budget["spec"];
  const Value& before = budget["status"];
  const std::vector<Value> pods =
      PodsSelectedBy(key.ns, spec["selector"], look);

  const Value& least = spec["minAvailable"];
  const Value& most_down = spec["maxUnavailable"];
  const absl::StatusOr<int64_t> expected =
      !most_down.is_null() || least.is_string()
          ? ScaleOf(pods, look)
          : absl::StatusOr<int64_t>(least.is_null() ? 0 : std::ssize(pods));
  if (!expected.ok())
    return WriteStatus(budget, before.With("disruptionsAllowed", 0),
                       "SyncFailed", expected.status().message(), look);
  const int64_t desired =
      most_down.is_null()
          ? Scaled(least, *expected, /*round_up=*/true)
          : std::max<int64_t>(
                *expected - Scaled(most_down, *expected, /*round_up=*/true), 0);

  int64_t healthy = 0;
  Value disrupted;
  for (const Value& pod : pods) {
    if (IsDeleting(pod)) continue;
    const Value& evicted = before["disruptedPods"][NameOf(pod)];
    if (!look.Reached(TimeOf(evicted) + kDeletionTimeout)) {
      disrupted = disrupted.With(NameOf(pod), evicted);
    } else if (IsReady(pod)) {
      ++healthy;
    }
  }
  const int64_t allowed =
      *expected > 0 ? std::max<int64_t>(healthy - desired, 0) : 0;
  return WriteStatus(
      budget,
      Value::Object({{"conditions", before["conditions"]},
                     {"currentHealthy", healthy},
                     {"desiredHealthy", desired},
                     {"disruptedPods", disrupted},
                     {"disruptionsAllowed", allowed},
                     {"expectedPods", *expected},
                     {"observedGeneration", GenerationOf(budget)}}),
      allowed > 0 ? "SufficientPods" : "InsufficientPods", "", look);
}

}  // namespace reckon
