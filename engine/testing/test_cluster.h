// A cluster in memory with a frozen clock, for tests of the engine.

#ifndef RECKON_ENGINE_TESTING_TEST_CLUSTER_H_
#define RECKON_ENGINE_TESTING_TEST_CLUSTER_H_

#include <memory>
#include <string>

#include "engine/engine.h"
#include "log/memory_log.h"
#include "model/json.h"

namespace reckon {

// Its clock moves only when told to, and its seeds count up.
class FixedEnvironment final : public Environment {
 public:
  absl::Time Now() override { return now; }
  uint64_t Seed(const ObjectKey&) override { return ++seeds_; }

  absl::Time now = absl::FromUnixSeconds(1700000000);

 private:
  uint64_t seeds_ = 0;
};

// A request by the actor "test". `resource` is "pods", "apps/v1/deployments"
// or the like, and `name` may end in "/subresource". A namespaced kind's
// namespace is "default".
struct TestCluster {
  explicit TestCluster(Settings settings = {});

  Request Prepare(Verb verb, absl::string_view resource, absl::string_view name,
                  Value body = nullptr) const;
  // Aborts if the engine itself fails.
  Response Send(const Request& request) {
    return engine->Handle(request).value();
  }
  Response Send(Verb verb, absl::string_view resource, absl::string_view name,
                absl::string_view json = "null") {
    return Send(Prepare(verb, resource, name, Json(json)));
  }
  // Aborts on a refusal too.
  Value Create(absl::string_view resource, absl::string_view json);
  void Settle() { RECKON_CHECK(engine->Settle().ok()); }

  MemoryLog log;
  FixedEnvironment environment;
  std::unique_ptr<Engine> engine;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_TESTING_TEST_CLUSTER_H_
