// A simulation test as another workspace writes one.

#include "sim/testing.h"

namespace reckon::sim {
namespace {

// Keeps a ConfigMap beside each Secret.
Result Reconcile(const Client& client, const NamespacedName& name) {
  const ApiStatusOr<Value> secret = client.Get(kSecret, name);
  if (!secret.ok()) return IgnoreNotFound(secret.status());
  Value mirror = WithController(kConfigMap.New(name), *secret);
  return client.Apply(mirror);
}

TEST(Mirror, SurvivesItsSecretsWholeLife) {
  const Value secret = kSecret.New({"default", "a"});
  const Scenario scenario = {
      .steps = {Step::Apply(secret), Step::Delete(secret)}};
  const Controllers controllers([](Manager& manager) {
    manager.NewController("mirror")
        .For(kSecret)
        .Owns(kConfigMap)
        .Complete(Reconcile);
  });
  EXPECT_TRUE(Survives(scenario, controllers, {.seeds = 100}));
}

}  // namespace
}  // namespace reckon::sim
