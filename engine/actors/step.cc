#include "engine/actors/step.h"

#include "model/meta/condition.h"
#include "model/object.h"
#include "model/patch/merge_patch.h"

namespace reckon {
namespace {

Step RequestFor(const ClusterView& cluster, absl::string_view storage,
                const Value& object, Verb verb, Value body,
                absl::string_view subresource) {
  const Kind* kind = cluster.catalog.FindStorage(storage);
  if (kind == nullptr) return std::nullopt;
  // The stored version needs no conversion webhook, which may be gone.
  const Kind* as_stored =
      cluster.catalog.FindKind(object["apiVersion"].as_string(), kind->kind);
  if (as_stored != nullptr && as_stored->storage == storage) kind = as_stored;
  return Request{.verb = verb,
                 .group = kind->group,
                 .version = kind->version,
                 .resource = kind->plural,
                 .subresource = std::string(subresource),
                 .ns = std::string(NamespaceOf(object)),
                 .name = std::string(NameOf(object)),
                 .body = std::move(body)};
}

}  // namespace

Step DeleteStep(const ClusterView& cluster, absl::string_view storage,
                const Value& object, Propagation policy) {
  const Value options =
      Value::Object({{"preconditions", Value::Object({{"uid", UidOf(object)}})},
                     {"propagationPolicy", kPropagationNames[policy]}});
  return RequestFor(cluster, storage, object, Verb::kDelete, options, "");
}

Step PatchStep(const ClusterView& cluster, absl::string_view storage,
               const Value& object, const Value& wanted,
               absl::string_view subresource) {
  const Value patch = CreateMergePatch(object, wanted);
  if (patch.empty()) return std::nullopt;
  return RequestFor(cluster, storage, object, Verb::kPatch,
                    WithMetadata(patch, "resourceVersion",
                                 object["metadata"]["resourceVersion"]),
                    subresource);
}

Step UpdateStep(const ClusterView& cluster, absl::string_view storage,
                const Value& wanted, absl::string_view subresource) {
  return RequestFor(cluster, storage, wanted, Verb::kUpdate, wanted,
                    subresource);
}

Step CreateStep(const ClusterView& cluster, absl::string_view storage,
                const Value& object) {
  Step step = RequestFor(cluster, storage, object, Verb::kCreate, object, "");
  if (step.has_value()) step->name.clear();
  return step;
}

Value WithCondition(const Value& object, absl::string_view type, bool holds,
                    absl::string_view reason, absl::string_view message,
                    absl::Time now) {
  return WithConditionEntry(
      object,
      ConditionOf(object, type)
          .With("type", type)
          .With("status", holds ? "True" : "False")
          .WithPathOrWithout({"reason"}, reason.empty() ? Value() : reason)
          .WithPathOrWithout({"message"}, message.empty() ? Value() : message),
      now);
}

}  // namespace reckon
