#include "engine/secrets/mask.h"

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include "engine/history/history.h"
#include "engine/history/snapshot.h"
#include "engine/secrets/event_index.h"
#include "engine/secrets/marker.h"
#include "engine/secrets/masked_log.h"
#include "engine/testing/test_cluster.h"
#include "inspect/event_json.h"
#include "inspect/verify.h"
#include "model/event.pb.h"

namespace reckon {
namespace {

using ::testing::AllOf;
using ::testing::AnyOf;
using ::testing::ElementsAre;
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

constexpr SecretMask::Style kStyles[] = {SecretMask::Style::kMarkers,
                                         SecretMask::Style::kStandIns};

// By a mask that knows only this.
template <typename Thing>
Thing Hidden(const Thing& thing,
             SecretMask::Style style = SecretMask::Style::kMarkers) {
  SecretMask mask(style);
  mask.Learn(thing);
  return mask.Hide(thing);
}

Value Shown(const Value& value) {
  return Json(WithoutMarkerNumbers(ToJson(value)));
}

// "hunter22" in plain and in base64, or the start of either.
auto HasThePassword() {
  return AnyOf(HasSubstr("hunter"), HasSubstr("aHVudGVy"));
}

TEST(SecretMask, HidesWhatYamlTookForAKeyOrALabel) {
  for (
      const char* rest :
      {R"("metadata": {}, "stringData": {"password": {"hunter": null}})",
       R"("metadata": {"labels": {"password": "hunter22"}}, "stringData": null)"}) {
    const Value secret = Json(
        absl::StrCat(R"({"apiVersion": "v1", "kind": "Secret", )", rest, "}"));
    for (const SecretMask::Style style : kStyles) {
      EXPECT_THAT(ToJson(Hidden(secret, style)),
                  AllOf(HasSubstr("password"), Not(HasThePassword())));
    }
  }
}

TEST(SecretMask, KeepsKeysAndWhatIsKnownToBeHarmless) {
  const Value secret =
      Json(R"({"apiVersion": "v1", "kind": "Secret", "type": "Opaque",
      "metadata": {"name": "s", "labels": {"a": "b"},
                   "annotations": {"copy": "x", "kubernetes.io/service-account.name": "sa"}},
      "data": {"a": "eA==", "gone": null}, "stringdata": {"pin": 1234}})");
  EXPECT_EQ(Shown(Hidden(secret)),
            Json(R"json({"apiVersion": "v1", "kind": "Secret", "type": "Opaque",
      "metadata": {"name": "s", "labels": {"a": "b"},
                   "annotations": {"copy": "(hidden)", "kubernetes.io/service-account.name": "sa"}},
      "data": {"a": "(hidden)", "gone": null}, "stringdata": {"pin": "(hidden)"}})json"));
  const Value other = secret.With("apiVersion", "vault.example.com/v1");
  EXPECT_EQ(Hidden(other), other);
}

TEST(SecretMask, NoEventOfTheEngineShowsAValue) {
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
  for (const char* misplaced :
       {R"({"metadata": {"name": "t", "stringData": {"a": "hunter22"}}})",
        R"({"metadata": {"labels": {"stringData": null, "a": "hunter22"}}})",
        R"({"metadata": {"labels": {"data": {"a": "aHVudGVyMjI="}}}})",
        R"({"type": {"stringData": {"a": "hunter22"}}})",
        R"({"stringData": {"password:hunter22": null}})"}) {
    Request request =
        cluster.Prepare(Verb::kCreate, "secrets", "", Json(misplaced));
    request.options.field_validation = "Strict";
    cluster.Send(request);
  }
  int checked = 0;
  ASSERT_TRUE(cluster.log
                  .Scan(first,
                        [&](const proto::Event& event) {
                          EXPECT_THAT(Text(event), HasThePassword());
                          for (const auto style : kStyles) {
                            EXPECT_THAT(Text(Hidden(event, style)),
                                        Not(HasThePassword()));
                          }
                          return ++checked > 0;
                        })
                  .ok());
  EXPECT_EQ(checked, 16);
}

TEST(SecretMask, CoversScenariosAndWebhooks) {
  for (
      const char* text :
      {R"(run_start { scenario: '{"steps":[{"patch":{"apiVersion":"v1","kind":"Secret","metadata":{},"stringData":{"a":"hunter22"}}}]}' })",
       R"(key { resource: "secrets" } ask { webhooks { patch: '[{"op":"add","path":"/data/a","value":"aHVudGVyMjI="}]' } })",
       R"(key { resource: "secrets" } ask { verb: CREATE body: '{"data":{"a":"aHVudGVyMjI="}}' webhooks { message: "hunter22 is weak" } })"}) {
    EXPECT_THAT(Text(Hidden(Event(text))), Not(HasThePassword()));
  }
}

TEST(SecretMask, HidesAShortValueInItsOwnRefusalAndKeepsTheCause) {
  const proto::Event refused = Event(R"(key { resource: "secrets" }
      ask { verb: CREATE body: '{"stringData":{"pin":"12"}}' } refusal { message: "pin 12 has not 128 bits" })");
  EXPECT_EQ(Hidden(refused).refusal().message(),
            "pin (hidden) has not 128 bits");
}

TEST(SecretMask, HidesWhatLaterMessagesQuoteButNoName) {
  SecretMask mask;
  mask.Learn(
      Event(R"(key { resource: "secrets" namespace_name: "default" name: "s" }
      write { edits { json: '{"data":{"a":"aHVudGVyMjIK","ns":"ZGVmYXVsdA=="}}' } })"));
  for (
      const char* text :
      {R"(reconcile_end { error: "cannot log in as default:hunter22@db" })",
       R"(lifecycle { message: "default aHVudGVyMjIK" })",
       R"(finding { message: "default hunter22" })",
       R"(key { resource: "pods" } refusal { message: "default hunter22" })"}) {
    EXPECT_THAT(Text(mask.Hide(Event(text))),
                AllOf(Not(HasThePassword()), HasSubstr("default")));
  }
}

TEST(SecretMask, AnAnswerKeepsItsCause) {
  const Value sent = Json(R"({"kind": "secret", "stringData": {"pin": 12}})");
  SecretMask mask;
  mask.Learn(sent);
  EXPECT_EQ(mask.HideInAnswer("pin: expected string, got 12", sent),
            "pin: expected string, got (hidden)");
  EXPECT_EQ(mask.HideInAnswer("got 12 {}", sent.With("kind", "Pod")),
            "got 12 {}");
}

TEST(SecretMask, AnExportKeepsWhatAControllerActsOn) {
  const Value list = Json(R"([
      {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "team"}},
      {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s",
         "annotations": {"copy-to": "team", "rotate": "1h", "note": "hunter22"}},
       "stringData": {"password": "postgres", "namespace": "team"}},
      {"apiVersion": "postgres.io/v1", "kind": "Postgres", "metadata": {"name": "p",
         "labels": {"app": "postgres"}},
       "spec": {"image": "postgres:16", "postgres": {"pw": "postgres"}}}])");
  const Value hidden = Hidden(list, SecretMask::Style::kStandIns);
  const Value& password = hidden.item(1)["stringData"]["password"];
  EXPECT_NE(password, "postgres");
  EXPECT_EQ(hidden.item(1)["stringData"]["namespace"], "team");
  EXPECT_EQ(hidden.item(1)["metadata"]["annotations"],
            Json(R"({"copy-to": "team", "rotate": "1h", "note": "hidden1x"})"));
  EXPECT_EQ(hidden.item(2),
            list.item(2).WithPath({"spec", "postgres", "pw"}, password));
}

class MaskedLogTest : public testing::Test {
 protected:
  // A password is copied before a Secret holds it, and again once it changes.
  MaskedLogTest() {
    cluster_.Create("configmaps", R"({"metadata": {"name": "c"},
        "data": {"dsn": "pg://u:hunter22@db", "hunter22": "as a key"}})");
    cluster_.Create("secrets", R"({"metadata": {"name": "s"},
        "stringData": {"a": "hunter22"}})");
    before_ = cluster_.log.head();
    RECKON_CHECK(
        SaveSnapshot(cluster_.log, *MomentAtEvent(cluster_.log, before_)).ok());
    cluster_.Send(Verb::kPatch, "secrets", "s",
                  R"({"stringData": {"a": "hunter23"}})");
    cluster_.Send(
        Verb::kPatch, "configmaps", "c",
        R"({"data": {"dsn": "pg://u:hunter23@db", "hunter22": null}})");
    cluster_.Send(Verb::kDelete, "secrets", "s");
  }

  TestCluster cluster_;
  uint64_t before_ = 0;
};

TEST_F(MaskedLogTest, FoldsLikeTheLogAndHoldsNoValue) {
  const Verified real = VerifyLog(cluster_.log).value();
  for (const auto style : kStyles) {
    SecretMask mask(style);
    ASSERT_TRUE(mask.Learn(cluster_.log).ok());
    const MaskedLog masked(cluster_.log, mask);
    // This also compares the snapshot with the replay.
    const Verified verified = VerifyLog(masked).value();
    EXPECT_EQ(verified.head, real.head);
    EXPECT_EQ(verified.objects, real.objects);
    EXPECT_EQ(verified.snapshots, 1);
    std::string all;
    ASSERT_TRUE(masked
                    .Scan(1,
                          [&](const proto::Event& event) {
                            all += Text(event);
                            return true;
                          })
                    .ok());
    EXPECT_THAT(all, AllOf(Not(HasThePassword()), HasSubstr("pg://u:")));
  }
}

TEST_F(MaskedLogTest, SnapshotsRememberASecretThatIsGone) {
  MemoryLog& log = cluster_.log;
  const Moment end = MomentAtEvent(log, log.head()).value();
  const auto knows_both = [&] {
    SecretMask mask;
    EXPECT_TRUE(LearnQuickly(log, mask).ok());
    return mask.HideIn("hunter22 hunter23") == "(hidden) (hidden)";
  };
  ASSERT_TRUE(SaveSnapshot(log, end).ok());
  EXPECT_THAT(SecretIndex::Read(log, log.head()).events,
              ElementsAre(before_, before_ + 1, before_ + 3));
  EXPECT_TRUE(knows_both());
  // As an older reckon wrote it, and with a list that cannot be right.
  for (const char* line : {"", "#secrets 0\n", "#secrets 99999\n"}) {
    ASSERT_TRUE(
        log.PutSnapshot(end.position(), line + EncodeSnapshot(end.state)).ok());
    EXPECT_TRUE(knows_both());
  }
}

TEST_F(MaskedLogTest, AHiddenValueStillChanges) {
  const auto masked =
      HideSecrets(std::make_unique<MemoryLog>(cluster_.log.Fork())).value();
  const auto dsn_at = [&](uint64_t sequence) -> Value {
    return MomentAtEvent(*masked, sequence)
        ->state.Get({"configmaps", "default", "c"})["data"]["dsn"];
  };
  EXPECT_NE(dsn_at(before_), dsn_at(masked->head()));
  EXPECT_EQ(dsn_at(before_), dsn_at(before_ - 1));
  EXPECT_EQ(Shown(dsn_at(before_)), "pg://u:(hidden)@db");
  EXPECT_EQ(Shown(dsn_at(masked->head())), "pg://u:(hidden)@db");
}

}  // namespace
}  // namespace reckon
