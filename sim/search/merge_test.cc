#include "sim/search/merge.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

#include "model/json.h"

namespace reckon::sim {
namespace {

using ::testing::HasSubstr;

Value ShardWith(int index, absl::string_view fields = "{}") {
  Value report =
      Json(R"({"scenario": "s", "schedules": 5, "fired": {"lag": 2},
    "findings": [], "coverage": {"steps": [{"step": 0, "tried": 1}]}})")
          .With("shard", Value::Object({{"index", index}, {"count", 2}}));
  const Value own = Json(fields);
  for (const auto& [name, value] : own.members()) {
    report = name == "findings"
                 ? report.With("findings", value)
                 : report.WithPath({"coverage", name.as_string()}, value);
  }
  return report;
}

Value Merged(absl::string_view first, absl::string_view second) {
  return MergeReports({ShardWith(1, second), ShardWith(0, first)})
      .value()
      .at(0);
}

TEST(Merge, AddsCountsAndKeepsWhatNoShardMatchedOrUsed) {
  const Value merged = Merged(
      R"({"unmatched": ["a", "b"], "unusedPermissions": ["jobs: get", "pods: get, list"],
          "variants": [{"kind": "edit", "schedules": 2, "refusals": {"1": true, "2": false}}]})",
      R"({"unmatched": ["b"], "unusedPermissions": ["pods: list, watch"],
          "variants": [{"kind": "edit", "schedules": 3, "refusals": {"1": true, "3": false}}]})");
  EXPECT_EQ(merged["passed"], true);
  EXPECT_EQ(merged["schedules"], 10);
  EXPECT_EQ(merged["fired"]["lag"], 4);
  const Value& coverage = merged["coverage"];
  EXPECT_EQ(coverage["steps"].item(0)["tried"], 2);
  EXPECT_EQ(coverage["unmatched"], Json(R"(["b"])"));
  EXPECT_EQ(coverage["unusedPermissions"], Json(R"(["pods: list"])"));
  EXPECT_EQ(
      coverage["variants"].item(0).Without("refusals"),
      Json(R"({"kind": "edit", "schedules": 5, "tried": 3, "refused": 1})"));
}

TEST(Merge, TellsEachCauseOnceFromItsFirstSeedAtItsMostSevere) {
  const Value merged = Merged(
      R"({"findings": [{"cause": "plain", "level": "warning", "seed": 0, "schedules": 1},
                       {"cause": "race", "level": "warning", "seed": 2, "schedules": 3}]})",
      R"({"findings": [{"cause": "race", "level": "failure", "seed": 7, "schedules": 4},
                       {"cause": "plain", "level": "warning", "seed": 0, "schedules": 1}]})");
  EXPECT_EQ(merged["passed"], false);
  ASSERT_EQ(merged["findings"].size(), 2);
  EXPECT_EQ(merged["findings"].item(0)["seed"], 7);
  EXPECT_EQ(merged["findings"].item(0)["schedules"], 7);
  EXPECT_EQ(merged["findings"].item(1)["schedules"], 1);
}

TEST(Merge, AnEffectInOneShardRefutesNoneInAnother) {
  const Value merged = Merged(
      R"({"findings": [{"name": "NO-EFFECT/a", "level": "warning"}],
          "fields": [{"field": "a", "outcome": "no-effect"}]})",
      R"({"fields": [{"field": "a", "outcome": "effect"}]})");
  EXPECT_TRUE(merged["findings"].empty());
}

TEST(Merge, AMissingShardIsNoPassAndARepeatedOneIsRefused) {
  const Value lacking = MergeReports({ShardWith(0)}).value().at(0);
  EXPECT_EQ(lacking["passed"], false);
  EXPECT_THAT(ToJson(lacking["notes"]), HasSubstr("without one is 1/2"));
  EXPECT_EQ(MergeReports({ShardWith(1), ShardWith(1)}).status().message(),
            R"(the reports of "s" have shard 1/2 twice)");
  EXPECT_EQ(
      MergeReports({ShardWith(1), ShardWith(1).With("test", "t")})->size(), 2);
}

}  // namespace
}  // namespace reckon::sim
