#include "engine/manifests/apply.h"

#include "model/object.h"

namespace reckon {
namespace {

Value WithoutOldCluster(const Kind& kind, Value object) {
  // A Job's generated selector and labels hold its UID.
  if (kind.storage == "jobs.batch" && !UidOf(object).empty() &&
      !object["spec"]["manualSelector"].as_bool()) {
    object = object.WithoutPath({"spec", "selector"});
    for (const char* label :
         {"controller-uid", "batch.kubernetes.io/controller-uid"}) {
      object =
          object.WithoutPath({"metadata", "labels", label})
              .WithoutPath({"spec", "template", "metadata", "labels", label});
    }
  }
  return WithoutServerMetadata(object);
}

// Such as a Namespace that is only a name.
bool ClaimsNothing(const Value& object) {
  return object.Without("apiVersion").Without("kind").size() == 1 &&
         object["metadata"].Without("namespace").size() == 1;
}

bool IsUnmanaged(const Value& stored) {
  return !stored.is_null() && stored["metadata"]["managedFields"].empty();
}

absl::StatusOr<Response> Apply(Engine& engine, const Kind& kind, Value object,
                               const ApplyOptions& options) {
  const ObjectKey key = kind.KeyOf(NamespaceOf(object), NameOf(object));
  if (key.name.empty()) {
    return Response::Refusal(ApiStatus::BadRequest(
        object["metadata"].Has("generateName")
            ? "cannot use generateName with apply; set metadata.name"
            : "metadata.name not set"));
  }
  const Value stored = engine.state().Get(key);
  // The server would only add a manager named before-first-apply.
  if (ClaimsNothing(object) && IsUnmanaged(stored)) {
    return Response{.body = stored};
  }
  object = WithoutOldCluster(kind, object);
  // The server ignores it, yet would count applying it again as a change.
  if (kind.FindSubresource("status") != nullptr && !stored.is_null()) {
    object = object.Without("status");
  }
  return engine.Handle({.verb = Verb::kPatch,
                        .group = kind.group,
                        .version = kind.version,
                        .resource = kind.plural,
                        .ns = key.ns,
                        .name = key.name,
                        .body = object,
                        .patch_type = PatchType::kApply,
                        .options = {.field_manager = options.actor,
                                    .field_validation = "Strict",
                                    .force = true},
                        .caller = {.actor = options.actor}},
                       options.webhooks);
}

}  // namespace

absl::StatusOr<std::vector<Applied>> ApplyManifests(
    Engine& engine, absl::Span<const Manifest> manifests,
    const ApplyOptions& options) {
  return LoadManifests(
      engine, {manifests.begin(), manifests.end()},
      [&](const Kind& kind, const Placement& placement) {
        return Apply(engine, kind, placement.object, options);
      },
      {.ns = options.ns, .updates = true, .webhooks = options.webhooks});
}

}  // namespace reckon
