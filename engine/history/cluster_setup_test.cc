#include "engine/history/cluster_setup.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "engine/catalog.h"
#include "engine/engine.h"
#include "log/memory_log.h"
#include "model/event.pb.h"

namespace reckon {
namespace {

// A new cluster's log, with its first event changed.
MemoryLog NewLog(void (*edit)(proto::Event&)) {
  MemoryLog made;
  EXPECT_TRUE(Engine::Open(made, RealEnvironment()).ok());
  MemoryLog log;
  EXPECT_TRUE(made.Scan(1,
                        [&](proto::Event event) {
                          if (event.sequence() == 1) edit(event);
                          return log.Append({&event, 1}).ok();
                        })
                  .ok());
  return log;
}

TEST(ClusterSetupTest, ANewLogRecordsItsReleaseAndSettings) {
  MemoryLog log;
  ASSERT_TRUE(Engine::Open(log, RealEnvironment(),
                           {.release = *Release::Parse(
                                "1.35", "ContainerStopSignals=true"),
                            .collect = false,
                            .service_cidr = "10.9.0.0/16"})
                  .ok());
  EXPECT_EQ(Engine::Open(log, RealEnvironment())
                .value()
                ->catalog()
                ->release()
                .minor(),
            35);
  const ClusterSetup setup = ReadSetup(log).value();
  EXPECT_EQ(setup.release.ToString(), "1.35 with ContainerStopSignals=true");
  const Settings settings = setup.settings.value_or(Settings());
  EXPECT_FALSE(settings.collect);
  EXPECT_TRUE(settings.authorize);
  EXPECT_EQ(settings.service_cidr, "10.9.0.0/16");
  EXPECT_THAT(settings.disabled_admission_plugins,
              ::testing::ElementsAre("ServiceAccount"));
}

TEST(ClusterSetupTest, ALogThatRecordsNothingIsOfTheFirstRelease) {
  MemoryLog log = NewLog([](proto::Event& event) { event.clear_setup(); });
  EXPECT_EQ(ReadSetup(log)->release.version(), "1.34");
  EXPECT_FALSE(ReadSetup(log)->settings.has_value());
  EXPECT_TRUE(Engine::Open(log, RealEnvironment()).ok());
}

TEST(ClusterSetupTest, ALogOfAnotherReleaseIsNotWrittenByTheWrongRules) {
  MemoryLog log = NewLog([](proto::Event& event) {
    event.mutable_setup()->set_kubernetes_release("1.99");
  });
  EXPECT_THAT(
      std::string(Engine::Open(log, RealEnvironment()).status().message()),
      ::testing::HasSubstr("Kubernetes 1.99"));
}

}  // namespace
}  // namespace reckon
