// PersistentVolumeClaims and PersistentVolumes.

#include "absl/strings/str_cat.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/defaults.h"
#include "engine/kinds/go_form.h"
#include "engine/kinds/pod_spec.h"
#include "engine/kinds/rules.h"
#include "model/base/timestamp.h"
#include "model/meta/quantity.h"
#include "model/object.h"
#include "model/quota/amounts.h"

namespace reckon {
namespace {

constexpr char kClassAnnotation[] = "volume.beta.kubernetes.io/storage-class";
constexpr absl::string_view kSize[] = {"resources", "requests", "storage"};

// In the order that decides which of two is the one too many.
constexpr absl::string_view kSources[] = {"hostPath",
                                          "gcePersistentDisk",
                                          "awsElasticBlockStore",
                                          "glusterfs",
                                          "flocker",
                                          "nfs",
                                          "rbd",
                                          "quobyte",
                                          "cephfs",
                                          "iscsi",
                                          "cinder",
                                          "fc",
                                          "flexVolume",
                                          "azureFile",
                                          "vsphereVolume",
                                          "photonPersistentDisk",
                                          "portworxVolume",
                                          "azureDisk",
                                          "scaleIO",
                                          "local",
                                          "storageos",
                                          "csi"};

// dataSource and dataSourceRef fill each other in.
Value WithDataSources(Value spec) {
  // References across namespaces are off.
  if (!spec["dataSourceRef"]["namespace"].empty()) {
    spec = spec.Without("dataSourceRef");
  }
  const Value source = spec["dataSource"];
  if (spec.Has("dataSourceRef"))
    return WithDefault(spec, "dataSource", spec["dataSourceRef"]);
  const absl::string_view kind = source["kind"].as_string();
  const absl::string_view group = source["apiGroup"].as_string();
  const bool known =
      (kind == "PersistentVolumeClaim" && group.empty()) ||
      (kind == "VolumeSnapshot" && group == "snapshot.storage.k8s.io");
  return known ? spec.With("dataSourceRef", source)
               : spec.Without("dataSource");
}

ApiStatus PrepareClaim(Mutation& mutation) {
  Value& claim = mutation.object;
  claim = claim.With("spec", WithDataSources(claim["spec"]))
              .With("status", WithDefault(claim["status"], "phase", "Pending"));
  return {};
}

void ValidateClaimUpdate(Field claim) {
  const Field spec = claim["spec"];
  const Value& old = spec.old();
  Value before = old;
  const auto allow = [&](Value::Path path) {
    before = before.WithPathOrWithout(path, spec.value().At(path));
  };
  if (!old.Has("volumeName")) allow({"volumeName"});
  if (!old.Has("storageClassName")) allow({"storageClassName"});
  claim["metadata"]["annotations"][kClassAnnotation].Immutable();
  Value after = spec.value();
  if (claim["status"]["phase"] == "Bound") {
    if (after["resources"].Has("requests"))
      after = after.WithPathOrWithout(kSize, old.At(kSize));
    allow({"volumeAttributesClassName"});
  }
  if (!SemanticallyEqual(before, after, spec.schema())) {
    spec.Forbidden(
        "spec is immutable after creation except resources.requests and "
        "volumeAttributesClassName for bound claims\n" +
        GoDiff(before, after, spec.schema()));
  }
  const Quantity size = Quantity::Of(spec.value().At(kSize));
  if (size < Quantity::Of(old.At(kSize)) &&
      size <= Quantity::Of(claim.old()["status"]["capacity"]["storage"])) {
    spec["resources"]["requests"]["storage"].Forbidden(
        "field can not be less than status.capacity");
  }
  if (const Field name = spec["volumeAttributesClassName"];
      name.changed() && name.empty() &&
      claim.old()["status"].Has("currentVolumeAttributesClassName")) {
    name.Forbidden(
        absl::StrCat("update to ", name ? "empty string" : "nil",
                     " is forbidden when "
                     "status.currentVolumeAttributesClassName is not nil"));
  }
  if (spec["volumeMode"].changed()) {
    claim["volumeMode"].Invalid(spec["volumeMode"].value(),
                                "field is immutable");
  }
}

void WarnOfVolumeSize(Field size) {
  if (Quantity::Of(size.value()).MilliValue() % 1000 == 0) return;
  size.Warn(absl::StrCat("fractional byte value ", Quoted(size.text()),
                         " is invalid, must be an integer"));
}

void WarnOfClassAnnotation(Field object) {
  if (const Field old_style =
          object["metadata"]["annotations"].Key(kClassAnnotation)) {
    old_style.Warn(
        R"(deprecated since v1.8; use "storageClassName" attribute instead)");
  }
}

void ValidateClaim(Field claim) {
  ValidateClaimSpec(claim["spec"]);
  if (claim.updating()) ValidateClaimUpdate(claim);
  WarnOfClassAnnotation(claim);
  WarnOfVolumeSize(claim["spec"]["resources"]["requests"].Key("storage"));
}

void ValidateNotNegative(Field amount) {
  const Quantity size = Quantity::Of(amount.value());
  if (size.sign() < 0) {
    amount.Invalid(size.RoundedValue(), "must be a valid resource quantity");
  }
}

// `resources` maps what is being resized to its size or state.
void ValidateResized(Field resources) {
  for (const Member& entry : resources.value().members()) {
    const Field name = resources.Holding(entry.name);
    name.Must(CheckQualifiedName);
    if (CheckQualifiedName(name.text()).empty() &&
        !IsExtendedResource(name.text())) {
      name.OneOf({"storage"});
    }
    constexpr absl::string_view kStates[] = {
        "ControllerResizeInProgress", "ControllerResizeInfeasible",
        "NodeResizeInProgress", "NodeResizeInfeasible", "NodeResizePending"};
    if (resources.key() == "allocatedResourceStatuses" &&
        !IsOneOf(entry.value.as_string(), kStates)) {
      name.NotSupported(kStates);
    }
  }
}

void ValidateClaimStatus(Field claim) {
  ValidateResized(claim["status"]["allocatedResources"]);
  ValidateResized(claim["status"]["allocatedResourceStatuses"]);
  for (const Field amount : claim["status"]["capacity"].entries()) {
    ValidateNotNegative(amount);
  }
}

Value DefaultVolume(const Value& volume, const Value& canonical) {
  return volume.With(
      "spec",
      WithDefault(WithDefault(volume["spec"], "persistentVolumeReclaimPolicy",
                              "Retain"),
                  "volumeMode", "Filesystem"));
}

ApiStatus PrepareVolume(Mutation& mutation) {
  constexpr char kSince[] = "lastPhaseTransitionTime";
  Value status = WithDefault(mutation.object["status"], "phase", "Pending");
  const Value& old = mutation.old["status"];
  if (status["phase"] == old["phase"]) {
    status = WithDefault(status, kSince, old[kSince]);
  } else if (!status.Has(kSince) || status[kSince] == old[kSince]) {
    status = status.With(kSince, FormatTimestamp(mutation.context.now));
  }
  mutation.object = mutation.object.With("status", status);
  return {};
}

Value SourceOf(const Value& spec) {
  Value source = Value::Object();
  for (absl::string_view type : kSources)
    source = source.WithPathOrWithout({type}, spec[type]);
  return source;
}

void ValidateCsiVolume(Field source) {
  source["volumeHandle"].Require();
  for (absl::string_view use :
       {"controllerPublishSecretRef", "controllerExpandSecretRef",
        "nodePublishSecretRef", "nodeExpandSecretRef"}) {
    if (!source[use]) continue;
    source[use]["name"].Require(CheckDnsSubdomain);
    source[use]["namespace"].Require(CheckDnsLabel);
  }
}

void ValidateSources(Field spec) {
  bool found = false;
  for (absl::string_view type : kSources) {
    const Field source = spec[type];
    if (!source) continue;
    if (std::exchange(found, true)) {
      source.Forbidden("may not specify more than 1 volume type");
      continue;
    }
    ValidateVolumeSource(source);
    if (type == "csi") ValidateCsiVolume(source);
    if (type == "local")
      spec["nodeAffinity"].Require("Local volume requires node affinity");
  }
  if (!found) spec.Required("must specify a volume type");
}

void ValidateVolumeUpdate(Field volume) {
  const Field spec = volume["spec"];
  const Value before = SourceOf(spec.old());
  Value after = SourceOf(spec.value());
  if (!before["csi"].Has("controllerExpandSecretRef")) {
    after = after.WithoutPath({"csi", "controllerExpandSecretRef"});
  }
  if (before != after) {
    spec["persistentvolumesource"].Forbidden(
        "spec.persistentvolumesource is immutable after creation\n" +
        GoDiff(before, after, spec.schema()));
  }
  // The API reports these two without "spec".
  for (const Field fixed : {spec["volumeMode"], spec["nodeAffinity"]}) {
    if (fixed.old().is_null() || !fixed.changed()) continue;
    fixed.Invalid(
        fixed.key() == "volumeMode"
            ? "field is immutable"
            : "field is immutable, except for updating from beta label to GA");
    volume.errors().back().path = std::string(fixed.key());
  }
}

void ValidateVolume(Field volume) {
  const Field spec = volume["spec"];
  spec["accessModes"].Require();
  ValidateAccessModes(spec["accessModes"]);
  const Field capacity = spec["capacity"];
  capacity.Require();
  if (capacity.size() != 1 || !capacity["storage"])
    capacity.NotSupported({"storage"});
  for (const Field amount : capacity.entries()) {
    ValidateNotNegative(amount);
    if (Quantity::Of(amount.value()).sign() <= 0) {
      amount.Invalid("must be greater than zero");
    }
  }
  const Field reclaim = spec["persistentVolumeReclaimPolicy"];
  reclaim.OneOf({"Delete", "Recycle", "Retain"});
  if (const Field affinity = spec["nodeAffinity"];
      affinity &&
      affinity["required"].Require("must specify required node constraints")) {
    ValidateNodeSelector(affinity["required"]);
  }
  ValidateSources(spec);
  if (spec["hostPath"]["path"] == "/" && reclaim == "Recycle") {
    reclaim.Forbidden("may not be 'recycle' for a hostPath mount of '/'");
  }
  spec["storageClassName"].Check(CheckDnsSubdomain);
  spec["volumeMode"].OneOf({"Block", "Filesystem"});
  if (const Field name = spec["volumeAttributesClassName"];
      name && name.Require("an empty string is disallowed")) {
    name.Must(CheckDnsSubdomain);
  }
  if (spec.value().Has("volumeAttributesClassName")) {
    spec["csi"].Require(
        "has to be specified when using volumeAttributesClassName");
  }
  if (volume.updating()) ValidateVolumeUpdate(volume);
  WarnOfClassAnnotation(volume);
  if (reclaim == "Recycle") {
    reclaim.Warn(
        "The Recycle reclaim policy is deprecated. Instead, the recommended "
        "approach is to use dynamic provisioning.");
  }
}

}  // namespace

void AddClaims(RuleBook& book) {
  book.push_back({.kind = "PersistentVolumeClaim",
                  .traits = {.delete_returns_object = true},
                  .prepare = PrepareClaim,
                  .validate = ValidateClaim,
                  .validate_subresource = ValidateClaimStatus});
  book.push_back({.kind = "PersistentVolume",
                  .traits = {.delete_returns_object = true},
                  .defaults = DefaultVolume,
                  .prepare = PrepareVolume,
                  .validate = ValidateVolume});
}

}  // namespace reckon
