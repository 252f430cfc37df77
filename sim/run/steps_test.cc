// What a scenario's steps and assertions do.

#include <gmock/gmock.h>

#include <fstream>

#include "absl/strings/str_replace.h"
#include "sim/search/report.h"
#include "sim/test_widgets.h"

namespace reckon::sim {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

// WIDGET, CONFIG and POD start an object of that kind, before its metadata.
Scenario With(absl::string_view more) {
  return WidgetScenario(absl::StrReplaceAll(
      more, {{"WIDGET", "apiVersion: example.com/v1, kind: Widget"},
             {"CONFIG", "apiVersion: v1, kind: ConfigMap"},
             {"POD",
              "apiVersion: v1, kind: Pod, spec: {containers: [{name: c, image: "
              "i}]}"}}));
}

// It copies the size to the status, and is ready after a minute.
Controllers Slow() {
  return ForWidgets([](const Client& client, Value widget) -> Result {
    RECKON_RETURN_IF_ERROR(
        SetStatus(client, widget, "size", widget["spec"]["size"]));
    if (ConditionHolds(widget, "Ready")) return {};
    client.Sleep(absl::Minutes(1));
    widget = WithCondition(widget, {"Ready", true, "Done"}, client.Now());
    return client.UpdateStatus(widget);
  });
}

// The report of the fault-free run, or the error.
std::string Outcome(const Scenario& scenario,
                    const Controllers& controllers = Slow()) {
  const absl::StatusOr<Report> report =
      Search(scenario, controllers, {.seeds = 1});
  if (!report.ok()) return absl::StrCat("error: ", report.status().message());
  return report->failures.empty() ? "passed" : ReportText(*report);
}

TEST(Steps, ApplyAndDeleteTakeFilesAndLists) {
  const std::string file = ::testing::TempDir() + "/two.yaml";
  std::ofstream(file)
      << "\xEF\xBB\xBF{apiVersion: v1, kind: ConfigMap, metadata: {name: "
         "x}}\r\n---\r\n"
         "{apiVersion: v1, kind: ConfigMap, metadata: {name: y1}}\r\n";
  const auto count = [](int number) {
    return absl::StrCat(
        "- check: objects.filter(o, o.kind == 'ConfigMap' && "
        "o.metadata.namespace == 'default').size() == ",
        number, "\n");
  };
  EXPECT_EQ(Outcome(With(absl::StrCat(
                "- apply: [", file, ", {CONFIG, metadata: {name: z}}]\n",
                count(3), "- delete: ", file, "\n", count(1)))),
            "passed");
  EXPECT_THAT(Outcome(With(absl::StrCat("- apply: ", file, "\n", count(3)))),
              HasSubstr("FOUND EXPECT"));
}

TEST(Steps, AJsonPatchIsSentAsItIs) {
  EXPECT_EQ(Outcome(With(R"(- patch: {WIDGET, metadata: {name: a}}
  jsonPatch: [{op: test, path: /spec/size, value: 1}, {op: replace, path: /spec/size, value: 7}]
- check: {object: {WIDGET, metadata: {name: a}}, rule: object.status.size == 7}
)")),
            "passed");
}

TEST(Steps, ASelectorPicksUpToItsLimitInOrderOfName) {
  EXPECT_EQ(Outcome(With(R"(- apply:
  - {CONFIG, metadata: {name: c, labels: {set: one}}}
  - {CONFIG, metadata: {name: b, labels: {set: one}}}
  - {CONFIG, metadata: {name: a, labels: {set: two}}}
- {delete: {CONFIG}, selector: set=one, limit: 1}
- {patch: {CONFIG, data: {k: v}}, selector: set}
- check: "objects.filter(o, o.kind == 'ConfigMap' && has(o.data) && has(o.data.k)).map(o, o.metadata.name) == ['a', 'c']"
)")),
            "passed");
  EXPECT_THAT(Outcome(With("- {delete: {CONFIG}, selector: set=none}\n")),
              AllOf(HasSubstr("error: "), HasSubstr("step 2"),
                    HasSubstr("no ConfigMap has the labels set=none")));
}

TEST(Steps, WaitForHoldsTheNextStepInEverySchedule) {
  constexpr char kInvariant[] = R"(invariants:
- {name: resized once ready, each: {WIDGET}, rule: "object.spec.size == 1 || object.?status.?conditions.hasValue() == true"}
)";
  const std::string wait =
      "- waitFor: {object: {WIDGET, metadata: {name: a}}, condition: Ready}\n";
  EXPECT_TRUE(
      Survives(With(wait + kResize + kInvariant), Slow(), {.seeds = 150}));
  EXPECT_FALSE(Survives(With(absl::StrCat(kResize, kInvariant)), Slow(),
                        {.seeds = 150, .stop_at_first = true}));
}

TEST(Steps, WaitForFailsAtItsTimeout) {
  const std::string wait =
      "- waitFor: {object: {WIDGET, metadata: {name: a}}, condition: Ready}\n  "
      "timeout: ";
  EXPECT_EQ(Outcome(With(wait + "2m\n")), "passed");
  EXPECT_THAT(Outcome(With(wait + "30s\n")),
              AllOf(HasSubstr("FOUND EXPECT"), HasSubstr("30s")));
  EXPECT_THAT(Outcome(With("- waitFor: {object: {WIDGET, metadata: {name: b}}, "
                           "rule: 'true'}\n")),
              HasSubstr("FOUND EXPECT"));
}

TEST(Steps, ATimeoutLeavesOutTheTimeOfFaults) {
  const Scenario scenario = With(
      "- {waitFor: {each: {WIDGET}, condition: Ready}, timeout: 90s}\nfaults: "
      "[outage, crash]\n");
  EXPECT_TRUE(Survives(scenario, Slow(), {.seeds = 40}));
}

TEST(Steps, AnEvictionIsChargedToItsBudget) {
  EXPECT_EQ(Outcome(With(R"(- apply:
  - {POD, metadata: {name: p, labels: {app: x}}}
  - {POD, metadata: {name: q, labels: {app: x}}}
  - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}, spec: {minAvailable: 1, selector: {matchLabels: {app: x}}}}
- evict: p
- {evict: q, refused: disruption budget}
workloads: {}
)")),
            "passed");
}

TEST(Steps, ARefusalIsExpectedByItsMessage) {
  const std::string bad = "- apply: {CONFIG, metadata: {name: Not_Valid}}\n";
  EXPECT_EQ(Outcome(With(bad + "  refused: true\n")), "passed");
  EXPECT_EQ(Outcome(With(bad + "  refused: RFC 1123\n")), "passed");
  EXPECT_THAT(Outcome(With(bad + "  refused: quota\n")),
              HasSubstr("FOUND EXPECT/refused"));
  EXPECT_THAT(Outcome(With(absl::StrCat(kResize, "  refused: true\n"))),
              HasSubstr("FOUND EXPECT/refused"));
}

TEST(Steps, AMissingObjectIsNoRefusal) {
  EXPECT_THAT(Outcome(With("- patch: {WIDGET, metadata: {name: typo}, spec: "
                           "{size: 2}}\n  refused: true\n")),
              HasSubstr("is to be refused, but found no object"));
}

TEST(Steps, ARefusedStepIsNotHiddenByALaterFinding) {
  EXPECT_THAT(
      Outcome(With("- apply: {CONFIG, metadata: {name: Not_Valid}}\nexpect: "
                   "[{name: never, rule: 'false'}]\n")),
      AllOf(HasSubstr("error: "), HasSubstr("step 2"), HasSubstr("RFC 1123")));
}

TEST(Steps, RepeatTakesItsStepsAgain) {
  EXPECT_EQ(Outcome(With(R"(- repeat: 3
  steps:
  - patch: {WIDGET, metadata: {name: a}, spec: {size: 2}}
  - patch: {WIDGET, metadata: {name: a}, spec: {size: 1}}
- check: {each: {WIDGET}, rule: object.metadata.generation == 7}
)")),
            "passed");
}

TEST(Steps, APodFailsOrIsEvicted) {
  EXPECT_EQ(
      Outcome(With(
          R"(- apply: [{POD, metadata: {name: p, labels: {app: x}}}, {POD, metadata: {name: q}}]
- {fail: {}, selector: app=x}
- evict: q
- check: {each: {apiVersion: v1, kind: Pod}, rule: "object.metadata.name == 'p' && object.status.phase == 'Failed'"}
)")),
      "passed");
}

TEST(Steps, AFailedPodStaysFailedUnderTheKubelet) {
  EXPECT_EQ(Outcome(With(R"(- apply: {POD, metadata: {name: p}}
- fail: p
- wait: 10m
- check: {each: {apiVersion: v1, kind: Pod}, rule: "object.status.phase == 'Failed'"}
workloads: {}
)")),
            "passed");
}

TEST(Steps, AnInvariantSeesTheObjectBeforeAWrite) {
  constexpr char kGrows[] =
      "invariants: [{name: grows, each: {WIDGET}, rule: object.spec.size >= "
      "oldObject.spec.size}]\n";
  EXPECT_EQ(Outcome(With(absl::StrCat(kResize, kGrows))), "passed");
  EXPECT_THAT(Outcome(With(absl::StrCat(
                  "- patch: {WIDGET, metadata: {name: a}, spec: {size: 0}}\n",
                  kGrows))),
              HasSubstr("FOUND INVARIANT"));
  EXPECT_THAT(
      Outcome(With(
          "expect: [{name: e, each: {WIDGET}, rule: oldObject == object}]\n")),
      HasSubstr("only an invariant has `oldObject`"));
}

TEST(Steps, AFailureLosesTheStepsThatItDoesNotNeed) {
  const Controllers panics =
      ForWidgets([](const Client& client, Value widget) -> Result {
        if (widget["spec"]["size"] == 2) throw std::runtime_error("two");
        return SetStatus(client, widget, "size", widget["spec"]["size"]);
      });
  const Report report = Search(With(absl::StrCat(R"(- repeat: 5
  steps: [{apply: {CONFIG, metadata: {name: other}}}, {wait: 1m}]
)",
                                                 kResize, kDelete)),
                               panics, {.seeds = 1})
                            .value();
  ASSERT_EQ(report.failures.size(), 1);
  const Scenario kept =
      ParseScenario(ScenarioYaml(report.failures[0].scenario)).value();
  EXPECT_EQ(kept.steps.size(), 2);
  EXPECT_THAT(Outcome(kept, panics), HasSubstr("FOUND PANIC"));
}

}  // namespace
}  // namespace reckon::sim
