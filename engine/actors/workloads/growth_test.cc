// At ten times the size, the models do about ten times the work.

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "engine/actors/workloads/workloads.h"
#include "engine/testing/test_cluster.h"
#include "engine/testing/work_counter.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr char kDeploymentsApi[] = "apps/v1/deployments";
constexpr char kStatefulSetsApi[] = "apps/v1/statefulsets";
constexpr char kDaemonSetsApi[] = "apps/v1/daemonsets";
constexpr char kJobsApi[] = "batch/v1/jobs";
constexpr char kNewTemplate[] =
    R"({"spec": {"template": {"metadata": {"labels": {"v": "2"}}}}})";
constexpr char kClaimSpec[] =
    R"({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}})";

// Runs the models as `reckon serve` does: all that are due, round after round.
class Cluster : public TestCluster {
 public:
  explicit Cluster(int nodes = 2)
      : workloads_(
            WorkloadConfig::Parse(
                Json(R"({"pods": [{"readyAfter": "1s", "stopAfter": "1s"}]})")
                    .With("nodes", nodes))
                .value(),
            engine->state()) {
    engine->SetObserver(
        [this](const Change& change) { workloads_.Observe(change); });
  }

  void Run() {
    while (true) {
      Settle();
      const auto tasks = workloads_.Tasks(*engine, environment.now);
      for (const Workloads::Task& task : tasks)
        ASSERT_TRUE(workloads_.Run(task, *engine, environment.now).ok());
      if (!tasks.empty()) continue;
      if (!workloads_.NextWake().has_value()) return;
      environment.now = *workloads_.NextWake();
    }
  }

  void Start(absl::string_view api, absl::string_view name,
             absl::string_view spec) {
    Create(
        api,
        absl::Substitute(
            R"({"metadata": {"name": "$0"}, "spec": {$1, "selector": {"matchLabels": {"app": "$0"}},
        "template": {"metadata": {"labels": {"app": "$0"}}, "spec": {"containers": [{"name": "c", "image": "i"}]}}}})",
            name, spec));
    Run();
  }

  void Patch(absl::string_view api, absl::string_view name,
             absl::string_view patch) {
    ASSERT_TRUE(Send(Verb::kPatch, api, name, patch).ok());
    Run();
  }

  void Delete(absl::string_view api, absl::string_view name) {
    ASSERT_TRUE(
        Send(Verb::kDelete, api, name, R"({"propagationPolicy": "Foreground"})")
            .ok());
    Run();
  }

  Value Status(absl::string_view api, absl::string_view name = "a") {
    return Send(Verb::kGet, api, name).body["status"];
  }
  size_t Count(absl::string_view resource) const {
    return engine->state().collection(resource).size();
  }

 private:
  Workloads workloads_;
};

// A scan for each Pod costs little beside a write, so it takes this many Pods
// to show. Making the cluster is left out, as it would hide growth.
void ExpectLinear(const std::function<void(Cluster&, int)>& story,
                  bool node_for_each = false) {
  const auto work = [&](int size) {
    Cluster cluster(node_for_each ? size : 2);
    return WorkOf([&] { story(cluster, size); });
  };
  const int64_t small = work(40);
  EXPECT_LT(work(400), 11 * small);
}

TEST(WorkloadGrowthTest, ADeploymentStartsRollsShrinksAndGoes) {
  for (const char* strategy :
       {R"({"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}})",
        R"({"type": "Recreate"})"}) {
    ExpectLinear([&](Cluster& cluster, int size) {
      cluster.Start(kDeploymentsApi, "a",
                    absl::StrCat(R"("minReadySeconds": 2, "replicas": )", size,
                                 R"(, "strategy": )", strategy));
      cluster.Patch(kDeploymentsApi, "a", kNewTemplate);
      EXPECT_EQ(cluster.Status(kDeploymentsApi)["updatedReplicas"], size);
      EXPECT_EQ(cluster.Status(kDeploymentsApi)["availableReplicas"], size);
      cluster.Patch(
          kDeploymentsApi, "a",
          absl::Substitute(R"({"spec": {"replicas": $0}})", size / 2));
      EXPECT_EQ(cluster.Count("pods"), size / 2);
      cluster.Delete(kDeploymentsApi, "a");
      EXPECT_EQ(cluster.Count("pods"), 0);
    });
  }
}

TEST(WorkloadGrowthTest, AStatefulSetWithClaimsStartsRollsAndShrinks) {
  for (const char* policy : {"OrderedReady", "Parallel"}) {
    ExpectLinear([&](Cluster& cluster, int size) {
      cluster.Start(kStatefulSetsApi, "a",
                    absl::Substitute(
                        R"("replicas": $0, "podManagementPolicy": "$1",
              "persistentVolumeClaimRetentionPolicy": {"whenScaled": "Delete"},
              "volumeClaimTemplates": [{"metadata": {"name": "d"}, "spec": $2}])",
                        size, policy, kClaimSpec));
      cluster.Patch(kStatefulSetsApi, "a", kNewTemplate);
      EXPECT_EQ(cluster.Status(kStatefulSetsApi)["updatedReplicas"], size);
      EXPECT_EQ(cluster.Status(kStatefulSetsApi)["readyReplicas"], size);
      cluster.Patch(kStatefulSetsApi, "a", R"({"spec": {"replicas": 1}})");
      EXPECT_EQ(cluster.Count("persistentvolumes"), 1);
    });
  }
}

TEST(WorkloadGrowthTest, ADaemonSetStartsAndRollsOnEveryNode) {
  ExpectLinear(
      [](Cluster& cluster, int size) {
        cluster.Start(kDaemonSetsApi, "a", R"("minReadySeconds": 0)");
        cluster.Patch(kDaemonSetsApi, "a", kNewTemplate);
        EXPECT_EQ(cluster.Status(kDaemonSetsApi)["updatedNumberScheduled"],
                  size);
        EXPECT_EQ(cluster.Status(kDaemonSetsApi)["numberAvailable"], size);
      },
      /*node_for_each=*/true);
}

TEST(WorkloadGrowthTest, AJobCountsPodsThatEndTogetherOrInTurn) {
  for (const char* mode : {"NonIndexed", "Indexed"}) {
    for (const bool together : {true, false}) {
      ExpectLinear([&](Cluster& cluster, int size) {
        cluster.Create(
            kJobsApi,
            absl::Substitute(
                R"({"metadata": {"name": "a"}, "spec": {"completions": $0, "parallelism": $1, "completionMode": "$2",
                "template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "c", "image": "i"}]}}}})",
                size * 2, together ? size * 2 : 1, mode));
        cluster.Run();
        EXPECT_EQ(cluster.Status(kJobsApi)["succeeded"], size * 2);
        EXPECT_EQ(cluster.Count("pods"), size * 2);
        EXPECT_TRUE(cluster.Status(kJobsApi).Has("completionTime"));
      });
    }
  }
}

TEST(WorkloadGrowthTest, ManySmallWorkloadsAndBarePodsShareANamespace) {
  ExpectLinear([](Cluster& cluster, int size) {
    for (int i = 0; i < size; ++i) {
      cluster.Start(kDeploymentsApi, absl::StrCat("d", i), R"("replicas": 1)");
      cluster.Start(kStatefulSetsApi, absl::StrCat("s", i), R"("replicas": 1)");
      cluster.Create(
          "pods",
          R"({"metadata": {"generateName": "p"}, "spec": {"containers": [{"name": "c", "image": "i"}]}})");
    }
    for (int i = 0; i < size; ++i)
      cluster.Delete(kDeploymentsApi, absl::StrCat("d", i));
    EXPECT_EQ(cluster.Count("pods"), 2 * size);
  });
}

}  // namespace
}  // namespace reckon
