#include "examples/gallery/parts.h"

#include "absl/strings/numbers.h"

namespace reckon::sim::gallery {
namespace {

Value PodSpec(const Value& parent) {
  const Value& image = parent["spec"]["image"];
  return Value().With(
      "containers",
      Value::Array({Value::Object(
          {{"name", "main"}, {"image", image.is_null() ? "app:1" : image}})}));
}

Value ClaimSpec(const Value& parent) {
  return Json(R"({"accessModes": ["ReadWriteOnce"]})")
      .WithPath({"resources", "requests", "storage"},
                absl::StrCat(parent["spec"]["size"].as_int(1), "Gi"));
}

}  // namespace

ApiStatus MarkNotes(const Client& client, const Value& object) {
  if (!AnnotationsOf(object).Has(kMarksNotes)) return {};
  RECKON_ASSIGN_OR_RETURN(std::vector<Value> notes,
                          client.List(kConfigMap, {.labels = "note=unmarked"}));
  for (Value& note : notes) {
    RECKON_RETURN_IF_ERROR(
        client.Patch(note, Patch::Merge(WithLabel({}, "note", "marked"))));
  }
  return {};
}

Reconciler WithCachedParent(ParentReconciler reconcile) {
  return
      [reconcile](const Client& client, const NamespacedName& name) -> Result {
        const ApiStatusOr<Value> parent = client.Get(kParent, name);
        if (!parent.ok()) return IgnoreNotFound(parent.status());
        RECKON_RETURN_IF_ERROR(MarkNotes(client, *parent));
        return reconcile(client, *parent);
      };
}

Reconciler WithLiveParent(ParentReconciler reconcile) {
  return
      [reconcile](const Client& client, const NamespacedName& name) -> Result {
        const ApiStatusOr<Value> parent = client.Live().Get(kParent, name);
        if (!parent.ok()) return IgnoreNotFound(parent.status());
        RECKON_RETURN_IF_ERROR(MarkNotes(client, *parent));
        return reconcile(client, *parent);
      };
}

Handler ByParentLabel() {
  return MapObjects([](const Client&, const Value& object) {
    std::vector<NamespacedName> names;
    if (const Value* parent = LabelsOf(object).Find("parent")) {
      names.push_back(
          {std::string(NamespaceOf(object)), parent->copy_string()});
    }
    return names;
  });
}

Controllers ForParents(std::vector<Type> children, Reconciler reconciler) {
  return Controllers([=](Manager& manager) {
    ControllerBuilder builder = manager.NewController("parent").For(kParent);
    for (const Type& type : children) builder.Watches(type, ByParentLabel());
    builder.Complete(reconciler);
  });
}

Value Labelled(const Type& type, const Value& parent, absl::string_view name) {
  return WithLabel(
      type.New({std::string(NamespaceOf(parent)), std::string(name)}), "parent",
      NameOf(parent));
}

Value NewMember(const Value& parent, int64_t ordinal) {
  return WithController(
             Labelled(kPod, parent, absl::StrCat(NameOf(parent), "-", ordinal)),
             parent)
      .With("spec", PodSpec(parent));
}

Value NewClaim(const Value& parent, int64_t ordinal) {
  return Labelled(kPersistentVolumeClaim, parent,
                  absl::StrCat("data-", NameOf(parent), "-", ordinal))
      .With("spec", ClaimSpec(parent));
}

Value NewWorkload(const Value& parent) {
  const Value labels = Value().With("parent", NameOf(parent));
  const Value claim = Value()
                          .WithPath({"metadata", "name"}, "data")
                          .WithPath({"metadata", "labels"}, labels)
                          .With("spec", ClaimSpec(parent));
  return WithController(Labelled(kStatefulSet, parent, NameOf(parent)), parent)
      .WithPath({"spec", "replicas"}, ReplicasOf(parent))
      .WithPath({"spec", "selector", "matchLabels"}, labels)
      .WithPath({"spec", "template", "metadata", "labels"}, labels)
      .WithPath({"spec", "template", "spec"}, PodSpec(parent))
      .WithPath({"spec", "volumeClaimTemplates"}, Value::Array({claim}));
}

Value NewConfig(const Value& parent, absl::string_view suffix) {
  return WithController(
      Labelled(kConfigMap, parent, absl::StrCat(NameOf(parent), "-", suffix)),
      parent);
}

Value NewSettings(const Value& parent) {
  return NewConfig(parent, "settings")
      .WithPath({"data", "spec"}, ToJson(parent["spec"]));
}

ApiStatusOr<std::vector<Value>> ListChildren(const Client& client,
                                             const Type& type,
                                             const Value& parent) {
  return client.List(type, {.ns = std::string(NamespaceOf(parent)),
                            .labels = absl::StrCat("parent=", NameOf(parent))});
}

ApiStatusOr<Value> Fetch(const Client& client, const Value& object) {
  return client.Get(Type::Of(object), NamespacedName::Of(object));
}

ApiStatusOr<Value> FetchOrCreate(const Client& client, Value object) {
  ApiStatusOr<Value> stored = Fetch(client, object);
  if (!stored.status().IsNotFound()) return stored;
  RECKON_RETURN_IF_ERROR(client.Create(object));
  return object;
}

ApiStatus Remove(const Client& client, const Value& object) {
  if (IsDeleting(object)) return {};
  return IgnoreNotFound(client.Delete(object, {.same_uid = true}));
}

ApiStatus Save(const Client& client, Value& object, const Value& wanted) {
  if (wanted == object) return {};
  return client.Patch(object, Patch::LockedMergeFrom(object, wanted));
}

ApiStatus SaveStatus(const Client& client, Value& parent, const Value& status) {
  if (parent["status"] == status) return {};
  return client.PatchStatus(
      parent, Patch::LockedMergeFrom(parent, parent.With("status", status)));
}

ApiStatus Write(const Client& client, Value object) {
  return client.Apply(object, {.force = true});
}

ApiStatus WriteSettings(const Client& client, const Value& parent) {
  return Write(client, NewSettings(parent));
}

ApiStatus ScaleWorkload(const Client& client, const Value& parent) {
  RECKON_ASSIGN_OR_RETURN(Value workload,
                          FetchOrCreate(client, NewWorkload(parent)));
  return Save(client, workload,
              workload.WithPath({"spec", "replicas"}, ReplicasOf(parent)));
}

int64_t ReplicasOf(const Value& object) {
  return object["spec"]["replicas"].as_int(1);
}

int64_t OrdinalOf(const Value& object) {
  const absl::string_view name = NameOf(object);
  int64_t ordinal = 0;
  return absl::SimpleAtoi(name.substr(name.rfind('-') + 1), &ordinal) ? ordinal
                                                                      : -1;
}

}  // namespace reckon::sim::gallery
