#include "model/base/go_pattern.h"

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

TEST(GoPatternTest, WhatOnlyLooksLikeANameIsLeftAlone) {
  for (const char* pattern : {"(?<n>a)[(?<]+", "(?<n>a)[](?<]+",
                              "(?<n>a)[[:digit:](?<]+", R"((?<n>a)\Q(?<\E)"}) {
    EXPECT_TRUE(RE2::FullMatch("a(?<", **CompilePattern(pattern))) << pattern;
    EXPECT_FALSE(RE2::FullMatch("a(?P<", **CompilePattern(pattern))) << pattern;
  }
}

TEST(GoPatternTest, ComplaintsAreInGosWords) {
  EXPECT_EQ(CompilePattern("(?<n>a").status().message(),
            "error parsing regexp: missing closing ): `(?<n>a`");
  EXPECT_EQ(CompilePattern("a(").status().message(),
            "error parsing regexp: missing closing ): `a(`");
  EXPECT_EQ(CompilePattern("(?<=a)b").status().message(),
            "error parsing regexp: invalid named capture: `(?<=a)b`");
}

TEST(PatternSetTest, APatternIsCompiledAndCountedOnce) {
  PatternSet patterns;
  const auto first = patterns.Compile("a{9}").value();
  EXPECT_EQ(patterns.Compile("a{9}").value(), first);
  EXPECT_EQ(patterns.instructions(), first->ProgramSize());
}

}  // namespace
}  // namespace reckon
