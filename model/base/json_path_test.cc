#include "model/base/json_path.h"

#include <string>
#include <utility>

#include "gtest/gtest.h"
#include "model/json.h"

namespace reckon {
namespace {

TEST(JsonPathTest, FindsTheFirstMatch) {
  const Value root = Json(R"json({
    "labels": {"a.b/c": "dotted"},
    "list": [{"type": "A)", "n": 1}, {"type": "B", "n": 2, "on": true},
             {"type": "C", "n": 3, "limit": 3}]})json");
  const std::pair<const char*, const char*> cases[] = {
      {R"(.labels.a\.b/c)", R"("dotted")"},
      {R"(.labels['a\.b/c'])", R"("dotted")"},
      {".labels['a.b/c']", "none"},
      {".labels.*", R"("dotted")"},
      {"..on", "true"},
      {".list[1].n", "2"},
      {".list[-1].n", "3"},
      {".list[-2].n", "2"},
      {".list[3].n", "none"},
      {".list[1:].n", "2"},
      {".list[::2].on", "none"},
      {".list[0,2].limit", "3"},
      {".list[*].on", "true"},
      {R"(.list[?(@.type=="B")].n)", "2"},
      {".list[?(@.type == 'A)')].n", "1"},
      {".list[?(@.type != 'A)')].n", "2"},
      {".list[?(@.n>2)].n", "3"},
      {".list[?(@.n>=@.limit)].n", "3"},
      {".list[?(@.on==true)].n", "2"},
      {".list[?(@.limit)].n", "3"},
      {".list[?(@.n=='1')].n", "none"},
      {".labels[0]", "none"},
  };
  for (const auto& [path, expected] : cases) {
    const Value* found = JsonPath::Parse(path).value().First(root);
    EXPECT_EQ(found == nullptr ? "none" : ToJson(*found), expected) << path;
  }
}

TEST(JsonPathTest, RefusesWhatIsMalformed) {
  for (const char* path : {"a", ".a[", ".a[b]", ".a[::0]", ".a[?(@.b",
                           ".a[?(@.b=1)]", ".a[?(@.b=='c\\", ".a]"}) {
    EXPECT_FALSE(JsonPath::Parse(path).has_value()) << path;
  }
}

TEST(JsonPathTest, GivesUpOnAnExponentialSearch) {
  Value nested;
  std::string path;
  for (int i = 0; i < 60; ++i) {
    nested = Value::Array({nested});
    path += "[0,0]";
  }
  EXPECT_EQ(JsonPath::Parse(path + ".a").value().First(nested), nullptr);
}

}  // namespace
}  // namespace reckon
