#include "model/meta/quantity.h"

#include <limits>
#include <string>
#include <utility>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace reckon {
namespace {

using Pair = std::pair<const char*, const char*>;

Quantity Parsed(const char* text) { return Quantity::Parse(text).value(); }

TEST(QuantityTest, WritesTheCanonicalForm) {
  const Pair cases[] = {
      {"0", "0"},         {"-0.0Gi", "0"},
      {"1000m", "1"},     {"1.5", "1500m"},
      {".5", "500m"},     {"1000", "1k"},
      {"1024Mi", "1Gi"},  {"1.5Gi", "1536Mi"},
      {"0.5Ki", "512"},   {"0.1Ki", "102400m"},
      {"1e3", "1e3"},     {"12e4", "120e3"},
      {"0.1m", "100u"},   {"1e-12", "1e-9"},
      {"-1.5", "-1500m"}, {"0.0000000011", "2n"},
      {"+1", "+1"},       {"1.500", "1.500"},
      {"1E", "1E"},       {"16Ei", "9223372036854775807"},
  };
  for (const auto& [text, canonical] : cases) {
    EXPECT_EQ(Parsed(text).ToString(), canonical) << text;
  }
}

TEST(QuantityTest, RefusesInTheWordsOfTheApi) {
  const Pair cases[] = {
      {"", "must match"},    {"lots", "must match"},   {"1 Gi", "must match"},
      {"1GB", "must match"}, {"1K", "suffix"},         {"1e", "suffix"},
      {"Ei", "numeric"},     {"1e99999999", "suffix"},
  };
  for (const auto& [text, words] : cases) {
    EXPECT_THAT(std::string(Quantity::Parse(text).status().message()),
                testing::HasSubstr(words))
        << text;
  }
}

TEST(QuantityTest, ArithmeticAgreesWithIntegers) {
  const int64_t amounts[] = {-100000, -999, -1, 0, 1, 10, 999, 1000, 123456};
  for (const int64_t left : amounts) {
    for (const int64_t right : amounts) {
      const Quantity a = Quantity::Of(std::to_string(left) + "m");
      const Quantity b = Quantity::Of(std::to_string(right) + "m");
      EXPECT_EQ((a + b).MilliValue(), left + right);
      EXPECT_EQ((a - b).MilliValue(), left - right);
      EXPECT_EQ(a <=> b, left <=> right) << left << " " << right;
    }
  }
  EXPECT_EQ((Quantity() + Parsed("1Gi") + Parsed("512Mi")).ToString(),
            "1536Mi");
}

TEST(QuantityTest, ConvertsToNumbers) {
  EXPECT_EQ(Parsed("1Ki").AsInt64(), 1024);
  EXPECT_EQ(Parsed("1.5").AsInt64(), std::nullopt);
  EXPECT_EQ(Parsed("1.1").RoundedValue(), 2);
  EXPECT_EQ(Parsed("1n").MilliValue(), 1);
  EXPECT_EQ(Parsed("1e30").RoundedValue(), std::numeric_limits<int64_t>::max());
  EXPECT_EQ(Parsed("-250m").AsDouble(), -0.25);
  EXPECT_EQ(Quantity::Of(0.5), Parsed("500m"));
}

}  // namespace
}  // namespace reckon
