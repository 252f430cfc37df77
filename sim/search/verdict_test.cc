// What a report claims: its coverage, its levels, its waivers and its stories.

#include <gmock/gmock.h>

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "sim/search/replay.h"
#include "sim/search/report.h"
#include "sim/test_widgets.h"

namespace reckon::sim {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

Value Child(const Value& widget, absl::string_view name) {
  return WithMetadata(ConfigOf(widget), "name", name)
      .WithPath({"data", "size"}, ToJson(widget["spec"]["size"]));
}

Result ApplyChild(const Client& client, Value widget) {
  Value child = Child(widget, "a");
  return client.Apply(child);
}

// It ignores the failure of each of these writes, which follow that many sound
// ones.
Controllers Swallowing(const std::vector<std::string>& names, int sound = 0) {
  return ForWidgets([=](const Client& client, Value widget) -> Result {
    if (widget["status"]["done"].as_bool()) return {};
    for (int index = 0; index < sound; ++index) {
      Value child = Child(widget, absl::StrCat("sound-", index));
      RECKON_RETURN_IF_ERROR(client.Apply(child));
    }
    for (const std::string& name : names) {
      Value child = Child(widget, name);
      static_cast<void>(client.Apply(child));
    }
    return SetStatus(client, widget, "done", true);
  });
}

Report Searched(absl::string_view more, const Controllers& controllers,
                const SearchOptions& options = {.seeds = 100}) {
  return Search(WidgetScenario(more), controllers, options).value();
}

TEST(Budget, TheFirstSchedulesReachEveryStep) {
  const Report report = Searched(absl::StrCat(kResize, kDelete),
                                 ForWidgets(ApplyChild), {.seeds = 30});
  ASSERT_EQ(report.coverage.steps.size(), 4);
  for (const Coverage::Count& step : report.coverage.steps) {
    EXPECT_GT(step.tried, 0) << step.description;
    EXPECT_LT(step.tried, step.possible) << step.description;
  }
  EXPECT_GT(report.coverage.combinations, 0);
  EXPECT_THAT(report.notes,
              Contains(HasSubstr("single faults were not tried")));
}

TEST(Budget, ALargeOneTriesEverySingleFault) {
  const Coverage::Count total =
      Searched("", ForWidgets(ApplyChild), {.seeds = 300}).coverage.Total();
  EXPECT_GT(total.possible, 20);
  EXPECT_EQ(total.tried, total.possible);
}

TEST(Budget, ABugAfterManySoundWritesIsFoundEarly) {
  const Report report = Searched("", Swallowing({"last"}, 150),
                                 {.seeds = 100, .stop_at_first = true});
  EXPECT_EQ(report.failures.at(0).finding.key.name, "last");
}

TEST(Budget, EventsAreNotWorthAFault) {
  const auto possible = [](int events) {
    return Searched("faults: [server-error, crash]",
                    ForWidgets([events](const Client& client, Value widget) {
                      for (int index = 0; index < events; ++index) {
                        Value event =
                            Type{"v1", "Event"}
                                .New({"default", absl::StrCat("e", index)})
                                .WithPath({"involvedObject", "namespace"},
                                          "default");
                        static_cast<void>(client.Apply(event));
                      }
                      return ApplyChild(client, widget);
                    }),
                    {.seeds = 1})
        .coverage.Total()
        .possible;
  };
  EXPECT_EQ(possible(20), possible(0));
}

TEST(Budget, ACrashFollowsAWriteThatIsIgnored) {
  const auto marking =
      ForWidgets([](const Client& client, Value widget) -> Result {
        if (widget["status"]["seen"].as_bool()) return {};
        RECKON_RETURN_IF_ERROR(SetStatus(client, widget, "seen", true));
        return ApplyChild(client, widget);
      });
  EXPECT_EQ(Searched("ignore: [status]\nfaults: [crash]", marking, {.seeds = 6})
                .failures.at(0)
                .finding.name,
            "END/configmaps/missing");
}

TEST(Coverage, WhatMatchedNothingIsListed) {
  const Report report = Searched(
      "waive: [LEAK/pods]\nignore: [status.pols, data.size]\n"
      "invariants: [{name: idle, each: {apiVersion: v1, kind: Pod}, rule: "
      "'false'}]",
      ForWidgets(ApplyChild), {.seeds = 5});
  EXPECT_TRUE(report.passed());
  EXPECT_THAT(
      report.coverage.unmatched,
      ::testing::UnorderedElementsAre(
          HasSubstr("LEAK/pods"), HasSubstr("status.pols"), HasSubstr("idle")));
  EXPECT_EQ(ReportJson(report)["coverage"]["unmatched"].size(), 3);
}

TEST(Coverage, NoiseIsListed) {
  const Report report = Searched(
      "", ForWidgets([](const Client& client, Value widget) {
        Value child = ConfigOf(widget).WithPath(
            {"data", "token"}, absl::StrCat("t", UidOf(widget).substr(0, 6)));
        return client.Apply(child);
      }));
  EXPECT_THAT(report.coverage.noise, ElementsAre("configmaps data.token"));
}

TEST(Coverage, ASearchThatTestedNothingFails) {
  const auto lead = [](const Report& report) {
    return report.failures.at(0).finding.name;
  };
  EXPECT_EQ(lead(Searched("", Controllers([](Manager&) {}))),
            "UNTESTED/no-controller");
  EXPECT_EQ(lead(Searched("", ForWidgets(ApplyChild), {.seeds = 0})),
            "UNTESTED/no-schedules");
  EXPECT_EQ(lead(Searched("expect: [{name: idle, each: {apiVersion: v1, kind: "
                          "Pod}, rule: 'false'}]",
                          ForWidgets(ApplyChild))),
            "UNTESTED/idle");
}

TEST(Coverage, APassingSeedsLogCanBeKept) {
  const Controllers sound = ForWidgets(ApplyChild);
  const Report report = Searched("", sound, {.seeds = 5, .keep_seed = 4});
  ASSERT_TRUE(report.passed());
  EXPECT_EQ(ReadRecording(report.kept.value().log)->plan.seed, 4);
  EXPECT_EQ(ReplayLog(report.kept->log, WidgetScenario(), sound)->divergence,
            "");
}

TEST(Regression, AFaultThatNoLongerFiresIsTriedNearby) {
  const Failure failure =
      Searched("faults: [server-error]", Swallowing({"old"})).failures.at(0);
  const auto replay = [&](const Controllers& now) {
    return ReplayLog(failure.log, WidgetScenario("faults: [server-error]"), now,
                     {.guided = true})
        .value();
  };
  const Replayed renamed = replay(Swallowing({"new"}));
  EXPECT_THAT(renamed.unfired, Not(IsEmpty()));
  EXPECT_TRUE(renamed.fails());
  const Replayed fixed = replay(ForWidgets(ApplyChild));
  EXPECT_GT(fixed.nearby.value(), 0);
  EXPECT_FALSE(fixed.fails());
}

Controllers Misspelling() {
  return ForWidgets([](const Client& client, Value widget) {
    Value child = ConfigOf(widget).WithPath({"date", "a"}, "b");
    return IgnoreAlreadyExists(client.Create(child));
  });
}

TEST(Levels, AWarningIsToldAndFailsOnlyAStrictSearch) {
  const Report report = Searched("", Misspelling(), {.seeds = 20});
  EXPECT_TRUE(report.passed());
  EXPECT_EQ(report.schedules, 20);
  EXPECT_THAT(ReportText(report), HasSubstr("WARNING LINT/unknown-field"));
  EXPECT_EQ(ReportJson(report)["findings"].item(0)["level"], "warning");
  EXPECT_THAT(ReportJunit(report),
              AllOf(HasSubstr("warning LINT/unknown-field"),
                    HasSubstr("failures=\"0\"")));
  const Report strict =
      Searched("", Misspelling(), {.seeds = 20, .strict = true});
  EXPECT_FALSE(strict.passed());
  EXPECT_THAT(ReportJunit(strict), HasSubstr("failures=\"1\""));
}

TEST(Levels, AFailureWithNoFaultDoesNotEndTheSearch) {
  const Report report = Searched(kResize, Swallowing({"a"}));
  EXPECT_EQ(report.schedules, 100);
  ASSERT_GE(report.failures.size(), 2);
  EXPECT_EQ(report.failures[0].finding.name, "FRESH/configmaps/data.size");
  EXPECT_EQ(report.failures[1].finding.name, "END/configmaps/missing");
}

TEST(Waivers, ThePrintedOneAcceptsItsFindingAndHidesNoOther) {
  const Controllers twice = Swallowing({"first", "second"});
  const Report both = Searched("", twice, {.seeds = 300});
  ASSERT_EQ(both.failures.size(), 2) << ReportText(both);
  const auto waivers = [&](size_t index) {
    return absl::StrJoin(WaiversOf(both.failures[index]), ", ");
  };
  for (const size_t waived : {0, 1}) {
    const Report rest = Searched(absl::StrCat("waive: [", waivers(waived), "]"),
                                 twice, {.seeds = 300});
    ASSERT_EQ(rest.failures.size(), 1) << ReportText(rest);
    EXPECT_THAT(ReportText(rest),
                HasSubstr("waived: " + WaiversOf(both.failures[waived])[0]));
    EXPECT_EQ(rest.failures[0].finding.key,
              both.failures[1 - waived].finding.key);
  }
  EXPECT_TRUE(Survives(WidgetScenario(absl::StrCat("waive: [", waivers(0), ", ",
                                                   waivers(1), "]")),
                       twice, {.seeds = 300}));
}

TEST(Waivers, EachPartMustFit) {
  const auto passes = [](absl::string_view waiver) {
    return Searched(absl::StrCat(kResize, "faults: []\nwaive: [", waiver, "]"),
                    Swallowing({"a"}), {.seeds = 1})
        .passed();
  };
  for (const char* fits : {"{kind: ConfigMap}", "{object: 'default/*'}",
                           "{field: data}", "{actor: widget}"})
    EXPECT_TRUE(passes(fits)) << fits;
  for (const char* other :
       {"{kind: Secret}", "{object: b}", "{field: data.other}",
        "{finding: FRESH, actor: gadget}"})
    EXPECT_FALSE(passes(other)) << other;
}

TEST(Story, ItLeadsWithASwallowedErrorAndLeavesOutOtherWrites) {
  const std::string story =
      Searched("faults: [server-error]", Swallowing({"last"}, 30))
          .failures.at(0)
          .story;
  EXPECT_THAT(story,
              ::testing::ContainsRegex("^cause: server-error at @[0-9]+; then "
                                       "widget #1 swallowed the error"));
  EXPECT_THAT(story, AllOf(HasSubstr("ConfigMap default/last"),
                           Not(HasSubstr("sound-10"))));
}

TEST(Story, AFalseAssertionGivesTheValuesThatItSaw) {
  const Report report = Searched(
      absl::StrCat(kResize,
                   "expect: [{name: small, each: {apiVersion: v1, kind: "
                   "ConfigMap}, rule: \"object.data.size == '1'\"}]"),
      ForWidgets(ApplyChild), {.seeds = 1});
  EXPECT_THAT(report.failures.at(0).finding.message,
              HasSubstr("data.size is \"2\""));
}

}  // namespace
}  // namespace reckon::sim
