#include "sim/run/chooser.h"

#include <gtest/gtest.h>

#include <vector>

namespace reckon::sim {
namespace {

Action Create(const char* name, uint64_t occurrence = 1) {
  return {.type = Action::Type::kRequest,
          .id = {.verb = ActionId::Verb::kCreate,
                 .actor = "widget",
                 .key = {"pods", "default", name},
                 .occurrence = occurrence}};
}

TEST(GuidedChooserTest, AHoldLastsUntilItsActionHasCome) {
  const Action held = Create("a");
  const Action other = Create("b");
  const Action awaited = Create("c");
  GuidedChooser chooser({{ChoiceKind::kReorder, held.id, awaited.id}});
  EXPECT_EQ(chooser.Pick({&held, &other}), 1);
  EXPECT_EQ(chooser.Pick({&held, &awaited}), 1);
  EXPECT_EQ(chooser.Pick({&held, &other}), 0);
}

TEST(GuidedChooserTest, AFaultStrikesOnlyItsOccurrenceAndOnlyIfLegal) {
  GuidedChooser chooser({{ChoiceKind::kConflict, Create("a", 2).id}});
  EXPECT_EQ(chooser.Fail(Create("a", 1), {ChoiceKind::kConflict}),
            std::nullopt);
  EXPECT_EQ(chooser.Fail(Create("a", 2), {ChoiceKind::kTimeout}), std::nullopt);
  EXPECT_EQ(chooser.Fail(Create("a", 2), {ChoiceKind::kConflict}),
            ChoiceKind::kConflict);
}

TEST(GuidedChooserTest, AFaultFollowsItsActionOnce) {
  const Choice crash = {
      .kind = ChoiceKind::kCrash, .at = Create("a").id, .process = "operator"};
  const auto legal = [&] { return std::vector<Choice>{crash}; };
  GuidedChooser chooser({crash});
  EXPECT_EQ(chooser.Inject(Create("b"), false, legal), std::nullopt);
  EXPECT_EQ(chooser.Inject(Create("a"), false, legal), crash);
  EXPECT_EQ(chooser.Inject(Create("a"), false, legal), std::nullopt);
}

}  // namespace
}  // namespace reckon::sim
