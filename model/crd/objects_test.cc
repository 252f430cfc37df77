// Pruning, defaulting and validation. The wording of each error is also checked
// against recordings, in tests/conformance.

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "model/builtin/table.h"
#include "model/crd/canonical.h"
#include "model/crd/custom_schema.h"
#include "model/crd/schema_checks.h"
#include "model/crd/validation.h"
#include "model/json.h"
#include "model/random.h"

namespace reckon {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr char kSchema[] = R"({"type": "object", "properties": {
  "a": {"type": "integer", "default": 1, "maximum": 1},
  "b": {"type": "array", "maxItems": 2, "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["a"],
        "items": {"type": "object", "required": ["a"], "properties": {
          "a": {"type": "integer"},
          "b": {"type": "string", "nullable": true, "pattern": "^x"},
          "c": {"type": "array", "x-kubernetes-list-type": "set",
                "items": {"type": "integer", "default": 2}}}}},
  "c": {"type": "object", "x-kubernetes-preserve-unknown-fields": true,
        "minProperties": 2, "properties": {
          "a": {"type": "object", "default": {},
                "additionalProperties": {"type": "integer"}}}}}})";

const CustomSchema& TestSchema() {
  static const auto& schema = *new auto(CompileSchema(Json(kSchema)));
  return *schema;
}

std::vector<std::string> Errors(const Value& value, const Value& old) {
  FieldErrors errors;
  ValidateValue(value, old.is_null() ? nullptr : &old, TestSchema(),
                FieldPath(), errors);
  ValidateUniqueLists(value, old, TestSchema(), errors);
  std::vector<std::string> messages;
  for (const FieldError& error : errors) messages.push_back(error.ToString());
  return messages;
}

TEST(CompileSchemaTest, SharesTheResultBetweenEqualDocuments) {
  EXPECT_EQ(CompileSchema(Json(kSchema)).get(), &TestSchema());
  EXPECT_NE(CompileSchema(Json(kSchema).With("title", "x")).get(),
            &TestSchema());
}

TEST(CompileSchemaTest, MergesMetadataByTheBuiltinSchemaButChecksTheDeclared) {
  const auto schema = CompileSchema(Json(R"({"type": "object", "properties": {
    "metadata": {"type": "object"},
    "part": {"type": "object", "x-kubernetes-embedded-resource": true}}})"));
  EXPECT_EQ(schema->MemberSchema("metadata"), &ObjectMetaSchema());
  EXPECT_EQ(schema->MemberSchema("part")->MemberSchema("metadata"),
            &ObjectMetaSchema());
  EXPECT_EQ(schema->MemberSchema("kind")->type, Schema::Type::kString);
  EXPECT_EQ(schema->FindProperty("metadata")->source,
            Json(R"({"type": "object"})"));
}

TEST(DecodeTest, PrunesThenDefaults) {
  std::vector<std::string> unknown;
  const absl::StatusOr<Value> decoded = DecodeCustomObject(
      Json(R"({"kind": "K", "metadata": {"name": "n", "x": 1}, "a": null,
               "b": [{"a": null, "b": null, "c": [null], "d": 1}],
               "c": {"kept": {"deep": null}}, "d": 1})"),
      TestSchema(), nullptr, &unknown);
  ASSERT_TRUE(decoded.ok()) << decoded.status();
  EXPECT_EQ(*decoded, Json(R"({"kind": "K", "metadata": {"name": "n"}, "a": 1,
                               "b": [{"b": null, "c": [2]}],
                               "c": {"a": {}, "kept": {"deep": null}}})"));
  EXPECT_THAT(unknown, ElementsAre("metadata.x", "b[0].d", "d"));
}

TEST(DecodeTest, SharesWhatItDoesNotChange) {
  const Value object = Json(R"({"b": [{"a": 1}], "c": {"a": {}}})");
  const Value read = ReadCustomObject(object, TestSchema(), nullptr);
  EXPECT_TRUE(read["b"].SameAs(object["b"]));
  EXPECT_TRUE(ReadCustomObject(read, TestSchema(), nullptr).SameAs(read));
}

TEST(DecodeTest, ReadsWholeNumbersAsIntegers) {
  EXPECT_TRUE(
      ReadCustomObject(Json(R"({"a": 1.0})"), TestSchema(), nullptr)["a"]
          .is_int());
}

TEST(DecodeTest, RefusesDefaultsThatMultiplyWithoutEnd) {
  Value schema = Json(R"({"type": "object"})");
  for (int depth = 0; depth < 30; ++depth) {
    schema = Value().WithPath(
        {"properties", "a"},
        Json(R"({"default": [{}, {}, {}, {}]})").With("items", schema));
  }
  EXPECT_EQ(DecodeCustomObject(Value::Object(), *CompileSchema(schema), nullptr,
                               nullptr)
                .status()
                .message(),
            "the schema's defaults make the object too large");
}

TEST(ValidateTest, ExcusesOnlyWhatIsUnchanged) {
  const Value old = Json(R"({"a": 2, "b": [{"a": 1, "b": "y"}]})");
  EXPECT_THAT(
      Errors(Json(R"({"a": 2, "b": [{"a": 0}, {"a": 1, "b": "y"}]})"), old),
      IsEmpty());
  EXPECT_THAT(
      Errors(Json(R"({"a": 3, "b": [{"a": 2, "b": "y"}]})"), old),
      ElementsAre(
          "a: Invalid value: 3: a in body should be less than or equal to 1",
          R"(b[0].b: Invalid value: "y": b[0].b in body should match '^x')"));
}

Value RandomValue(Random& random, int depth) {
  switch (random.Below(depth == 0 ? 3 : 7)) {
    case 0:
      return random.Below(3);
    case 1:
      return random.Below(2) == 0 ? "x" : "y";
    case 2:
      return nullptr;
    case 3:
    case 4: {
      std::vector<Value> items(random.Below(4));
      for (Value& item : items) item = RandomValue(random, depth - 1);
      return Value::Array(items);
    }
    default:
      Value object = Value::Object();
      for (const char* key : {"a", "b", "c", "d"}) {
        if (random.Below(4) == 0) continue;
        object = object.With(key, RandomValue(random, depth - 1));
      }
      return object;
  }
}

Value RandomEdit(Random& random, const Value& value) {
  if (value.is_string() || value.empty() || random.Below(5) == 0) {
    return RandomValue(random, 2);
  }
  const size_t index = random.Below(value.size());
  if (value.is_array()) {
    return random.Below(2) == 0
               ? value.WithInserted(0, value.item(index))
               : value.WithItem(index, RandomEdit(random, value.item(index)));
  }
  const Member& member = value.members()[index];
  return value.With(member.key(), RandomEdit(random, member.value));
}

TEST(SharingTest, NeverChangesAResult) {
  int refused = 0;
  for (uint64_t seed = 0; seed < 3000; ++seed) {
    SCOPED_TRACE(absl::StrCat("seed ", seed));
    Random random(seed);
    const Value old =
        ReadCustomObject(Value::Object({{"b", RandomValue(random, 3)},
                                        {"c", RandomValue(random, 3)}}),
                         TestSchema(), nullptr);
    const Value edited = RandomEdit(random, old);
    const Value unshared = Json(ToJson(edited));
    ASSERT_EQ(ReadCustomObject(edited, TestSchema(), old),
              ReadCustomObject(unshared, TestSchema(), nullptr));
    const std::vector<std::string> errors = Errors(edited, old);
    ASSERT_EQ(errors, Errors(unshared, old));
    refused += !errors.empty();
  }
  EXPECT_GT(refused, 300);
  EXPECT_LT(refused, 2700);
}

TEST(CheckSchemaTest, AcceptsAStructuralSchemaAndNamesEachFault) {
  FieldErrors errors;
  CheckSchema(Json(kSchema), /*has_status=*/true, "s", errors);
  EXPECT_THAT(errors, IsEmpty());
  CheckSchema(Json(R"({"type": "object", "properties": {
                "a": {"type": "array"}, "b": {"type": "string", "pattern": "("}}})"),
              /*has_status=*/true, "s", errors);
  EXPECT_EQ(JoinErrors(errors),
            "[s.properties[a].items: Required value: must be specified, "
            "s.properties[b].pattern: Invalid value: \"(\": must be a valid "
            "regular expression, but isn't: error parsing regexp: missing "
            "closing ): `(`]");
}

}  // namespace
}  // namespace reckon
