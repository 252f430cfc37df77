#include "model/readiness/readiness.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "model/json.h"
#include "model/patch/merge_patch.h"

namespace reckon {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string Judge(const Value& object, const ReadinessOptions& options = {}) {
  const Readiness readiness = ReadinessOf(object, options);
  return absl::StrCat(VerdictName(readiness.verdict), ": ", readiness.reason);
}

struct Case {
  const char* patch;
  const char* wanted;  // How the verdict and its reason start.
};

// Judges `base` under each case's merge patch.
void Expect(const char* base, std::initializer_list<Case> cases,
            const ReadinessOptions& options = {}) {
  for (const Case& each : cases) {
    EXPECT_THAT(Judge(ApplyMergePatch(Json(base), Json(each.patch)), options),
                StartsWith(each.wanted))
        << each.patch;
  }
}

constexpr char kWidget[] =
    R"({"apiVersion": "x.io/v1", "kind": "Widget", "metadata": {"generation": 1}})";

TEST(Readiness, TheFirstGeneralRuleThatMatchesWins) {
  Expect(
      kWidget,
      {
          {R"({"metadata": {"deletionTimestamp": "2024-01-01T00:00:00Z", "finalizers": ["a/b"]},
         "status": {"observedGeneration": 0}})",
           "Terminating: it is being deleted, and waits for a/b"},
          {R"({"status": {"observedGeneration": 2, "conditions": [{"type": "Stalled", "status": "True"}]}})",
           "InProgress: generation is 1, but observedGeneration is 2"},
          {R"({"status": {"observedGeneration": "1"}})", "Unknown"},
          {R"({"status": {"conditions": [{"type": "Stalled", "status": "True"},
                                   {"type": "Reconciling", "status": "True"}]}})",
           "Failed"},
          {R"({"status": {"conditions": [{"type": "Ready", "status": "True"},
                                   {"type": "Reconciling", "status": "True"},
                                   {"type": "Stalled", "status": "True"}]}})",
           "InProgress"},
          {R"({"status": {"conditions": [{"type": "Ready", "status": "False", "reason": "A", "message": "b"}]}})",
           "InProgress: Ready is False (A): b"},
          {R"({"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}})",
           "InProgress"},
          {R"({"status": {"conditions": [{"type": "Stalled", "status": "False"},
                                   {"type": "Ready", "status": "True"}]}})",
           "Current: Ready is True"},
          {R"({"kind": "Deployment"})", "Current"},
      });
}

TEST(Readiness, Deployment) {
  Expect(
      R"({"apiVersion": "apps/v1", "kind": "Deployment", "spec": {"replicas": 2},
             "status": {"replicas": 2, "updatedReplicas": 2, "availableReplicas": 2, "readyReplicas": 2,
                        "conditions": [{"type": "Available", "status": "True"}]}})",
      {
          {"{}", "Current: 2 of 2"},
          {R"({"status": {"updatedReplicas": 1}})",
           "InProgress: updatedReplicas is 1 of 2"},
          {R"({"spec": {"replicas": null}})",
           "InProgress: replicas is 2, above the 1"},
          {R"({"status": {"availableReplicas": null}})",
           "InProgress: availableReplicas is 0"},
          {R"({"status": {"readyReplicas": 1}})", "InProgress: readyReplicas"},
          {R"({"spec": {"progressDeadlineSeconds": 600}})",
           "InProgress: the new ReplicaSet"},
          {R"({"spec": {"progressDeadlineSeconds": 2147483647}})", "Current"},
          {R"({"status": {"conditions": []}})", "InProgress: Available"},
          {R"({"status": {"conditions": [{"type": "Progressing", "reason": "ProgressDeadlineExceeded"}]}})",
           "Failed"},
      });
}

TEST(Readiness, OtherWorkloads) {
  Expect(
      R"({"apiVersion": "apps/v1", "kind": "StatefulSet",
             "status": {"replicas": 1, "readyReplicas": 1, "currentReplicas": 1}})",
      {
          {"{}", "Current"},
          {R"({"status": null, "spec": {"updateStrategy": {"type": "OnDelete"}}})",
           "Current"},
          {R"({"spec": {"updateStrategy": {"rollingUpdate": {"partition": 0}}}})",
           "InProgress: updatedReplicas"},
          {R"({"spec": {"updateStrategy": {"rollingUpdate": {"partition": 1}}}})",
           "Current"},
          {R"({"status": {"updateRevision": "b"}})",
           "InProgress: currentRevision"},
          {R"({"kind": "ReplicaSet"})", "InProgress: fullyLabeledReplicas"},
          {R"({"kind": "ReplicaSet", "status": {"fullyLabeledReplicas": 1, "availableReplicas": 1}})",
           "Current"},
          {R"({"kind": "ReplicaSet", "status": {"conditions": [{"type": "ReplicaFailure", "status": "True"}]}})",
           "InProgress: ReplicaFailure"},
      });
  Expect(
      R"({"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"generation": 1},
             "status": {"observedGeneration": 1, "desiredNumberScheduled": 0}})",
      {
          {"{}", "Current"},
          {R"({"status": {"observedGeneration": null}})",
           "InProgress: status.observedGeneration"},
          {R"({"status": {"desiredNumberScheduled": 1}})",
           "InProgress: currentNumberScheduled"},
      });
  Expect(
      R"({"apiVersion": "batch/v1", "kind": "Job"})",
      {
          {"{}", "InProgress"},
          {R"({"status": {"startTime": "2024-01-01T00:00:00Z"}})",
           "Current: it is running"},
          {R"({"status": {"conditions": [{"type": "Failed", "status": "True"}]}})",
           "Failed"},
          {R"({"status": {"conditions": [{"type": "Suspended", "status": "True"}]}})",
           "InProgress"},
          {R"({"spec": {"suspend": true}, "status": {"conditions": [{"type": "Suspended", "status": "True"}]}})",
           "InProgress"},
          {R"({"spec": {"suspend": true}, "status": {"startTime": "2024-01-01T00:00:00Z"}})",
           "Current"},
      });
}

TEST(Readiness, Pod) {
  Expect(
      R"({"apiVersion": "v1", "kind": "Pod", "metadata": {"creationTimestamp": "1970-01-01T00:00:00Z"},
             "status": {"phase": "Pending",
                        "conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}]}})",
      {
          {"{}", "Failed"},
          {R"({"metadata": {"creationTimestamp": "1970-01-01T00:00:01Z"}})",
           "InProgress"},
          {R"({"status": {"phase": "Failed"}})", "Current"},
          {R"({"status": {"phase": "Unknown"}})", "Unknown"},
          {R"({"status": {"phase": "Running"}})", "InProgress"},
          {R"({"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}})",
           "Current"},
          {R"({"status": {"phase": "Running",
                    "containerStatuses": [{"name": "a", "state": {"waiting": {"reason": "CrashLoopBackOff"}}}]}})",
           "Failed: container a"},
      },
      {.now = absl::FromUnixSeconds(15)});
}

TEST(Readiness, ClaimsServicesAndDefinitions) {
  Expect(
      R"({"apiVersion": "v1"})",
      {
          {R"({"kind": "PersistentVolumeClaim"})", "InProgress"},
          {R"({"kind": "PersistentVolumeClaim", "status": {"phase": "Bound"}})",
           "Current"},
          {R"({"kind": "Service", "spec": {"type": "LoadBalancer"}})",
           "InProgress"},
          {R"({"kind": "Service", "spec": {"type": "LoadBalancer", "clusterIP": "10.0.0.2"}})",
           "Current"},
      });
  Expect(
      R"({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"})",
      {
          {R"({"status": {"conditions": [{"type": "NamesAccepted", "status": "False"}]}})",
           "Failed"},
          {R"({"status": {"conditions": [{"type": "Established", "status": "False", "reason": "Installing"}]}})",
           "InProgress"},
          {R"({"status": {"conditions": [{"type": "Established", "status": "True"}]}})",
           "Current"},
      });
}

class MissingStatus : public testing::Test {
 protected:
  Schema observed_;
  Schema status_{.fields = {{"observedGeneration", &observed_}}};
  Schema widget_{.fields = {{"status", &status_}}};
};

TEST_F(MissingStatus, IsCurrentButSaysThatNoControllerHasReported) {
  Expect(kWidget,
         {
             {"{}", "Current: no controller has reported yet"},
             {R"({"status": {}})", "Current: no controller has reported yet"},
             {R"({"status": {"ready": false}})",
              "Current: its status shows nothing"},
         },
         {.schema = &widget_});
}

TEST_F(MissingStatus, IsUnknownWhenStrictOnlyIfTheKindShouldHaveOne) {
  Expect(kWidget, {{"{}", "Unknown: no controller"}},
         {.schema = &widget_, .strict = true});
  Expect(kWidget, {{"{}", "Unknown"}},
         {.has_status_subresource = true, .strict = true});
  Expect(kWidget, {{"{}", "Current: its kind has no status"}},
         {.strict = true});
}

TEST_F(MissingStatus, DefaultsAndGoZerosAreNoReport) {
  status_.default_value = Json(R"({"phase": "Waiting"})");
  Expect(kWidget,
         {
             {R"({"status": {"phase": "Waiting"}})", "Unknown"},
             {R"({"status": {"phase": "Done"}})", "Current"},
         },
         {.schema = &widget_, .strict = true});
  widget_.name = "io.k8s.api.storage.v1.VolumeAttachment";
  Expect(kWidget,
         {
             {R"({"status": {"attached": false}})", "Unknown"},
             {R"({"status": {"attached": true}})", "Current"},
         },
         {.schema = &widget_, .strict = true});
}

TEST_F(MissingStatus,
       DefaultedGenerationIsInProgressUntilTheControllerCatchesUp) {
  status_.default_value = Value::Object();
  observed_.default_value = 0;
  Expect(kWidget,
         {
             {R"({"status": {"observedGeneration": 0}})",
              "InProgress: no controller has reported yet"},
             {R"({"status": {"observedGeneration": 1}})", "Current"},
         },
         {.schema = &widget_});
}

TEST_F(MissingStatus, DefaultingOnlyTheInnerFieldDoesNothingAndSaysSo) {
  observed_.default_value = 0;
  const std::string judged = Judge(Json(kWidget), {.schema = &widget_});
  EXPECT_THAT(judged, StartsWith("Current"));
  EXPECT_THAT(judged, HasSubstr("does nothing unless status itself defaults"));
}

}  // namespace
}  // namespace reckon
