#include "model/meta/selector.h"

#include <gtest/gtest.h>

#include "model/json.h"

namespace reckon {
namespace {

TEST(LabelSelectorTest, Matches) {
  const Value labels = Json(R"({"tier": "web", "rank": "10", "empty": ""})");
  const std::pair<const char*, bool> cases[] = {{"", true},
                                                {"tier==web", true},
                                                {"tier!=web", false},
                                                {"other!=x", true},
                                                {"empty=", true},
                                                {"empty in ()", true},
                                                {"tier in (db, web)", true},
                                                {"other notin (x)", true},
                                                {"tier,!other", true},
                                                {"tier,other", false},
                                                {"rank>9", true},
                                                {"tier<9", false}};
  for (const auto& [text, matches] : cases)
    EXPECT_EQ(LabelSelector::Parse(text)->Matches(labels), matches) << text;
}

TEST(LabelSelectorTest, RefusesBadSyntax) {
  for (const char* text : {",", "a,", "a b", "!a=b", "a in (b", "a in b",
                           "a=b=c", "a>x", "-a", "a=-"}) {
    EXPECT_FALSE(LabelSelector::Parse(text).ok()) << text;
  }
}

TEST(LabelSelectorTest, NullSelectsNothingAndEmptyEverything) {
  EXPECT_FALSE(LabelSelector::FromValue(nullptr)->Matches(nullptr));
  EXPECT_TRUE(LabelSelector::FromValue(Value::Object())->Matches(nullptr));
}

TEST(FieldSelectorTest, ReadsOperatorsAndEscapes) {
  const std::vector<FieldRequirement> fields =
      ParseFieldSelector(R"(a!=x\,y,b==)").value();
  ASSERT_EQ(fields.size(), 2);
  EXPECT_EQ(std::tie(fields[0].field, fields[0].equal, fields[0].value),
            std::make_tuple("a", false, "x,y"));
  EXPECT_EQ(std::tie(fields[1].field, fields[1].equal, fields[1].value),
            std::make_tuple("b", true, ""));
  for (const char* text : {"a", "a=b=c", R"(a=\x)", "a=\\"})
    EXPECT_FALSE(ParseFieldSelector(text).ok()) << text;
}

}  // namespace
}  // namespace reckon
