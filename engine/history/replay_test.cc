// Replay must give the live state, whatever was asked and wherever it starts.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "engine/testing/test_cluster.h"
#include "model/event.pb.h"
#include "model/object.h"

namespace reckon {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr char kWidgets[] = "example.com/v1/widgets";
constexpr char kWidgetDefinition[] = R"({
  "metadata": {"name": "widgets.example.com"},
  "spec": {"group": "example.com", "scope": "Namespaced",
    "names": {"plural": "widgets", "kind": "Widget"},
    "versions": [{"name": "v1", "served": true, "storage": true,
      "subresources": {"status": {}},
      "schema": {"openAPIV3Schema":
        {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}}]}})";

std::string Dump(const State& state) {
  std::string text = absl::StrCat("at ", state.resource_version(), "\n");
  state.ForAll([&](const ObjectKey& key, const Value& object) {
    if (key.ns == "default")
      absl::StrAppend(&text, key.ToString(), " ", ToJson(object), "\n");
  });
  return text;
}

Request RandomRequest(const TestCluster& cluster, Random& random) {
  const auto pick = [&](std::initializer_list<const char*> choices) {
    return choices.begin()[random.Below(choices.size())];
  };
  const absl::string_view resource = pick({"configmaps", "pods", kWidgets});
  const std::string name = pick({"a", "b", "c"});
  const auto request = [&](Verb verb, const std::string& target,
                           absl::string_view json) {
    return cluster.Prepare(verb, resource, target, Json(json));
  };
  switch (random.Below(9)) {
    case 0:
    case 1: {
      Value body = Json(
          resource == kWidgets
              ? R"({"apiVersion": "example.com/v1", "kind": "Widget", "spec": {"list": [1, 2.5]}})"
          : resource == "pods"
              ? R"({"spec": {"containers": [{"name": "c", "image": "i"}]}})"
              : "{}");
      return cluster.Prepare(Verb::kCreate, resource, "",
                             WithMetadata(body, "name", name));
    }
    case 2:
      return request(Verb::kPatch, name,
                     absl::Substitute(R"({"metadata": {"finalizers": $0}})",
                                      pick({"null", R"(["x.io/a"])",
                                            R"(["x.io/b", "x.io/a"])"})));
    case 3: {
      const std::string owner = pick({"a", "b"});
      return request(Verb::kPatch, name,
                     absl::Substitute(R"({"metadata": {"ownerReferences": [
          {"apiVersion": "v1", "kind": "ConfigMap", "name": "$0", "uid": "$1", "blockOwnerDeletion": true}]}})",
                                      owner,
                                      UidOf(cluster.engine->state().Get(
                                          {"configmaps", "default", owner}))));
    }
    case 4:
      return request(Verb::kPatch, name + "/status",
                     absl::Substitute(R"({"status": {"message": "$0"}})",
                                      random.Below(3)));
    case 5:
      return request(
          Verb::kPatch, name,
          absl::Substitute(
              R"({"metadata": {"annotations": {"a/b": "$0"}}, "spec": {"list": $1}})",
              random.Below(3), pick({"null", "[1]", "[0, 1, {\"~\": 2}]"})));
    case 6:
      return request(
          Verb::kDelete, name,
          absl::Substitute(R"({"propagationPolicy": "$0"})",
                           pick({"Background", "Foreground", "Orphan"})));
    case 7:
      return request(
          random.Below(4) == 0 ? Verb::kDeleteCollection : Verb::kList, "",
          "null");
    default:
      return request(Verb::kGet, name, "null");
  }
}

class ReplayTest : public testing::TestWithParam<std::tuple<int, int>> {};

TEST_P(ReplayTest, EqualsTheLiveStateAtEveryResourceVersion) {
  const auto [seed, snapshot_interval] = GetParam();
  TestCluster cluster(
      {.snapshot_interval = static_cast<uint64_t>(snapshot_interval)});
  cluster.Create("apiextensions.k8s.io/v1/customresourcedefinitions",
                 kWidgetDefinition);
  cluster.Settle();

  std::map<uint64_t, std::string> live;
  Random random(seed);
  for (int i = 0; i < 300; ++i) {
    const uint64_t before = cluster.engine->state().resource_version();
    if (const std::vector<BuiltInTask> tasks = cluster.engine->Tasks();
        !tasks.empty() && random.Below(2) == 0) {
      ASSERT_TRUE(
          cluster.engine->RunTask(tasks[random.Below(tasks.size())]).ok());
    } else {
      cluster.Send(RandomRequest(cluster, random));
    }
    for (uint64_t version = before + 1;
         version <= cluster.engine->state().resource_version(); ++version) {
      live[version] = Dump(cluster.engine->StateAt(version).value());
    }
    cluster.environment.now += absl::Seconds(1);
  }

  ASSERT_GT(live.size(), 50);
  EXPECT_EQ(cluster.log.ListSnapshots()->empty(), snapshot_interval == 0);
  EXPECT_EQ(live.rbegin()->second, Dump(cluster.engine->state()));
  for (const auto& [version, expected] : live) {
    ASSERT_EQ(Dump(MomentAtVersion(cluster.log, version).value().state),
              expected);
    ASSERT_EQ(Dump(cluster.engine->StateAt(version).value()), expected);
  }

  // A reopened engine owes the same work, and finishes it the same way.
  MemoryLog copy = cluster.log.Fork();
  const std::unique_ptr<Engine> reopened =
      Engine::Open(copy, cluster.environment).value();
  ASSERT_TRUE(reopened->Settle().ok());
  cluster.Settle();
  EXPECT_EQ(Dump(reopened->state()), Dump(cluster.engine->state()));
}

INSTANTIATE_TEST_SUITE_P(Seeds, ReplayTest,
                         testing::Combine(testing::Range(1, 9),
                                          testing::Values(0, 17)));

TEST(HistoryTest, NoWriteStoresItsVersionOrTheRemovalThatFollowsFromIt) {
  TestCluster cluster;
  const uint64_t first = cluster.log.head() + 1;
  cluster.Create(
      "configmaps",
      R"({"metadata": {"name": "a", "finalizers": ["x.io/f"]}, "data": {"k": "big"}})");
  cluster.Send(Verb::kDelete, "configmaps", "a");
  cluster.Send(Verb::kPatch, "configmaps", "a",
               R"({"metadata": {"finalizers": null}})");
  EXPECT_EQ(cluster.Send(Verb::kGet, "configmaps", "a").code, 404);

  std::vector<std::string> writes;
  ASSERT_TRUE(cluster.log
                  .Scan(first,
                        [&](const proto::Event& event) {
                          if (event.has_write())
                            writes.push_back(event.write().DebugString());
                          return true;
                        })
                  .ok());
  ASSERT_EQ(writes.size(), 3);
  EXPECT_THAT(writes, testing::Each(Not(HasSubstr("resourceVersion"))));
  EXPECT_THAT(writes[2], testing::AllOf(HasSubstr("/metadata/finalizers"),
                                        Not(HasSubstr("big"))));
}

TEST(HistoryTest, ADamagedSnapshotLosesNothing) {
  TestCluster cluster({.snapshot_interval = 1});
  cluster.Create("configmaps", R"({"metadata": {"name": "a"}})");
  const Position last = cluster.log.ListSnapshots()->back();
  ASSERT_TRUE(cluster.log.PutSnapshot(last, "configmaps {").ok());
  EXPECT_EQ(LoadSnapshot(cluster.log, last).status().code(),
            absl::StatusCode::kDataLoss);
  EXPECT_EQ(Dump(MomentAtEvent(cluster.log, last.sequence).value().state),
            Dump(cluster.engine->state()));
}

TEST(HistoryTest, AnEventThatDoesNotFitIsNamedWithTheLastGoodVersion) {
  TestCluster cluster;
  proto::Event event;
  event.set_sequence(cluster.log.head() + 1);
  event.mutable_write()->add_edits()->set_pointer("/spec/missing");
  ASSERT_TRUE(cluster.log.Append({event}).ok());
  EXPECT_THAT(
      std::string(
          MomentAtEvent(cluster.log, event.sequence()).status().message()),
      testing::AllOf(
          HasSubstr(absl::StrCat("event ", event.sequence())),
          HasSubstr(absl::StrCat("last good resourceVersion is ",
                                 cluster.engine->state().resource_version()))));
}

}  // namespace
}  // namespace reckon
