#include "sim/search/search.h"

#include <gmock/gmock.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "model/event.pb.h"
#include "sim/search/report.h"
#include "sim/search/shrink.h"
#include "sim/search/simulator.h"
#include "sim/test_widgets.h"

namespace reckon::sim {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Makes a child with a generated name if `reader` shows none.
Controllers Generating(bool live) {
  return ForWidgets([live](const Client& client, Value widget) -> Result {
    const Client reader = live ? client.Live() : client;
    RECKON_ASSIGN_OR_RETURN(const auto children,
                            reader.List(kConfigMap, {.ns = "default"}));
    if (children.empty()) {
      Value child =
          WithMetadata(ConfigOf(widget).WithoutPath({"metadata", "name"}),
                       "generateName", "a-");
      RECKON_RETURN_IF_ERROR(client.Create(child));
    }
    return SetStatus(client, widget, "observedGeneration",
                     GenerationOf(widget));
  });
}

std::vector<proto::Event> EventsOf(const EventLog& log) {
  std::vector<proto::Event> events;
  EXPECT_TRUE(log.Scan(1,
                       [&](const proto::Event& event) {
                         events.push_back(event);
                         return true;
                       })
                  .ok());
  return events;
}

// When each reconcile of the fault-free run began, before the probes.
std::vector<absl::Time> ReconcileTimes(const Scenario& scenario,
                                       const Controllers& controllers) {
  const auto simulator = Simulator::Create(scenario, controllers).value();
  std::vector<absl::Time> times;
  for (const proto::Event& event : EventsOf(simulator->plain().log())) {
    if (event.step().kind() == proto::Step::AT_REST) break;
    if (event.has_reconcile_start()) {
      times.push_back(absl::FromUnixMicros(event.time_micros()));
    }
  }
  return times;
}

Failure FirstFailure(const Controllers& controllers,
                     SearchOptions options = {}) {
  options.stop_at_first = true;
  return Search(WidgetScenario(), controllers, options).value().failures.at(0);
}

TEST(Queue, RequeueAfterTakesVirtualTime) {
  const auto times = ReconcileTimes(
      WidgetScenario("- wait: 150m"), ForWidgets([](const Client&, Value) {
        return Result::RequeueAfter(absl::Hours(1));
      }));
  ASSERT_EQ(times.size(), 3);
  EXPECT_EQ(times[2] - times[0], absl::Hours(2));
}

TEST(Queue, RetriesBackOff) {
  const auto times = ReconcileTimes(
      WidgetScenario(),
      ForWidgets([](const Client&, Value) { return Result::Error("no"); }));
  ASSERT_GT(times.size(), 4);
  EXPECT_EQ(times[1] - times[0], absl::Milliseconds(5));
  EXPECT_EQ(times[4] - times[3], absl::Milliseconds(40));
}

TEST(Queue, EventsThatComeDuringAReconcileMergeIntoOne) {
  const auto thrice =
      ForWidgets([](const Client& client, Value widget) -> Result {
        for (const char* field : {"a", "b", "c"}) {
          RECKON_RETURN_IF_ERROR(SetStatus(client, widget, field, 1));
        }
        return {};
      });
  const auto simulator = Simulator::Create(WidgetScenario(), thrice).value();
  const std::vector<proto::Event> events = EventsOf(simulator->plain().log());
  std::vector<int> wakes;
  for (const proto::Event& event : events) {
    if (event.step().kind() == proto::Step::AT_REST) break;
    if (!event.has_reconcile_start()) continue;
    wakes.push_back(event.reconcile_start().wakes_size());
    for (const auto& wake : event.reconcile_start().wakes()) {
      EXPECT_TRUE(events.at(wake.write() - 1).has_write());
    }
  }
  EXPECT_THAT(wakes, ElementsAre(1, 3));
}

TEST(Scheduler, EverySeedsChoicesGiveTheSameRunAgain) {
  const Controllers controllers = Generating(/*live=*/false);
  const auto simulator =
      Simulator::Create(WidgetScenario(absl::StrCat(kResize, kDelete)),
                        controllers)
          .value();
  const auto substance = [](const sim::Run& run) {
    std::vector<std::string> texts;
    for (const proto::Event& event : EventsOf(run.log())) {
      if (!event.has_run_start()) texts.push_back(event.SerializeAsString());
    }
    return texts;
  };
  for (uint64_t seed = 5000; seed < 5100; ++seed) {
    const sim::Run run = simulator->RunSeed(seed).value();
    const sim::Run again = simulator->RunPlan(run.plan()).value();
    ASSERT_TRUE(substance(run) == substance(again)) << "seed " << seed;
  }
}

TEST(Scheduler, ACrashLetsCodeRunOutWithFailingCalls) {
  // Neither a handler that is suspended nor a loop that never gives up may harm
  // the simulator.
  const auto stubborn = ForWidgets([](const Client& client, Value widget) {
    try {
      throw std::runtime_error("handled");
    } catch (...) {
      while (!SetStatus(client, widget, "observedGeneration", 1).ok()) {
      }
    }
    return Result();
  });
  const Report report =
      Search(WidgetScenario("faults: [crash]"), stubborn, {.seeds = 30})
          .value();
  EXPECT_THAT(report.failures, IsEmpty());
  EXPECT_GT(report.fired.at(ChoiceKind::kCrash), 0);
  EXPECT_EQ(report.fired.size(), 1);
}

TEST(Search, EveryKindOfChoiceFires) {
  const auto updating =
      ForWidgets([](const Client& client, Value widget) -> Result {
        Value config = ConfigOf(widget);
        RECKON_RETURN_IF_ERROR(client.Apply(config));
        widget = widget.WithPath({"status", "observedGeneration"},
                                 GenerationOf(widget));
        return client.UpdateStatus(widget);
      });
  const Report report =
      Search(WidgetScenario(absl::StrCat(kDelete, "election: [operator]")),
             updating, {.seeds = 300})
          .value();
  std::vector<ChoiceKind> unfired(AllChoiceKinds().begin(),
                                  AllChoiceKinds().end());
  std::erase_if(unfired,
                [&](ChoiceKind kind) { return report.fired.contains(kind); });
  // These need what this controller lacks: sim/run/faults_test.cc and the
  // drivers' suites have them.
  EXPECT_THAT(unfired, ::testing::UnorderedElementsAre(
                           ChoiceKind::kWebhookDown,
                           ChoiceKind::kFailedDiscovery, ChoiceKind::kOverlap,
                           ChoiceKind::kEvict, ChoiceKind::kLoseNode))
      << ReportText(report);
}

TEST(Search, TheReportDoesNotDependOnTheWorkers) {
  const auto report = [](int workers) {
    return ReportJson(Search(WidgetScenario(), Generating(false),
                             {.seeds = 120, .workers = workers})
                          .value());
  };
  const Value alone = report(1);
  EXPECT_FALSE(alone["findings"].empty());
  EXPECT_EQ(alone, report(3));
}

TEST(Search, ShardsDivideTheSeeds) {
  const auto search = [](Shard shard) {
    return Search(WidgetScenario(), Generating(true),
                  {.first_seed = 5, .seeds = 50, .shard = shard})
        .value();
  };
  uint64_t schedules = 0;
  std::map<ChoiceKind, uint64_t> fired;
  for (uint64_t index = 0; index < 3; ++index) {
    const Report part = search({index, 3});
    schedules += part.schedules;
    for (const auto& [kind, count] : part.fired) fired[kind] += count;
  }
  EXPECT_EQ(schedules, 50);
  EXPECT_EQ(fired, search({}).fired);
  EXPECT_FALSE(Shard::Parse("3/3").ok());
}

TEST(Search, OneThatTestedNothingSaysSo) {
  Scenario scenario = WidgetScenario();
  scenario.steps.clear();
  EXPECT_THAT(ReportText(*Search(scenario, Generating(true), {.seeds = 5})),
              HasSubstr("tested nothing"));
}

TEST(Search, AControllerThatIsNotDeterministicIsNamed) {
  // The fault-free runs are made in this process, and the seeds in its
  // children.
  const pid_t parent = getpid();
  const auto fickle = ForWidgets([parent](const Client& client, Value widget) {
    return SetStatus(client, widget, "home", getpid() == parent);
  });
  EXPECT_FALSE(FirstFailure(fickle).reproduced);
}

TEST(Search, ARefusedStepIsTheScenariosFault) {
  const auto report =
      Search(WidgetScenario(
                 "- delete: {apiVersion: v1, kind: Pod, metadata: {name: b}}"),
             Generating(true));
  EXPECT_THAT(std::string(report.status().message()),
              HasSubstr("step 2 (delete Pod b) was refused"));
}

TEST(Search, ManyObjectsWithGeneratedChildrenAreMatched) {
  Scenario scenario = WidgetScenario();
  for (int index = 0; index < 300; ++index) {
    scenario.objects.push_back(
        kWidget.New({"default", absl::StrCat("w", index)}));
  }
  const auto each =
      ForWidgets([](const Client& client, Value widget) -> Result {
        const ListOptions own = {.labels = absl::StrCat("of=", NameOf(widget))};
        RECKON_ASSIGN_OR_RETURN(const auto children,
                                client.Live().List(kConfigMap, own));
        Value child =
            WithLabel(ConfigOf(widget).WithoutPath({"metadata", "name"}), "of",
                      NameOf(widget));
        child = WithMetadata(child, "generateName", "child-");
        return children.empty() ? client.Create(child) : ApiStatus();
      });
  EXPECT_TRUE(Survives(scenario, each, {.first_seed = 1'000'001, .seeds = 4}));
}

TEST(Shrink, LeavesOnlyWhatMatters) {
  std::vector<Choice> choices;
  for (uint64_t index = 0; index < 40; ++index) {
    choices.push_back(
        {.at = {.occurrence = index}, .until = {ActionId::Verb::kGet}});
  }
  const std::vector<Choice> shrunk =
      Shrink(choices, [](const std::vector<Choice>& candidate) {
        int needed = 0;
        for (const Choice& each : candidate) {
          needed += each.at.occurrence == 7 ||
                    (each.at.occurrence == 31 && !each.until.empty());
        }
        return needed == 2;
      });
  EXPECT_THAT(shrunk,
              ElementsAre(Choice{.at = {.occurrence = 7}}, choices[31]));
}

int Descend(int depth) {
  const volatile int deeper = depth + 1;
  return deeper < 0 ? 0 : Descend(deeper) + deeper;
}

TEST(Panic, EachWayOfDyingNamesTheReconciler) {
  const std::pair<const char*, std::function<void(const Client&)>> deaths[] = {
      {"threw: oops", [](const Client&) { throw std::runtime_error("oops"); }},
      {"died of a signal", [](const Client&) { std::raise(SIGKILL); }},
      {"overflowed its stack", [](const Client&) { Descend(0); }},
      {"never returned",
       [](const Client&) {
         for (;;) pause();
       }},
      {"never returned: it spins",
       [](const Client& client) {
         while (!client.Get(kPod, {"a", "b"}).ok()) {
         }
       }},
      {"never returned",
       [](const Client& client) {
         for (;;) client.Sleep(absl::Seconds(1));
       }},
  };
  for (const auto& [message, die] : deaths) {
    // It dies only after a fault, so in a worker.
    const auto dying =
        ForWidgets([die = die](const Client& client, Value widget) {
          if (SetStatus(client, widget, "observedGeneration", 1).code() == 500)
            die(client);
          return Result();
        });
    // A busy machine must not make another death look like a hang.
    const bool hangs = absl::string_view(message) == "never returned";
    const Failure failure =
        Search(WidgetScenario("faults: [server-error]"), dying,
               {.stop_at_first = true,
                .patience = hangs ? absl::Seconds(5) : absl::Minutes(2)})
            .value()
            .failures.at(0);
    EXPECT_THAT(failure.finding.message,
                HasSubstr(absl::StrCat("widget, reconciling Widget default/a, ",
                                       message)));
    EXPECT_EQ(failure.choices.size(), 1);
  }
}

TEST(Panic, MisuseOfTheBuilderSaysWhatToCall) {
  const Controllers misused(
      [](Manager& manager) { manager.NewController("widget").Owns(kPod); });
  EXPECT_THAT(FirstFailure(misused).finding.message,
              HasSubstr("call For before Owns"));
}

TEST(Replay, StrictReplayGivesTheSameEventsAndCanStopAtAny) {
  const Controllers racy = Generating(false);
  const Failure failure = FirstFailure(racy);
  const Replayed whole = ReplayLog(failure.log, WidgetScenario(), racy).value();
  EXPECT_EQ(whole.divergence, "");
  EXPECT_EQ(whole.log.head(), failure.log.head());
  EXPECT_EQ(whole.findings.at(0).name, failure.finding.name);

  const uint64_t second_create = failure.finding.sequence;
  for (const uint64_t stop : {second_create - 1, second_create}) {
    int stops = 0;
    const Replayed part =
        ReplayLog(failure.log, WidgetScenario(), racy,
                  {.stop_at = stop, .on_stop = [&] { ++stops; }})
            .value();
    EXPECT_EQ(stops, 1);
    EXPECT_EQ(part.log.head(), stop);
    EXPECT_EQ(part.state.Get(failure.finding.key).is_null(),
              stop < second_create);
  }
}

TEST(Replay, ChangedCodeDivergesOrIsGuided) {
  const Failure failure = FirstFailure(Generating(false));
  EXPECT_THAT(
      ReplayLog(failure.log, WidgetScenario(), Generating(true))->divergence,
      HasSubstr(
          "in the log: widget listed configmaps in default from its cache"));
  const auto idle = ForWidgets([](const Client&, Value) { return Result(); });
  const Replayed guided =
      ReplayLog(failure.log, WidgetScenario(), idle, {.guided = true}).value();
  EXPECT_THAT(guided.findings, IsEmpty());
  EXPECT_EQ(guided.unfired, failure.choices);
}

TEST(Replay, AForkBindsOnlyUpToItsEnd) {
  const Failure failure = FirstFailure(Generating(false));
  const auto replay = [&](uint64_t end, const Driver& driver) {
    return ReplayLog(CopyOf(failure.log, end).value(), WidgetScenario(), driver)
        .value();
  };
  const uint64_t late = failure.finding.sequence;
  const Replayed unfixed = replay(late, Generating(false));
  EXPECT_EQ(unfixed.divergence, "");
  EXPECT_EQ(unfixed.findings.at(0).name, failure.finding.name);
  EXPECT_NE(replay(late, Generating(true)).divergence, "");

  const Replayed fixed =
      replay(ReadRecording(failure.log)->start, Generating(true));
  EXPECT_EQ(fixed.divergence, "");
  EXPECT_THAT(fixed.findings, IsEmpty());
  EXPECT_GT(fixed.log.head(), fixed.logged);
}

TEST(Testing, AFailureGivesSeedStoryCommandAndLog) {
  const std::string outputs = ::testing::TempDir() + "/outputs";
  setenv("TEST_UNDECLARED_OUTPUTS_DIR", outputs.c_str(), 1);
  const Controllers racy = Generating(false);
  const uint64_t seed = FirstFailure(racy).seed;
  const ::testing::AssertionResult result =
      Survives(WidgetScenario(), racy, {.stop_at_first = true});
  ASSERT_FALSE(result);
  EXPECT_THAT(result.message(),
              AllOf(HasSubstr("STALE"),
                    HasSubstr("bazel test //sim/search:search_test"),
                    HasSubstr(absl::StrCat("RECKON_SEED=", seed))));
  const std::string log = absl::StrCat(
      outputs, "/Testing.AFailureGivesSeedStoryCommandAndLog-seed-", seed,
      ".log");

  setenv("RECKON_SEED", absl::StrCat(seed).c_str(), 1);
  EXPECT_THAT(Survives(WidgetScenario(), racy).message(),
              HasSubstr("1 finding in 1 schedule\n"));
  unsetenv("RECKON_SEED");
  setenv("RECKON_REPLAY", log.c_str(), 1);
  EXPECT_THAT(Survives(WidgetScenario(), racy).message(),
              HasSubstr("events are as in the log"));
  unsetenv("RECKON_REPLAY");
}

TEST(Report, TextStaysTextInXmlAndOnATerminal) {
  Report report = {.scenario = "a<b"};
  report.failures.push_back({.finding = {"PANIC/x", "\x1b[2J\"&"}});
  EXPECT_THAT(ReportJunit(report),
              AllOf(HasSubstr("name=\"a&lt;b\" tests=\"1\" failures=\"1\""),
                    HasSubstr("message=\"\\u001b[2J&quot;&amp;\"")));
  EXPECT_THAT(ReportText(report), ::testing::Not(HasSubstr("\x1b")));
}

TEST(Scenario, ALogsCopyReadsBackTheSame) {
  const Value value = ScenarioToValue(
      WidgetScenario(absl::StrCat(kDelete, R"(  propagation: Orphan
- settle
- wait: 90s
faults: [crash, lag]
waive: [FRESH]
workloads: {nodes: 2}
expect: [{name: a, rule: "true", each: {apiVersion: v1, kind: Pod}}]
)")));
  EXPECT_EQ(value["steps"].size(), 4);
  EXPECT_EQ(ScenarioToValue(*ParseScenario(ToJson(value))), value);
}

TEST(Scenario, AMistakeThatOnlyRunningShowsHasItsFileAndLine) {
  const std::string map =
      "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}";
  const std::string path = ::testing::TempDir() + "/s.yaml";
  std::ofstream(::testing::TempDir() + "/typo.yaml") << "---\n"
                                                     << map << ", dta: {}}";
  std::ofstream(::testing::TempDir() + "/joined.yaml")
      << "apiVersion: v1\nkind: Pod\nkind: Node";
  const std::pair<std::string, const char*> mistakes[] = {
      {"files: [typo.yaml]", "typo.yaml:2: .*unknown field \"dta\""},
      {"files: [joined.yaml]", "joined.yaml:3: key \"kind\" already set"},
      {"objects:\n- " + map + ", data: {a: yes}}", "s.yaml:2: cannot seed"},
      {"steps:\n- settle\n- delete: " + map + "}",
       "s.yaml:3: step 2 .* not found"},
      {"objects: [" + map + "}]\nsteps:\n- patch: " + map + ", dta: {a: b}}",
       "s.yaml:3: step 1 .*unknown field \"dta\""},
      {"\nexpect: [{name: a, rule: 'x +'}]", "s.yaml:2: assertion a: "},
  };
  const auto idle = Controllers([](Manager&) {});
  for (const auto& [yaml, message] : mistakes) {
    std::ofstream(path) << yaml;
    EXPECT_THAT(Survives(LoadScenario(path), idle).message(),
                ::testing::ContainsRegex(message));
  }
}

TEST(Scenario, AMistakeIsNamed) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"step: []", "line 1: step: unknown key"},
      {"---\r\nsteps:\r\n- settle\r\n- wait: 1s\r\n  wiat: 2s\r\n",
       "line 5: step 2: wiat: unknown key"},
      {"steps: {}", "steps: expected a list"},
      {"steps: [{wait: soon}]", "step 1: expected a duration"},
      {"steps: [{apply: {kind: Pod}}]", "step 1: apiVersion not set"},
      {"objects: [{apiVersion: v1, kind: Pod, metadata: {name: no}}]",
       "reads as the boolean false"},
      {"steps: [{delete: {}, propagation: yes}]",
       "propagation: expected Background"},
      {"expect: [{name: a, rule: 'true', each: {kind: Pod}}]",
       "expect[0].each: apiVersion not set"},
      {"steps: [{settle: , wait: 1s}]", "step 1: expected one of"},
      {"faults: [flood]", "unknown fault \"flood\""},
      {"ignore: ['']", "ignore[0]: expected a path"},
      {"files: [absent.yaml]", "absent.yaml"},
      {"expect: [{name: a}]", "needs a name, and a rule"},
      {"expect: [{name: a, rule: 'x +'}]", "assertion a: "},
      {"election: [nobody]", "no process named \"nobody\""},
      {"workloads:\n  node: 1", "line 2: workloads.node: expected nodes"},
  };
  for (const auto& [yaml, message] : mistakes) {
    EXPECT_THAT(Survives(ParseScenario(yaml), Generating(true)).message(),
                HasSubstr(message));
  }
}

}  // namespace
}  // namespace reckon::sim
