#include "engine/manifests/apply.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_replace.h"
#include "engine/testing/test_cluster.h"
#include "model/object.h"

namespace reckon {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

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
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties: {spec: {type: object, properties: {size: {type: integer}}}}
  - name: v2
    served: true
    storage: false
    schema: {openAPIV3Schema: {type: object}}
)";

constexpr char kConversion[] = R"(  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig: {caBundle: Cg==, service: {namespace: system, name: hooks}}
)";

constexpr char kSample[] =
    "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: }";

std::string Webhook(absl::string_view prefix) {
  return absl::StrReplaceAll(R"(
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: PREFIXconfiguration}
webhooks:
- name: widgets.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig:
    caBundle: ${CA_BUNDLE}
    service: {namespace: system, name: PREFIXhooks, path: /validate}
  rules:
  - {apiGroups: ['*'], apiVersions: ['*'], resources: [widgets], operations: ['*']}
)",
                             {{"PREFIX", prefix}});
}

std::string Service(absl::string_view name, absl::string_view spec = "") {
  return absl::StrCat("{apiVersion: v1, kind: Service, metadata: {name: ", name,
                      "}, spec: {ports: [{name: https, port: 443}], ", spec,
                      "}}");
}

class Apply : public testing::Test {
 protected:
  // Gives the errors. Each text is a file, named by its number.
  std::vector<std::string> Load(const std::vector<std::string>& texts) {
    std::vector<Manifest> manifests;
    for (const std::string& text : texts) {
      manifests.push_back(
          ParseManifests(text, absl::StrCat("f", manifests.size())).at(0));
    }
    warnings_.clear();
    std::vector<std::string> errors;
    const auto results = ApplyManifests(*cluster_.engine, manifests);
    for (const Applied& result : results.value()) {
      if (!result.ok()) errors.push_back(result.ToString());
      warnings_.insert(warnings_.end(), result.warnings.begin(),
                       result.warnings.end());
    }
    return errors;
  }

  Value Get(const ObjectKey& key) { return cluster_.engine->state().Get(key); }
  Value SpecOf(const std::string& service) {
    return Get({"services", "default", service})["spec"];
  }
  std::vector<std::string> Names(absl::string_view resource) {
    std::vector<std::string> names;
    cluster_.engine->state().ForEach(resource, "", [&](const Value& object) {
      names.emplace_back(NameOf(object));
    });
    return names;
  }

  TestCluster cluster_;
  std::vector<std::string> warnings_;
};

TEST_F(Apply, AScaffoldLoadsWithItsPlaceholdersAndWithoutItsOperator) {
  EXPECT_THAT(
      Load({Webhook(""), absl::StrCat(kDefinition, kConversion), kSample,
            "{apiVersion: v1, kind: ServiceAccount, metadata: {name: "
            "manager, namespace: system}}"}),
      IsEmpty());
  EXPECT_THAT(warnings_, IsEmpty());
  EXPECT_THAT(Names("widgets.example.com"), ElementsAre("a"));
  EXPECT_THAT(Names("serviceaccounts"), testing::Contains("manager"));
}

TEST_F(Apply, AnUnfilledSampleIsSkippedButAWrongOneIsRefused) {
  const std::string definition = absl::StrReplaceAll(
      kDefinition,
      {{"properties: {size", "required: [size], properties: {size"}});
  EXPECT_THAT(Load({definition, kSample}), IsEmpty());
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("yet to be filled in")));
  EXPECT_THAT(Load({absl::StrReplaceAll(kSample, {{"spec: ", "spec: {}"}})}),
              ElementsAre(HasSubstr("spec.size: Required")));
}

TEST_F(Apply, APatchedDefinitionWinsOverItsBaseInEitherOrder) {
  const std::string patched = absl::StrCat(kDefinition, kConversion);
  EXPECT_THAT(Load({kDefinition, patched, kDefinition}), IsEmpty());
  EXPECT_THAT(warnings_, IsEmpty());
  EXPECT_EQ(Get({kDefinitions, "", "widgets.example.com"})
                .At({"spec", "conversion", "strategy"}),
            "Webhook");
}

TEST_F(Apply, CopiesAreAppliedInTurnButTheStoredVersionWins) {
  const auto widget = [](const char* version, int size) {
    return absl::StrReplaceAll(
        kSample, {{"v1", version},
                  {"spec: ", absl::StrCat("spec: {size: ", size, "}")}});
  };
  Load({kDefinition, widget("v1", 1), widget("v1", 2), widget("v2", 3)});
  EXPECT_EQ(Get({"widgets.example.com", "default", "a"})["spec"]["size"], 2);
  EXPECT_THAT(
      warnings_,
      ElementsAre(StartsWith("f3:1: skipped Widget a in example.com/v2")));
  EXPECT_EQ(GenerationOf(Get({"widgets.example.com", "default", "a"})), 2);
}

TEST_F(Apply, AnOverlaysWebhookReplacesItsBasesButNotAnotherProjects) {
  EXPECT_THAT(Load({Webhook("shop-"), Webhook(""), Webhook("bank-")}),
              IsEmpty());
  EXPECT_THAT(
      Names("validatingwebhookconfigurations.admissionregistration.k8s.io"),
      ElementsAre("bank-configuration", "shop-configuration"));
}

TEST_F(Apply, AnUndefinedKindIsSkippedButAMistypedOneIsRefused) {
  const auto object = [](absl::string_view version, absl::string_view kind) {
    return absl::StrCat("{apiVersion: ", version, ", kind: ", kind,
                        ", metadata: {name: a}}");
  };
  EXPECT_THAT(Load({kDefinition, object("cert-manager.io/v1", "Issuer"),
                    object("serving.knative.dev/v1", "Service"),
                    object("example.com/v1", "Sprocket")}),
              IsEmpty());
  EXPECT_THAT(warnings_, ElementsAre(StartsWith("f1:1: skipped Issuer a: "),
                                     StartsWith("f2:1: skipped Service a: "),
                                     StartsWith("f3:1: skipped Sprocket a: ")));
  for (const std::string& mistake :
       {object("v1", "ConfgMap"), object("app/v1", "Deployment"),
        object("apps/v1", "Thing"), object("rbac.k8s.io/v1", "Role"),
        object("example.com/v3", "Widget"), object("example.com/v1", "Wigdet"),
        object("exmaple.com/v1", "Widget")}) {
    EXPECT_THAT(Load({mistake}), ElementsAre(HasSubstr("no matches for kind")))
        << mistake;
  }
}

TEST_F(Apply, ServicesKeepTheAddressesOfOtherClusters) {
  const std::vector<std::string> dump = {
      Service("kind", "clusterIP: 10.96.12.34"),
      Service("eks", "clusterIP: 172.20.0.10"),
      Service("aks", "clusterIP: 10.0.200.7"),
      Service("kubernetes", "clusterIP: 10.96.0.1, clusterIPs: [10.96.0.1]"),
      Service("dual",
              "clusterIP: 'fd00::5', clusterIPs: ['fd00::5', 10.96.0.5], "
              "ipFamilies: [IPv6, IPv4], ipFamilyPolicy: RequireDualStack")};
  for (int round = 0; round < 2; ++round) {
    EXPECT_THAT(Load(dump), IsEmpty());
    EXPECT_THAT(warnings_, ElementsAre(HasSubstr("keeps this cluster's"),
                                       HasSubstr("has only IPv4")));
  }
  EXPECT_EQ(SpecOf("kind")["clusterIP"], "10.96.12.34");
  EXPECT_EQ(SpecOf("eks")["clusterIP"], "172.20.0.10");
  EXPECT_EQ(SpecOf("aks")["clusterIP"], "10.0.200.7");
  EXPECT_EQ(SpecOf("dual")["clusterIP"], "10.96.0.5");
  EXPECT_EQ(SpecOf("kubernetes")["clusterIP"], "10.0.0.1");
  EXPECT_THAT(Load({Service("twin", "clusterIP: 10.96.12.34")}),
              ElementsAre(HasSubstr("already allocated")));
}

TEST_F(Apply, ADumpedNodePortFromAWiderRangeIsReplaced) {
  const auto service = [](absl::string_view metadata) {
    return absl::StrCat(
        "{apiVersion: v1, kind: Service, metadata: {", metadata,
        "}, spec: {type: NodePort, ports: [{name: a, port: 80, nodePort: "
        "8080}, {name: b, port: 81, nodePort: 30081}]}}");
  };
  EXPECT_THAT(Load({service("name: written")}),
              ElementsAre(HasSubstr("not in the valid range")));
  EXPECT_THAT(Load({service("name: dumped, resourceVersion: '9'")}), IsEmpty());
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("another node port for 8080")));
  EXPECT_GE(SpecOf("dumped")["ports"].item(0)["nodePort"].as_int(), 30000);
  EXPECT_EQ(SpecOf("dumped")["ports"].item(1)["nodePort"], 30081);
}

TEST_F(Apply, HundredsOfServicesGetAddressesOfTheirOwn) {
  std::vector<std::string> services;
  for (int i = 0; i < 600; ++i)
    services.push_back(Service(absl::StrCat("s", i)));
  services.push_back(Service("last", "clusterIP: 10.0.0.100"));
  EXPECT_THAT(Load(services), IsEmpty());
  std::set<std::string> addresses;
  for (const std::string& name : Names("services")) {
    addresses.insert(SpecOf(name)["clusterIP"].copy_string());
  }
  EXPECT_EQ(addresses.size(), 602);
}

TEST_F(Apply, AnObjectWhoseOwnerIsMissingIsNamed) {
  const auto owned = [](absl::string_view name, absl::string_view owners) {
    return absl::StrCat(
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: ", name,
        ", uid: ", name, ", ownerReferences: [", owners, "]}}");
  };
  const auto owner = [](absl::string_view name) {
    return absl::StrCat("{apiVersion: v1, kind: ConfigMap, name: ", name,
                        ", uid: ", name, "},");
  };
  Load({owned("root", ""), owned("kept", owner("root") + owner("absent")),
        owned("lost", owner("absent")), owned("child", owner("lost")),
        owned("whole", owner("root"))});
  EXPECT_THAT(warnings_,
              testing::UnorderedElementsAre(
                  "f1:1: configmap/kept names an owner that is missing: "
                  "ConfigMap absent",
                  AllOf(StartsWith("f2:1: configmap/lost was deleted at once"),
                        HasSubstr("ConfigMap absent")),
                  "f3:1: configmap/child was deleted at once, with its owner"));
}

}  // namespace
}  // namespace reckon
