#include "drivers/protocol/greeting.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "log/memory_log.h"
#include "model/json.h"
#include "model/object.h"
#include "model/yaml/yaml.h"
#include "sim/client/virtual_environment.h"
#include "sim/search/replay.h"
#include "sim/search/simulator.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr char kWebhook[] = R"(
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: mutating-webhook-configuration}
webhooks:
- name: mconfigmap.kb.io
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {namespace: system, name: webhook-service, path: /mutate}}
  rules:
  - {apiGroups: ['*'], apiVersions: [v1], resources: [configmaps, widgets], operations: [CREATE]}
)";

constexpr char kDefinition[] = R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema: &any {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
  - {name: v2, served: true, storage: false, schema: *any}
)";

// Signs what it mutates or converts with its program's name, and refuses an
// object named "bad". The program "idle" has no handlers.
class Signer final : public sim::Process {
 public:
  Signer(std::string name, sim::Wire& wire)
      : name_(std::move(name)), wire_(wire) {}

  void Review(sim::CallId id, const WebhookCall& call) override {
    if (name_ == "idle") return wire_.Reviewed(id, absl::NotFoundError("404"));
    const Value& request = call.review["request"];
    const auto sign = [&](const Value& object) {
      return WithLabel(object, "by",
                       absl::StrCat(LabelsOf(object)["by"].as_string(), name_));
    };
    const Value patch = Value::Array(
        {Value::Object({{"op", "add"},
                        {"path", "/metadata/labels"},
                        {"value", LabelsOf(sign(request["object"]))}})});
    const Value converted =
        sign(request["objects"].item(0))
            .With("apiVersion", request["desiredAPIVersion"]);
    wire_.Reviewed(
        id,
        call.review.With(
            "response",
            Value::Object({{"uid", request["uid"]},
                           {"allowed", request["name"] != "bad"},
                           {"patchType", "JSONPatch"},
                           {"patch", absl::Base64Escape(ToJson(patch))},
                           {"result", Value().With("status", "Success")},
                           {"convertedObjects", Value::Array({converted})}})));
  }

  void Answer(sim::CallId, const Response&) override {}
  void Deliver(sim::CallId, const WatchEvent&) override {}
  void DropWatch(sim::CallId) override {}
  std::optional<absl::Time> NextTimer() const override { return std::nullopt; }
  void FireTimers() override {}
  void Resync() override {}
  void LoseLease() override {}

 private:
  const std::string name_;
  sim::Wire& wire_;
};

class Greeting : public testing::Test, public sim::Driver {
 protected:
  void SetUp() override {
    const fs::path home = fs::path(testing::TempDir()) / "greeting_test";
    fs::create_directories(home / "kustomized");
    fs::current_path(home);
    std::ofstream("one.yaml") << kWebhook;
    std::ofstream("two.yaml") << kWebhook;
    std::ofstream("crd.yaml") << kDefinition;
    std::ofstream("kustomized/kustomization.yaml") << "";
  }

  std::vector<sim::Program> programs() const override {
    return setup_.programs;
  }
  std::unique_ptr<sim::Process> Start(const sim::Program& program,
                                      sim::Wire& wire) const override {
    return std::make_unique<Signer>(program.name, wire);
  }
  bool Forks() const override { return false; }

  // Makes the fault-free run of a scenario with these objects.
  absl::Status Play(absl::string_view greeting, absl::string_view objects) {
    simulator_.reset();
    Channel channel(from_driver_, to_driver_);
    RECKON_ASSIGN_OR_RETURN(
        setup_, ReadGreeting(ParseYaml(greeting)->at(0).value.With(
                                 "scenarioText",
                                 absl::StrCat("objects: [", objects, "]")),
                             channel));
    RECKON_ASSIGN_OR_RETURN(simulator_,
                            sim::Simulator::Create(setup_.scenario, *this));
    return absl::OkStatus();
  }

  Value Get(const std::string& resource, const std::string& name,
            const std::string& ns = "default") const {
    return simulator_->plain().trace().at_rest->Get({resource, ns, name});
  }
  Value SignersOf(const std::string& resource, const std::string& name) const {
    return LabelsOf(Get(resource, name))["by"];
  }
  const std::vector<std::string>& notes() const {
    return simulator_->scenario().notes;
  }

  std::stringstream from_driver_, to_driver_;
  reckon::Setup setup_;
  std::unique_ptr<sim::Simulator> simulator_;
};

constexpr char kOneProgram[] =
    "{files: [one.yaml, crd.yaml], programs: [{name: a, webhooks: true}]}";

std::string Map(absl::string_view metadata) {
  return absl::StrCat("{apiVersion: v1, kind: ConfigMap, metadata: {", metadata,
                      "}},");
}

std::string Widget(absl::string_view version, absl::string_view metadata,
                   absl::string_view rest = "") {
  return absl::StrCat("{apiVersion: example.com/", version,
                      ", kind: Widget, metadata: {", metadata, "}, ", rest,
                      "},");
}

TEST_F(Greeting, AnInitialObjectIsAdmittedUnlessItIsFromADump) {
  ASSERT_EQ(
      Play(kOneProgram, Map("name: new") +
                            Map("name: old, uid: u, resourceVersion: '7'") +
                            Widget("v1", "name: w", "status: {ready: true}")),
      absl::OkStatus());
  EXPECT_EQ(SignersOf("configmaps", "new"), "a");
  EXPECT_EQ(SignersOf("configmaps", "old"), Value());
  EXPECT_EQ(UidOf(Get("configmaps", "old")), "u");
  EXPECT_EQ(SignersOf("widgets.example.com", "w"), "a");
  EXPECT_EQ(Get("widgets.example.com", "w")["status"]["ready"], true);
  EXPECT_THAT(notes(), IsEmpty());
}

TEST_F(Greeting, ARefusedObjectIsAnErrorUnlessItIsAnUnfilledSample) {
  EXPECT_THAT(
      Play(kOneProgram, Map("name: bad")).message(),
      HasSubstr("cannot seed ConfigMap default/bad: admission webhook"));
  ASSERT_EQ(Play(kOneProgram, Widget("v1", "name: bad", "spec: ")),
            absl::OkStatus());
  EXPECT_THAT(notes(), ElementsAre(HasSubstr("skipped Widget bad")));
}

TEST_F(Greeting, AWebhookThatNobodyServesIsPassedOverWithANote) {
  ASSERT_EQ(
      Play("{files: [one.yaml], programs: [{name: idle, webhooks: true}]}",
           Map("name: new")),
      absl::OkStatus());
  EXPECT_EQ(NameOf(Get("configmaps", "new")), "new");
  EXPECT_THAT(notes(), ElementsAre(HasSubstr("serves the webhook /mutate")));
}

TEST_F(Greeting, ProgramsWithTheSameNamesEachGetTheirOwnCalls) {
  ASSERT_EQ(Play("programs: [{name: a, webhooks: true, files: [one.yaml]},"
                 " {name: b, webhooks: true, files: [two.yaml]}]",
                 Map("name: new")),
            absl::OkStatus());
  EXPECT_EQ(SignersOf("configmaps", "new"), "ab");
  EXPECT_THAT(setup_.programs[0].services,
              ElementsAre("system/webhook-service"));
  ASSERT_EQ(Play("programs: [{name: idle, webhooks: true, files: [one.yaml]},"
                 " {name: b, webhooks: true, files: [./one.yaml]}]",
                 Map("name: new")),
            absl::OkStatus());
  EXPECT_EQ(SignersOf("configmaps", "new"), "b");
}

TEST_F(Greeting, TheProgramWhoseTypesConvertGetsTheConversions) {
  const std::string greeting =
      "{files: [crd.yaml], programs: [{name: a, webhooks: true},"
      " {name: idle, webhooks: true, convertible: [Widget.example.com]},"
      " {name: b, webhooks: true, convertible: [Widget.example.com]}]}";
  const std::string objects =
      Widget("v2", "name: new") + Widget("v2", "name: old, uid: u") +
      Map("name: child, uid: c, ownerReferences: [{apiVersion: example.com/v1, "
          "kind: Widget, name: old, uid: u}]");
  ASSERT_EQ(Play(greeting, objects), absl::OkStatus());
  EXPECT_EQ(SignersOf("widgets.example.com", "new"), "b");
  EXPECT_EQ(SignersOf("widgets.example.com", "old"), "b");
  EXPECT_EQ(UidOf(Get("widgets.example.com", "old")), "u");
  EXPECT_EQ(UidOf(Get("configmaps", "child")), "c");
  EXPECT_THAT(Play(absl::StrReplaceAll(
                       greeting, {{"name: b, webhooks: true", "name: b"}}),
                   objects)
                  .message(),
              HasSubstr("registers no webhook at /convert"));
}

TEST_F(Greeting, OfTwoThatCanConvertTheOneWithTheCrdDoes) {
  ASSERT_EQ(
      Play("programs: [{name: a, webhooks: true, convertible: &w "
           "[Widget.example.com]},"
           " {name: b, webhooks: true, convertible: *w, files: [crd.yaml]}]",
           Widget("v2", "name: w")),
      absl::OkStatus());
  EXPECT_EQ(SignersOf("widgets.example.com", "w"), "b");
}

TEST_F(Greeting, AConversionThatNobodyServesChangesOnlyTheVersion) {
  std::ofstream("patched.yaml") << kDefinition << R"(  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig: {service: {namespace: system, name: webhook-service}}
)";
  ASSERT_EQ(Play("files: [patched.yaml]", Widget("v2", "name: w")),
            absl::OkStatus());
  EXPECT_EQ(Get("widgets.example.com", "w")["apiVersion"], "example.com/v1");
  EXPECT_THAT(notes(), ElementsAre(HasSubstr("conversion webhook of Widget")));
}

TEST_F(Greeting, ADumpsDefaultNamespaceAndServicesLoadAndItsOrphansAreNamed) {
  ASSERT_EQ(
      Play("{}",
           "{apiVersion: v1, kind: Namespace, metadata: {name: default, uid: "
           "n1, "
           "labels: {team: a}}},"
           "{apiVersion: v1, kind: Service, metadata: {name: s, uid: s}, spec: "
           "{clusterIP: 172.20.3.4, ports: [{port: 80}]}}," +
               Map("name: kept, uid: k, ownerReferences: [{apiVersion: v1, "
                   "kind: "
                   "Namespace, name: default, uid: n1}]") +
               Map("name: lost, uid: l, ownerReferences: [{apiVersion: v1, "
                   "kind: "
                   "Pod, name: p, uid: p}]")),
      absl::OkStatus());
  EXPECT_EQ(LabelsOf(Get("namespaces", "default", ""))["team"], "a");
  EXPECT_EQ(Get("services", "s")["spec"]["clusterIP"], "172.20.3.4");
  EXPECT_EQ(UidOf(Get("configmaps", "kept")), "k");
  EXPECT_THAT(notes(),
              ElementsAre("configmap/lost was deleted at once, since it "
                          "names an owner that is missing: Pod p"));
}

TEST_F(Greeting, ADriverThatKustomizesIsAskedTo) {
  from_driver_ << ToJson(Value().With("yaml", kDefinition)) << "\n"
               << R"({"fail": "no such base"})" << "\n";
  const char greeting[] = "{files: [kustomized], kustomizes: true}";
  EXPECT_EQ(Play(greeting, Widget("v1", "name: w")), absl::OkStatus());
  EXPECT_EQ(Json(to_driver_.str()),
            Json(R"({"do": "kustomize", "directory": "kustomized"})"));
  EXPECT_EQ(Play(greeting, "").message(),
            "kustomized: kustomize failed: no such base");
}

TEST_F(Greeting, ALogWhoseObjectsSkippedAdmissionStillReplays) {
  ASSERT_EQ(Play(kOneProgram, Map("name: new")), absl::OkStatus());
  // Earlier releases placed every object before the run.
  const auto start = std::make_shared<MemoryLog>();
  sim::VirtualEnvironment environment(0);
  const auto engine = Engine::Open(*start, environment).value();
  for (const Value& object : setup_.scenario.objects) {
    ASSERT_TRUE(engine->Seed(object, "scenario")->ok());
    ASSERT_EQ(engine->Settle(), absl::OkStatus());
  }
  sim::Scenario earlier = setup_.scenario;
  earlier.recorded_start = start;
  simulator_ = sim::Simulator::Create(earlier, *this).value();
  ASSERT_EQ(SignersOf("configmaps", "new"), Value());
  EXPECT_EQ(sim::ReplayLog(simulator_->plain().log(), setup_.scenario, *this)
                ->divergence,
            "");
}

TEST_F(Greeting, AReplayTakesWhatAChartDrewFromTheLog) {
  ASSERT_EQ(Play("{}", Map("name: a, labels: {drawn: first}")),
            absl::OkStatus());
  const MemoryLog log =
      *sim::CopyOf(simulator_->plain().log(), simulator_->plain().log().head());
  ASSERT_EQ(Play("{}", Map("name: a, labels: {drawn: second}")),
            absl::OkStatus());
  EXPECT_NE(sim::ReplayLog(log, setup_.scenario, *this)->divergence, "");
  setup_.scenario.sources[0].is_random = true;
  EXPECT_EQ(sim::ReplayLog(log, setup_.scenario, *this)->divergence, "");
}

}  // namespace
}  // namespace reckon
