#include "engine/actors/workloads/workloads.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "engine/actors/workloads/pod_inputs.h"
#include "model/object.h"

namespace reckon {
namespace {

using Actor = Workloads::Task::Actor;

// A refused request waits a second, and then twice as long up to this often.
constexpr int kMaxDoublings = 8;

enum Trait {
  kController = 1,  // `controllers: false` turns it off.
  kExtended = 2,    // The first version of the models lacks it.
  kRoutine = 4,
  kSetup = 8,
};
constexpr int kBookkeeper = kController | kExtended | kRoutine;

struct Model {
  Actor actor;
  absl::string_view name;
  const char* resource;
  Step (*next)(const ObjectKey&, Look&);
  int traits = 0;
};

constexpr Model kModels[] = {
    {Actor::kDeployment, "deployment-controller", kDeployments,
     NextForDeployment, kController},
    {Actor::kReplicaSet, "replicaset-controller", kReplicaSets,
     NextForReplicaSet, kController},
    {Actor::kStatefulSet, "statefulset-controller", kStatefulSets,
     NextForStatefulSet, kController},
    {Actor::kDaemonSet, "daemonset-controller", kDaemonSets, NextForDaemonSet,
     kController},
    {Actor::kJob, "job-controller", kJobs, NextForJob, kController},
    {Actor::kClaim, "volume-binder", kClaims, NextForClaim},
    {Actor::kVolume, "volume-binder", kVolumes, NextForVolume},
    {Actor::kScheduler, "kube-scheduler", kPods, NextForScheduler},
    {Actor::kKubelet, "kubelet", kPods, NextForKubelet},
    {Actor::kPodCollector, "pod-garbage-collector", kPods, NextForPodCollector,
     kExtended | kRoutine},
    {Actor::kNode, "node-lifecycle-controller", kNodes, NextForNode,
     kExtended | kRoutine | kSetup},
    {Actor::kDefaultAccount, "serviceaccount-controller", kNamespaces,
     NextForDefaultAccount, kBookkeeper | kSetup},
    {Actor::kRootAuthority, "root-ca-cert-publisher", kNamespaces,
     NextForRootAuthority, kBookkeeper | kSetup},
    {Actor::kToken, "serviceaccount-token-controller", kSecrets, NextForToken,
     kController | kExtended},
    {Actor::kEndpoints, "endpoint-controller", kServices, NextForEndpoints,
     kBookkeeper},
    {Actor::kSlices, "endpointslice-controller", kServices, NextForSlices,
     kBookkeeper},
    {Actor::kLoadBalancer, "service-lb-controller", kServices,
     NextForLoadBalancer, kController | kExtended},
    {Actor::kBudget, "disruption-controller", kBudgets, NextForBudget,
     kBookkeeper},
    {Actor::kQuota, "resourcequota-controller", kQuotas, NextForQuota,
     kBookkeeper | kSetup},
    {Actor::kCronJob, "cronjob-controller", kCronJobs, NextForCronJob,
     kBookkeeper},
};

// A change to one of these may let in what was refused.
constexpr absl::string_view kAdmissionInputs[] = {
    kAccounts,
    kNamespaces,
    kQuotas,
    "limitranges",
    "priorityclasses.scheduling.k8s.io",
    "runtimeclasses.node.k8s.io"};

const Model& ModelOf(Actor actor) {
  const Model& model = kModels[static_cast<int>(actor)];
  RECKON_CHECK(model.actor == actor);
  return model;
}

bool Runs(const Model& model, const WorkloadConfig& config) {
  return (config.controllers || (model.traits & kController) == 0) &&
         (config.extended() || (model.traits & kExtended) == 0) &&
         !config.without.contains(model.name);
}

ObjectKey KeyOf(const char* resource, const Value& object) {
  return {resource, std::string(NamespaceOf(object)),
          std::string(NameOf(object))};
}

}  // namespace

Settings SettingsFor(const WorkloadConfig& config, Settings settings) {
  if (Runs(ModelOf(Actor::kDefaultAccount), config))
    settings.disabled_admission_plugins.erase("ServiceAccount");
  return settings;
}

bool Workloads::Task::is_routine() const {
  return (ModelOf(actor).traits & kRoutine) != 0;
}

bool Workloads::Task::is_setup() const {
  return (ModelOf(actor).traits & kSetup) != 0;
}

absl::string_view Workloads::Task::actor_name() const {
  return ModelOf(actor).name;
}

Workloads::Workloads(WorkloadConfig config, const State& state)
    : config_(std::move(config)) {
  for (const char* resource :
       {kPods, kNodes, kClaims, kVolumes, kDeployments, kReplicaSets,
        kStatefulSets, kDaemonSets, kRevisions, kJobs, kCronJobs, kNamespaces,
        kSecrets, kServices, kSlices, kBudgets, kQuotas}) {
    state.ForEach(resource, "", [&](const Value& object) {
      const ObjectKey key = KeyOf(resource, object);
      index_.Observe(key, nullptr, object);
      Wake(key);
    });
  }
  if (config_.nodes.has_value()) Wake(ObjectKey{kNodes});
}

void Workloads::Observe(const Change& change) {
  const ObjectKey& key = change.key;
  const bool gone = change.type == Change::Type::kDeleted;
  const Value& before = gone ? change.object : change.previous;
  index_.Observe(key, before, gone ? Value() : change.object);
  Wake(key);
  WakeRelated(key, change.object);
  if (change.type == Change::Type::kModified) WakeRelated(key, before);
  if (config_.extended()) WakeDependents(change);
  // A Deployment that recreates its Pods waits for the old ones to go.
  if (key.resource == kPods && (gone || HasEnded(change.object))) {
    const std::optional<ObjectKey> owner = ControllerKey(change.object);
    if (owner.has_value() && owner->resource == kReplicaSets)
      shrunk_replica_sets_.insert(*owner);
  }
}

void Workloads::Wake(const ObjectKey& key) {
  for (const Model& model : kModels) {
    if (key.resource == model.resource) woken_.insert({model.actor, key});
  }
}

void Workloads::Wake(const Index::Items& items) {
  for (const Index::Item& item : items) Wake(item.key);
}

void Workloads::WakeRelated(const ObjectKey& key, const Value& object) {
  if (key.resource == kPods || key.resource == kReplicaSets ||
      key.resource == kRevisions) {
    if (const std::optional<ObjectKey> owner = ControllerKey(object))
      Wake(*owner);
    if (ControllerOf(object).is_null()) Wake(index_.AdoptersOf(object));
  } else if (key.resource == kNodes) {
    nodes_changed_ = true;
  } else if (key.resource == kClaims) {
    Wake(index_.StatefulSetsOf(key));
    Wake(index_.UnscheduledPodsMounting(key));
    Wake(index_.VolumesReservedFor(key));
  } else if (key.resource == kVolumes) {
    Wake(index_.ClaimsNaming(key.name));
    const Value& claim = object["spec"]["claimRef"];
    storage_changed_ |= claim.is_null();
    if (!claim.is_null())
      Wake(ObjectKey{kClaims, claim["namespace"].copy_string(),
                     claim["name"].copy_string()});
  } else if (key.resource == "storageclasses.storage.k8s.io") {
    storage_changed_ = true;
  }
}

void Workloads::WakeDependents(const Change& change) {
  const ObjectKey& key = change.key;
  const std::string& resource = key.resource;
  const bool gone = change.type == Change::Type::kDeleted;
  const Value& controller = ControllerOf(change.object);
  Wake(index_.QuotasCounting(key));
  admission_changed_ |=
      absl::c_linear_search(kAdmissionInputs, resource) ||
      absl::EndsWith(resource, ".admissionregistration.k8s.io");
  definitions_changed_ |= resource == kDefinitions;
  if (resource == kPods) {
    WakeForPod(change);
  } else if (resource == kNodes) {
    if (gone) Wake(index_.PodsOn(key.name));
  } else if (resource == kConfigMaps || resource == kSecrets) {
    Wake(index_.PodsNeeding(key));
    if (key.name == kRootAuthority) Wake(ObjectKey{kNamespaces, "", key.ns});
  } else if (resource == kAccounts) {
    Wake(index_.TokensOf(key));
    Wake(ObjectKey{kNamespaces, "", key.ns});
  } else if (resource == kEndpoints) {
    // Others may make Endpoints before their Service, or without one.
    if (gone ||
        LabelsOf(change.object).Has("endpoints.kubernetes.io/managed-by"))
      woken_.insert({Actor::kEndpoints, {kServices, key.ns, key.name}});
  } else if (resource == kSlices && controller["kind"] == "Service") {
    woken_.insert({Actor::kSlices,
                   {kServices, key.ns, controller["name"].copy_string()}});
  } else if (resource == kJobs && controller["kind"] == "CronJob") {
    Wake(ObjectKey{kCronJobs, key.ns, controller["name"].copy_string()});
  }
}

void Workloads::WakeForPod(const Change& change) {
  const Value& pod = change.object;
  const Value& before = change.previous;
  const bool relabelled = LabelsOf(before) != LabelsOf(pod);
  Wake(index_.SelectorsOf(pod));
  if (relabelled) Wake(index_.SelectorsOf(before));
  const Value& node = pod["spec"]["nodeName"];
  if (node.empty()) return;
  room_changed_ |= change.type == Change::Type::kDeleted || relabelled ||
                   HasEnded(pod) || before["spec"] != pod["spec"];
  // A Node may be waiting to take the lost one's name.
  nodes_changed_ |= index_.IsLost(node.copy_string());
}

void Workloads::WakeAll(const char* resource, const State& state) {
  state.ForEach(resource, "",
                [&](const Value& object) { Wake(KeyOf(resource, object)); });
}

void Workloads::WakeDeferred(const State& state) {
  if (std::exchange(room_changed_, false)) Wake(index_.UnplacedPods());
  if (std::exchange(definitions_changed_, false)) WakeAll(kQuotas, state);
  if (std::exchange(schedules_changed_, false)) WakeAll(kCronJobs, state);
  if (std::exchange(admission_changed_, false)) {
    for (const auto& [task, refusal] : refusals_) {
      if (refusal.by_admission) woken_.insert(task);
    }
  }
  if (std::exchange(nodes_changed_, false)) {
    Wake(index_.UnscheduledPods());
    WakeAll(kDaemonSets, state);
  }
  if (std::exchange(storage_changed_, false)) Wake(index_.ClaimsNaming(""));
  for (const ObjectKey& set : std::exchange(shrunk_replica_sets_, {})) {
    if (const std::optional<ObjectKey> owner = ControllerKey(state.Get(set)))
      Wake(*owner);
  }
}

void Workloads::SetTimer(const Task& task, std::optional<absl::Time> time) {
  if (const auto old = timers_.extract(task))
    timers_in_order_.erase({old.mapped(), task});
  if (!time.has_value()) return;
  timers_[task] = *time;
  timers_in_order_.emplace(*time, task);
}

Look Workloads::NewLook(const Engine& engine, const Catalog& catalog,
                        absl::Time now) {
  return {{engine.state(), catalog, now},
          config_,
          index_,
          engine.settings(),
          schedules_from_};
}

Step Workloads::NextReport(const Task& task, Look& look) {
  look.refused = &refusals_[task].request;
  Step step = ModelOf(task.actor).next(task.key, look);
  return step.has_value() && step->subresource == "status" ? step
                                                           : std::nullopt;
}

std::vector<Workloads::Task> Workloads::Tasks(const Engine& engine,
                                              absl::Time now) {
  WakeDeferred(engine.state());
  const std::shared_ptr<const Catalog> catalog = engine.catalog();
  for (const Task& task : std::exchange(unreported_, {})) {
    Look look = NewLook(engine, *catalog, now);
    if (NextReport(task, look).has_value()) {
      unreported_.insert(task);
      ready_.insert(task);
    } else {
      ready_.erase(task);
      SetTimer(task, std::min(look.wake, refusals_[task].retry));
    }
  }
  for (const auto& [time, task] : timers_in_order_) {
    if (time > now) break;
    woken_.insert(task);
  }
  for (const Task& task : std::exchange(woken_, {})) {
    if (!Runs(ModelOf(task.actor), config_)) continue;
    SetTimer(task, std::nullopt);
    if (unreported_.contains(task)) continue;
    Look look = NewLook(engine, *catalog, now);
    if (ModelOf(task.actor).next(task.key, look).has_value()) {
      ready_.insert(task);
      continue;
    }
    ready_.erase(task);
    refusals_.erase(task);
    if (look.wake != absl::InfiniteFuture()) SetTimer(task, look.wake);
  }
  return {ready_.begin(), ready_.end()};
}

absl::Status Workloads::Run(const Task& task, Engine& engine, absl::Time now,
                            WebhookCaller* webhooks) {
  ready_.erase(task);
  const bool reports = unreported_.erase(task) > 0;
  const std::shared_ptr<const Catalog> catalog = engine.catalog();
  Look look = NewLook(engine, *catalog, now);
  Step step = reports ? NextReport(task, look)
                      : ModelOf(task.actor).next(task.key, look);
  if (step.has_value()) {
    const uint64_t before = engine.state().resource_version();
    step->caller.actor = std::string(task.actor_name());
    const absl::StatusOr<Response> response = engine.Handle(*step, webhooks);
    // A request that changes nothing would be made again at once.
    if (!response.ok() || !response->ok() ||
        engine.state().resource_version() == before) {
      NoteRefusal(task, *step, response.value_or(Response()), now);
      return response.status();
    }
  }
  if (!reports) refusals_.erase(task);
  woken_.insert(task);
  return absl::OkStatus();
}

void Workloads::NoteRefusal(const Task& task, const Request& request,
                            const Response& response, absl::Time now) {
  Refusal& refusal = refusals_[task];
  const int earlier = refusal.count++;
  if (!config_.extended() && earlier >= kMaxDoublings) return;
  refusal.retry = now + absl::Seconds(1 << std::min(earlier, kMaxDoublings));
  SetTimer(task, refusal.retry);
  if (!config_.extended() || response.ok()) return;
  refusal.request = {request.verb, std::string(response.status().message())};
  refusal.by_admission = response.code != 409;
  if (request.subresource != "status") unreported_.insert(task);
}

void Workloads::StartSchedulesAt(absl::Time time) {
  schedules_changed_ |= std::exchange(schedules_from_, time) != time;
}

std::optional<absl::Time> Workloads::NextWake() const {
  if (timers_in_order_.empty()) return std::nullopt;
  return timers_in_order_.begin()->first;
}

}  // namespace reckon
