// The kinds that keep Pods running: Deployments, ReplicaSets, StatefulSets,
// DaemonSets and ReplicationControllers, and ControllerRevisions.

#include <limits>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/defaults.h"
#include "engine/kinds/pod_spec.h"
#include "engine/kinds/rules.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr char kTemplateGeneration[] =
    "deprecated.daemonset.template.generation";

// `noun` is how the message names the kind.
void ValidateSelector(Field selector, absl::string_view noun) {
  if (!selector) return selector.Required();
  selector.Selector();
  if (selector.empty()) {
    selector.Invalid(absl::StrCat("empty selector is invalid for ", noun));
  }
}

void ValidateRunsForever(Field spec, absl::string_view kind) {
  const Field pod = spec["template"]["spec"];
  pod["restartPolicy"].OneOf({"Always"});
  pod["activeDeadlineSeconds"].Forbid(
      absl::StrCat("activeDeadlineSeconds in ", kind, " is not Supported"));
}

void ValidateReplicaTemplate(Field spec) {
  if (spec["selector"].untouched() && spec["template"].untouched()) return;
  ValidateSelector(spec["selector"], "deployment");
  if (!ValidateSelectsTemplate(spec)) {
    return spec["selector"].Invalid("invalid label selector");
  }
  ValidatePodTemplate(spec["template"]);
  ValidateRunsForever(spec, "ReplicaSet");
}

// What a workload hears of its template, on each new generation.
void WarnOfTemplate(Field object) {
  if (object["metadata"]["generation"].untouched()) return;
  WarnOfPod(object["spec"]["template"]);
}

void ValidateRollingDeployment(Field rolling) {
  const Field unavailable = rolling["maxUnavailable"];
  ValidateCountOrPercent(unavailable);
  ValidateCountOrPercent(rolling["maxSurge"]);
  if (IsZeroAmount(unavailable.value()) &&
      IsZeroAmount(rolling["maxSurge"].value())) {
    unavailable.Invalid("may not be 0 when `maxSurge` is 0");
  }
  ValidateAtMostWhole(unavailable);
}

void ValidateDeployment(Field object) {
  const Field spec = object["spec"];
  spec["replicas"].NonNegative();
  ValidateReplicaTemplate(spec);
  const Field strategy = spec["strategy"];
  if (strategy["type"] == "Recreate") {
    strategy["rollingUpdate"].Forbid(
        "may not be specified when strategy `type` is 'Recreate'");
  } else if (strategy["type"] == "RollingUpdate") {
    ValidateRollingDeployment(strategy["rollingUpdate"]);
  } else {
    strategy.NotSupported({"Recreate", "RollingUpdate"});
  }
  spec["minReadySeconds"].NonNegative();
  spec["revisionHistoryLimit"].NonNegative();
  const Field deadline = spec["progressDeadlineSeconds"];
  deadline.NonNegative();
  if (deadline.number() <= spec["minReadySeconds"].number()) {
    deadline.Invalid("must be greater than minReadySeconds");
  }
  spec["selector"].Immutable();
  WarnOfPodNamePrefix(object);
  WarnOfTemplate(object);
}

ApiStatus PrepareDeployment(Mutation& mutation) {
  if (mutation.subresource == "status")
    KeepOld(mutation, {"metadata", "labels"});
  return {};
}

void ValidateAtMost(Field status, Choices counts, absl::string_view bound,
                    absl::string_view named) {
  for (absl::string_view count : counts) {
    if (status[count].number() > status[bound].number()) {
      status[count].Invalid(absl::StrCat("cannot be greater than ", named));
    }
  }
}

void ValidateCounts(Field status, Choices counts) {
  for (absl::string_view count : counts) status[count].NonNegative();
  const Field collisions = status["collisionCount"];
  collisions.NonNegative();
  if (collisions.old().is_int() &&
      (!collisions || collisions.number() < collisions.old().as_int())) {
    collisions.Invalid(collisions.number(), "cannot be decremented");
  }
}

void ValidateDeploymentStatus(Field object) {
  const Field status = object["status"];
  ValidateCounts(status, {"observedGeneration", "replicas", "updatedReplicas",
                          "readyReplicas", "availableReplicas",
                          "unavailableReplicas", "terminatingReplicas"});
  ValidateAtMost(status,
                 {"updatedReplicas", "readyReplicas", "availableReplicas"},
                 "replicas", "status.replicas");
  ValidateAtMost(status, {"availableReplicas"}, "readyReplicas",
                 "readyReplicas");
}

void ValidateReplicaSet(Field object) {
  const Field spec = object["spec"];
  spec["replicas"].NonNegative();
  spec["minReadySeconds"].NonNegative();
  ValidateReplicaTemplate(spec);
  spec["selector"].Immutable();
  WarnOfPodNamePrefix(object);
  WarnOfTemplate(object);
}

void ValidateReplicaStatus(Field object) {
  const Field status = object["status"];
  ValidateCounts(status, {"replicas", "fullyLabeledReplicas", "readyReplicas",
                          "availableReplicas", "observedGeneration",
                          "terminatingReplicas"});
  ValidateAtMost(status,
                 {"fullyLabeledReplicas", "readyReplicas", "availableReplicas"},
                 "replicas", "status.replicas");
  ValidateAtMost(status, {"availableReplicas"}, "readyReplicas",
                 "readyReplicas");
}

void ValidateStatefulSetPolicies(Field spec) {
  const Field management = spec["podManagementPolicy"];
  if (management != "OrderedReady" && management != "Parallel") {
    management.Invalid("must be 'OrderedReady' or 'Parallel'");
  }
  const Field strategy = spec["updateStrategy"];
  const Field rolling = strategy["rollingUpdate"];
  if (strategy["type"] == "RollingUpdate") {
    rolling["partition"].NonNegative();
    if (const Field most = rolling["maxUnavailable"]) {
      ValidateCountOrPercent(most);
      if (IsZeroAmount(most.value())) most.Invalid("cannot be 0");
      ValidateAtMostWhole(most);
    }
  } else if (strategy["type"] != "OnDelete") {
    strategy.Invalid("must be 'RollingUpdate' or 'OnDelete'");
  } else if (rolling) {
    rolling.Invalid("only allowed for updateStrategy 'RollingUpdate'");
  }
  const Field retention = spec["persistentVolumeClaimRetentionPolicy"];
  retention["whenDeleted"].OneOf({"Retain", "Delete"});
  retention["whenScaled"].OneOf({"Retain", "Delete"});
}

void ValidateStatefulSet(Field object) {
  const Field spec = object["spec"];
  const Field claims = spec["volumeClaimTemplates"];
  ValidateStatefulSetPolicies(spec);
  if (!object.updating()) {
    for (const Field claim : claims.items()) ValidateClaimSpec(claim["spec"]);
  }
  spec["replicas"].NonNegative();
  spec["minReadySeconds"].NonNegative();
  spec["ordinals"]["start"].NonNegative();
  if (!object.updating() && !spec["serviceName"].empty())
    spec["serviceName"].Must(CheckDnsLabel);
  ValidateSelector(spec["selector"], "statefulset");
  if (ValidateSelectsTemplate(spec)) {
    ValidatePodTemplate(spec["template"], claims.value());
  } else {
    spec["selector"].Invalid("");
  }
  ValidateRunsForever(spec, "StatefulSet");
  const Field fixed[] = {spec["selector"], claims, spec["serviceName"],
                         spec["podManagementPolicy"]};
  if (object.release().Since(35)) {
    for (const Field& field : fixed) field.Immutable();
  } else if (absl::c_any_of(
                 fixed, [](const Field& field) { return field.changed(); })) {
    spec.Forbidden(
        "updates to statefulset spec for fields other than 'replicas', "
        "'ordinals', 'template', 'updateStrategy', 'revisionHistoryLimit', "
        "'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds' are "
        "forbidden");
  }
  WarnOfTemplate(object);
  if (spec["revisionHistoryLimit"].number() < 0) {
    spec["revisionHistoryLimit"].Warn(
        "a negative value retains all historical revisions; a value >= 0 is "
        "recommended");
  }
}

void ValidateStatefulSetStatus(Field object) {
  const Field status = object["status"];
  ValidateCounts(
      status, {"replicas", "readyReplicas", "currentReplicas",
               "updatedReplicas", "availableReplicas", "observedGeneration"});
  ValidateAtMost(status,
                 {"readyReplicas", "currentReplicas", "updatedReplicas",
                  "availableReplicas"},
                 "replicas", "status.replicas");
  ValidateAtMost(status, {"availableReplicas"}, "readyReplicas",
                 "status.readyReplicas");
}

Value DefaultDaemonSet(const Value& object, const Value& canonical) {
  if (AnnotationsOf(object).Has(kTemplateGeneration)) return object;
  return object.WithPath({"metadata", "annotations", kTemplateGeneration}, "0");
}

// The annotation is a field inside the server, which counts templates.
ApiStatus PrepareDaemonSet(Mutation& mutation) {
  const Value& object = mutation.object;
  const Value& source = mutation.is_create() ? object : mutation.old;
  int64_t count = 0;
  if (!absl::SimpleAtoi(AnnotationsOf(source)[kTemplateGeneration].as_string(),
                        &count) ||
      count < 1 || count == std::numeric_limits<int64_t>::max()) {
    count = 1;
  }
  const Schema* schema =
      mutation.kind.schema->MemberSchema("spec")->MemberSchema("template");
  count += !mutation.is_create() &&
           !SemanticallyEqual(object["spec"]["template"],
                              mutation.old["spec"]["template"], schema);
  mutation.object = object.WithPath(
      {"metadata", "annotations", kTemplateGeneration}, absl::StrCat(count));
  return {};
}

void ValidateRollingDaemonSet(Field rolling) {
  const Field unavailable = rolling["maxUnavailable"];
  const Field surge = rolling["maxSurge"];
  ValidateCountOrPercent(unavailable);
  ValidateCountOrPercent(surge);
  ValidateAtMostWhole(unavailable);
  ValidateAtMostWhole(surge);
  if (IsZeroAmount(unavailable.value()) != IsZeroAmount(surge.value())) return;
  if (IsZeroAmount(surge.value())) {
    unavailable.Required("cannot be 0 when maxSurge is 0");
  } else {
    surge.Invalid("may not be set when maxUnavailable is non-zero");
  }
}

void ValidateDaemonSet(Field object) {
  const Field spec = object["spec"];
  const Field selector = spec["selector"];
  selector.Immutable();
  selector.Selector();
  ValidateSelectsTemplate(spec);
  if (selector && selector.empty()) ValidateSelector(selector, "daemonset");
  ValidatePodTemplate(spec["template"]);
  ValidateRunsForever(spec, "DaemonSet");
  spec["minReadySeconds"].NonNegative();
  const Field strategy = spec["updateStrategy"];
  if (strategy["type"] == "RollingUpdate") {
    ValidateRollingDaemonSet(strategy["rollingUpdate"]);
  } else if (strategy["type"] != "OnDelete") {
    strategy.NotSupported({"RollingUpdate", "OnDelete"});
  }
  spec["revisionHistoryLimit"].NonNegative();
  WarnOfTemplate(object);
}

void ValidateDaemonSetStatus(Field object) {
  ValidateCounts(
      object["status"],
      {"currentNumberScheduled", "numberMisscheduled", "desiredNumberScheduled",
       "numberReady", "observedGeneration", "updatedNumberScheduled",
       "numberAvailable", "numberUnavailable"});
}

Value DefaultController(const Value& object, const Value& canonical) {
  const Value& labels = LabelsOf(object["spec"]["template"]);
  if (labels.is_null()) return object;
  return object.With("spec", WithDefault(object["spec"], "selector", labels))
      .With("metadata", WithDefault(object["metadata"], "labels", labels));
}

void ValidateController(Field object) {
  const Field spec = object["spec"];
  spec["minReadySeconds"].NonNegative();
  spec["selector"].Require();
  spec["replicas"].NonNegative();
  if (!spec["template"].Require()) return;
  const Field labels = spec["template"]["metadata"]["labels"];
  for (const Member& wanted : spec["selector"].value().members()) {
    if (labels.value()[wanted.key()] == wanted.value) continue;
    labels.Invalid("`selector` does not match template `labels`");
  }
  ValidatePodTemplate(spec["template"]);
  ValidateRunsForever(spec, "ReplicationController");
  WarnOfPodNamePrefix(object);
  WarnOfTemplate(object);
}

void ValidateRevision(Field object) {
  object["revision"].NonNegative();
  if (object["data"].Require("data is mandatory") &&
      !object["data"].value().is_object()) {
    object["data"].Required("data must be a valid JSON object");
  }
  object["data"].Immutable();
}

}  // namespace

void AddWorkloads(RuleBook& book) {
  book.push_back(
      {.kind = "Deployment",
       .traits = {.ignored_subresource_fields = {"spec", "metadata.labels"}},
       .generation = "spec metadata.annotations",
       .prepare = PrepareDeployment,
       .validate = ValidateDeployment,
       .validate_subresource = ValidateDeploymentStatus});
  book.push_back({.kind = "ReplicaSet",
                  .generation = "spec",

                  .validate = ValidateReplicaSet,
                  .validate_subresource = ValidateReplicaStatus});
  book.push_back({.kind = "StatefulSet",
                  .traits = {.name_check = CheckDnsLabel},
                  .generation = "spec",
                  .validate = ValidateStatefulSet,
                  .validate_subresource = ValidateStatefulSetStatus});
  book.push_back({.kind = "DaemonSet",
                  .generation = "spec",
                  .defaults = DefaultDaemonSet,
                  .prepare = PrepareDaemonSet,
                  .validate = ValidateDaemonSet,
                  .validate_subresource = ValidateDaemonSetStatus});
  book.push_back({.kind = "ReplicationController",
                  .traits = {.orphans_by_default = true},
                  .generation = "spec",
                  .selectable = "status.replicas",
                  .defaults = DefaultController,
                  .validate = ValidateController,
                  .validate_subresource = ValidateReplicaStatus});
  book.push_back({.kind = "ControllerRevision", .validate = ValidateRevision});
}

}  // namespace reckon
