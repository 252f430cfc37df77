#include "model/go_pattern.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <re2/re2.h>

namespace reckon {
namespace {

TEST(GoPatternTest, AGroupMayBeNamedInEitherWay) {
  const auto pattern = CompilePattern(R"((?<a>x)(?P<b>y)\(?<z)").value();
  EXPECT_TRUE(RE2::FullMatch("xy(<z", *pattern));
  EXPECT_EQ(pattern->NamedCapturingGroups().size(), 2);
}

TEST(GoPatternTest, ComplaintsAreInGosWords) {
  EXPECT_EQ(CompilePattern("a(").status().message(),
            "error parsing regexp: missing closing ): `a(`");
  EXPECT_EQ(CompilePattern("(?<=a)b").status().message(),
            "error parsing regexp: invalid named capture: `(?<=a)b`");
}

TEST(PatternSetTest, APatternIsCompiledAndCountedOnce) {
  PatternSet patterns;
  const auto first = patterns.Compile("a+b").value();
  EXPECT_EQ(patterns.Compile("a+b").value(), first);
  EXPECT_EQ(patterns.instructions(), first->ProgramSize());
}

}  // namespace
}  // namespace reckon
