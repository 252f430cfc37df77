#include "sim/run/scheduler.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "log/memory_log.h"
#include "model/event.pb.h"
#include "sim/run/trace_builder.h"
#include "sim/test_widgets.h"

namespace reckon::sim {
namespace {

using ::testing::ElementsAre;

Controllers Applying() {
  return ForWidgets([](const Client& client, const Value& widget) {
    Value config = ConfigOf(widget).WithPath({"data", "size"},
                                             ToJson(widget["spec"]["size"]));
    return client.Apply(config);
  });
}

const ActionId kFirstWrite = {.verb = ActionId::Verb::kPatch,
                              .actor = "widget",
                              .key = {"configmaps", "default", "a"},
                              .occurrence = 1};

class SchedulerTest : public ::testing::Test {
 protected:
  const World& PlayWith(Chooser& chooser) {
    world_ = std::make_unique<World>(*stage_, driver_, Plan(), RunOptions());
    Play(*world_, driver_, chooser);
    return *world_;
  }

 private:
  std::unique_ptr<Stage> stage_ =
      Stage::Prepare(WidgetScenario(kResize)).value();
  const Controllers driver_ = Applying();
  std::unique_ptr<World> world_;
};

std::vector<std::string> Outline(const Trace& trace) {
  std::vector<std::string> lines;
  for (const Effect& effect : trace.effects) {
    const Origin& origin = effect.author.origin;
    lines.push_back(absl::StrCat(effect.author.actor, "@", origin.process,
                                 origin.instance, " ",
                                 effect.change.key.resource));
  }
  return lines;
}

TEST_F(SchedulerTest, TheUserActsOnceTheSystemHasSettled) {
  Chooser none;
  const Trace& trace = PlayWith(none).trace();
  EXPECT_THAT(
      Outline(trace),
      ElementsAre("user@0 widgets.example.com", "widget@operator1 configmaps",
                  "user@0 widgets.example.com", "widget@operator1 configmaps"));
  EXPECT_TRUE(trace.departures.empty());
  EXPECT_TRUE(trace.at_rest.has_value());
}

TEST_F(SchedulerTest, TheLogAloneGivesTheTraceThatTheRunHad) {
  GuidedChooser chooser(
      {{.kind = ChoiceKind::kCrash, .at = kFirstWrite, .process = "operator"}});
  const World& world = PlayWith(chooser);
  const Trace trace = TraceFromLog(world.log()).value();
  EXPECT_EQ(Outline(trace), Outline(world.trace()));
  EXPECT_EQ(Outline(trace).back(), "widget@operator2 configmaps");
  EXPECT_THAT(trace.running, ElementsAre(2));
  EXPECT_EQ(trace.departures.at(0).kind, ChoiceKind::kCrash);
  EXPECT_EQ(trace.reconciles.size(), world.trace().reconciles.size());
  EXPECT_EQ(trace.rested, world.trace().rested);
  EXPECT_TRUE(trace.steps.at(0).created);
  EXPECT_FALSE(trace.steps.at(1).created);
  EXPECT_TRUE(trace.steps.at(1).accepted);
}

TEST(TraceFromLogTest, AServedLogHasATraceToo) {
  MemoryLog log;
  const std::unique_ptr<Engine> engine =
      Engine::Open(log, RealEnvironment()).value();
  ASSERT_TRUE(
      engine
          ->Handle({.verb = Verb::kCreate,
                    .version = "v1",
                    .resource = "configmaps",
                    .ns = "default",
                    .body = kConfigMap.New({"default", "a"}).With("typo", 1),
                    .caller = {.actor = "manager",
                               .user = User{.name = "admin",
                                            .groups = {"system:masters"}}}})
          .value()
          .ok());
  const Trace trace = TraceFromLog(log).value();
  EXPECT_FALSE(trace.effects.front().author.is_controller());
  EXPECT_TRUE(trace.effects.back().author.is_controller());
  EXPECT_THAT(UnknownFields(trace, trace.exchanges.back()),
              ElementsAre("typo"));
}

TEST_F(SchedulerTest, AChooserCannotBreakTheRules) {
  struct PicksNothingReady : Chooser {
    size_t Pick(absl::Span<const Action* const> ready) override {
      return ready.size();
    }
  } unready;
  struct FailsAReadWithAConflict : Chooser {
    std::optional<ChoiceKind> Fail(const Action&,
                                   absl::Span<const ChoiceKind>) override {
      return ChoiceKind::kConflict;
    }
  } illegal_failure;
  struct DeposesWithNoElection : Chooser {
    std::optional<Choice> Inject(const Action& last, bool,
                                 Options options) override {
      options();
      return Choice{
          .kind = ChoiceKind::kDepose, .at = last.id, .process = "operator"};
    }
  } illegal_fault;
  EXPECT_DEATH(PlayWith(unready), "picked < ready");
  EXPECT_DEATH(PlayWith(illegal_failure), "legal, .fault");
  EXPECT_DEATH(PlayWith(illegal_fault), "legal, .choice");
}

}  // namespace
}  // namespace reckon::sim
