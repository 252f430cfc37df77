// What depends on time or on failing Pods. tests/workloads compares the rest
// with kube-controller-manager.

#include "engine/actors/workloads/workloads.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "engine/kinds/cron.h"
#include "engine/testing/test_cluster.h"
#include "model/base/timestamp.h"
#include "model/event.pb.h"
#include "model/object.h"

namespace reckon {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr char kDeploymentsApi[] = "apps/v1/deployments";
constexpr char kStatefulSetsApi[] = "apps/v1/statefulsets";
constexpr char kJobsApi[] = "batch/v1/jobs";
constexpr char kCronJobsApi[] = "batch/v1/cronjobs";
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

// `spec` and `container` are more members, each with a comma after it.
std::string Pod(absl::string_view name, absl::string_view spec = "",
                absl::string_view container = "") {
  return absl::Substitute(R"({"metadata": {"name": "$0", "labels": {"l": "v"}},
      "spec": {$1 "containers": [{$2 "name": "c", "image": "good"}]}})",
                          name, spec, container);
}

std::string Affinity(absl::string_view type, absl::string_view label,
                     absl::string_view value = "v") {
  return absl::Substitute(
      R"("affinity": {"$0": {"requiredDuringSchedulingIgnoredDuringExecution": [
      {"topologyKey": "$1", "labelSelector": {"matchLabels": {"l": "$2"}}}]}},)",
      type, label, value);
}

std::string CronJob(absl::string_view spec, absl::string_view image) {
  return absl::Substitute(
      R"({"metadata": {"name": "a"}, "spec": {$0, "jobTemplate": {"spec": {"template":
      {"spec": {"restartPolicy": "Never", "containers": [{"name": "c", "image": "$1"}]}}}}}})",
      spec, image);
}

// Runs the models in an order that the parameter seeds.
class WorkloadsTest : public testing::TestWithParam<int> {
 protected:
  WorkloadsTest() {
    cluster_.engine->SetObserver(
        [this](const Change& change) { workloads_.Observe(change); });
  }

  void Configure(absl::string_view config) {
    workloads_ = Workloads(WorkloadConfig::Parse(Json(config)).value(),
                           cluster_.engine->state());
  }

  // Calls `check` after every request. No request of a model may be refused,
  // unless `refusals_` is set to count them.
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
                          [&](const proto::Event& event) {
                            if (refusals_ && event.has_refusal())
                              return ++*refusals_ > 0;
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

  Value Status(absl::string_view pod) { return Get("pods", pod)["status"]; }

  std::optional<int> refusals_;
  TestCluster cluster_{SettingsFor({}, {})};
  Random random_{static_cast<uint64_t>(GetParam())};
  Workloads workloads_{WorkloadConfig::Parse(Json(R"({"nodes": 2, "pods": [
      {"image": "broken", "outcome": "fail", "exitCode": 3}, {"image": "slow", "endAfter": "1h"},
      {"startAfter": "2s", "readyAfter": "3s", "endAfter": "10s"}]})"))
                           .value(),
                       cluster_.engine->state()};
};

TEST_P(WorkloadsTest, PodsBecomeReadyWhenTheConfigurationSays) {
  cluster_.Create(kDeploymentsApi,
                  Workload(R"("replicas": 2, "minReadySeconds": 10)"));
  RunFor(absl::Seconds(4));
  EXPECT_EQ(Names("pods", true).size(), 0);
  RunFor(absl::Seconds(1));
  EXPECT_EQ(Get(kDeploymentsApi)["status"]["readyReplicas"], 2);
  EXPECT_EQ(ConditionOf(Get(kDeploymentsApi), "Available")["status"], "False");
  RunFor(absl::Seconds(10));
  EXPECT_EQ(ConditionOf(Get(kDeploymentsApi), "Progressing")["reason"],
            "NewReplicaSetAvailable");
  EXPECT_EQ(workloads_.NextWake(), std::nullopt);
}

TEST_P(WorkloadsTest, ARolloutKeepsItsAvailabilityAndABrokenOneTimesOut) {
  cluster_.Create(kDeploymentsApi, Workload(R"("replicas": 4)"));
  RunFor(absl::Minutes(1));
  const auto keeps_three = [&] { ASSERT_GE(Names("pods", true).size(), 3); };
  cluster_.Send(
      Verb::kPatch, kDeploymentsApi, "a",
      R"({"spec": {"template": {"metadata": {"labels": {"v": "2"}}}}})");
  RunFor(absl::Minutes(1), keeps_three);
  EXPECT_EQ(Get(kDeploymentsApi)["status"]["updatedReplicas"], 4);
  cluster_.Send(Verb::kPatch, kDeploymentsApi, "a", kBrokenImage);
  RunFor(absl::Minutes(11), keeps_three);
  EXPECT_EQ(ConditionOf(Get(kDeploymentsApi), "Progressing")["reason"],
            "ProgressDeadlineExceeded");
}

TEST_P(WorkloadsTest, AStatefulSetGoesInOrderAndStopsAtABrokenMember) {
  cluster_.Create(
      kStatefulSetsApi,
      Workload(
          R"("replicas": 3, "volumeClaimTemplates": [{"metadata": {"name": "d"},
      "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}}])"));
  RunFor(absl::Seconds(6));
  EXPECT_THAT(Names("pods"), ElementsAre("a-0", "a-1"));
  RunFor(absl::Minutes(1));
  cluster_.Send(Verb::kPatch, kStatefulSetsApi, "a", kBrokenImage);
  RunFor(absl::Minutes(1));
  EXPECT_THAT(Names("pods", true), ElementsAre("a-0", "a-1"));

  cluster_.Send(Verb::kDelete, kStatefulSetsApi, "a");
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
  cluster_.Create(kJobsApi, Job(R"("backoffLimit": 2)", "broken"));
  RunFor(absl::Seconds(20));
  EXPECT_EQ(Get(kJobsApi)["status"]["failed"], 2);
  RunFor(absl::Minutes(1));
  EXPECT_EQ(Get(kJobsApi)["status"]["failed"], 3);
  EXPECT_EQ(ConditionOf(Get(kJobsApi), "Failed")["reason"],
            "BackoffLimitExceeded");
}

TEST_P(WorkloadsTest, AJobEndsAtItsDeadlineAndGoesAfterItsTimeToLive) {
  cluster_.Create(
      kJobsApi,
      Job(R"("activeDeadlineSeconds": 30, "ttlSecondsAfterFinished": 60)",
          "slow"));
  RunFor(absl::Minutes(1));
  EXPECT_EQ(ConditionOf(Get(kJobsApi), "Failed")["reason"], "DeadlineExceeded");
  RunFor(absl::Minutes(1));
  EXPECT_THAT(Names(kJobsApi), ElementsAre());
  EXPECT_THAT(Names("pods"), ElementsAre());
}

TEST_P(WorkloadsTest, ADeletedPodEndsBeforeItGoes) {
  Configure(
      R"({"pods": [{"name": "stubborn", "stopAfter": "1h"}, {"stopAfter": "5s", "endAfter": "1h"}]})");
  cluster_.Create("pods", Pod("server"));
  cluster_.Create("pods", Pod("stubborn"));
  cluster_.Create("pods", Pod("task", R"("restartPolicy": "Never",)"));
  cluster_.Create("pods",
                  Pod("unplaced", R"("nodeSelector": {"no": "such"},)"));
  RunFor(absl::Seconds(1));
  for (const std::string& name : Names("pods")) {
    cluster_.Send(Verb::kPatch, "pods", name,
                  R"({"metadata": {"finalizers": ["a.b/c"]}})");
    cluster_.Send(Verb::kDelete, "pods", name);
  }
  RunFor(absl::Seconds(5));
  EXPECT_EQ(Status("server")["phase"], "Succeeded");
  EXPECT_FALSE(ConditionHolds(Get("pods", "server"), "Ready"));
  EXPECT_EQ(Status("task")["phase"], "Failed");
  EXPECT_EQ(Status("unplaced")["phase"], "Failed");
  EXPECT_EQ(Status("stubborn")["phase"], "Running");
  RunFor(absl::Seconds(25));
  EXPECT_EQ(Status("stubborn")["containerStatuses"].item(
                0)["state"]["terminated"]["exitCode"],
            137);
  for (const std::string& name : Names("pods"))
    cluster_.Send(Verb::kPatch, "pods", name,
                  R"({"metadata": {"finalizers": null}})");
  EXPECT_THAT(Names("pods"), ElementsAre());
}

TEST_P(WorkloadsTest, NodesAreUsableAndTheirPodsGoWithThem) {
  RunFor(absl::Seconds(1));
  const Value node = Get("nodes", "node-2");
  EXPECT_FALSE(node["spec"].Has("taints"));
  EXPECT_EQ(LabelsOf(node)["topology.kubernetes.io/zone"], "zone-b");
  cluster_.Create("pods", Pod("a", R"("nodeName": "node-2",)"));
  cluster_.Create("pods", Pod("elsewhere", R"("nodeName": "unknown",)"));
  for (const char* name : {"a", "elsewhere"})
    cluster_.Send(Verb::kPatch, "pods", name,
                  R"({"metadata": {"labels": null}})");
  cluster_.Create("apps/v1/daemonsets", Workload(R"("minReadySeconds": 0)"));
  RunFor(absl::Minutes(1));
  const Value status = Status("a");
  EXPECT_EQ(status["hostIP"], node["status"]["addresses"].item(0)["address"]);
  EXPECT_EQ(status["observedGeneration"], 1);
  EXPECT_THAT(status["containerStatuses"].item(0)["imageID"].copy_string(),
              testing::MatchesRegex("good@sha256:[0-9a-f]{64}"));
  cluster_.Send(Verb::kDelete, "nodes", "node-2");
  RunFor(absl::Minutes(1));
  EXPECT_THAT(Names("pods", true),
              ElementsAre(HasSubstr("a-"), HasSubstr("a-"), "elsewhere"));
}

TEST_P(WorkloadsTest, APodWaitsForItsConfigMapAndSecret) {
  cluster_.Create(
      "pods",
      Pod("a", R"("volumes": [{"name": "v", "configMap": {"name": "files"}},
      {"name": "w", "secret": {"secretName": "extra", "optional": true}}],)",
          R"("env": [{"name": "E", "valueFrom": {"secretKeyRef": {"name": "login", "key": "k"}}}],)"));
  const auto waiting = [&] {
    RunFor(absl::Minutes(1));
    return Status("a")["containerStatuses"].item(0)["state"]["waiting"];
  };
  EXPECT_EQ(waiting()["reason"], "ContainerCreating");
  cluster_.Create("configmaps", R"({"metadata": {"name": "files"}})");
  EXPECT_EQ(waiting()["reason"], "CreateContainerConfigError");
  cluster_.Create("secrets", R"({"metadata": {"name": "login"}})");
  EXPECT_EQ(waiting()["message"],
            "couldn't find key k in Secret default/login");
  cluster_.Send(Verb::kPatch, "secrets", "login",
                R"({"stringData": {"k": "x"}})");
  RunFor(absl::Seconds(2));
  EXPECT_THAT(Names("pods", true), ElementsAre());
  RunFor(absl::Seconds(1));
  cluster_.Send(Verb::kDelete, "secrets", "login");
  RunFor(absl::Minutes(1));
  EXPECT_THAT(Names("pods", true), ElementsAre("a"));
}

TEST_P(WorkloadsTest, APodWaitsForRoomAndForOtherPods) {
  Configure(R"({"nodes": 1, "capacity": {"cpu": 3}})");
  const auto add = [&](const std::string& pod) {
    cluster_.Create("pods", pod);
    RunFor(absl::Seconds(1));
  };
  constexpr char kBig[] = R"("resources": {"requests": {"cpu": "2"}},)";
  constexpr char kHost[] = "kubernetes.io/hostname";
  add(Pod("follower", Affinity("podAffinity", kHost, "leader")));
  add(Pod("big", "", kBig));
  add(Pod("second", "", kBig));
  add(Pod("shy", Affinity("podAntiAffinity", kHost)));
  EXPECT_THAT(Names("pods", true), ElementsAre("big"));
  cluster_.Send(Verb::kPatch, "pods", "big",
                R"({"metadata": {"labels": {"l": "leader"}}})");
  cluster_.Send(Verb::kDelete, "pods", "shy");
  RunFor(absl::Seconds(1));
  cluster_.Send(Verb::kDelete, "pods", "big");
  RunFor(absl::Seconds(1));
  EXPECT_THAT(Names("pods", true), ElementsAre("follower", "second"));
}

TEST_P(WorkloadsTest, NodesAreAddedForPodsThatANewOneWouldSuit) {
  Configure("{}");
  for (const char* name : {"a", "b", "c", "d"})
    cluster_.Create("pods", Pod(name, Affinity("podAntiAffinity",
                                               "topology.kubernetes.io/zone")));
  cluster_.Create(
      "pods", Pod("gpu", "", R"("resources": {"limits": {"a.b/gpu": "1"}},)"));
  RunFor(absl::Seconds(1));
  EXPECT_EQ(Names("pods", true).size(), 3);
  EXPECT_THAT(Names("nodes"), ElementsAre("node-1", "node-2", "node-3"));
}

TEST_P(WorkloadsTest, AClaimWaitsForItsClass) {
  cluster_.Create(
      "persistentvolumeclaims",
      R"({"metadata": {"name": "a"}, "spec": {"storageClassName": "fast",
      "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}})");
  RunFor(absl::Minutes(1));
  EXPECT_EQ(Get("persistentvolumeclaims")["status"]["phase"], "Pending");
  cluster_.Create("storage.k8s.io/v1/storageclasses",
                  R"({"metadata": {"name": "fast"}, "provisioner": "p"})");
  RunFor(absl::Seconds(1));
  EXPECT_EQ(Get("persistentvolumeclaims")["status"]["phase"], "Bound");
}

TEST_P(WorkloadsTest, AWorkloadWhosePodsAreRefusedSaysSoAndKeepsTrying) {
  refusals_ = 0;
  cluster_.Send(cluster_.Prepare(
      Verb::kCreate, kDeploymentsApi, "",
      Json(Workload(R"("replicas": 1)"))
          .WithPath({"spec", "template", "spec", "serviceAccountName"},
                    "late")));
  RunFor(absl::Hours(1));
  EXPECT_THAT(ConditionOf(Get(kDeploymentsApi), "ReplicaFailure")["message"]
                  .copy_string(),
              HasSubstr(R"(serviceaccount "late" not found)"));
  refusals_ = 0;
  RunFor(absl::Seconds(2560));
  EXPECT_EQ(refusals_, 10);
  cluster_.Create("serviceaccounts", R"({"metadata": {"name": "late"}})");
  RunFor(absl::Seconds(5));
  EXPECT_EQ(Get(kDeploymentsApi)["status"]["readyReplicas"], 1);
  EXPECT_TRUE(ConditionOf(Get(kDeploymentsApi), "ReplicaFailure").is_null());
}

TEST_P(WorkloadsTest, ABudgetAllowsTheNextEvictionOnceThePodIsReplaced) {
  cluster_.Create(kStatefulSetsApi, Workload(R"("replicas": 2)"));
  cluster_.Create("policy/v1/poddisruptionbudgets",
                  R"({"metadata": {"name": "a"},
      "spec": {"maxUnavailable": 1, "selector": {"matchLabels": {"l": "v"}}}})");
  const auto evict = [&](absl::string_view pod) {
    return cluster_
        .Send(
            Verb::kCreate, "pods", absl::StrCat(pod, "/eviction"),
            absl::Substitute(
                R"({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "$0"}})",
                pod))
        .code;
  };
  RunFor(absl::Minutes(1));
  EXPECT_EQ(evict("a-0"), 201);
  RunFor(absl::Seconds(1));
  EXPECT_EQ(evict("a-1"), 429);
  RunFor(absl::Seconds(5));
  EXPECT_EQ(evict("a-1"), 201);
}

TEST_P(WorkloadsTest, AServiceGetsAnIngressAndSlicesOfAHundred) {
  if (GetParam() > 1) GTEST_SKIP() << "one order is enough for so many Pods";
  Configure("{}");
  for (int i = 0; i < 101; ++i)
    cluster_.Create("pods", Pod(absl::StrCat("p", i)));
  RunFor(absl::Seconds(1));
  cluster_.Create("services", R"({"metadata": {"name": "a"},
      "spec": {"type": "LoadBalancer", "selector": {"l": "v"}, "ports": [{"port": 80}]}})");
  RunFor(absl::Seconds(1));
  EXPECT_EQ(Get("services")["status"]["loadBalancer"]["ingress"].size(), 1);
  EXPECT_EQ(Names("discovery.k8s.io/v1/endpointslices").size(), 2);
  cluster_.Send(Verb::kDelete, "pods", "p0");
  RunFor(absl::Seconds(1));
  const std::vector<std::string> slices =
      Names("discovery.k8s.io/v1/endpointslices");
  ASSERT_EQ(slices.size(), 1);
  EXPECT_EQ(
      Get("discovery.k8s.io/v1/endpointslices", slices[0])["endpoints"].size(),
      100);
}

TEST_P(WorkloadsTest, AModelCanBeLeftOut) {
  Configure(R"({"without": ["root-ca-cert-publisher"]})");
  RunFor(absl::Seconds(1));
  EXPECT_THAT(Names("configmaps"), ElementsAre());
  EXPECT_THAT(Names("serviceaccounts"), ElementsAre("default"));
}

TEST_P(WorkloadsTest, AJobReplacesAPodThatIsStoppingOnlyIfItsPolicySays) {
  Configure(R"({"pods": [{"endAfter": "1h", "stopAfter": "20s"}]})");
  for (const auto& [policy, pods] :
       {std::pair("Failed", 1), std::pair("TerminatingOrFailed", 2)}) {
    cluster_.Create(
        kJobsApi,
        Job(absl::Substitute(R"("podReplacementPolicy": "$0")", policy), "i"));
    RunFor(absl::Seconds(1));
    cluster_.Send(Verb::kDelete, "pods", Names("pods").at(0));
    RunFor(absl::Seconds(19));
    EXPECT_EQ(Names("pods").size(), pods);
    RunFor(absl::Minutes(1));
    EXPECT_EQ(Get(kJobsApi)["status"]["failed"], 1);
    EXPECT_EQ(Get(kJobsApi)["status"]["active"], 1);
    cluster_.Send(Verb::kDelete, kJobsApi, "a",
                  R"({"propagationPolicy": "Background"})");
    RunFor(absl::Minutes(1));
  }
}

TEST_P(WorkloadsTest, AJobIgnoresTheFailuresThatItsPolicyNames) {
  cluster_.Create(kJobsApi,
                  Job(R"("backoffLimit": 0, "podFailurePolicy": {"rules": [
      {"action": "Ignore", "onExitCodes": {"operator": "In", "values": [3]}}]})",
                      "broken"));
  RunFor(absl::Minutes(1));
  EXPECT_EQ(Names("pods").size(), 3);
  EXPECT_FALSE(Get(kJobsApi)["status"].Has("failed"));
}

TEST_P(WorkloadsTest, AJobRetriesEachIndexUpToItsLimit) {
  cluster_.Create(kJobsApi,
                  Job(R"("completionMode": "Indexed", "completions": 3,
      "parallelism": 2, "backoffLimitPerIndex": 2)",
                      "broken"));
  RunFor(absl::Minutes(5));
  EXPECT_EQ(Get(kJobsApi)["status"]["failed"], 9);
  EXPECT_EQ(Get(kJobsApi)["status"]["failedIndexes"], "0-2");
  EXPECT_EQ(ConditionOf(Get(kJobsApi), "Failed")["reason"], "FailedIndexes");
}

// The clock starts at 22:13:20.
TEST_P(WorkloadsTest, ACronJobTakesItsTurnsAndTrimsItsHistory) {
  cluster_.Create(
      kCronJobsApi,
      CronJob(R"("schedule": "*/5 * * * *", "successfulJobsHistoryLimit": 2)",
              "good"));
  RunFor(absl::Minutes(20));
  EXPECT_THAT(Names(kJobsApi), ElementsAre("a-28333345", "a-28333350"));
  EXPECT_EQ(Get(kCronJobsApi)["status"],
            Json(R"({"lastScheduleTime": "2023-11-14T22:30:00Z",
      "lastSuccessfulTime": "2023-11-14T22:30:12Z"})"));
  workloads_.StartSchedulesAt(absl::InfiniteFuture());
  RunFor(absl::Minutes(20));
  EXPECT_EQ(Names(kJobsApi).back(), "a-28333350");
  EXPECT_EQ(workloads_.NextWake(), std::nullopt);
}

TEST_P(WorkloadsTest, ACronJobForbidsOrReplacesAnOverlap) {
  cluster_.Create(
      kCronJobsApi,
      CronJob(R"("schedule": "*/5 * * * *", "concurrencyPolicy": "Forbid")",
              "slow"));
  RunFor(absl::Minutes(20));
  EXPECT_THAT(Names(kJobsApi), ElementsAre("a-28333335"));
  cluster_.Send(Verb::kPatch, kCronJobsApi, "a",
                R"({"spec": {"concurrencyPolicy": "Replace"}})");
  RunFor(absl::Seconds(1));
  EXPECT_THAT(Names(kJobsApi), ElementsAre("a-28333350"));
  EXPECT_EQ(Get(kCronJobsApi)["status"]["active"].size(), 1);
}

INSTANTIATE_TEST_SUITE_P(Orders, WorkloadsTest, testing::Range(1, 6));

TEST(CronScheduleTest, FindsTheNextAndTheLatestTurn) {
  const absl::Time tuesday = ParseTimestamp("2023-11-14T22:13:20Z").value();
  const char* const cases[][3] = {
      // The next turn, and the last within 100 days.
      {"* * * * *", "2023-11-14T22:14:00Z", "2024-02-22T22:13:00Z"},
      {"5/20 1-3 * * *", "2023-11-15T01:05:00Z", "2024-02-22T03:45:00Z"},
      {"0 0 1 * fri", "2023-11-17T00:00:00Z", "2024-02-16T00:00:00Z"},
      {"0 0 ? JAN 0", "2024-01-07T00:00:00Z", "2024-01-28T00:00:00Z"},
      {"@monthly", "2023-12-01T00:00:00Z", "2024-02-01T00:00:00Z"},
      {"@every 720h", "2023-12-14T22:13:20Z", "2024-02-12T22:13:20Z"}};
  for (const auto& [text, next, latest] : cases) {
    const CronSchedule schedule = CronSchedule::Parse(text, "").value();
    EXPECT_EQ(FormatTimestamp(schedule.Next(tuesday)), next) << text;
    EXPECT_EQ(schedule.Latest(tuesday, tuesday + absl::Hours(2400)),
              ParseTimestamp(latest))
        << text;
  }
  EXPECT_EQ(CronSchedule::Parse("0 0 30 2 *", "").value().Next(tuesday),
            absl::InfiniteFuture());
  EXPECT_FALSE(CronSchedule::Parse("* * *", "").has_value());
}

TEST(WorkloadConfigTest, NamesWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"node": 1})", "workloads.node: expected nodes, pods,"},
      {R"({"without": ["kubelet"]})",
       "workloads.without: expected any of cronjob"},
      {R"({"capacity": {"cpu": "lots"}})",
       "workloads.capacity.cpu: expected an amount"},
      {R"({"version": 3})", "workloads.version: expected 1 to 2"},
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
