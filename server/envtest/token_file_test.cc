#include "server/envtest/token_file.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace reckon {
namespace {

std::string Read(absl::string_view text) {
  const auto tokens = ParseTokenFile(text, "t.csv");
  if (!tokens.ok()) return std::string(tokens.status().message());
  std::string shown;
  for (const auto& [token, user] : *tokens) {
    absl::StrAppend(&shown, token, "|", user.name, "|", user.uid, "|",
                    absl::StrJoin(user.groups, "+"), ";");
  }
  return shown;
}

TEST(TokenFileTest, ReadsAlikeHoweverItWasSaved) {
  for (const char* text :
       {"a,ann,1,\"x,y\"\nb,bob,2\n", "a,ann,1,\"x,y\"\r\n\r\nb,bob,2,\r\n",
        "\ufeffa,ann,1,\"x,y\"\rb,bob,2",
        "\"a\",\"ann\",\"1\",\"x,y\"\n\"b\",\"bob\",\"2\""}) {
    EXPECT_EQ(Read(text), "a|ann|1|x+y;b|bob|2|;") << text;
  }
}

TEST(TokenFileTest, OnlyTheFourthColumnHoldsGroups) {
  EXPECT_EQ(Read("a,ann,1,x,system:masters"), "a|ann|1|x;");
  EXPECT_EQ(Read(R"(a\n,"Doe, Jane",1,x)"), R"(a\n|Doe, Jane|1|x;)");
}

TEST(TokenFileTest, AShortRowIsNamed) {
  EXPECT_THAT(Read("a,ann,1\r\nb;bob;2"),
              testing::StartsWith("t.csv:2: a row needs"));
}

}  // namespace
}  // namespace reckon
