#include "sim/controller/manager.h"

#include <gtest/gtest.h>

#include "model/object.h"

namespace reckon::sim {
namespace {

ObjectEvent UpdateTo(Value object) {
  return {.type = ObjectEvent::Type::kUpdate, .object = std::move(object)};
}

TEST(PredicateTest, EachPassesOnlyTheUpdatesOfItsOwnField) {
  const std::pair<Predicate, ObjectEvent> cases[] = {
      {GenerationChanged, UpdateTo(WithMetadata({}, "generation", 2))},
      {LabelsChanged, UpdateTo(WithLabel({}, "a", "b"))},
      {AnnotationsChanged, UpdateTo(WithAnnotation({}, "a", "b"))}};
  for (const auto& one : cases) {
    for (const auto& other : cases)
      EXPECT_EQ(one.first(other.second), &one == &other);
    EXPECT_TRUE(one.first({.type = ObjectEvent::Type::kCreate}));
    EXPECT_TRUE(one.first({.type = ObjectEvent::Type::kDelete}));
  }
}

}  // namespace
}  // namespace reckon::sim
