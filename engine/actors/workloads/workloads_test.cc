// What depends on time or on failing Pods. tests/workloads compares the rest
// with kube-controller-manager.

#include "engine/actors/workloads/workloads.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/substitute.h"
#include "engine/testing/test_cluster.h"
#include "model/event.pb.h"
#include "model/object.h"

namespace reckon {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr char kDeployments[] = "apps/v1/deployments";
constexpr char kStatefulSets[] = "apps/v1/statefulsets";
constexpr char kJobs[] = "batch/v1/jobs";
constexpr char kBrokenImage[] =
    R"({"spec": {"template": {"spec": {"containers": [{"name": "c", "image": "broken"}]}}}})";

std::string Workload(absl::string_view spec) {
  return absl::Substitute(
      R"({"metadata": {"name": "a"}, "spec": {$0, "selector": {"matchLabels": {"l": "v"}},
      "template": {"metadata": {"labels": {"l": "v"}}, "spec": {"containers": [{"name": "c", "image": "good"}]}}}})",
      spec);
}

std::string Job(absl::string_view spec, absl::string_view image) {
  return absl::Substitute(R"({"metadata": {"name": "a"}, "spec": {$0,
      "template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "c", "image": "$1"}]}}}})",
                          spec, image);
}

// Runs the models in an order that the parameter seeds.
class WorkloadsTest : public testing::TestWithParam<int> {
 protected:
  WorkloadsTest() {
    cluster_.engine->SetObserver(
        [this](const Change& change) { workloads_.Observe(change); });
  }

  // Calls `check` after every request. No request of a model may be refused.
  void RunFor(
      absl::Duration duration, const std::function<void()>& check = [] {}) {
    absl::Time& now = cluster_.environment.now;
    const absl::Time end = now + duration;
    const uint64_t first = cluster_.log.head() + 1;
    for (int steps = 0;; ++steps) {
      ASSERT_LT(steps, 2000);
      cluster_.Settle();
      const std::vector<Workloads::Task> tasks =
          workloads_.Tasks(*cluster_.engine, now);
      if (!tasks.empty()) {
        ASSERT_TRUE(
            workloads_
                .Run(tasks[random_.Below(tasks.size())], *cluster_.engine, now)
                .ok());
        check();
      } else if (now == end) {
        break;
      } else {
        now = std::min(end, workloads_.NextWake().value_or(end));
      }
    }
    ASSERT_TRUE(cluster_.log
                    .Scan(first,
                          [](const proto::Event& event) {
                            EXPECT_TRUE(event.has_write())
                                << event.ShortDebugString();
                            return event.has_write();
                          })
                    .ok());
  }

  Value Get(absl::string_view resource, absl::string_view name = "a") {
    return Read(Verb::kGet, resource, name);
  }
  Value Read(Verb verb, absl::string_view resource, absl::string_view name) {
    return cluster_.engine
        ->Read(cluster_.Prepare(verb, resource, name), cluster_.engine->state())
        .body;
  }

  std::vector<std::string> Names(absl::string_view resource,
                                 bool only_ready = false) {
    std::vector<std::string> names;
    const Value list = Read(Verb::kList, resource, "");
    for (const Value& object : list["items"].items()) {
      if (!only_ready || (!IsDeleting(object) &&
                          ConditionOf(object, "Ready")["status"] == "True"))
        names.emplace_back(NameOf(object));
    }
    return names;
  }

  TestCluster cluster_;
  Random random_{static_cast<uint64_t>(GetParam())};
  Workloads workloads_{WorkloadConfig::Parse(Json(R"({"nodes": 2, "pods": [
      {"image": "broken", "outcome": "fail"}, {"image": "slow", "endAfter": "1h"},
      {"startAfter": "2s", "readyAfter": "3s", "endAfter": "10s"}]})"))
                           .value(),
                       cluster_.engine->state()};
};

TEST_P(WorkloadsTest, PodsBecomeReadyWhenTheConfigurationSays) {
  cluster_.Create(kDeployments,
                  Workload(R"("replicas": 2, "minReadySeconds": 10)"));
  RunFor(absl::Seconds(4));
  EXPECT_EQ(Names("pods", true).size(), 0);
  RunFor(absl::Seconds(1));
  EXPECT_EQ(Get(kDeployments)["status"]["readyReplicas"], 2);
  EXPECT_EQ(ConditionOf(Get(kDeployments), "Available")["status"], "False");
  RunFor(absl::Seconds(10));
  EXPECT_EQ(ConditionOf(Get(kDeployments), "Progressing")["reason"],
            "NewReplicaSetAvailable");
  EXPECT_EQ(workloads_.NextWake(), std::nullopt);
}

TEST_P(WorkloadsTest, ARolloutKeepsItsAvailabilityAndABrokenOneTimesOut) {
  cluster_.Create(kDeployments, Workload(R"("replicas": 4)"));
  RunFor(absl::Minutes(1));
  const auto keeps_three = [&] { ASSERT_GE(Names("pods", true).size(), 3); };
  cluster_.Send(
      Verb::kPatch, kDeployments, "a",
      R"({"spec": {"template": {"metadata": {"labels": {"v": "2"}}}}})");
  RunFor(absl::Minutes(1), keeps_three);
  EXPECT_EQ(Get(kDeployments)["status"]["updatedReplicas"], 4);
  cluster_.Send(Verb::kPatch, kDeployments, "a", kBrokenImage);
  RunFor(absl::Minutes(11), keeps_three);
  EXPECT_EQ(ConditionOf(Get(kDeployments), "Progressing")["reason"],
            "ProgressDeadlineExceeded");
}

TEST_P(WorkloadsTest, AStatefulSetGoesInOrderAndStopsAtABrokenMember) {
  cluster_.Create(
      kStatefulSets,
      Workload(
          R"("replicas": 3, "volumeClaimTemplates": [{"metadata": {"name": "d"},
      "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}}])"));
  RunFor(absl::Seconds(6));
  EXPECT_THAT(Names("pods"), ElementsAre("a-0", "a-1"));
  RunFor(absl::Minutes(1));
  cluster_.Send(Verb::kPatch, kStatefulSets, "a", kBrokenImage);
  RunFor(absl::Minutes(1));
  EXPECT_THAT(Names("pods", true), ElementsAre("a-0", "a-1"));

  cluster_.Send(Verb::kDelete, kStatefulSets, "a");
  cluster_.Send(Verb::kDelete, "persistentvolumeclaims", "d-a-2");
  RunFor(absl::Minutes(1));
  EXPECT_THAT(Names("persistentvolumeclaims"), ElementsAre("d-a-0", "d-a-1"));
  EXPECT_EQ(Names("persistentvolumes").size(), 2);
}

TEST_P(WorkloadsTest, ADaemonSetHasAPodOnEachNode) {
  cluster_.Create("apps/v1/daemonsets", Workload(R"("minReadySeconds": 0)"));
  RunFor(absl::Minutes(1));
  EXPECT_EQ(Get("apps/v1/daemonsets")["status"]["numberReady"], 2);
}

TEST_P(WorkloadsTest, AJobBacksOffAndFailsAtItsLimit) {
  cluster_.Create(kJobs, Job(R"("backoffLimit": 2)", "broken"));
  RunFor(absl::Seconds(20));
  EXPECT_EQ(Get(kJobs)["status"]["failed"], 2);
  RunFor(absl::Minutes(1));
  EXPECT_EQ(Get(kJobs)["status"]["failed"], 3);
  EXPECT_EQ(ConditionOf(Get(kJobs), "Failed")["reason"],
            "BackoffLimitExceeded");
}

TEST_P(WorkloadsTest, AJobEndsAtItsDeadlineAndGoesAfterItsTimeToLive) {
  cluster_.Create(
      kJobs,
      Job(R"("activeDeadlineSeconds": 30, "ttlSecondsAfterFinished": 60)",
          "slow"));
  RunFor(absl::Minutes(1));
  EXPECT_EQ(ConditionOf(Get(kJobs), "Failed")["reason"], "DeadlineExceeded");
  RunFor(absl::Minutes(1));
  EXPECT_THAT(Names(kJobs), ElementsAre());
  EXPECT_THAT(Names("pods"), ElementsAre());
}

INSTANTIATE_TEST_SUITE_P(Orders, WorkloadsTest, testing::Range(1, 6));

TEST(WorkloadConfigTest, NamesWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"node": 1})", "workloads.node: expected nodes, pods or"},
      {R"({"controllers": "no"})",
       "workloads.controllers: expected true or false"},
      {R"({"pods": [{}, {"readyAfter": 5}]})",
       "workloads.pods[1].readyAfter: expected a duration"},
      {R"({"pods": [{"outcome": "explode"}]})",
       "expected one of run, unready"}};
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(
        std::string(WorkloadConfig::Parse(Json(text)).status().message()),
        HasSubstr(message));
  }
}

}  // namespace
}  // namespace reckon
