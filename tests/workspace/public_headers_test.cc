// Includes each header of each public target, and calls what the docs name.

#include <gtest/gtest.h>

#include "engine/kind.h"
#include "engine/state.h"
#include "log/open_log.h"
#include "model/builtin/release.h"
#include "model/builtin/table.h"
#include "model/cel/expression.h"
#include "model/fields/field_manager.h"
#include "model/json.h"
#include "model/object.h"
#include "model/patch/json_patch.h"
#include "model/patch/merge_patch.h"
#include "model/patch/strategic_patch.h"
#include "model/random.h"
#include "model/readiness/readiness.h"
#include "model/schema.h"
#include "model/value.h"
#include "sim/client/client.h"
#include "sim/client/fake_cluster.h"
#include "sim/client/helpers.h"
#include "sim/client/names.h"
#include "sim/client/outside.h"
#include "sim/controller/controllers.h"
#include "sim/controller/manager.h"
#include "sim/driver.h"
#include "sim/scenario.h"
#include "sim/search/replay.h"
#include "sim/search/report.h"
#include "sim/search/saved_logs.h"
#include "sim/search/search.h"
#include "sim/search/simulator.h"
#include "sim/search_main.h"
#include "sim/testing.h"

namespace reckon::sim {
namespace {

TEST(PublicHeaders, ModelWorksOnPlainValues) {
  const Value config = ApplyMergePatch(kConfigMap.New({"default", "a"}),
                                       Json(R"({"data": {"size": "2"}})"));
  EXPECT_EQ(ReadinessOf(config).verdict, Verdict::kCurrent);
  EXPECT_TRUE(cel::Expression::Compile("object.data.size == '2'", {"object"})
                  ->Test({config})
                  .value());
}

TEST(PublicHeaders, AFakeClusterGivesObjectsTheServersDefaults) {
  const auto cluster = FakeCluster::Builder()
                           .WithObjects({kSecret.New({"default", "a"})})
                           .Build()
                           .value();
  EXPECT_EQ((*cluster->client().Get(kSecret, {"default", "a"}))["type"],
            "Opaque");
}

}  // namespace
}  // namespace reckon::sim
