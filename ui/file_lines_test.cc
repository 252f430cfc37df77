// Showing and comparing the texts of several lines that objects hold.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "model/random.h"
#include "model/yaml/yaml.h"
#include "ui/line_match.h"
#include "ui/readable_yaml.h"

namespace reckon::ui {
namespace {

using ::testing::ElementsAre;

TEST(MatchLines, FindsTwoFarEditsInALongFileOfRepeatedLines) {
  std::vector<std::string> lines;
  lines.reserve(50000);
  for (int n = 0; n < 50000; ++n)
    lines.push_back(n % 3 == 0 ? absl::StrCat(n) : "}");
  const std::vector<absl::string_view> before(lines.begin(), lines.end());
  std::vector<absl::string_view> after = before;
  after[49000] = "changed";
  after.insert(after.begin() + 10, {"new", "}"});
  const auto matches = MatchLines(before, after);
  EXPECT_EQ(std::ranges::count(matches, std::optional<size_t>()), 3);
}

TEST(MatchLines, MatchesOnlyEqualLinesAndNeverGoesBack) {
  Random random(1);
  const auto some = [&] {
    std::vector<absl::string_view> lines(random.Below(20));
    for (auto& line : lines)
      line = absl::string_view("abcdefg").substr(random.Below(7));
    return lines;
  };
  for (int tries = 0; tries < 500; ++tries) {
    const auto before = some();
    const auto after = some();
    const auto matches = MatchLines(before, after);
    size_t next = 0;
    for (size_t i = 0; i < after.size(); ++i) {
      const std::optional<size_t> was = matches[i];
      if (!was) continue;
      ASSERT_GE(*was, next);
      ASSERT_EQ(before[*was], after[i]);
      next = *was + 1;
    }
  }
}

std::vector<std::string> Texts(const Value& value) {
  std::vector<std::string> texts;
  for (const ReadableLine& line : ReadableYaml(value))
    texts.push_back(line.text);
  return texts;
}

TEST(ReadableYaml, ReadsBackAsTheValue) {
  const std::vector<std::string> parts = {"\n", "\n", " ", "\t", "🚀",
                                          "é",  "x",  "#", ": ", "- "};
  Random random(1);
  for (int tries = 0; tries < 500; ++tries) {
    std::string text = random.Below(2) == 0 ? "a" : " a";
    for (uint64_t n = random.Below(8); n > 0; --n)
      text += parts[random.Below(parts.size())];
    const Value file =
        Value::Object({{"file", text}, {std::string(200, 'k'), text}});
    const Value value =
        Value::Object({{"list", Value::Array({text, file})}, {"map", file}});
    std::string yaml;
    for (const std::string& line : Texts(value))
      absl::StrAppend(&yaml, line, "\n");
    const auto read = ParseYaml(yaml);
    ASSERT_TRUE(read.ok()) << yaml;
    ASSERT_EQ(read->at(0).value, value) << yaml;
  }
}

TEST(ReadableYaml, EscapesOnlyWhatCouldNotBeSeen) {
  EXPECT_THAT(Texts(Value::Object({{"k", "a\r\n\x1b[0m 🚀\r\n"}})),
              ElementsAre("k: |", "  a\\r", "  \\u001b[0m 🚀\\r"));
}

}  // namespace
}  // namespace reckon::ui
