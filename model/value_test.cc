#include "model/value.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "absl/strings/str_cat.h"
#include "model/base/footprint.h"
#include "model/base/persistent_map.h"
#include "model/diff/delta.h"
#include "model/event.pb.h"
#include "model/json.h"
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

TEST(ValueTest, AnEditInPlaceShowsInNoCopy) {
  Value value = Json(R"({"a": ["x", "y"]})");
  const Value copy = value;
  for (const char* text : {"long", "longer"}) {
    ASSERT_EQ(value.bytes(), ToJson(value).size());
    *value.MemberToEdit("a")->ItemToEdit(1) = text;
  }
  EXPECT_EQ(value, Json(R"({"a": ["x", "longer"]})"));
  EXPECT_EQ(value.bytes(), ToJson(value).size());
  EXPECT_EQ(copy, Json(R"({"a": ["x", "y"]})"));
  EXPECT_EQ(value.MemberToEdit("b"), nullptr);
  EXPECT_EQ(value.ItemToEdit(0), nullptr);
}

// With more names than are ever shared, and objects on both sides of the size
// at which sorting and searching change.
TEST(ValueTest, AnObjectAgreesWithAnOrdinaryMap) {
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    const auto any_key = [&, prefix = std::string(random.Below(70), 'k')] {
      std::string key = absl::StrCat(prefix, round);
      key[random.Below(key.size())] = "abc"[random.Below(3)];
      return key;
    };
    std::map<std::string, int> model;
    std::vector<Member> members;
    for (int count = random.Below(50); count > 0; --count) {
      const std::string key = any_key();
      model[key] = count;
      members.push_back({Value::Name(key), count});
    }
    const Value object = Value::Object(members);
    ASSERT_EQ(object.size(), model.size());
    const Member* member = object.members().begin();
    for (const auto& [key, number] : model) {
      ASSERT_TRUE((member++)->key() == key && object[key] == number) << key;
    }
    const std::string key = any_key();
    ASSERT_EQ(object.Has(key), model.contains(key));
  }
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

TEST(JsonTest, EscapesAByteWhereverItStands) {
  const std::pair<const char*, const char*> cases[] = {
      {"\"", "\\\""}, {"\\", "\\\\"},     {"\n", "\\n"}, {"\x1f", "\\u001f"},
      {"é", "é"},     {"\x80", "\uFFFD"}, {" ", " "},    {"\x7f", "\x7f"}};
  for (const auto& [raw, written] : cases) {
    for (const size_t size :
         {0, 1, 2, 3, 4, 6, 7, 8, 15, 16, 17, 125, 126, 9000}) {
      for (size_t at = 0; at <= size; at += 1 + size / 200) {
        const std::string plain(size, 'x');
        const std::string text = ToJson(std::string(plain).insert(at, raw));
        ASSERT_EQ(text, '"' + std::string(plain).insert(at, written) + '"');
        ASSERT_EQ(ToJson(Json(text)), text);
      }
    }
  }
}

TEST(JsonTest, ReadsBackWhatItWrites) {
  Random random(1);
  std::vector<Value> items;
  while (items.size() < 2000) items.push_back(RandomValue(random, 3));
  const Value all = Value::Array(items);
  EXPECT_TRUE(Json(ToJson(all)) == all);
  EXPECT_TRUE(Json(ToIndentedJson(all)) == all);
}

TEST(JsonTest, RefusesWhatIsNotOneDocument) {
  for (const char* text : {"", "{", "{} {}", "[1,]", "1e999", "\"",
                           R"("a" "b")", "\"\n\"", "\"\xff\""})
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
    const std::string text = ToJson(from);
    proto::Write write;
    AddDelta(from, to, write);
    // Edited in place where it has one owner, and copied where it has more.
    ASSERT_EQ(ApplyDelta(Json(text), write).value(), to) << from;
    ASSERT_EQ(ApplyDelta(from, write).value(), to) << from;
    ASSERT_EQ(ToJson(from), text);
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

TEST(DeltaTest, AWideChangeSetsItsContainer) {
  for (const size_t width : {500, 5000}) {
    std::vector<Member> members;
    while (members.size() < width) {
      members.push_back({absl::StrCat(members.size()), 1});
    }
    const Value from = Json(R"({"list": [], "map": {}})");
    const Value to =
        Value::Object({{"list", Value::Array(std::vector<Value>(width, 1))},
                       {"map", Value::Object(members)}});
    proto::Write write;
    AddDelta(from, to, write);
    EXPECT_EQ(write.edits_size(), width == 500 ? 1000 : 2);
    EXPECT_EQ(ApplyDelta(from, write).value(), to);
  }
}

TEST(FootprintTest, TextIsJsonWithoutEscapes) {
  const Value value = Json(R"({"a": [1, "bc", {}, []], "de": {"f": ""}})");
  EXPECT_EQ(TextBytes(value), ToJson(value).size());
  EXPECT_EQ(TextBytes("\n<"), 4);
}

TEST(FootprintTest, WhatIsSharedTakesNoMemory) {
  const Value base = Value::Object({{"big", std::string(10'000, 'x')}});
  EXPECT_GT(MemoryBeyond(base, nullptr), 10'000);
  EXPECT_LT(MemoryBeyond(base.With("a", 1), base), 200);
  EXPECT_GT(MemoryBeyond(Json(ToJson(base)), base), 10'000);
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
