#include "sim/variants/schema_edits.h"

#include <gmock/gmock.h>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "engine/testing/test_cluster.h"
#include "model/json.h"
#include "model/patch/merge_patch.h"
#include "model/yaml/yaml.h"

namespace reckon::sim {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

Value Yaml(absl::string_view text) { return ParseYaml(text).value()[0].value; }

// The spec after each edit, as JSON. The server must take each edit and its
// revert, and that must give the spec back.
std::vector<std::string> EditedSpecs(absl::string_view schema,
                                     absl::string_view spec) {
  TestCluster cluster;
  cluster.Create("apiextensions.k8s.io/v1/customresourcedefinitions",
                 ToJson(Yaml(absl::StrCat(R"(
metadata: {name: things.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Thing, plural: things}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, required: [spec], properties: {spec: )",
                                          schema, "}}}}"))));
  cluster.Settle();
  const Value thing = cluster.Create(
      "example.com/v1/things",
      ToJson(Yaml(absl::StrCat("{apiVersion: example.com/v1, kind: Thing, "
                               "metadata: {name: a}, spec: ",
                               spec, "}"))));
  const auto catalog = cluster.engine->catalog();
  std::vector<std::string> specs;
  for (const SchemaEdit& edit :
       EditsOf(*catalog->FindKind("example.com/v1", "Thing"), thing, *catalog)
           .edits) {
    const Value edited = ApplyMergePatch(thing, edit.patch);
    Request request =
        cluster.Prepare(Verb::kUpdate, "example.com/v1/things", "a", edited);
    request.options.dry_run = {"All"};
    EXPECT_TRUE(cluster.Send(request).status().ok()) << ToJson(edit.patch);
    EXPECT_EQ(ApplyMergePatch(edited, edit.revert), thing);
    specs.push_back(ToJson(edited["spec"]));
  }
  return specs;
}

std::vector<std::string> EditedField(absl::string_view name,
                                     absl::string_view schema,
                                     absl::string_view value = "") {
  return EditedSpecs(
      absl::StrCat("{type: object, properties: {", name, ": ", schema, "}}"),
      value.empty() ? "{}" : absl::StrCat("{", name, ": ", value, "}"));
}

TEST(SchemaEdits, NumbersKeepTheirBoundsAndReachThem) {
  EXPECT_THAT(
      EditedField("size", "{type: integer, minimum: 1, maximum: 5}", "3"),
      UnorderedElementsAre(R"({"size":4})", R"({"size":2})", R"({"size":1})",
                           R"({"size":5})", "{}"));
  EXPECT_THAT(EditedField("size", "{type: integer}", "3"),
              IsSupersetOf({R"({"size":0})", R"({"size":-1})"}));
}

TEST(SchemaEdits, EachValueOfAnEnumIsTriedButTheDefault) {
  EXPECT_THAT(
      EditedField("mode", "{type: string, enum: [A, B, C], default: B}"),
      UnorderedElementsAre(R"({"mode":"A"})", R"({"mode":"C"})"));
}

TEST(SchemaEdits, RulesAreKept) {
  EXPECT_THAT(
      EditedField(
          "size",
          "{type: integer, x-kubernetes-validations: [{rule: self % 2 == 1}]}",
          "3"),
      Contains(R"({"size":5})"));
  EXPECT_THAT(
      EditedSpecs(
          "{type: object, required: [id], properties: {id: {type: string, "
          "x-kubernetes-validations: [{rule: self == oldSelf}]}}}",
          "{id: a}"),
      IsEmpty());
  EXPECT_THAT(
      EditedSpecs(
          "{type: object, properties: {a: {type: boolean}, b: {type: "
          "boolean}}, "
          "x-kubernetes-validations: [{rule: has(self.a) != has(self.b)}]}",
          "{a: true}"),
      Contains(R"({"b":true})"));
}

TEST(SchemaEdits, APatternGetsATextThatMatches) {
  EXPECT_THAT(
      EditedField("code", "{type: string, pattern: '^[A-Z]{3}-[0-9]{2}$'}"),
      Not(IsEmpty()));
  EXPECT_THAT(
      EditedField("tier", "{type: string, pattern: '^(gold|silver)$'}", "gold"),
      Contains(R"({"tier":"silver"})"));
}

TEST(SchemaEdits, WellKnownTypesGetValuesThatWork) {
  EXPECT_EQ(EditedField("image", "{type: string}", "'nginx:1.27'").at(0),
            R"({"image":"nginx:1.28"})");
  EXPECT_EQ(EditedField("cpuLimit", "{type: string}").at(0),
            R"({"cpuLimit":"250m"})");
  EXPECT_EQ(EditedField("nodeSelector",
                        "{type: object, additionalProperties: {type: string}}")
                .at(0),
            R"({"nodeSelector":{"kubernetes.io/os":"linux"}})");
  EXPECT_THAT(EditedField("probe",
                          "{type: object, properties: {periodSeconds: {type: "
                          "integer}, httpGet: {type: object, "
                          "properties: {path: {type: string}, port: "
                          "{x-kubernetes-int-or-string: true}}}}}")
                  .at(0),
              ::testing::HasSubstr(R"("path":"/healthz")"));
}

TEST(SchemaEdits, NoEditNamesAnotherRealHost) {
  EXPECT_THAT(
      EditedField("url", "{type: string}", "'https://db1.example.org:5432'"),
      AllOf(Contains(R"({"url":"https://example.invalid"})"),
            Each(Not(::testing::HasSubstr("example.org")))));
}

TEST(SchemaEdits, AnOptionalObjectIsAlsoAddedEmpty) {
  EXPECT_THAT(
      EditedField("tls",
                  "{type: object, properties: {secret: {type: string}}}"),
      IsSupersetOf({R"({"tls":{}})", R"({"tls":{"secret":"example"}})"}));
}

TEST(SchemaEdits, WithoutASchemaTheSampleSaysWhatThereIs) {
  EXPECT_THAT(
      EditedSpecs("{type: object, x-kubernetes-preserve-unknown-fields: true}",
                  "{size: 1, fast: true}"),
      UnorderedElementsAre(R"({"fast":false,"size":1})",
                           R"({"fast":true,"size":2})"));
}

}  // namespace
}  // namespace reckon::sim
