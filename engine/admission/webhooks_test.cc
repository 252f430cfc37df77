// Webhooks on a real engine. tests/webhooks covers the reviews and the wording.

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "engine/engine.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "log/memory_log.h"
#include "model/event.pb.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

Value Allow() { return Json(R"({"allowed": true})"); }

Value Patch(absl::string_view operations) {
  return Allow()
      .With("patchType", "JSONPatch")
      .With("patch", absl::Base64Escape(operations));
}

class WebhooksTest : public testing::Test, public WebhookCaller {
 protected:
  using Handler = std::function<Value(const Value& request)>;

  absl::StatusOr<Value> Call(const WebhookCall& call) override {
    const Value& request = call.review["request"];
    seen_.push_back(request);
    const Value response =
        handlers_.at(call.client_config["url"].copy_string())(request);
    if (response.is_null()) return absl::UnavailableError("connection refused");
    return call.review.Without("request").With(
        "response", response.With("uid", request["uid"]));
  }

  Response Send(Verb verb, absl::string_view api_version, std::string resource,
                std::string ns, const Value& body,
                std::string subresource = "") {
    const GroupVersion type = GroupVersion::Parse(api_version);
    return engine_
        ->Handle(
            {.verb = verb,
             .group = std::string(type.group),
             .version = std::string(type.version),
             .resource = std::move(resource),
             .subresource = std::move(subresource),
             .ns = std::move(ns),
             .name = std::string(verb == Verb::kCreate ? "" : NameOf(body)),
             .body = verb == Verb::kDelete ? Value() : body,
             .caller = {.actor = "test"}},
            this)
        .value();
  }

  // A configuration of one webhook, by default for everything.
  void Install(absl::string_view kind, const std::string& name, Handler handler,
               absl::string_view fields = "{}") {
    const std::string url = "https://127.0.0.1/" + name;
    handlers_[url] = std::move(handler);
    Value webhook = Json(R"({
      "sideEffects": "None", "admissionReviewVersions": ["v1"],
      "rules": [{"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*"],
                 "operations": ["*"]}]})")
                        .With("name", name + ".example.com")
                        .WithPath({"clientConfig", "url"}, url);
    const Value overrides = Json(fields);
    for (const Member& field : overrides.members()) {
      webhook = webhook.With(field.key(), field.value);
    }
    const Response response =
        Send(Verb::kCreate, "admissionregistration.k8s.io/v1",
             absl::StrCat(kind, "webhookconfigurations"), "",
             Named(name).With("webhooks", Value::Array({webhook})));
    ASSERT_TRUE(response.ok()) << response.body;
  }

  static Value Named(absl::string_view name) {
    return WithMetadata(nullptr, "name", name);
  }
  Response CreateMap(const Value& object) {
    return Send(Verb::kCreate, "v1", "configmaps", "default", object);
  }

  // "OPERATION resource/subresource name" of each call since the last look.
  std::vector<std::string> Calls() {
    std::vector<std::string> calls;
    for (const Value& request : std::exchange(seen_, {})) {
      calls.push_back(absl::StrCat(request["operation"].as_string(), " ",
                                   request["resource"]["resource"].as_string(),
                                   "/", request["subResource"].as_string(), " ",
                                   request["name"].as_string()));
    }
    return calls;
  }

  MemoryLog log_;
  std::unique_ptr<Engine> engine_ = *Engine::Open(log_, RealEnvironment());
  std::map<std::string, Handler> handlers_;
  std::vector<Value> seen_;
};

TEST_F(WebhooksTest, RulesChooseByScopeOperationAndSubresource) {
  Install(
      "validating", "a", [](const Value&) { return Allow(); },
      R"({"rules": [
    {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["*"],
     "operations": ["CREATE"], "scope": "Cluster"},
    {"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*/status"],
     "operations": ["*"]}]})");
  ASSERT_TRUE(CreateMap(Named("m")).ok());
  ASSERT_TRUE(Send(Verb::kCreate, "v1", "namespaces", "", Named("n")).ok());
  ASSERT_TRUE(Send(Verb::kPatch, "v1", "namespaces", "", Named("n")).ok());
  ASSERT_TRUE(
      Send(Verb::kPatch, "v1", "namespaces", "", Named("n"), "status").ok());
  EXPECT_THAT(Calls(), ElementsAre("CREATE namespaces/ n",
                                   "UPDATE namespaces/status n"));
}

TEST_F(WebhooksTest, AnObjectSelectorLooksAtTheOldObjectToo) {
  Install(
      "validating", "a", [](const Value&) { return Allow(); },
      R"({"objectSelector": {"matchLabels": {"k": "v"}}})");
  ASSERT_TRUE(
      CreateMap(Named("m").WithPath({"metadata", "labels", "k"}, "v")).ok());
  for (int i = 0; i < 2; ++i) {
    ASSERT_TRUE(
        Send(Verb::kUpdate, "v1", "configmaps", "default", Named("m")).ok());
  }
  EXPECT_THAT(Calls(),
              ElementsAre("CREATE configmaps/ m", "UPDATE configmaps/ m"));
}

TEST_F(WebhooksTest, ANamespaceIsSelectedByItsOwnLabels) {
  Install(
      "validating", "a", [](const Value&) { return Allow(); },
      R"({"namespaceSelector": {"matchLabels": {"k": "v"}}})");
  const Value labelled = Named("n").WithPath({"metadata", "labels", "k"}, "v");
  ASSERT_TRUE(Send(Verb::kCreate, "v1", "namespaces", "", labelled).ok());
  ASSERT_TRUE(CreateMap(Named("outside")).ok());
  ASSERT_TRUE(Send(Verb::kCreate, "v1", "configmaps", "n", Named("in")).ok());
  EXPECT_THAT(Calls(),
              ElementsAre("CREATE namespaces/ n", "CREATE configmaps/ in"));
}

TEST_F(WebhooksTest, ABrokenWebhookCannotProtectItsConfiguration) {
  Install("validating", "a", [](const Value&) { return Value(); });
  EXPECT_EQ(CreateMap(Named("m")).code, 500);
  EXPECT_TRUE(Send(Verb::kDelete, "admissionregistration.k8s.io/v1",
                   "validatingwebhookconfigurations", "", Named("a"))
                  .ok());
  EXPECT_TRUE(CreateMap(Named("m")).ok());
}

TEST_F(WebhooksTest, WhatAWebhookAddsIsDefaultedAndValidated) {
  Install("mutating", "a", [](const Value& request) {
    return Patch(absl::StrCat(R"([{"op": "add", "path": "/spec/containers/-",
        "value": {"image": "i:1", "name": )",
                              ToJson(request["name"]), "}}]"));
  });
  const auto create = [&](const char* name) {
    return Send(Verb::kCreate, "v1", "pods", "default",
                Named(name).With("spec", Json(R"({"containers": [
                  {"name": "app", "image": "i:1"}]})")));
  };
  EXPECT_EQ(
      create("side").body["spec"]["containers"].item(1)["imagePullPolicy"],
      "IfNotPresent");
  EXPECT_THAT(std::string(create("app").status().message()),
              HasSubstr("spec.containers[1].name: Duplicate value"));
}

TEST_F(WebhooksTest, ABuiltinKindIsConvertedToTheRulesVersionAndBack) {
  Install(
      "mutating", "a",
      [](const Value&) {
        return Patch(
            R"([{"op": "add", "path": "/spec/targetCPUUtilizationPercentage",
                      "value": 40}])");
      },
      R"({"rules": [{"apiGroups": ["autoscaling"], "apiVersions": ["v1"],
                    "resources": ["*"], "operations": ["*"]}]})");
  const Response response = Send(
      Verb::kCreate, "autoscaling/v2", "horizontalpodautoscalers", "default",
      Named("h").With("spec", Json(R"({"maxReplicas": 2, "scaleTargetRef": {
        "apiVersion": "apps/v1", "kind": "Deployment", "name": "d"}})")));
  ASSERT_TRUE(response.ok()) << response.body;
  EXPECT_EQ(seen_.at(0)["object"]["apiVersion"], "autoscaling/v1");
  EXPECT_EQ(response.body["spec"]["metrics"].item(0).At(
                {"resource", "target", "averageUtilization"}),
            40);
}

TEST_F(WebhooksTest, APatchMayNotChangeTheKind) {
  Install("mutating", "a", [](const Value&) {
    return Patch(R"([{"op": "replace", "path": "/kind", "value": "Other"}])");
  });
  EXPECT_THAT(std::string(CreateMap(Named("m")).status().message()),
              HasSubstr(R"("a.example.com" changed the object's type)"));
}

TEST_F(WebhooksTest, ACustomObjectOfTheWrongKindIsRefusedAfterItsPatch) {
  ASSERT_TRUE(Send(Verb::kCreate, "apiextensions.k8s.io/v1",
                   "customresourcedefinitions", "",
                   Named("widgets.example.com").With("spec", Json(R"({
    "group": "example.com", "scope": "Cluster",
    "names": {"plural": "widgets", "kind": "Widget"},
    "versions": [{"name": "v1", "served": true, "storage": true,
                  "schema": {"openAPIV3Schema": {"type": "object"}}}]})")))
                  .ok());
  ASSERT_TRUE(engine_->Settle().ok());
  Install("mutating", "a", [](const Value&) {
    return Patch(R"([{"op": "add", "path": "/spec", "value": {}}])");
  });
  const Value gadget =
      Named("g").With("apiVersion", "example.com/v1").With("kind", "Gadget");
  EXPECT_THAT(
      std::string(Send(Verb::kCreate, "example.com/v1", "widgets", "", gadget)
                      .status()
                      .message()),
      HasSubstr("must be Widget"));
}

TEST_F(WebhooksTest, TheLogTellsWhatEachDidAndReplayCallsNone) {
  constexpr char kPatch[] =
      R"([{"op":"add","path":"/data","value":{"k":"v"}}])";
  Install("mutating", "a", [&](const Value&) { return Patch(kPatch); });
  Install(
      "mutating", "b", [](const Value&) { return Value(); },
      R"({"failurePolicy": "Ignore"})");
  ASSERT_TRUE(CreateMap(Named("m")).ok());
  std::vector<std::string> effects;
  ASSERT_TRUE(log_.Scan(log_.head(),
                        [&](const proto::Event& event) {
                          for (const proto::WebhookEffect& effect :
                               event.ask().webhooks()) {
                            effects.push_back(absl::StrCat(effect.name(), " ",
                                                           effect.patch(),
                                                           effect.message()));
                          }
                          return true;
                        })
                  .ok());
  EXPECT_THAT(effects, ElementsAre(absl::StrCat("a.example.com ", kPatch),
                                   HasSubstr("connection refused")));
  Calls();
  const auto replayed = Engine::Open(log_, RealEnvironment());
  EXPECT_EQ((*replayed)->state().Get({"configmaps", "default", "m"})["data"],
            Json(R"({"k": "v"})"));
  EXPECT_THAT(Calls(), IsEmpty());
}

}  // namespace
}  // namespace reckon
