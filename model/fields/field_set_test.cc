#include "model/fields/field_set.h"

#include <set>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "model/json.h"
#include "model/random.h"

namespace reckon {
namespace {

using Path = std::vector<absl::string_view>;

FieldSet SetOf(const std::set<Path>& paths) {
  FieldSet set;
  for (const Path& path : paths) set = set | FieldSet::Of(path);
  return set;
}

std::set<Path> RandomPaths(Random& random) {
  std::set<Path> paths;
  for (uint64_t count = random.Below(9); count > 0; --count) {
    Path path(1 + random.Below(3));
    for (absl::string_view& name : path) name = random.Below(2) ? "a" : "b";
    paths.insert(path);
  }
  return paths;
}

TEST(FieldSet, AgreesWithPlainSetsOfPaths) {
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    const std::set<Path> left = RandomPaths(random);
    const std::set<Path> right = RandomPaths(random);
    std::set<Path> either = right, both, only_left;
    for (const Path& path : left) {
      either.insert(path);
      (right.contains(path) ? both : only_left).insert(path);
    }
    const FieldSet a = SetOf(left), b = SetOf(right);
    ASSERT_EQ(a.Describe().size(), left.size());
    ASSERT_EQ((a | b).ToValue(), SetOf(either).ToValue());
    ASSERT_EQ((a & b).ToValue(), SetOf(both).ToValue());
    ASSERT_EQ((a - b).ToValue(), SetOf(only_left).ToValue());
    ASSERT_EQ(FieldSet::Parse(a.ToValue())->ToValue(), a.ToValue());
    if (left.empty()) continue;
    ASSERT_TRUE((a | (a & b)).ToValue().SameAs(a.ToValue()));
    ASSERT_TRUE((a - (b - a)).ToValue().SameAs(a.ToValue()));
  }
}

TEST(FieldSet, DescribesMembersBeforeDeeperPathsAndKeysByValue) {
  const FieldSet set = FieldSet::FromValue(Json(R"({
    "f:a": {"k:{\"port\":443}": {}, "k:{\"port\":80}": {".": {}, "f:n": {}}},
    "f:b": {"v:\"x\"": {}}, "f:c": {}})"));
  EXPECT_EQ(set.Describe(),
            (std::vector<std::string>{".c", ".a[port=80]", ".a[port=443]",
                                      ".a[port=80].n", R"(.b[="x"])"}));
}

TEST(FieldSet, ParseGivesTheCanonicalFormOrNothing) {
  EXPECT_EQ(FieldSet::Parse(Json(R"({"f:a": {".": {}}, "x:future": {},
                                     "k:{\"b\": 1, \"a\": \"<\"}": null})"))
                ->ToValue(),
            Json(R"({"f:a": {}, "k:{\"a\":\"\\u003c\",\"b\":1}": {}})"));
  for (const char* malformed : {R"({"name": {}})", R"({"k:[]": {}})",
                                R"({"v:": {}})", R"({"f:a": 1})", "[]"}) {
    EXPECT_FALSE(FieldSet::Parse(Json(malformed))) << malformed;
  }
}

}  // namespace
}  // namespace reckon
