#include <algorithm>

#include "engine/actors/workloads/model.h"
#include "model/meta/quantity.h"
#include "model/object.h"

namespace reckon {
namespace {

Quantity Capacity(const Value& volume) {
  return Quantity::Of(volume["spec"]["capacity"]["storage"]);
}
const Value& Requested(const Value& claim) {
  return claim["spec"]["resources"]["requests"]["storage"];
}

Value ReferenceTo(const Value& claim) {
  return Value::Object({{"apiVersion", "v1"},
                        {"kind", "PersistentVolumeClaim"},
                        {"name", NameOf(claim)},
                        {"namespace", NamespaceOf(claim)},
                        {"uid", UidOf(claim)}});
}

bool IsReservedFor(const Value& volume, const Value& claim) {
  const Value& reference = volume["spec"]["claimRef"];
  return reference["name"].as_string() == NameOf(claim) &&
         reference["namespace"].as_string() == NamespaceOf(claim) &&
         (reference["uid"].empty() ||
          reference["uid"].as_string() == UidOf(claim));
}

bool Suits(const Value& volume, const Value& claim) {
  const Value& offered = volume["spec"];
  const Value& wanted = claim["spec"];
  const absl::Span<const Value> modes = wanted["accessModes"].items();
  const absl::StatusOr<LabelSelector> selector = LabelSelector::FromValue(
      wanted.Has("selector") ? wanted["selector"] : Value::Object());
  return !offered.Has("claimRef") && !IsDeleting(volume) &&
         offered["volumeMode"] == wanted["volumeMode"] &&
         offered["storageClassName"].as_string() ==
             wanted["storageClassName"].as_string() &&
         Capacity(volume) >= Quantity::Of(Requested(claim)) && selector.ok() &&
         selector->Matches(LabelsOf(volume)) &&
         std::all_of(modes.begin(), modes.end(), [&](const Value& mode) {
           return offered["accessModes"].Contains(mode);
         });
}

// The volume reserved for the claim, or else the smallest that suits it.
Value VolumeFor(const ObjectKey& key, const Value& claim, const Look& look) {
  const Value& spec = claim["spec"];
  if (!spec["volumeName"].empty()) {
    const Value& named =
        look.state.Get({kVolumes, "", spec["volumeName"].copy_string()});
    return IsReservedFor(named, claim) || Suits(named, claim) ? named : Value();
  }
  for (const Index::Item& item : look.index.VolumesReservedFor(key)) {
    const Value& volume = look.state.Get(item.key);
    if (IsReservedFor(volume, claim)) return volume;
  }
  const Index::Items& free =
      look.index.FreeVolumes(spec["storageClassName"].as_string());
  for (auto item =
           free.lower_bound({Quantity::Of(Requested(claim)).RoundedValue()});
       item != free.end(); ++item) {
    const Value& volume = look.state.Get(item->key);
    if (Suits(volume, claim)) return volume;
  }
  return nullptr;
}

// Any class provisions unless it says otherwise. A claim that names none stands
// for one of the default class, which most clusters have.
Step Provision(const Value& claim, const Look& look) {
  const Value& spec = claim["spec"];
  const Value& storage_class =
      look.state.Get({"storageclasses.storage.k8s.io", "",
                      spec["storageClassName"].copy_string()});
  if (spec["storageClassName"] == "" || spec.Has("volumeName") ||
      storage_class["provisioner"] == "kubernetes.io/no-provisioner")
    return std::nullopt;
  if (look.config.extended() && spec.Has("storageClassName") &&
      storage_class.is_null())
    return std::nullopt;
  const Value volume = Value::Object(
      {{"accessModes", spec["accessModes"]},
       {"capacity", Value::Object({{"storage", Requested(claim)}})},
       {"claimRef", ReferenceTo(claim)},
       {"hostPath", Value::Object({{"path", "/simulated"}})},
       {"persistentVolumeReclaimPolicy",
        storage_class.is_null() ? "Delete" : storage_class["reclaimPolicy"]},
       {"storageClassName", spec["storageClassName"]},
       {"volumeMode", spec["volumeMode"]}});
  return CreateStep(
      look, kVolumes,
      WithMetadata(Value::Object({{"spec", volume}}), "generateName", "pvc-"));
}

}  // namespace

Step NextForClaim(const ObjectKey& key, Look& look) {
  const Value& claim = look.state.Get(key);
  if (claim.is_null() || IsDeleting(claim)) return std::nullopt;
  const Value volume = VolumeFor(key, claim, look);
  if (volume.is_null()) return Provision(claim, look);

  Value bound = volume;
  if (volume["spec"]["claimRef"]["uid"].empty())
    bound = bound.WithPath({"spec", "claimRef"}, ReferenceTo(claim));
  if (Capacity(volume) < Quantity::Of(Requested(claim)))
    bound = bound.WithPath({"spec", "capacity", "storage"}, Requested(claim));
  if (Step step = PatchStep(look, kVolumes, volume, bound)) return step;

  Value named = WithAnnotation(claim, "pv.kubernetes.io/bind-completed", "yes");
  if (!claim["spec"].Has("volumeName")) {
    named = WithAnnotation(named, "pv.kubernetes.io/bound-by-controller", "yes")
                .WithPath({"spec", "volumeName"}, NameOf(volume));
  }
  if (Step step = PatchStep(look, kClaims, claim, named)) return step;
  const Value status = claim["status"]
                           .With("accessModes", volume["spec"]["accessModes"])
                           .With("capacity", volume["spec"]["capacity"])
                           .With("phase", "Bound");
  return StatusStep(look, kClaims, claim, claim.With("status", status));
}

Step NextForVolume(const ObjectKey& key, Look& look) {
  const Value& volume = look.state.Get(key);
  if (volume.is_null()) return std::nullopt;
  const Value& reference = volume["spec"]["claimRef"];
  const Value& claim =
      look.state.Get({kClaims, reference["namespace"].copy_string(),
                      reference["name"].copy_string()});
  const absl::string_view phase = reference["uid"].empty()       ? "Available"
                                  : IsReservedFor(volume, claim) ? "Bound"
                                                                 : "Released";
  if (Step step = StatusStep(look, kVolumes, volume,
                             volume.WithPath({"status", "phase"}, phase)))
    return step;
  const bool reclaim =
      phase == "Released" &&
      volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete" &&
      !IsDeleting(volume);
  return reclaim ? DeleteStep(look, kVolumes, volume, Propagation::kBackground)
                 : std::nullopt;
}

}  // namespace reckon
