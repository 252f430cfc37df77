#include "sim/client/fake_cluster.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "model/object.h"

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

}  // namespace

absl::Status SeedObjects(Engine& engine, std::vector<Value> objects) {
  const State bare = engine.state();
  const auto others =
      std::stable_partition(objects.begin(), objects.end(), IsDefinition);
  std::stable_partition(others, objects.end(), [](const Value& object) {
    return Type::Of(object) == kNamespace;
  });
  for (const Value& object : objects) {
    RECKON_RETURN_IF_ERROR(SeedObject(engine, bare, object));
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
    objects.push_back(manifest.object);
  }
  return objects;
}

FakeCluster::Builder& FakeCluster::Builder::WithObjects(
    std::vector<Value> objects) {
  objects_.insert(objects_.end(), objects.begin(), objects.end());
  return *this;
}

FakeCluster::Builder& FakeCluster::Builder::WithYaml(absl::string_view text) {
  const absl::StatusOr<std::vector<Value>> objects =
      ObjectsOf(ParseManifests(text, "yaml"));
  status_.Update(objects.status());
  return objects.ok() ? WithObjects(*objects) : *this;
}

absl::StatusOr<std::unique_ptr<FakeCluster>> FakeCluster::Builder::Build()
    const {
  RECKON_RETURN_IF_ERROR(status_);
  std::unique_ptr<FakeCluster> cluster(new FakeCluster);
  VirtualEnvironment* environment = &cluster->environment_;
  RECKON_ASSIGN_OR_RETURN(cluster->engine_,
                          Engine::Open(cluster->log_, *environment));
  cluster->engine_->SetObserver(
      [environment](const Change& change) { environment->Observe(change); });
  RECKON_RETURN_IF_ERROR(SeedObjects(*cluster->engine_, objects_));
  return cluster;
}

std::shared_ptr<const Catalog> FakeCluster::Discover() {
  return engine_->catalog();
}

Response FakeCluster::Send(Request request) {
  request.caller.actor = "test";
  if (request.patch_type == PatchType::kApply &&
      request.options.field_manager.empty()) {
    request.options.field_manager = request.caller.actor;
  }
  requests_.push_back(request);
  if (intercept_) {
    const ApiStatus refusal = intercept_(request);
    if (!refusal.ok()) return Response::Refusal(refusal);
  }
  const absl::StatusOr<Response> response = engine_->Handle(request);
  const absl::Status status =
      response.ok() ? engine_->Settle() : response.status();
  if (status.ok()) return *response;
  return Response::Refusal(ApiStatus::Internal(status.message()));
}

}  // namespace reckon::sim
