// Explanations and bisection, on histories that the engine made.

#include "inspect/why.h"

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "engine/testing/test_cluster.h"
#include "inspect/bisect.h"
#include "model/event.pb.h"
#include "model/object.h"

namespace reckon {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr char kWidgets[] = "example.com/v1/widgets";

void Outline(const std::vector<Reason>& reasons, const std::string& indent,
             std::string& text) {
  for (const Reason& reason : reasons) {
    absl::StrAppend(&text, indent, reason.message, "\n");
    Outline(reason.causes, indent + "  ", text);
  }
}

class History : public testing::Test {
 protected:
  History() {
    cluster_.Create("apiextensions.k8s.io/v1/customresourcedefinitions", R"({
        "metadata": {"name": "widgets.example.com"},
        "spec": {"group": "example.com", "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
                 "versions": [{"name": "v1", "served": true, "storage": true, "subresources": {"status": {}},
                   "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}}]}})");
    cluster_.Settle();
  }

  Value Send(const char* actor, Verb verb, absl::string_view resource,
             absl::string_view name, absl::string_view body = "null") {
    Request request = cluster_.Prepare(verb, resource, name, Json(body));
    request.caller = {.actor = actor, .reconcile = reconcile_};
    if (!request.ns.empty()) request.ns = ns_;
    return cluster_.Send(request).body;
  }

  // The text of a Widget.
  static std::string Widget(const char* name, const Value& owner = nullptr) {
    Value widget = Json(R"({"apiVersion": "example.com/v1", "kind": "Widget"})")
                       .WithPath({"metadata", "name"}, name);
    if (owner.is_null()) return ToJson(widget);
    return ToJson(WithMetadata(
        widget, "ownerReferences",
        Value::Array({Value::Object({{"apiVersion", owner["apiVersion"]},
                                     {"kind", owner["kind"]},
                                     {"name", NameOf(owner)},
                                     {"uid", UidOf(owner)},
                                     {"blockOwnerDeletion", true}})})));
  }

  Value Create(const char* name, const Value& owner = nullptr) {
    return Send("user", Verb::kCreate, kWidgets, "", Widget(name, owner));
  }

  void Hold(const char* name) {
    Send("operator", Verb::kPatch, kWidgets, name,
         R"({"metadata": {"finalizers": ["a.io/dns"]}})");
  }

  void Record(const std::string& text) {
    proto::Event event;
    RECKON_CHECK(google::protobuf::TextFormat::ParseFromString(text, &event));
    event.set_actor("operator");
    event.set_reconcile(reconcile_);
    RECKON_CHECK(cluster_.engine->Record(event).ok());
  }

  std::string Why(const ObjectKey& key) {
    cluster_.Settle();
    Survey survey;
    RECKON_CHECK(survey.CatchUp(cluster_.log).ok());
    const Explanation why =
        Explain(cluster_.log, survey, key, cluster_.log.head()).value();
    std::string text = why.status + "\n";
    Outline(why.reasons, "", text);
    return text;
  }
  std::string Why(const char* widget) {
    return Why({"widgets.example.com", ns_, widget});
  }

  TestCluster cluster_;
  std::string ns_ = "default";
  uint64_t reconcile_ = 0;
};

TEST_F(History, FollowsABlockingDependentToItsFinalizer) {
  Create("child", Create("parent"));
  Hold("child");
  Send("user", Verb::kDelete, kWidgets, "parent",
       R"({"propagationPolicy": "Foreground"})");
  EXPECT_EQ(Why("parent"), R"(Terminating
user deleted it
the finalizer foregroundDeletion holds it; user added it
  it is blocked by its dependent Widget default/child, which is Terminating
    the finalizer a.io/dns holds it; operator added it
      operator has made no request since then
)");
}

TEST_F(History, ANamespaceWaitsForItsContent) {
  Send("user", Verb::kCreate, "namespaces", "",
       R"({"metadata": {"name": "shop"}})");
  ns_ = "shop";
  Create("held");
  Create("free");
  Hold("held");
  Send("user", Verb::kDelete, "namespaces", "shop");
  cluster_.Settle();
  Send("operator", Verb::kCreate, "configmaps", "",
       R"({"metadata": {"name": "backup"}})");
  EXPECT_THAT(
      Why({"namespaces", "", "shop"}),
      AllOf(HasSubstr("it contains Widget shop/held, which is Terminating"),
            HasSubstr("operator could not create ConfigMap shop/backup: 403"),
            Not(HasSubstr("free"))));
  EXPECT_EQ(Why("free"),
            "Deleted\nnamespace-cleanup deleted it\n  user deleted its "
            "namespace shop\n");
}

TEST_F(History, AClaimWaitsForItsPodAndThePodForItsKubelet) {
  cluster_.Create("persistentvolumeclaims", R"({"metadata": {"name": "data"},
      "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}})");
  cluster_.Send(Verb::kCreate, "serviceaccounts", "",
                R"({"metadata": {"name": "default"}})");
  cluster_.Create(
      "pods",
      R"({"metadata": {"name": "db"}, "spec": {"nodeName": "n1", "containers": [{"name": "a", "image": "a"}],
      "volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]}})");
  Send("user", Verb::kDelete, "persistentvolumeclaims", "data");
  Send("user", Verb::kDelete, "pods", "db");
  EXPECT_THAT(Why({"persistentvolumeclaims", "default", "data"}),
              AllOf(HasSubstr("it is mounted by Pod default/db"),
                    HasSubstr("30s, and stays until the kubelet of node n1")));
}

TEST_F(History, TracesADeletionThroughOwnersToADeletedDefinition) {
  const Value child = Create("child", Create("parent"));
  Create("grandchild", child);
  Send("user", Verb::kDelete, kWidgets, "parent");
  EXPECT_EQ(Why("grandchild"), R"(Deleted
garbage-collector deleted it
  garbage-collector deleted its owner Widget default/child
    user deleted its owner Widget default/parent
)");
  Create("last");
  Send("admin", Verb::kDelete,
       "apiextensions.k8s.io/v1/customresourcedefinitions",
       "widgets.example.com");
  EXPECT_THAT(Why("last"),
              HasSubstr("admin deleted its definition widgets.example.com"));
  EXPECT_THAT(Why("child"), HasSubstr("its owner Widget default/parent"));
}

TEST_F(History, NamesAnOwnerThatCannotBeOne) {
  const Value owner = Create("owner");
  Create("misled", WithMetadata(owner, "uid", "old"));
  EXPECT_THAT(Why("misled"), HasSubstr("has the UID old, which no object had"));
  ns_ = "kube-system";
  Create("abroad", owner);
  EXPECT_THAT(Why("abroad"), HasSubstr("leads to Widget default/owner, but an "
                                       "owner must be in the same namespace"));
}

TEST_F(History, TellsTheGenerationTheConditionAndWhatFailed) {
  const Value widget = Create("w");
  Send("operator", Verb::kPatch, kWidgets, "w/status",
       R"({"status": {"observedGeneration": 1, "conditions": [
      {"type": "Ready", "status": "False", "reason": "NoDisk"}, {"type": "Stalled", "status": "False"}]}})");
  Send("user", Verb::kPatch, kWidgets, "w", R"({"spec": {"size": 2}})");
  Send("operator", Verb::kPatch, kWidgets, "w",
       R"({"status": {"observedGeneration": 2}})");
  Send("operator", Verb::kCreate, "events", "",
       absl::Substitute(
           R"({"metadata": {"name": "e"}, "type": "Warning", "reason": "Full",
      "message": "no room", "involvedObject": {"namespace": "default", "uid": "$0"}})",
           UidOf(widget)));
  EXPECT_EQ(Why("w"), R"(InProgress
user created it
user made generation 2
  operator last changed its status, which is of generation 1
operator reported that Ready is False (NoDisk)
operator sent a status with the object, and the server dropped it: it belongs in the status subresource
operator warned: Full: no room
)");
  for (int i = 0; i < 2; ++i)
    Send("operator", Verb::kCreate, kWidgets, "", Widget("Bad", widget));
  EXPECT_THAT(
      Why("w"),
      testing::ContainsRegex(
          "could not create Widget default/Bad: 422.*2 times in a row"));
  EXPECT_THAT(Why("Bad"),
              testing::StartsWith("NotFound\noperator could not create"));
}

TEST_F(History, WithoutReconcilesTheOwnersLastChangeIsAGuess) {
  Create("child", Create("parent"));
  Send("user", Verb::kPatch, kWidgets, "parent", R"({"spec": {"size": 0}})");
  Create("unrelated");
  Send("operator", Verb::kDelete, kWidgets, "child");
  EXPECT_EQ(Why("child"),
            "Deleted\noperator deleted it\n  perhaps because user patched "
            "Widget default/parent\n");
  Create("child");
  EXPECT_THAT(
      Why("child"),
      HasSubstr("an earlier object had this name\n  operator deleted it"));
}

TEST_F(History, WithReconcilesItTellsTheWakeAndTheStaleRead) {
  Create("victim");
  Create("w");
  const Position seen = cluster_.engine->position();
  Send("user", Verb::kPatch, kWidgets, "w", R"({"spec": {"size": 2}})");
  const std::string key =
      R"(key { resource: "widgets.example.com" namespace_name: "default" name: "w" })";
  Record(R"(fault { kind: "stale-restart" })");
  reconcile_ = 7;
  Record(absl::Substitute("$0 reconcile_start { wakes { $0 write: $1 } }", key,
                          seen.sequence));
  Record(absl::Substitute("$0 ask {} read { as_of: $1 count: 1 cached: true }",
                          key, seen.resource_version));
  Send("operator", Verb::kDelete, kWidgets, "victim");
  Record(key + R"(reconcile_end { error: "boom" })");
  EXPECT_THAT(
      Why("victim"),
      AllOf(HasSubstr("operator #7 deleted it\n  operator #7 began to "
                      "reconcile Widget default/w"),
            HasSubstr("\n    user created Widget default/w\n"),
            HasSubstr("meanwhile operator FAULT stale-restart"),
            HasSubstr("had not seen that user patched Widget default/w")));
  EXPECT_THAT(Why("w"), HasSubstr("operator #7 failed: boom"));
}

TEST_F(History, NoticesAHotLoopAndAnUnreadyDependentOfACurrentOwner) {
  Create("child", Create("parent"));
  const auto report = [&](int round) {
    Send(
        "operator", Verb::kPatch, kWidgets, "child/status",
        absl::Substitute(
            R"({"status": {"n": $0, "conditions": [{"type": "Ready", "status": "False"}]}})",
            round));
  };
  for (int round = 0; round < 119; ++round) report(round);
  EXPECT_THAT(
      Why("parent"),
      AllOf(testing::StartsWith("Current"),
            HasSubstr("it owns Widget default/child, which is InProgress"),
            HasSubstr(
                "written 120 times in quick succession, last by operator")));
  cluster_.environment.now += absl::Minutes(1);
  report(0);
  EXPECT_THAT(Why("parent"), Not(HasSubstr("quick succession")));
}

TEST_F(History, ACycleOfOwnersEnds) {
  const Value second = Create("second", Create("first"));
  Send("user", Verb::kPatch, kWidgets, "first", Widget("first", second));
  for (const char* name : {"first", "second"}) {
    Send("user", Verb::kDelete, kWidgets, name,
         R"({"propagationPolicy": "Foreground"})");
  }
  EXPECT_THAT(Why("first"),
              HasSubstr("blocked by its dependent Widget default/first"));
}

TEST_F(History, BisectFindsTheFirstOfSeveralSpells) {
  const uint64_t created = ResourceVersionOf(Create("w"));
  for (const int size : {1, 5, 1, 1, 2, 9}) {
    Create(absl::StrCat("other", cluster_.log.head()).c_str());
    Send("user", Verb::kPatch, kWidgets, "w",
         absl::Substitute(R"({"spec": {"size": $0}})", size));
  }
  const auto bisect = [&](const char* expression, uint64_t from = 0) {
    return Bisect(cluster_.log,
                  {.expression = expression,
                   .admits =
                       [](const ObjectKey& key) {
                         return key.resource == "widgets.example.com";
                       },
                   .from = MomentAtVersion(cluster_.log, from).value()});
  };
  const Bisection big = bisect("object.spec.size > 3").value();
  EXPECT_EQ(big.first.value_or(Position()).resource_version, created + 4);
  EXPECT_EQ(big.until.value_or(Position()).resource_version, created + 6);
  EXPECT_EQ(big.key.name, "w");
  EXPECT_TRUE(bisect("object.spec.size > 3", created + 5)->from_the_start);
  EXPECT_EQ(bisect("object.spec.size < oldObject.spec.size")->first, big.until);
  EXPECT_EQ(
      bisect("size(objects) == 3")->first.value_or(Position()).resource_version,
      created + 3);
  EXPECT_EQ(bisect("object.spec.size > 9")->first, std::nullopt);
  EXPECT_EQ(bisect("object.spec.size > 9")->error, "");
  EXPECT_THAT(bisect("object.spec.sise > 1")->error,
              HasSubstr("no such key: sise"));
  EXPECT_FALSE(bisect("1 + 1").ok());
}

}  // namespace
}  // namespace reckon
