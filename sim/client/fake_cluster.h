// A whole API server for a unit test, with no scheduler and no cache.

#ifndef RECKON_SIM_CLIENT_FAKE_CLUSTER_H_
#define RECKON_SIM_CLIENT_FAKE_CLUSTER_H_

#include <functional>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/engine.h"
#include "log/memory_log.h"
#include "sim/client/client.h"
#include "sim/client/virtual_environment.h"

namespace reckon::sim {

// Each request is answered at once, and the built-in actors then finish their
// work.
class FakeCluster final : private Connection {
 public:
  class Builder {
   public:
    // A deletionTimestamp is accepted only with finalizers.
    Builder& WithObjects(std::vector<Value> objects);
    // Documents and Lists, as `kubectl get -o yaml` prints them.
    Builder& WithYaml(absl::string_view text);
    // "1.35". RECKON_KUBERNETES_VERSION overrides it.
    Builder& WithKubernetesVersion(std::string version) {
      release_.version = std::move(version);
      return *this;
    }
    absl::StatusOr<std::unique_ptr<FakeCluster>> Build() const;

   private:
    std::vector<Value> objects_;
    absl::Status status_;
    ReleaseChoice release_;
  };

  Client client() { return Client(*this); }
  Engine& engine() { return *engine_; }
  const EventLog& log() const { return log_; }

  // Every request that a client has sent, in order.
  const std::vector<Request>& requests() const { return requests_; }
  // `intercept` sees each request first; a refusal is sent in its place.
  void Intercept(std::function<ApiStatus(const Request&)> intercept) {
    intercept_ = std::move(intercept);
  }

 private:
  FakeCluster() = default;

  std::shared_ptr<const Catalog> Discover() override;
  Response Send(Request request) override;
  absl::Time Now() override { return environment_.Now(); }
  void Sleep(absl::Duration duration) override {
    environment_.AdvanceTo(Now() + duration);
  }

  MemoryLog log_;
  VirtualEnvironment environment_{0};
  std::unique_ptr<Engine> engine_;
  std::vector<Request> requests_;
  std::function<ApiStatus(const Request&)> intercept_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_CLIENT_FAKE_CLUSTER_H_
