// Expected values are what kubectl 1.34.3 reads and writes.

#include "model/yaml/yaml.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "model/json.h"
#include "model/random.h"

namespace reckon {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

struct Case {
  const char* given;
  const char* wanted;
};

// The documents as JSON, or the error.
std::string Read(absl::string_view text) {
  const auto documents = ParseYaml(text);
  if (!documents.ok()) return std::string(documents.status().message());
  return absl::StrJoin(*documents, " ", [](std::string* out, const auto& read) {
    AppendJson(read.value, *out);
  });
}

// Half a surrogate pair is mended in a copy of the text. If that were of all
// the rest each time, this would outlast its time limit.
TEST(ParseYaml, ReadsALongStreamOfJsonObjects) {
  constexpr int kCount = 50'000;
  std::string text;
  for (int i = 0; i < kCount; ++i)
    absl::StrAppend(&text, R"({"a":{"b":"}\"\ud800\\"},"i":)", i, "}\n");
  const auto documents = ParseYaml(text);
  ASSERT_TRUE(documents.ok()) << documents.status();
  ASSERT_EQ(documents->size(), kCount);
  EXPECT_EQ(documents->back().line, kCount);
  EXPECT_EQ(documents->back().value,
            Json(R"({"a":{"b":"}\"\ufffd\\"},"i":49999})"));
}

TEST(ParseYaml, ResolvesScalarsAsYaml11) {
  const Case cases[] = {
      {"[yes, No, ON, off, y, N, True]",
       "[true,false,true,false,true,false,true]"},
      {"[yEs, oN, nULL, 'yes', \"1\"]", R"(["yEs","oN","nULL","yes","1"])"},
      {"[~, null, NULL]", "[null,null,null]"},
      {"[0644, 0o17, 0x1F, 0b11, -0x10, 1_000, +5, 08]",
       "[420,15,31,3,-16,1000,5,8]"},
      {"[1e3, 1.0, .5, 1., -1.5e-3]", "[1000,1,0.5,1,-0.0015]"},
      {"[9223372036854775807, -9223372036854775808]",
       "[9223372036854775807,-9223372036854775808]"},
      {"[1e999, 0x, 1.2.3, 100m, 1:30, -, ._1]",
       R"(["1e999","0x","1.2.3","100m","1:30","-","._1"])"},
      {"[2001-12-14, 2001-12-14T21:59:43Z]",
       R"(["2001-12-14","2001-12-14T21:59:43Z"])"},
      {"[!!str 1, !!int '2', !!binary aGk=, !mine 3]", R"(["1",2,"hi","3"])"},
      {"{on: a, 0x10: b, 1.50: c}", R"({"1.5":"c","16":"b","true":"a"})"},
      {"{!!binary /w==: a, !!binary /g==: b}", "{\"\uFFFD\":\"b\"}"},
  };
  for (const Case& each : cases) EXPECT_EQ(Read(each.given), each.wanted);
}

TEST(ParseYaml, WholeNumbersAreIntegersInYamlAndJson) {
  for (const char* text : {"a: 1e3", R"({"a": 1000.0})"}) {
    EXPECT_TRUE(ParseYaml(text)->at(0).value["a"].is_int()) << text;
  }
}

TEST(ParseYaml, ReadsFilesAsPeopleSaveThem) {
  const Case cases[] = {
      {"\xef\xbb\xbf"
       "a: 1\r\nb: |\r\n  x\r\n---\r\nc: 2\r\n",
       R"({"a":1,"b":"x\n"} {"c":2})"},
      {"a: 1\n---\n\xef\xbb\xbf"
       "b: 2\n",
       R"({"a":1} {"b":2})"},
      {"---\n# Source: a\n---\n\n--- # b\na: 1\n...\n---", R"({"a":1})"},
      {"%YAML 1.1\n---\na: 1", R"({"a":1})"},
      {"a: |\n  ---\n  b\n", R"({"a":"---\nb\n"})"},
      {"", ""},
      {"{\n\t\"a\": \"\\ud83d\\ude00\\/\"\n}\n\t", R"({"a":"😀/"})"},
      {"{\"a\":1}{\"a\":2}\n{\"a\":3}\n---\na: 4",
       R"({"a":1} {"a":2} {"a":3} {"a":4})"},
      {"{a: 1, b: [x,],} # flow", R"({"a":1,"b":["x"]})"},
  };
  for (const Case& each : cases) EXPECT_EQ(Read(each.given), each.wanted);
  EXPECT_EQ(Read({"\xff\xfe"
                  "a\0:\0 \0\xe9\0",
                  10}),
            R"({"a":"é"})");
}

TEST(ParseYaml, ExpandsAnchorsAndMergeKeys) {
  const Case cases[] = {
      {"[&a {x: 1}, *a]", R"([{"x":1},{"x":1}])"},
      {"[&a {x: 1, z: 1}, {<<: *a, x: 2}]", R"([{"x":1,"z":1},{"x":2,"z":1}])"},
      {"{x: 2, <<: {x: 1}}", R"({"x":1})"},
      {"{<<: [{x: 1}, {x: 2, z: 2}]}", R"({"x":1,"z":2})"},
      {"{'<<': 1}", R"({"<<":1})"},
  };
  for (const Case& each : cases) EXPECT_EQ(Read(each.given), each.wanted);
}

TEST(ParseYaml, NamesTheLineAndCause) {
  const Case cases[] = {
      {"a: 1\n---\nb: c: d", "line 3: mapping values are not allowed"},
      {"a:\n\tb: 1", "line 2: found character that cannot start any token"},
      {"a: &x 1\n---\nb: *x", "line 3: unknown anchor referenced"},
      {"a: &x [*x]", "line 1: unknown anchor referenced"},
      {"a: 1\nb: .inf", "line 2: .inf is not a number"},
      {"a: {{ .Values.a }}", "line 1: a key is itself a map"},
      {"~: 1", "line 1: a key is null"},
      {"<<: 1", "line 1: map merge requires map"},
      {"a: !!int x", "line 1: cannot decode the value as a !!int"},
      {"a: 1\nb: caf\xe9 au lait", "line 2: invalid trailing UTF-8 octet"},
      {"{\"a\": 1}\n{\"a\": 1\n\"b\": 2]", "line 3: did not find expected"},
  };
  for (const Case& each : cases) {
    EXPECT_THAT(Read(each.given), StartsWith(each.wanted));
  }
}

TEST(ParseYaml, PointsOutCommonSlips) {
  const Case cases[] = {
      {"a:\n\tb: 1", "indent with spaces, not tabs"},
      {"a:\u00a01\nb: 2", "line 1 has a no-break space"},
      {"```yaml\na: 1\n```", "line 1 is a Markdown fence"},
      {"// mine\n{\n\"a\": 1}", "line 1 starts with //"},
      {"a: 1\n{{- if .b }}\nb: 2", "line 2 is a template"},
  };
  for (const Case& each : cases) {
    EXPECT_THAT(Read(each.given), HasSubstr(each.wanted));
  }
}

TEST(ParseYaml, BoundsNestingAndAliases) {
  const auto nested = [](int depth, absl::string_view inner) {
    return absl::StrCat(std::string(depth, '['), inner,
                        std::string(depth, ']'));
  };
  EXPECT_TRUE(ParseYaml(nested(kMaxNesting, "1")).ok());
  EXPECT_THAT(Read(nested(100000, "1")), HasSubstr("nested more than 256"));
  EXPECT_THAT(
      Read(absl::StrCat("- &a ", nested(200, "1"), "\n- ", nested(200, "*a"))),
      HasSubstr("nested more than 256"));
  std::string laughs = "- &a0 lol\n";
  for (int i = 0; i < 60; ++i) {
    absl::StrAppend(&laughs, "- &a", i + 1, " [*a", i, ", *a", i, "]\n");
  }
  EXPECT_THAT(Read(laughs), HasSubstr("excessive aliasing"));
}

TEST(ParseEachYaml, LocatesDocumentsItemsDuplicatesAndFaults) {
  const std::vector<YamlDocument> documents = ParseEachYaml(
      "# one\nitems:\n- a: 1\n  a: 2\n- b\n---\n[\n---\n\n"
      "{\"items\": [\n{},\n{\"c\": 1, \"c\": 2}]}");
  ASSERT_EQ(documents.size(), 3);
  EXPECT_EQ(documents[0].line, 2);
  EXPECT_EQ(documents[0].value, Json(R"({"items": [{"a": 2}, "b"]})"));
  EXPECT_THAT(documents[0].item_lines, ElementsAre(3, 5));
  EXPECT_THAT(documents[0].duplicate_keys,
              ElementsAre(R"(line 4: key "a" already set in map)"));
  EXPECT_THAT(documents[1].error, HasSubstr("did not find expected node"));
  EXPECT_EQ(documents[2].line, 10);
  EXPECT_THAT(documents[2].item_lines, ElementsAre(11, 12));
  EXPECT_THAT(documents[2].duplicate_keys, ElementsAre(StartsWith("line 12")));
}

TEST(ToYaml, WritesAsKubectlDoes) {
  const Case cases[] = {
      {R"({"a": [{"b": 1, "c": [true, null]}], "d": {}, "e": []})",
       "a:\n- b: 1\n  c:\n  - true\n  - null\nd: {}\ne: []\n"},
      {R"(["", "yes", "1", "1:30", "2024-01-02T03:04:05Z", "a: b", "*", "é"])",
       "- \"\"\n- \"yes\"\n- \"1\"\n- \"1:30\"\n- \"2024-01-02T03:04:05Z\"\n"
       "- 'a: b'\n- '*'\n- é\n"},
      {R"(["a\nb", "a\n", "a\n\n"])",
       "- |-\n  a\n  b\n- |\n  a\n- |+\n  a\n\n"},
      {R"(["\u001b[2J", "a\tb"])", "- \"\\e[2J\"\n- \"a\\tb\"\n"},
      {"[1.5, 2.0, 1e-7, 1234567.5]", "- 1.5\n- 2\n- 1e-07\n- 1.2345675e+06\n"},
      {R"({"a10": 0, "a2": 0, "B": 0, "_": 0})", "_: 0\nB: 0\na2: 0\na10: 0\n"},
  };
  for (const Case& each : cases) {
    EXPECT_EQ(ToYaml(Json(each.given)), each.wanted);
  }
}

Value RandomValue(Random& random, int depth) {
  const char* const pieces[] = {
      " ",  "\n", "\t", "\r", "---", "#",  ": ", "- ", "'",      "\"",    "\\",
      "no", "0",  "1",  ".",  "e",   "<<", "~",  "😀", "\u2028", "\u0085"};
  const auto text = [&] {
    std::string made;
    for (int i = random.Below(5); i > 0; --i) {
      made += pieces[random.Below(std::size(pieces))];
    }
    return made;
  };
  if (depth == 0) return text();
  Value value = Value::Object();
  for (int i = 0; i < 3; ++i) {
    const Value child = RandomValue(random, random.Below(depth));
    value = value.With(text(), i == 0 ? Value::Array({child}) : child);
  }
  return value;
}

TEST(ToYaml, IsReadBackUnchanged) {
  Random random(1);
  for (int i = 0; i < 2000; ++i) {
    const Value value = RandomValue(random, 3);
    ASSERT_EQ(Read(ToYaml(value)), ToJson(value)) << ToYaml(value);
  }
}

}  // namespace
}  // namespace reckon
