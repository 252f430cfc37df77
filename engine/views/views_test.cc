#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/views/discovery.h"
#include "engine/views/openapi.h"
#include "engine/views/partial_metadata.h"
#include "engine/views/table.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "model/base/timestamp.h"
#include "model/builtin/table.h"
#include "model/json.h"

namespace reckon {
namespace {

std::shared_ptr<const Kind> Widget(const char* group, const char* description) {
  auto kind = std::make_shared<Kind>(Resource{.group = group,
                                              .version = "v1",
                                              .kind = "Widget",
                                              .list_kind = "WidgetList",
                                              .plural = "widgets",
                                              .verbs = {"list", "patch"}},
                                     nullptr);
  const Value schema = Json(R"({"type": "object", "required": ["a"],
    "properties": {"a": {"type": "string", "nullable": true, "default": "x"}}})")
                           .With("description", description);
  const Value version = Json(R"({"name": "v1", "storage": true})")
                            .WithPath({"schema", "openAPIV3Schema"}, schema);
  kind->definition =
      Value().WithPath({"spec", "versions"}, Value::Array({version}));
  return kind;
}

Catalog BuiltinsAnd(std::vector<std::shared_ptr<const Kind>> custom) {
  std::vector<std::shared_ptr<const Kind>> kinds;
  for (const Resource& resource : BuiltinResources()) {
    if (Release().Serves(resource.version, resource.kind))
      kinds.push_back(std::make_shared<Kind>(resource, nullptr));
  }
  kinds.insert(kinds.end(), custom.begin(), custom.end());
  return Catalog(std::move(kinds), Release());
}

void CollectReferences(const Value& node, std::set<std::string>& names) {
  if (const std::string target = node["$ref"].copy_string(); !target.empty()) {
    names.insert(target.substr(target.rfind('/') + 1));
  }
  for (const Member& member : node.members()) {
    CollectReferences(member.value, names);
  }
  for (const Value& item : node.items()) CollectReferences(item, names);
}

void ExpectReferencesResolve(const Value& document, const Value& definitions) {
  std::set<std::string> names;
  CollectReferences(document, names);
  EXPECT_FALSE(names.empty());
  for (const std::string& name : names) {
    EXPECT_TRUE(definitions[name].is_object()) << name;
  }
}

class ViewsTest : public testing::Test {
 protected:
  Value Document(absl::string_view path) const {
    return OpenApi(catalog_, path).value();
  }

  const Catalog catalog_ =
      BuiltinsAnd({Widget("b.example", "B"), Widget("a.example", "A")});
};

TEST_F(ViewsTest, BothFormsOfDiscoveryListCustomGroupsLastByName) {
  const Value groups = Discover(catalog_, "/apis/").value()["groups"];
  const Value items = DiscoverAggregated(catalog_, /*core=*/false)["items"];
  ASSERT_EQ(groups.size(), items.size());
  for (size_t i = 0; i < groups.size(); ++i) {
    EXPECT_EQ(groups.item(i)["name"], items.item(i)["metadata"]["name"]);
  }
  EXPECT_EQ(groups.item(0)["name"], "apiregistration.k8s.io");
  EXPECT_EQ(groups.item(groups.size() - 1)["name"], "b.example");
}

TEST_F(ViewsTest, OtherPathsHaveNoDocument) {
  for (const char* path : {"", "/apis/v1", "/apis//v1", "/api/v2", "/apis/x"}) {
    EXPECT_EQ(Discover(catalog_, path), std::nullopt) << path;
  }
  for (const char* path : {"/openapi", "/openapi/v3x", "/openapi/v3/apis/x/v1",
                           "/openapi/v2/api/v1", "/api/v1"}) {
    EXPECT_EQ(OpenApi(catalog_, path), std::nullopt) << path;
  }
}

TEST_F(ViewsTest, EveryIndexedDocumentHoldsAllThatItRefersTo) {
  const Value index = Document("/openapi/v3")["paths"];
  EXPECT_TRUE(index.Has("api/v1") && index.Has("apis/a.example/v1"));
  for (const Member& entry : index.members()) {
    const absl::string_view url = entry.value["serverRelativeURL"].as_string();
    const Value document = Document(url.substr(0, url.find('?')));
    ExpectReferencesResolve(document, document["components"]["schemas"]);
  }
  const Value v2 = Document("/openapi/v2");
  ExpectReferencesResolve(v2, v2["definitions"]);
}

TEST_F(ViewsTest, OpenApiTellsKubectlHowToMergeAndThatFieldsAreValidated) {
  const Value apps = Document("/openapi/v3/apis/apps/v1");
  const Value& volumes =
      apps.At({"components", "schemas", "io.k8s.api.core.v1.PodSpec",
               "properties", "volumes"});
  EXPECT_EQ(volumes["x-kubernetes-patch-strategy"], "merge,retainKeys");
  EXPECT_EQ(volumes["x-kubernetes-patch-merge-key"], "name");
  const Value& patch = apps.At(
      {"paths", "/apis/apps/v1/namespaces/{namespace}/deployments/{name}",
       "patch"});
  EXPECT_EQ(patch["x-kubernetes-group-version-kind"]["kind"], "Deployment");
  EXPECT_THAT(ToJson(patch), testing::HasSubstr("fieldValidation"));
  EXPECT_THAT(ToJson(patch), testing::HasSubstr("strategic-merge-patch"));
  EXPECT_THAT(ToJson(Document("/openapi/v3/apis/a.example/v1")),
              testing::Not(testing::HasSubstr("strategic-merge-patch")));
}

TEST_F(ViewsTest, ADefinitionIsWholeInV3AndLoosenedInV2) {
  const Value v3 = Document("/openapi/v3/apis/a.example/v1")
                       .At({"components", "schemas", "example.a.v1.Widget"});
  EXPECT_EQ(v3["description"], "A");
  EXPECT_EQ(v3["properties"]["a"]["default"], "x");
  const Value v2 =
      Document("/openapi/v2")["definitions"]["example.a.v1.Widget"];
  EXPECT_EQ(v2["properties"]["a"], Value::Object());
  EXPECT_FALSE(v2.Has("required"));
}

TEST_F(ViewsTest, ADocumentsAddressChangesWithItsDefinitionAlone) {
  const Value before = Document("/openapi/v3")["paths"];
  const Value after = OpenApi(BuiltinsAnd({Widget("b.example", "B"),
                                           Widget("a.example", "changed")}),
                              "/openapi/v3")
                          .value()["paths"];
  EXPECT_NE(before["apis/a.example/v1"], after["apis/a.example/v1"]);
  EXPECT_EQ(before["apis/b.example/v1"], after["apis/b.example/v1"]);
}

TEST_F(ViewsTest, EveryKindFillsItsColumnsEvenForABlankObject) {
  for (const auto& kind : catalog_.kinds()) {
    const Value table =
        ToTable(*kind, kind->blank, IncludeObject::kNone, absl::UnixEpoch());
    EXPECT_GE(table["columnDefinitions"].size(), 2) << kind->kind;
    EXPECT_GE(table["rows"].item(0)["cells"].size(),
              table["columnDefinitions"].size())
        << kind->kind;
  }
}

// No recorded case can hold these, since reckon warns when they are written.
TEST_F(ViewsTest, QuotasPolicyBindingsAndClaimsHaveTheirOwnCells) {
  const auto cells = [&](const char* storage, const char* object) {
    const Value table = ToTable(*catalog_.FindStorage(storage), Json(object),
                                IncludeObject::kNone, absl::UnixEpoch());
    return table["rows"].item(0)["cells"];
  };
  EXPECT_EQ(cells("resourcequotas", R"({"status": {"used": {"pods": "1"},
              "hard": {"pods": "5", "limits.cpu": "2", "requests.cpu": "1"}}})"),
            Value::Array({"", "pods: 1/5, requests.cpu: 0/1", "limits.cpu: 0/2",
                          "<unknown>"}));
  EXPECT_EQ(
      cells("validatingadmissionpolicybindings.admissionregistration.k8s.io",
            R"({"spec": {"policyName": "a", "paramRef": {"name": "p"}}})"),
      Value::Array({"", "a", "*/p", "<unknown>"}));
  EXPECT_EQ(cells("resourceclaims.resource.k8s.io", "{}"),
            Value::Array({"", "pending", "<unknown>"}));
}

TEST_F(ViewsTest, AgesGrowCoarser) {
  const Value object = Value().WithPath({"metadata", "creationTimestamp"},
                                        FormatTimestamp(absl::UnixEpoch()));
  constexpr int kDay = 86400;
  const std::pair<int, const char*> cases[] = {
      {-2, "<invalid>"},  {-1, "0s"},           {119, "119s"},
      {120, "2m"},        {599, "9m59s"},       {601, "10m"},
      {10799, "179m"},    {10860, "3h1m"},      {2 * kDay - 1, "47h"},
      {180000, "2d2h"},   {729 * kDay, "729d"}, {731 * kDay, "2y1d"},
      {3000 * kDay, "8y"}};
  for (const auto& [seconds, age] : cases) {
    const Value table =
        ToTable(*catalog_.FindKind("v1", "Namespace"), object,
                IncludeObject::kNone, absl::FromUnixSeconds(seconds));
    EXPECT_EQ(table["rows"].item(0)["cells"].item(2), age);
  }
}

TEST_F(ViewsTest, APagedListKeepsItsPlaceInEitherForm) {
  const Value list = Json(R"({"kind": "SecretList",
    "metadata": {"continue": "c", "remainingItemCount": 3},
    "items": [{"metadata": {"name": "a"}, "data": {"k": "dg=="}}]})");
  const Value table = ToTable(*catalog_.FindKind("v1", "Secret"), list,
                              IncludeObject::kMetadata, absl::UnixEpoch());
  const Value partial = ToPartialMetadataList(list);
  EXPECT_EQ(table["metadata"], list["metadata"]);
  EXPECT_EQ(partial["metadata"], list["metadata"]);
  EXPECT_EQ(table["rows"].item(0)["object"], partial["items"].item(0));
  EXPECT_FALSE(partial["items"].item(0).Has("data"));
}

}  // namespace
}  // namespace reckon
