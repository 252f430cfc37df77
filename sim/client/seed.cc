#include "sim/client/seed.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "model/object.h"
#include "sim/client/client.h"

namespace reckon::sim {
namespace {

constexpr char kSeeder[] = "scenario";

bool IsDefinition(const Value& object) {
  return object["kind"] == "CustomResourceDefinition";
}

absl::Status SeedObject(Engine& engine, const State& bare, Value object) {
  const auto refused = [&](const ApiStatus& why) {
    const NamespacedName name = NamespacedName::Of(object);
    return absl::InvalidArgumentError(absl::StrCat(
        "cannot seed ", object["kind"].as_string(), " ", name.ns,
        name.ns.empty() ? "" : "/", name.name, ": ", why.message()));
  };
  const Type type = Type::Of(object);
  const std::shared_ptr<const Catalog> catalog = engine.catalog();
  const Kind* kind = catalog->FindKind(type.api_version, type.kind);
  if (kind == nullptr) return refused(NoKindMatch(type));
  if (kind->namespaced) {
    if (NamespaceOf(object).empty()) {
      object = WithMetadata(object, "namespace", "default");
    }
    const std::string ns(NamespaceOf(object));
    if (engine.state().Get({"namespaces", "", ns}).is_null()) {
      RECKON_RETURN_IF_ERROR(
          SeedObject(engine, bare, kNamespace.New({.name = ns})));
    }
  }
  // A dump of a real cluster holds the objects that every cluster starts with.
  if (!bare.Get(kind->KeyOf(NamespaceOf(object), NameOf(object))).is_null()) {
    return absl::OkStatus();
  }
  RECKON_ASSIGN_OR_RETURN(const Response response,
                          engine.Seed(object, kSeeder));
  return response.ok() ? absl::OkStatus() : refused(response.status());
}

absl::Status WithPlace(const absl::Status& status, const Value& object,
                       absl::Span<const Manifest> sources) {
  if (status.ok()) return status;
  for (const Manifest& source : sources) {
    if (source.object.SameAs(object))
      return {status.code(),
              absl::StrCat(source.Place(), ": ", status.message())};
  }
  return status;
}

}  // namespace

absl::Status SeedObjects(Engine& engine, std::vector<Value> objects,
                         absl::Span<const Manifest> sources) {
  const State bare = engine.state();
  const auto others =
      std::stable_partition(objects.begin(), objects.end(), IsDefinition);
  std::stable_partition(others, objects.end(), [](const Value& object) {
    return Type::Of(object) == kNamespace;
  });
  for (const Value& object : objects) {
    RECKON_RETURN_IF_ERROR(
        WithPlace(SeedObject(engine, bare, object), object, sources));
    // A definition serves its kind once its built-in actor has accepted it.
    if (IsDefinition(object)) RECKON_RETURN_IF_ERROR(engine.Settle());
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Value>> ObjectsOf(
    const std::vector<Manifest>& manifests) {
  std::vector<Value> objects;
  for (const Manifest& manifest : manifests) {
    if (!manifest.error.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat(manifest.Place(), ": ", manifest.error));
    }
    // A missing --- looks like this, and would lose an object.
    if (!manifest.repeated_keys.empty())
      return absl::InvalidArgumentError(manifest.repeated_keys[0]);
    objects.push_back(manifest.object);
  }
  return objects;
}

}  // namespace reckon::sim
