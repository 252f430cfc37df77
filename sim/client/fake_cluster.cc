#include "sim/client/fake_cluster.h"

#include "sim/client/seed.h"

namespace reckon::sim {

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
  RECKON_ASSIGN_OR_RETURN(
      const Release release,
      release_.OverriddenBy(ReleaseChoice::FromEnvironment()).Resolve());
  RECKON_ASSIGN_OR_RETURN(
      cluster->engine_,
      Engine::Open(cluster->log_, *environment, {.release = release}));
  cluster->engine_->SetObserver(
      [environment](const Change& change) { environment->Observe(change); });
  RECKON_RETURN_IF_ERROR(SeedObjects(*cluster->engine_, objects_).status());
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
