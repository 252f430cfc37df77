#include "sim/extract/steps.h"

#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/history/unknown.h"
#include "engine/manifests/load.h"
#include "model/diff/delta.h"
#include "model/json.h"
#include "model/object.h"
#include "model/patch/merge_patch.h"

namespace reckon::sim {
namespace {

using proto::Ask;

Value Target(const Change& change) {
  const Value type = Value::Object({{"apiVersion", change.object["apiVersion"]},
                                    {"kind", change.object["kind"]}});
  return WithMetadata(WithMetadata(type, "name", change.key.name), "namespace",
                      change.key.ns.empty() ? Value() : change.key.ns);
}

Value WithoutMark(const Value& object) {
  const Value annotations =
      AnnotationsOf(object)
          .Without(kUnknownAnnotation)
          .Without("kubectl.kubernetes.io/last-applied-configuration");
  return WithMetadata(object, "annotations",
                      annotations.empty() ? Value() : annotations);
}

Value Addressed(const Value& patch, const Value& target) {
  Value named = patch.With("apiVersion", target["apiVersion"])
                    .With("kind", target["kind"]);
  for (const Member& each : target["metadata"].members())
    named = WithMetadata(named, each.key(), each.value);
  return named;
}

// Null if the write is no deletion.
Value DeletionOf(const proto::Event& write, const Value& target) {
  const Ask& ask = write.ask();
  if (ask.subresource() == "eviction") return Value().With("evict", target);
  if (ask.verb() != Ask::DELETE && ask.verb() != Ask::DELETE_COLLECTION &&
      write.has_ask())
    return nullptr;
  const Value policy =
      ParseJson(ask.body()).value_or(nullptr)["propagationPolicy"];
  return Value()
      .With("delete", target)
      .WithPathOrWithout({"propagation"},
                         policy == "Background" ? Value() : policy);
}

// The result was not recorded, but the request may have been.
absl::StatusOr<Value> StepOfRequest(const Ask& ask, const Value& target) {
  const Value sent = ParseJson(ask.body()).value_or(nullptr);
  if (sent.is_null() || ask.subresource() == "binding")
    return absl::NotFoundError("its content was not recorded");
  if (sent.is_array())
    return Value::Object({{"patch", target}, {"jsonPatch", sent}});
  if (ask.subresource() == "scale")
    return Value().With("patch",
                        target.WithPath({"spec", "replicas"},
                                        sent["spec"]["replicas"].as_int()));
  if (ask.subresource() == "status")
    return Value().With("patch", target.With("status", sent["status"]));
  if (ask.verb() != Ask::PATCH || ask.patch_type() == Ask::APPLY)
    return Value().With("apply", ApplyMergePatch(AsManifest(sent), target));
  if (ask.patch_type() == Ask::STRATEGIC)
    return absl::NotFoundError("its result was not recorded");
  return Value().With(
      "patch", Addressed(WithoutMark(WithoutServerMetadata(sent)), target));
}

}  // namespace

Value AsManifest(const Value& object) {
  Value manifest = WithoutMark(WithoutServerMetadata(object)).Without("status");
  if (!NameOf(object).empty())
    manifest = WithMetadata(manifest, "generateName", nullptr);
  const Value& spec = object["spec"];
  if (object["kind"] == "Service" && spec["clusterIP"] != "None" &&
      spec.is_object())
    return manifest.With("spec",
                         spec.Without("clusterIP").Without("clusterIPs"));
  if (object["kind"] == "Namespace") return manifest.Without("spec");
  if (object["apiVersion"] != "batch/v1" || object["kind"] != "Job" ||
      spec["manualSelector"].as_bool())
    return manifest;
  // A Job's selector is made from its UID.
  for (const char* label :
       {"controller-uid", "batch.kubernetes.io/controller-uid"})
    manifest =
        manifest.WithoutPath({"metadata", "labels", label})
            .WithoutPath({"spec", "template", "metadata", "labels", label});
  return manifest.WithoutPath({"spec", "selector"});
}

absl::StatusOr<Value> StepFor(const proto::Event& write, const Change& change) {
  const Value target = Target(change);
  if (!target["kind"].is_string())
    return absl::NotFoundError("its kind was not recorded");
  const bool is_deletion =
      write.has_ask() || change.type == Change::Type::kDeleted;
  if (const Value step = DeletionOf(write, target);
      is_deletion && !step.is_null())
    return IsDeleting(change.previous) ? Value() : step;
  const proto::Observed& observed = write.write().observed();
  if (observed.body_unknown()) return StepOfRequest(write.ask(), target);
  if (change.type == Change::Type::kAdded && observed.includes_earlier() &&
      write.ask().verb() == Ask::PATCH) {
    if (absl::StatusOr<Value> sent = StepOfRequest(write.ask(), target);
        sent.ok())
      return sent;
  }
  if (change.type == Change::Type::kAdded)
    return Value().With("apply", AsManifest(change.object));

  const Value after =
      change.type == Change::Type::kDeleted
          ? ApplyDelta(change.previous, write.write()).value_or(change.previous)
          : change.object;
  const auto settable = [&](const Value& object) {
    return write.ask().subresource() == "status"
               ? Value::Object({{"status", object["status"]}})
               : AsManifest(object).Without("apiVersion");
  };
  const Value patch =
      CreateMergePatch(settable(change.previous), settable(after));
  if (patch.empty()) return Value();
  return Value().With("patch", Addressed(patch, target));
}

Value StepByLabels(const proto::Event& write, const Change& change) {
  std::vector<std::string> labels;
  for (const Member& label : LabelsOf(change.object).members()) {
    // These differ from run to run.
    if (absl::EndsWith(label.key(), "-hash") ||
        absl::EndsWith(label.key(), "uid"))
      continue;
    labels.push_back(absl::StrCat(label.key(), "=", label.value.as_string()));
  }
  const Value step =
      DeletionOf(write, WithMetadata(Target(change), "name", nullptr));
  if (step.is_null() || labels.empty() || !write.has_ask() ||
      IsDeleting(change.previous))
    return nullptr;
  return step.With("selector", absl::StrJoin(labels, ",")).With("limit", 1);
}

}  // namespace reckon::sim
