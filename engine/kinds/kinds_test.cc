// The rules that recorded cases cannot show: those that depend on settings or
// on the whole cluster, and what a small write leaves untouched.

#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "engine/kinds/builtin_kinds.h"
#include "engine/testing/test_cluster.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "model/object.h"

namespace reckon {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr char kPod[] = R"({"metadata": {"name": "a"},
  "spec": {"containers": [{"name": "c", "image": "app:1"}]}})";

Response CreateService(TestCluster& cluster, int number,
                       absl::string_view type) {
  return cluster.Send(
      Verb::kCreate, "services", "",
      absl::StrCat(R"({"metadata": {"name": "s)", number,
                   R"("}, "spec": {"ports": [{"port": 80}], "type": ")", type,
                   "\"}}"));
}

std::string MessageOf(const Response& response) {
  return std::string(response.status().message());
}

TEST(Services, UseUpTheirRangeAndReuseWhatIsReleased) {
  TestCluster cluster({.service_cidr = "192.0.2.0/29"});
  std::set<std::string> addresses;
  for (int i = 0; i < 5; ++i) {
    addresses.insert(CreateService(cluster, i, "ClusterIP")
                         .body["spec"]["clusterIP"]
                         .copy_string());
  }
  EXPECT_THAT(addresses, ElementsAre("192.0.2.2", "192.0.2.3", "192.0.2.4",
                                     "192.0.2.5", "192.0.2.6"));
  EXPECT_THAT(MessageOf(CreateService(cluster, 5, "ClusterIP")),
              HasSubstr("range is full"));
  const Value released = cluster.Send(Verb::kDelete, "services", "s0").body;
  EXPECT_EQ(CreateService(cluster, 5, "ClusterIP").body["spec"]["clusterIP"],
            released["spec"]["clusterIP"]);
}

TEST(Services, TakeTheFamilyAndNodePortsOfTheSettings) {
  TestCluster cluster({.service_cidr = "2001:db8::/64",
                       .first_node_port = 40000,
                       .last_node_port = 40000});
  const Value spec = CreateService(cluster, 0, "NodePort").body["spec"];
  EXPECT_THAT(spec["clusterIP"].copy_string(), StartsWith("2001:db8::"));
  EXPECT_EQ(spec["ipFamilies"], Json(R"(["IPv6"])"));
  EXPECT_EQ(spec["ports"].item(0)["nodePort"], Value(40000));
  EXPECT_THAT(MessageOf(CreateService(cluster, 1, "NodePort")),
              HasSubstr("nodePort: range is full"));
}

TEST(Admission, ServiceAccountMountsATokenOfAnAccountThatExists) {
  TestCluster cluster(
      {.collect = false,
       .disabled_admission_plugins = {"DefaultTolerationSeconds"}});
  EXPECT_THAT(MessageOf(cluster.Send(Verb::kCreate, "pods", "", kPod)),
              HasSubstr(R"(serviceaccount "default" not found)"));
  cluster.Create("serviceaccounts", R"({"metadata": {"name": "default"},
                                        "imagePullSecrets": [{"name": "pull"}]})");
  const Value spec = cluster.Create("pods", kPod)["spec"];
  const Value& volume = spec["volumes"].item(0)["name"];
  EXPECT_THAT(volume.copy_string(), StartsWith("kube-api-access-"));
  EXPECT_EQ(spec["containers"].item(0)["volumeMounts"].item(0)["name"], volume);
  EXPECT_EQ(spec["imagePullSecrets"], Json(R"([{"name": "pull"}])"));
  EXPECT_FALSE(spec.Has("tolerations"));
}

TEST(Admission, TheNewestDefaultClassWins) {
  TestCluster cluster;
  for (absl::string_view name : {"a", "c", "b"}) {
    cluster.environment.now += absl::Seconds(1);
    cluster.Create(
        "storage.k8s.io/v1/storageclasses",
        absl::StrCat(
            R"({"provisioner": "p", "metadata": {"name": ")", name,
            R"(", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}})"));
  }
  const Value claim = cluster.Create("persistentvolumeclaims", R"({
    "metadata": {"name": "a"}, "spec": {"accessModes": ["ReadWriteOnce"],
    "resources": {"requests": {"storage": "1Gi"}}}})");
  EXPECT_EQ(claim["spec"]["storageClassName"], Value("b"));
}

TEST(Admission, OneGlobalPriorityIsEveryPodsDefault) {
  TestCluster cluster;
  constexpr char kClasses[] = "scheduling.k8s.io/v1/priorityclasses";
  cluster.Create(
      kClasses,
      R"({"metadata": {"name": "a"}, "value": 7, "globalDefault": true})");
  EXPECT_EQ(cluster.Create("pods", kPod)["spec"]["priority"], Value(7));
  EXPECT_THAT(MessageOf(cluster.Send(
                  Verb::kCreate, kClasses, "",
                  R"({"metadata": {"name": "b"}, "globalDefault": true})")),
              HasSubstr("PriorityClass a is already marked as default"));
}

TEST(Admission, ApprovingNeedsLeaveForTheSigner) {
  TestCluster cluster;
  constexpr char kRequests[] =
      "certificates.k8s.io/v1/certificatesigningrequests";
  constexpr char kPem[] =
      "LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlISE1HNENBUUF3RERFS0"
      "1BZ0dBMVVFQXd3QllUQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VIQTBJQQpCSHVk"
      "TGF5WWY4RGpqUFAwekpCdUc2R1VHcDl4WWozdzdNTFJWRjFRL2U5QU5yQ1Avcm5CRHBIQn"
      "B1c3kvUjBUCktRTUxkR2pRcVNmNzZUTEJXLzE4YVpHZ0FEQUtCZ2dxaGtqT1BRUURBZ05K"
      "QURCR0FpRUEwRjVBaUpnTEdpU24KcUFGazRWWS81OHRocUdub0JjY0s2NTJYSk1OWFFDTU"
      "NJUUNCSlJ0S0VodkowK2U5M3NRWlRpYkI3aDFxL3Q3cApMeHo4cGNCYlcvbHlQUT09Ci0t"
      "LS0tRU5EIENFUlRJRklDQVRFIFJFUVVFU1QtLS0tLQo=";
  cluster.Create(kRequests,
                 absl::StrCat(R"({"metadata": {"name": "a"}, "spec": {
    "signerName": "example.com/a", "usages": ["any"], "request": ")",
                              kPem, "\"}}"));
  constexpr char kRoles[] = "rbac.authorization.k8s.io/v1/clusterroles";
  cluster.Create(kRoles, R"({"metadata": {"name": "r"}, "rules": [
    {"apiGroups": ["*"], "resources": ["*"], "verbs": ["patch"]}]})");
  cluster.Create("rbac.authorization.k8s.io/v1/clusterrolebindings", R"({
    "metadata": {"name": "r"}, "roleRef": {"kind": "ClusterRole", "name": "r"},
    "subjects": [{"kind": "User", "name": "u"}]})");
  Request approve = cluster.Prepare(Verb::kPatch, kRequests, "a/approval",
                                    Json(R"({"status": {
    "conditions": [{"type": "Approved", "status": "True"}]}})"));
  approve.caller.user = User{.name = "u"};
  EXPECT_THAT(MessageOf(cluster.Send(approve)),
              HasSubstr("user not permitted to approve"));
  cluster.Send(Verb::kPatch, kRoles, "r", R"({"rules": [
    {"apiGroups": ["*"], "resources": ["*"], "verbs": ["patch"]},
    {"apiGroups": ["*"], "resources": ["signers"], "verbs": ["approve"],
     "resourceNames": ["example.com/*"]}]})");
  EXPECT_EQ(cluster.Send(approve).code, 200);
}

TEST(Kinds, ALabelPatchSharesTheSpec) {
  TestCluster cluster;
  const Value pod = cluster.Create("pods", kPod);
  const Value patched = cluster
                            .Send(Verb::kPatch, "pods", "a",
                                  R"({"metadata": {"labels": {"k": "v"}}})")
                            .body;
  EXPECT_EQ(LabelsOf(patched).size(), 1);
  EXPECT_TRUE(patched["spec"].SameAs(pod["spec"]));
}

TEST(Kinds, WhatHasNoEffectSaysSo) {
  TestCluster cluster;
  EXPECT_THAT(
      cluster
          .Send(Verb::kCreate, "flowcontrol.apiserver.k8s.io/v1/flowschemas",
                "", R"({"metadata": {"name": "a"},
                           "spec": {"priorityLevelConfiguration": {"name": "a"}}})")
          .warnings,
      ElementsAre(HasSubstr("does not queue or throttle requests")));
}

// An object with most fields set, down to a depth, to odd values.
Value Arbitrary(const Schema& schema, Random& random, int depth) {
  if (schema.items != nullptr) {
    std::vector<Value> items(random.Below(3));
    for (Value& item : items) item = Arbitrary(*schema.items, random, depth);
    return Value::Array(std::move(items));
  }
  if (schema.additional != nullptr) {
    return Value::Object({{random.Below(2) ? "cpu" : "",
                           Arbitrary(*schema.additional, random, depth)}});
  }
  if (schema.type == Schema::Type::kBoolean) return random.Below(2) == 0;
  const int64_t number = static_cast<int64_t>(random.Below(4)) - 1;
  if (schema.type == Schema::Type::kInteger ||
      schema.type == Schema::Type::kIntOrString ||
      schema.format == "quantity") {
    return number;
  }
  if (schema.type == Schema::Type::kString && schema.format.empty()) {
    constexpr absl::string_view kTexts[] = {"",  "a",    "/", "['",
                                            "*", "None", "-", "192.0.2.1"};
    return kTexts[random.Below(std::size(kTexts))];
  }
  if (schema.fields.empty()) return nullptr;
  Value object = Value::Object();
  for (const Schema::Field& field : schema.fields) {
    if (depth == 0 || field.name == "metadata" || random.Below(3) == 0)
      continue;
    object =
        object.With(field.name, Arbitrary(*field.schema, random, depth - 1));
  }
  return object;
}

TEST(Kinds, DefaultsAreCanonicalAndStableAndChecksSurviveAnyObject) {
  TestCluster cluster({.disabled_admission_plugins = {
                           "ServiceAccount", "Priority", "RuntimeClass"}});
  Random random(1);
  for (const auto& kind : BuiltinKinds(Release())) {
    if (!kind->Allows(Verb::kUpdate) ||
        kind->kind == "CustomResourceDefinition")
      continue;
    for (int round = 0; round < 20; ++round) {
      const Value sent = Arbitrary(*kind->schema, random, 7)
                             .With("apiVersion", kind->api_version)
                             .With("kind", kind->kind)
                             .WithPath({"metadata", "name"}, "a");
      SCOPED_TRACE(ToJson(sent));
      std::vector<std::string> unknown;
      const absl::StatusOr<Value> once =
          kind->rules->Decode(*kind, sent, nullptr, &unknown);
      ASSERT_TRUE(once.ok()) << once.status();
      ASSERT_EQ(kind->rules->Decode(*kind, *once, nullptr, &unknown).value(),
                *once);
      Request request = cluster.Prepare(
          Verb::kCreate,
          kind->group.empty() ? kind->plural
                              : kind->api_version + "/" + kind->plural,
          "", sent);
      request.options.dry_run = {"All"};
      ASSERT_LT(cluster.Send(request).code, 500);
    }
  }
}

}  // namespace
}  // namespace reckon
