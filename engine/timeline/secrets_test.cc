#include "engine/timeline/secrets.h"

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include "engine/testing/test_cluster.h"
#include "engine/timeline/event_json.h"
#include "model/event.pb.h"

namespace reckon {
namespace {

using ::testing::AnyOf;
using ::testing::HasSubstr;
using ::testing::Not;

proto::Event Event(const char* text) {
  proto::Event event;
  RECKON_CHECK(google::protobuf::TextFormat::ParseFromString(text, &event));
  return event;
}

std::string Text(const proto::Event& event) {
  return ToJson(EventAsJson(event, nullptr));
}

// "hunter22" in plain and in base64, or the start of either.
auto HasThePassword() {
  return AnyOf(HasSubstr("hunter"), HasSubstr("aHVudGVy"));
}

TEST(HideSecrets, KeepsKeysAndWhatIsKnownToBeHarmless) {
  const Value secret =
      Json(R"({"apiVersion": "v1", "kind": "Secret", "type": "Opaque",
      "metadata": {"name": "s", "labels": {"a": "b"},
                   "annotations": {"copy": "x", "kubernetes.io/service-account.name": "sa"}},
      "data": {"a": "eA==", "gone": null}, "stringdata": {"pin": 1234}})");
  EXPECT_EQ(HideSecrets(secret),
            Json(R"json({"apiVersion": "v1", "kind": "Secret", "type": "Opaque",
      "metadata": {"name": "s", "labels": {"a": "b"},
                   "annotations": {"copy": "(hidden)", "kubernetes.io/service-account.name": "sa"}},
      "data": {"a": "(hidden)", "gone": null}, "stringdata": {"pin": "(hidden)"}})json"));
  EXPECT_TRUE(HoldsSecrets(secret));
  EXPECT_FALSE(HoldsSecrets(secret.With("kind", "ConfigMap")));
  EXPECT_FALSE(HoldsSecrets(
      Json(R"({"apiVersion": "v1", "kind": "Secret", "data": {}})")));
}

TEST(HideSecrets, NoEventOfTheEngineShowsAValue) {
  TestCluster cluster;
  const uint64_t first = cluster.log.head() + 1;
  const auto patch = [&](PatchType type, const char* body) {
    Request request = cluster.Prepare(Verb::kPatch, "secrets", "s", Json(body));
    request.patch_type = type;
    request.options.field_validation = "Strict";
    cluster.Send(request);
  };
  cluster.Create("secrets", R"({"metadata": {"name": "s", "annotations": {
      "kubectl.kubernetes.io/last-applied-configuration": "{\"stringData\":{\"a\":\"hunter22\"}}"}},
      "stringData": {"a": "hunter22"}})");
  patch(PatchType::kMerge, R"({"stringData": {"b": "hunter22"}})");
  patch(PatchType::kJson,
        R"([{"op": "add", "path": "/data/c", "value": "aHVudGVyMjI="}])");
  patch(PatchType::kJson,
        R"([{"op": "test", "path": "/data", "value": {"a": "aHVudGVyMjI="}}])");
  patch(PatchType::kJson, R"([{"op": "add", "value": "hunter22"}])");
  // Its refusal quotes the stored object.
  patch(PatchType::kMerge, R"({"immutable": "maybe"})");
  patch(PatchType::kStrategic,
        R"({"data": {"$patch": "odd", "a": "hunter22"}})");
  patch(PatchType::kApply,
        R"({"apiVersion": "v1", "kind": "Secret", "Data": {"a": "hunter22"}})");
  cluster.Send(Verb::kCreate, "secrets", "",
               R"({"metadata": {"name": "s"}, "data": {"a": "hunter22!"}})");
  cluster.Send(Verb::kCreate, "secrets", "", R"(["hunter22"])");
  cluster.Send(
      Verb::kCreate, "configmaps", "",
      R"({"apiVersion": "v1", "kind": "Secret", "data": {"a": "aHVudGVyMjI="}})");
  int checked = 0;
  ASSERT_TRUE(cluster.log
                  .Scan(first,
                        [&](const proto::Event& event) {
                          EXPECT_THAT(Text(event), HasThePassword());
                          EXPECT_TRUE(HoldsSecrets(event)) << Text(event);
                          EXPECT_THAT(Text(HideSecrets(event)),
                                      Not(HasThePassword()));
                          return ++checked > 0;
                        })
                  .ok());
  EXPECT_EQ(checked, 11);
}

TEST(HideSecrets, CoversScenariosAndWebhooks) {
  for (
      const char* text :
      {R"(run_start { scenario: '{"steps":[{"patch":{"apiVersion":"v1","kind":"Secret","metadata":{},"stringData":{"a":"hunter22"}}}]}' })",
       R"(key { resource: "secrets" } ask { webhooks { patch: '[{"op":"add","path":"/data/a","value":"aHVudGVyMjI="}]' } })",
       R"(key { resource: "secrets" } ask { verb: CREATE body: '{"data":{"a":"aHVudGVyMjI="}}' webhooks { message: "hunter22 is weak" } })"}) {
    EXPECT_TRUE(HoldsSecrets(Event(text)));
    EXPECT_THAT(Text(HideSecrets(Event(text))), Not(HasThePassword()));
  }
}

TEST(HideSecrets, HidesAShortValueInItsOwnRefusalAndKeepsTheCause) {
  const proto::Event refused = Event(R"(key { resource: "secrets" }
      ask { verb: CREATE body: '{"stringData":{"pin":"12"}}' } refusal { message: "pin 12 has not 128 bits" })");
  EXPECT_EQ(HideSecrets(refused).refusal().message(),
            "pin (hidden) has not 128 bits");
}

TEST(SecretHider, HidesWhatLaterMessagesQuoteButNoName) {
  SecretHider hider;
  hider.Learn(
      Event(R"(key { resource: "secrets" namespace_name: "default" name: "s" }
      write { edits { json: '{"data":{"a":"aHVudGVyMjIK","ns":"ZGVmYXVsdA=="}}' } })"));
  for (
      const char* text :
      {R"(reconcile_end { error: "cannot log in as default:hunter22@db" })",
       R"(lifecycle { message: "default aHVudGVyMjIK" })",
       R"(finding { message: "default hunter22" })",
       R"(key { resource: "pods" } refusal { message: "default hunter22" })"}) {
    EXPECT_THAT(Text(hider.Hide(Event(text))),
                AllOf(Not(HasThePassword()), HasSubstr("default")));
  }
}

}  // namespace
}  // namespace reckon
