#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "model/builtin/table.h"
#include "model/json.h"
#include "model/patch/json_patch.h"
#include "model/patch/merge_patch.h"
#include "model/patch/strategic_patch.h"
#include "model/random.h"

namespace reckon {
namespace {

struct Case {
  const char* document;
  const char* patch;
  const char* result;  // A refusal's code, or the patched document.
};

Value Outcome(const ApiStatusOr<Value>& result) {
  return result.ok() ? *result : result.status().code();
}

Value RandomObject(Random& random, int depth) {
  Value object = Value::Object();
  for (const char* key : {"a", "b", "c"}) {
    const uint64_t roll = random.Below(depth > 0 ? 5 : 3);
    if (roll == 1) object = object.With(key, random.Below(2));
    if (roll == 2) object = object.With(key, Value::Array({random.Below(2)}));
    if (roll > 2) object = object.With(key, RandomObject(random, depth - 1));
  }
  return object;
}

TEST(MergePatch, ACreatedPatchTurnsOneObjectIntoTheOther) {
  Random random(1);
  for (int round = 0; round < 1000; ++round) {
    const Value from = RandomObject(random, 3);
    const Value to = RandomObject(random, 3);
    ASSERT_EQ(ApplyMergePatch(from, CreateMergePatch(from, to)), to);
    ASSERT_TRUE(CreateMergePatch(from, Json(ToJson(from))).empty());
    ASSERT_TRUE(ApplyMergePatch(from, Json(ToJson(from))).SameAs(from));
  }
}

TEST(MergePatch, DropsNullMembersFromWhatItAdds) {
  EXPECT_EQ(
      ApplyMergePatch(
          Json(R"({"a": 1, "b": 2})"),
          Json(R"({"a": null, "b": {"c": null}, "d": [null, {"e": null}]})")),
      Json(R"({"b": {}, "d": [null, {}]})"));
}

TEST(JsonPatch, FollowsKubernetesWhereItLeavesTheRfc) {
  constexpr Case kCases[] = {
      {"{}", R"([{"op":"replace","path":"/a","value":1}])", R"({"a":1})"},
      {"{}", R"([{"op":"add","path":"/a"}])", R"({"a":null})"},
      {"{}", R"([{"op":"copy","from":"/b","path":"/a"}])", R"({"a":null})"},
      {"{}", R"([{"op":"move","from":"/b","path":"/a"}])", "422"},
      {"{}", R"([{"op":"test","path":"/a","value":null}])", "{}"},
      {"{}", R"([{"op":"test","path":"/a/b","value":null}])", "422"},
      {"{}", R"([{"op":"add","path":"","value":{}}])", "422"},
      {"{}", R"([{"op":"replace","path":"","value":{"a":1}}])", R"({"a":1})"},
      {"{}", R"([{"op":"add","path":"/~01~1","value":1}])", R"({"~1/":1})"},
      {"[1,2]", R"([{"op":"remove","path":"/-2"}])", "[2]"},
      {"[1,2]", R"([{"op":"add","path":"/-1","value":3}])", "[1,2,3]"},
      {"[1,2]", R"([{"op":"add","path":"/3","value":3}])", "422"},
      {"[1]", R"([{"op":"test","path":"/0","value":1.0}])", "422"},
      {"{}", R"({"op":"remove","path":"/a"})", "400"},
      {"{}", R"([{"op":"remove","path":1}])", "400"},
  };
  for (const Case& c : kCases) {
    EXPECT_EQ(Outcome(ApplyJsonPatch(Json(c.document), Json(c.patch))),
              Json(c.result))
        << c.patch;
  }
}

int CodeOfRepeating(const char* operations, size_t times) {
  std::vector<Value> patch;
  const Value round = Json(operations);
  for (size_t i = 0; i < times; ++i) {
    patch.insert(patch.end(), round.items().begin(), round.items().end());
  }
  return ApplyJsonPatch(Json(R"({"a": []})"), Value::Array(patch))
      .status()
      .code();
}

TEST(JsonPatch, BoundsOperationsCopiesAndDepth) {
  const char* set = R"([{"op":"add","path":"/b","value":1}])";
  EXPECT_EQ(CodeOfRepeating(set, 10'000), 200);
  EXPECT_EQ(CodeOfRepeating(set, 10'001), 413);
  const char* doubling = R"([{"op":"copy","from":"/a","path":"/a/-"}])";
  EXPECT_EQ(CodeOfRepeating(doubling, 15), 200);
  EXPECT_EQ(CodeOfRepeating(doubling, 60), 422);
  const char* nesting = R"([{"op":"add","path":"/b","value":[]},
                            {"op":"move","from":"/a","path":"/b/0"},
                            {"op":"move","from":"/b","path":"/a"}])";
  EXPECT_EQ(CodeOfRepeating(nesting, 100), 200);
  EXPECT_EQ(CodeOfRepeating(nesting, kMaxNesting), 422);
}

TEST(StrategicPatch, CarriesOutEachDirective) {
  const char* owners = R"({"ownerReferences":[{"uid":"a"},{"uid":"b"}]})";
  const char* finalizers = R"({"finalizers":["a","b"]})";
  const char* labels = R"({"labels":{"a":"1","b":"2"}})";
  const Case kCases[] = {
      {owners, R"({"ownerReferences":[{"uid":"c"},{"uid":"b","name":"n"}]})",
       R"({"ownerReferences":[{"uid":"c"},{"uid":"a"},{"uid":"b","name":"n"}]})"},
      {owners, R"({"ownerReferences":[{"uid":"a","$patch":"delete"}]})",
       R"({"ownerReferences":[{"uid":"b"}]})"},
      {owners, R"({"ownerReferences":[{"uid":"c"},{"$patch":"replace"}]})",
       R"({"ownerReferences":[{"uid":"c"}]})"},
      {owners, R"({"ownerReferences":[{"name":"keyless"}]})", "500"},
      {finalizers, R"({"finalizers":["c","c"]})",
       R"({"finalizers":["c","a","b"]})"},
      {finalizers, R"({"$deleteFromPrimitiveList/finalizers":["a"]})",
       R"({"finalizers":["b"]})"},
      {finalizers, R"({"$setElementOrder/finalizers":["b","x","a"]})",
       R"({"finalizers":["b","a"]})"},
      {finalizers,
       R"({"$setElementOrder/finalizers":["a","b"],"finalizers":["b","a"]})",
       "500"},
      {labels, R"({"labels":{"$patch":"replace","c":"3"}})",
       R"({"labels":{"c":"3"}})"},
      {labels, R"({"labels":{"$patch":"delete"}})", R"({"labels":{}})"},
      {labels, R"({"labels":{"$retainKeys":["a"]}})",
       R"({"labels":{"a":"1"}})"},
      {labels, R"({"labels":{"$retainKeys":["a"],"c":"3"}})", "400"},
  };
  for (const Case& c : kCases) {
    EXPECT_EQ(Outcome(ApplyStrategicPatch(Json(c.document), Json(c.patch),
                                          ObjectMetaSchema())),
              Json(c.result))
        << c.patch;
  }
}

TEST(StrategicPatch, OneThatChangesNothingReturnsTheSameValue) {
  const char* text = R"({"labels": {"a": "1"}, "finalizers": ["a", "b"],
                         "ownerReferences": [{"uid": "a", "name": "n"}]})";
  const Value document = Json(text);
  EXPECT_TRUE(ApplyStrategicPatch(document, Json(text), ObjectMetaSchema())
                  ->SameAs(document));
}

}  // namespace
}  // namespace reckon
