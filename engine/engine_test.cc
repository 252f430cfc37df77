// What recordings of the real server cannot show. tests/conformance has the
// rest.

#include "engine/engine.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "engine/testing/test_cluster.h"
#include "model/event.pb.h"
#include "model/object.h"

namespace reckon {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr char kConfigMap[] = R"({"metadata": {"name": "a"}})";
constexpr char kPod[] =
    R"({"metadata": {"name": "a"}, "spec": {"containers": [{"name": "c", "image": "i"}]}})";

proto::Event LastEvent(const EventLog& log) {
  proto::Event last;
  EXPECT_TRUE(log.Scan(log.head(),
                       [&](const proto::Event& event) {
                         last = event;
                         return true;
                       })
                  .ok());
  return last;
}

std::vector<WatchEvent> Drain(Engine& engine, Watch& watch) {
  std::vector<WatchEvent> all;
  do {
    const std::vector<WatchEvent> events = engine.Poll(watch, 100).value();
    all.insert(all.end(), events.begin(), events.end());
  } while (!watch.ended &&
           watch.resource_version < engine.state().resource_version());
  return all;
}

Watch OpenWatch(TestCluster& cluster, absl::string_view resource) {
  Watch watch;
  EXPECT_TRUE(
      cluster.engine
          ->OpenWatch(cluster.Prepare(Verb::kWatch, resource, ""), watch)
          ->ok());
  return watch;
}

// A log whose disk can be full.
class FillableLog final : public MemoryLog {
 public:
  absl::Status Append(absl::Span<const proto::Event> events) override {
    return full ? absl::ResourceExhaustedError("no space")
                : MemoryLog::Append(events);
  }

  bool full = false;
};

TEST(EngineTest, RefusalsNoOpsAndReadsAreEventsThatMoveNoVersion) {
  TestCluster cluster;
  cluster.Create("configmaps", kConfigMap);
  const uint64_t version = cluster.engine->state().resource_version();
  cluster.Send(Verb::kCreate, "configmaps", "", kConfigMap);
  EXPECT_EQ(LastEvent(cluster.log).refusal().reason(), "AlreadyExists");
  cluster.Send(Verb::kPatch, "configmaps", "a", "{}");
  EXPECT_TRUE(LastEvent(cluster.log).has_unchanged());
  cluster.Send(Verb::kGet, "configmaps", "a");
  EXPECT_EQ(LastEvent(cluster.log).read().as_of(), version);
  EXPECT_EQ(cluster.engine->state().resource_version(), version);
}

TEST(EngineTest, AWriteRecordsWhoAskedAndWhatWasDropped) {
  TestCluster cluster;
  cluster.Create("pods", kPod);
  cluster.Send(
      Verb::kPatch, "pods", "a",
      R"({"metadata": {"labels": {"l": "v"}}, "status": {"phase": "Running"}, "typo": 1})");
  const proto::Event event = LastEvent(cluster.log);
  EXPECT_EQ(event.actor(), "test");
  EXPECT_THAT(event.ask().body(), HasSubstr("Running"));
  EXPECT_THAT(event.ask().dropped_fields(), ElementsAre("typo", "status"));
}

TEST(EngineTest, AWriteThatTheLogRefusesChangesNothingAndReadsGoOn) {
  TestCluster requests;
  FillableLog log;
  const std::unique_ptr<Engine> engine =
      Engine::Open(log, requests.environment).value();
  const Position before = engine->position();
  log.full = true;
  EXPECT_EQ(engine
                ->Handle(requests.Prepare(Verb::kCreate, "configmaps", "",
                                          Json(kConfigMap)))
                .status()
                .code(),
            absl::StatusCode::kResourceExhausted);
  EXPECT_EQ(engine->position(), before);
  EXPECT_EQ(
      engine->Handle(requests.Prepare(Verb::kGet, "namespaces", "default"))
          .value()
          .code,
      200);
  EXPECT_EQ(engine->Handle(requests.Prepare(Verb::kGet, "configmaps", "a"))
                .value()
                .code,
            404);
}

TEST(EngineTest, DeletingAnUnboundPodIsModifiedThenDeleted) {
  TestCluster cluster;
  cluster.Create("pods", kPod);
  Watch watch = OpenWatch(cluster, "pods");
  cluster.Send(Verb::kDelete, "pods", "a");
  std::vector<absl::string_view> types;
  for (const WatchEvent& event : Drain(*cluster.engine, watch))
    types.push_back(event.type_name());
  EXPECT_THAT(types, ElementsAre("ADDED", "MODIFIED", "DELETED"));
}

TEST(EngineTest, AWatcherFarBehindLosesNothing) {
  constexpr int kPatches = 5000;
  TestCluster cluster({.snapshot_interval = 1000});
  Watch watch = OpenWatch(cluster, "configmaps");
  const uint64_t first =
      ResourceVersionOf(cluster.Create("configmaps", kConfigMap));
  for (int i = 0; i < kPatches; ++i)
    cluster.Send(Verb::kPatch, "configmaps", "a",
                 absl::StrCat(R"({"data": {"k": ")", i, "\"}}"));
  const std::vector<WatchEvent> events = Drain(*cluster.engine, watch);
  ASSERT_EQ(events.size(), kPatches + 1);
  for (int i = 1; i <= kPatches; ++i) {
    ASSERT_EQ(ResourceVersionOf(events[i].object), first + i);
    ASSERT_EQ(events[i].object["data"]["k"], absl::StrCat(i - 1));
  }
}

TEST(EngineTest, AForkGoesItsOwnWay) {
  TestCluster cluster;
  cluster.Create("configmaps", kConfigMap);
  MemoryLog copy = cluster.log.Fork();
  const std::unique_ptr<Engine> fork =
      cluster.engine->Fork(copy, cluster.environment);
  EXPECT_EQ(
      fork->Handle(cluster.Prepare(Verb::kDelete, "configmaps", "a"))->code,
      200);
  EXPECT_EQ(cluster.Send(Verb::kGet, "configmaps", "a").code, 200);
  EXPECT_TRUE(MomentAtEvent(copy, copy.head())
                  ->state.Get({"configmaps", "default", "a"})
                  .is_null());
}

TEST(EngineTest, AViewRefusesWritesAndAppendsNothing) {
  TestCluster cluster;
  const uint64_t version =
      ResourceVersionOf(cluster.Create("configmaps", kConfigMap));
  cluster.Send(Verb::kDelete, "configmaps", "a");
  const uint64_t head = cluster.log.head();
  const std::unique_ptr<Engine> view =
      Engine::View(cluster.log, MomentAtVersion(cluster.log, version).value(),
                   cluster.environment);
  EXPECT_EQ(view->Handle(cluster.Prepare(Verb::kGet, "configmaps", "a"))->code,
            200);
  EXPECT_EQ(
      view->Handle(cluster.Prepare(Verb::kDelete, "configmaps", "a"))->code,
      405);
  EXPECT_EQ(cluster.log.head(), head);
}

TEST(EngineTest, WithoutCollectionADependentOutlivesItsOwner) {
  for (const bool collect : {true, false}) {
    TestCluster cluster({.collect = collect});
    cluster.Create(
        "secrets",
        R"({"metadata": {"name": "b", "ownerReferences": [{"apiVersion": "v1", "kind": "ConfigMap", "name": "gone", "uid": "1"}]}})");
    cluster.Settle();
    EXPECT_EQ(cluster.Send(Verb::kGet, "secrets", "b").code,
              collect ? 404 : 200);
  }
}

TEST(EngineTest, ForegroundDeletionBreaksACycleOfOwners) {
  TestCluster cluster;
  const Value objects[] = {
      cluster.Create("configmaps", kConfigMap),
      cluster.Create("configmaps", R"({"metadata": {"name": "b"}})")};
  for (const int i : {0, 1}) {
    const Value reference =
        Json(
            R"({"apiVersion": "v1", "kind": "ConfigMap", "blockOwnerDeletion": true})")
            .With("name", NameOf(objects[i]))
            .With("uid", UidOf(objects[i]));
    cluster.Send(cluster.Prepare(
        Verb::kPatch, "configmaps", NameOf(objects[1 - i]),
        WithMetadata(nullptr, "ownerReferences", Value::Array({reference}))));
  }
  cluster.Send(Verb::kDelete, "configmaps", "a",
               R"({"propagationPolicy": "Foreground"})");
  cluster.Settle();
  EXPECT_EQ(cluster.Send(Verb::kList, "configmaps", "").body["items"],
            Value::Array());
}

TEST(EngineTest, SeedingKeepsIdentityAndStatusAndMakesTheNamespace) {
  TestCluster cluster;
  const Value pod =
      Json(kPod)
          .With("apiVersion", "v1")
          .With("kind", "Pod")
          .With("status", Json(R"({"phase": "Running"})"))
          .With(
              "metadata",
              Json(
                  R"({"name": "a", "namespace": "new", "uid": "u1", "generation": 7, "resourceVersion": "999"})"));
  const Value seeded = cluster.engine->Seed(pod, "test")->body;
  EXPECT_EQ(UidOf(seeded), "u1");
  EXPECT_EQ(GenerationOf(seeded), 7);
  EXPECT_EQ(seeded["status"]["phase"], "Running");
  EXPECT_EQ(ResourceVersionOf(seeded),
            cluster.engine->state().resource_version());
  EXPECT_EQ(cluster.Send(Verb::kGet, "namespaces", "new").code, 200);
}

TEST(EngineTest, WhatNeedsAContainerIsRefusedByName) {
  TestCluster cluster;
  cluster.Create("pods", kPod);
  EXPECT_THAT(
      std::string(
          cluster.Send(Verb::kGet, "pods", "a/exec").status().message()),
      HasSubstr("pods/exec is not implemented"));
}

}  // namespace
}  // namespace reckon
