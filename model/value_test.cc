#include "model/value.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "absl/strings/str_cat.h"
#include "model/delta.h"
#include "model/event.pb.h"
#include "model/json.h"
#include "model/persistent_map.h"
#include "model/random.h"

namespace reckon {
namespace {

Value RandomValue(Random& random, int depth) {
  static const Value* const kLeaves = new Value(Json(
      R"([null, true, 0, -9223372036854775808, 9007199254740993, 0.1, 1e21, 5e-324, "", "a", "\"\\\n\u0001é😀"])"));
  static constexpr const char* kKeys[] = {"", "a", "b", "0", "~1", "a/b", "é"};
  const uint64_t shape = depth == 0 ? 0 : random.Below(4);
  if (shape == 0) return kLeaves->item(random.Below(kLeaves->size()));
  Value value = shape == 1 ? Value::Array() : Value::Object();
  for (uint64_t count = random.Below(5); count > 0; --count) {
    const Value child = RandomValue(random, depth - 1);
    value = shape == 1
                ? value.WithAppended(child)
                : value.With(kKeys[random.Below(std::size(kKeys))], child);
  }
  return value;
}

TEST(ValueTest, AnEditSharesWhatItLeavesAlone) {
  const Value before =
      Json(R"({"spec": {"a": [1]}, "metadata": {"name": "x"}})");
  const Value after = before.WithPath({"metadata", "name"}, "y");
  EXPECT_TRUE(after["spec"].SameAs(before["spec"]));
  EXPECT_EQ(before["metadata"]["name"], "x");
  EXPECT_TRUE(before.WithPath({"metadata", "name"}, "x").SameAs(before));
  EXPECT_TRUE(before.WithoutPath({"status", "phase"}).SameAs(before));
}

TEST(ValueTest, NumbersCompareExactly) {
  EXPECT_EQ(Json("1"), Json("1.0"));
  EXPECT_NE(Json("9007199254740993"), Json("9007199254740992.0"));
  EXPECT_NE(Json("1"), Json("true"));
}

TEST(JsonTest, ReadsAndWritesAsGoDoes) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"b": 1.0, "a": 1e-7, "a": 1e21})", R"({"a":1e+21,"b":1})"},
      {"[0.0000001, 9223372036854775808, -0.0]",
       "[1e-7,9223372036854776000,0]"},
      {R"("\ud83d\ude00 \ud83d \\ud83d")", "\"😀 \uFFFD \\\\ud83d\""},
  };
  for (const auto& [text, canonical] : cases)
    EXPECT_EQ(ToJson(Json(text)), canonical);
  EXPECT_EQ(ToJson(Value("a\xff")), "\"a\uFFFD\"");
}

TEST(JsonTest, RefusesWhatIsNotOneDocument) {
  for (const char* text : {"", "{", "{} {}", "[1,]", "1e999"})
    EXPECT_FALSE(ParseJson(text).ok()) << text;
  const auto nested = [](int depth) {
    return std::string(depth, '[') + std::string(depth, ']');
  };
  EXPECT_TRUE(ParseJson(nested(kMaxNesting)).ok());
  EXPECT_EQ(ParseJson(nested(kMaxNesting + 1)).status().message(),
            "nested more than 256 deep");
}

TEST(JsonTest, NamesRepeatedKeysAndMergesThemIfAsked) {
  constexpr char kText[] = R"({"list": [0, {"m": {"a": 1}, "m": {"b": 2}}]})";
  JsonNotes notes;
  EXPECT_EQ(*ParseJson(kText, &notes),
            Json(R"({"list": [0, {"m": {"b": 2}}]})"));
  EXPECT_THAT(notes.duplicate_fields, testing::ElementsAre("list[1].m"));
  EXPECT_EQ(*ParseJson(kText, nullptr, {.merge_repeated_objects = true}),
            Json(R"({"list": [0, {"m": {"a": 1, "b": 2}}]})"));
}

TEST(DeltaTest, TurnsAnyValueIntoAnyOther) {
  Random random(1);
  for (int i = 0; i < 5000; ++i) {
    const Value from = RandomValue(random, 3);
    const Value to = RandomValue(random, 3);
    proto::Write write;
    AddDelta(from, to, write);
    ASSERT_EQ(ApplyDelta(from, write).value(), to) << from;
    ASSERT_EQ(write.edits().empty(), from == to);
  }
}

TEST(DeltaTest, AnInsertionIsOneEdit) {
  proto::Write write;
  AddDelta(Json(R"({"a/b": [1, 2, 3]})"), Json(R"({"a/b": [1, 9, 2, 3]})"),
           write);
  EXPECT_EQ(write.ShortDebugString(),
            R"(edits { operation: INSERT pointer: "/a~1b/1" json: "9" })");
  EXPECT_FALSE(ApplyDelta(Json(R"({"a/b": []})"), write).ok());
}

TEST(PersistentMapTest, EveryCopyAgreesWithAnOrdinaryMap) {
  Random random(1);
  std::vector<std::pair<PersistentMap<int>, std::map<std::string, int>>>
      versions(1);
  for (int i = 0; i < 1000; ++i) {
    auto [map, model] = versions.back();
    const std::string key = absl::StrCat(random.Below(80));
    if (random.Below(3) == 0) {
      map.Erase(key);
      model.erase(key);
    } else {
      map.Set(key, i);
      model[key] = i;
    }
    versions.emplace_back(map, model);
  }
  for (const auto& [map, model] : versions) {
    using Entries = std::vector<std::pair<std::string, int>>;
    Entries entries;
    map.ForEachFrom("2", [&](absl::string_view key, int value) {
      entries.emplace_back(key, value);
      return true;
    });
    ASSERT_EQ(entries, Entries(model.lower_bound("2"), model.end()));
    ASSERT_EQ(map.size(), model.size());
  }
}

}  // namespace
}  // namespace reckon
