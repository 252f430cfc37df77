// Mechanisms that the gallery lacks, and sound controllers that look like them.

#include <gmock/gmock.h>

#include "model/base/timestamp.h"
#include "model/random.h"
#include "sim/search/report.h"
#include "sim/test_widgets.h"

namespace reckon::sim {
namespace {

constexpr uint64_t kSeeds = 200;

// The name of the first finding, or else nothing.
std::string Found(const Scenario& scenario, const Controllers& controllers) {
  const absl::StatusOr<Report> report =
      Search(scenario, controllers,
             {.seeds = kSeeds, .stop_at_first = true, .strict = true});
  if (!report.ok()) return std::string(report.status().message());
  return report->findings().empty() ? "" : report->findings()[0]->finding.name;
}

::testing::AssertionResult IsSound(const Scenario& scenario,
                                   const Controllers& controllers) {
  return Survives(scenario, controllers, {.seeds = kSeeds});
}

Result ApplyConfig(const Client& client, Value widget) {
  if (IsDeleting(widget)) return {};
  Value config = ConfigOf(widget).WithPath({"data", "size"},
                                           ToJson(widget["spec"]["size"]));
  return client.Apply(config);
}

TEST(Checks, AFinalizerThatIsNeverRemovedIsStuck) {
  const auto hold = ForWidgets([](const Client& client, Value widget) {
    widget = WithFinalizer(widget, "example.com/a");
    return client.Update(widget);
  });
  EXPECT_EQ(Found(WidgetScenario(kDelete), hold), "STUCK/widgets.example.com");
}

TEST(Checks, TheUsersOwnFinalizerIsNotStuck) {
  EXPECT_TRUE(IsSound(
      WidgetScenario(absl::StrCat(
          "- patch: {apiVersion: example.com/v1, kind: Widget, metadata: "
          "{name: a, finalizers: [example.com/hold]}}\n",
          kDelete)),
      ForWidgets(ApplyConfig)));
}

TEST(Checks, AChildWithNoOwnerLeaksUnlessWaived) {
  const auto unowned = ForWidgets([](const Client& client, Value widget) {
    Value config = kConfigMap.New(NamespacedName::Of(widget));
    return client.Apply(config);
  });
  EXPECT_EQ(Found(WidgetScenario(kDelete), unowned), "LEAK/configmaps");
  Scenario waived = WidgetScenario(kDelete);
  waived.waivers = {"LEAK/configmaps", "END/configmaps"};
  EXPECT_EQ(Found(waived, unowned), "");
  waived.waivers = {"LEEK"};
  EXPECT_THAT(Found(waived, unowned), ::testing::HasSubstr("names no check"));
}

TEST(Checks, AChildThatIsNeverUpdatedIsNotFresh) {
  const auto once = ForWidgets([](const Client& client, Value widget) {
    Value config = ConfigOf(widget).WithPath({"data", "size"},
                                             ToJson(widget["spec"]["size"]));
    return IgnoreAlreadyExists(client.Create(config));
  });
  EXPECT_EQ(Found(WidgetScenario(kResize), once), "FRESH/configmaps/data.size");
}

TEST(Checks, ASwallowedErrorChangesTheEnd) {
  const auto careless = ForWidgets([](const Client& client, Value widget) {
    ApplyConfig(client, widget);
    return Result();
  });
  EXPECT_EQ(Found(WidgetScenario(), careless), "END/configmaps/missing");
}

TEST(Checks, ACounterOfReconcilesIsFoundByResync) {
  const auto counting = ForWidgets(
      [](const Client& client, Value widget) {
        return SetStatus(client, widget, "passes",
                         widget["status"]["passes"].as_int() + 1);
      },
      {GenerationChanged});
  EXPECT_EQ(Found(WidgetScenario(), counting),
            "RESYNC/widgets.example.com/status.passes");
  EXPECT_EQ(Found(WidgetScenario("ignore: [status.passes]"), counting), "");
}

TEST(Checks, TheOrderOfACachedListMustNotMatter) {
  const Scenario scenario = WidgetScenario(
      "- apply: {apiVersion: example.com/v1, kind: Widget, metadata: {name: "
      "b}}\n"
      "faults: [shuffle]");
  const auto joining = ForWidgets([](const Client& client, Value widget) {
    std::string all;
    const auto widgets = client.List(kWidget);
    for (const Value& each : *widgets) absl::StrAppend(&all, NameOf(each));
    return SetStatus(client, widget, "peers", NameOf(widget) == "b" ? all : "");
  });
  EXPECT_THAT(Found(scenario, joining), ::testing::HasSubstr("status.peers"));
}

TEST(Checks, TwoControllersThatFightNeverSettle) {
  Controllers rivals;
  for (const std::string name : {"red", "blue"}) {
    rivals.Add(name, [name](Manager& manager) {
      manager.NewController(name).For(kWidget).Complete(
          [name](const Client& client, const NamespacedName& key) {
            Value widget = kWidget.New(key);
            return SetStatus(client, widget, "colour", name);
          });
    });
  }
  EXPECT_EQ(Found(WidgetScenario(), rivals),
            "SETTLE/widgets.example.com/writes");
}

TEST(Checks, EndlessErrorsNeverSettleButATerminalOneDoes) {
  EXPECT_EQ(Found(WidgetScenario(), ForWidgets([](const Client&, Value) {
                    return Result::Error("no");
                  })),
            "SETTLE/widget/errors");
  EXPECT_TRUE(IsSound(WidgetScenario(), ForWidgets([](const Client&, Value) {
                        return Result::TerminalError("no");
                      })));
}

TEST(Checks, ATerminalErrorInTheFaultFreeRunIsANote) {
  const absl::StatusOr<Report> report =
      Search(WidgetScenario(), ForWidgets([](const Client&, Value) {
               return Result::TerminalError("no");
             }),
             {.seeds = 1});
  ASSERT_TRUE(report.ok());
  EXPECT_THAT(report->notes,
              ::testing::Contains("SETTLE/widget/gave-up: widget failed for "
                                  "good on Widget default/a: no"));
}

TEST(Checks, GivingUpBecauseOfAFaultIsAFailure) {
  // The ConfigMap is made, so the end state shows nothing.
  const Scenario scenario = WidgetScenario("faults: [lost-answer]");
  const Controllers impatient([](Manager& manager) {
    manager.NewController("widget").For(kWidget).Complete(
        [](const Client& client, const NamespacedName& name) {
          Value config = kConfigMap.New(name);
          return client.Apply(config).ok() ? Result()
                                           : Result::TerminalError("no");
        });
  });
  EXPECT_EQ(Found(scenario, impatient), "SETTLE/widget/gave-up");
  EXPECT_TRUE(IsSound(scenario, ForWidgets(ApplyConfig)));
}

TEST(Checks, APeriodicReconcileMayBeAsleepWhenTheRunEnds) {
  const auto sleeping = [](absl::Duration later) {
    return ForWidgets([later](const Client& client, Value widget) {
      const bool first = widget["status"].empty();
      client.Sleep(first ? absl::Seconds(70) : later);
      const ApiStatus status = SetStatus(client, widget, "phase", "Ready");
      return status.ok() ? Result::RequeueAfter(absl::Seconds(1))
                         : Result(status);
    });
  };
  const Scenario scenario = WidgetScenario("faults: []");
  EXPECT_EQ(Found(scenario, sleeping(absl::Seconds(70))), "");
  EXPECT_EQ(Found(scenario, sleeping(absl::Hours(9))), "PANIC/widget");
}

TEST(Lints, StatusSentWithAnUpdateIsDropped) {
  const auto misdirected = ForWidgets([](const Client& client, Value widget) {
    widget = widget.WithPath({"status", "phase"}, "Ready");
    return client.Update(widget);
  });
  EXPECT_EQ(Found(WidgetScenario(), misdirected), "LINT/status-dropped");
}

TEST(Lints, AMisspeltFieldIsDropped) {
  const auto misspelt = ForWidgets([](const Client& client, Value widget) {
    Value config = ConfigOf(widget).WithPath({"date", "a"}, "b");
    return IgnoreAlreadyExists(client.Create(config));
  });
  EXPECT_EQ(Found(WidgetScenario(), misspelt), "LINT/unknown-field");
}

TEST(Lints, AnUnreportedGenerationWarnsIfTheSchemaHasTheField) {
  const auto silent = ForWidgets([](const Client& client, Value widget) {
    return SetStatus(client, widget, "phase", "Ready");
  });
  Scenario scenario = WidgetScenario();
  EXPECT_THAT(ReportText(*Search(scenario, silent, {.seeds = 1})),
              ::testing::HasSubstr("note: LINT/generation-unreported"));
  Value& definition = scenario.objects[0];
  const Value version = definition["spec"]["versions"].item(0).WithPath(
      {"schema", "openAPIV3Schema", "properties", "status"},
      Json(R"({"type": "object", "properties": {"phase": {"type": "string"},
               "observedGeneration": {"type": "integer"}}})"));
  definition =
      definition.WithPath({"spec", "versions"}, Value::Array({version}));
  EXPECT_EQ(Found(scenario, silent), "LINT/generation-unreported");
}

TEST(Assertions, AnInvariantSeesEveryStateAndAnExpectationTheLast) {
  const char* rule =
      " [{name: small, rule: \"objects.all(o, o.kind != 'ConfigMap' || "
      "o.metadata.name != 'a' || o.data.size == '2')\"}]";
  const auto sound = ForWidgets(ApplyConfig);
  EXPECT_EQ(
      Found(WidgetScenario(absl::StrCat(kResize, "invariants:", rule)), sound),
      "INVARIANT/small");
  EXPECT_EQ(
      Found(WidgetScenario(absl::StrCat(kResize, "expect:", rule)), sound), "");
  Scenario scenario = WidgetScenario(kDelete);
  scenario.expectations.push_back(
      {"kept", [](const Client& client) {
         return client.Get(kConfigMap, {"default", "a"}).ok();
       }});
  EXPECT_EQ(Found(scenario, sound), "EXPECT/kept");
}

TEST(SoundControllers, AnOwnerOfOneChildSurvivesItsWholeLife) {
  const char* drop_child =
      "- delete: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n";
  for (const char* end : {"", "  propagation: Foreground\n"}) {
    EXPECT_TRUE(
        IsSound(WidgetScenario(absl::StrCat(kResize, drop_child, kDelete, end)),
                ForWidgets(ApplyConfig)));
  }
}

TEST(SoundControllers, OneThatPollsForEverWithAHeartbeatSettles) {
  const auto poller = ForWidgets(
      [](const Client& client, Value widget) -> Result {
        RECKON_RETURN_IF_ERROR(SetStatus(client, widget, "lastProbeTime",
                                         FormatTimestamp(client.Now())));
        return Result::RequeueAfter(absl::Seconds(1));
      },
      {GenerationChanged});
  EXPECT_TRUE(IsSound(WidgetScenario(kResize), poller));
}

TEST(SoundControllers, OneThatTheUserPausesMayHaveGotAnywhere) {
  const auto pausable = ForWidgets([](const Client& client, Value widget) {
    return widget["spec"]["paused"].as_bool() ? Result()
                                              : ApplyConfig(client, widget);
  });
  EXPECT_TRUE(IsSound(
      WidgetScenario("- patch: {apiVersion: example.com/v1, kind: Widget, "
                     "metadata: {name: a}, spec: {paused: true}}"),
      pausable));
}

TEST(SoundControllers, WhatVariesByItselfIsLearnt) {
  const auto inventive = ForWidgets([](const Client& client, Value widget) {
    const std::string hash =
        absl::StrCat(StableHash(0, UidOf(widget)) % 1000000);
    Value config =
        WithMetadata(ConfigOf(widget), "name", "a-" + hash)
            .WithPath({"data", "since"},
                      absl::StrCat(absl::ToUnixMillis(client.Now())));
    return IgnoreAlreadyExists(client.Create(config));
  });
  EXPECT_TRUE(IsSound(WidgetScenario(kResize), inventive));
}

TEST(SoundControllers, OneThatScalesItsMembersDownSurvivesOldViews) {
  const auto scaler =
      ForWidgets([](const Client& client, Value widget) -> Result {
        // Size 1 has the child, and size 2 has none.
        Value config = ConfigOf(widget);
        return widget["spec"]["size"] == 1
                   ? IgnoreAlreadyExists(client.Create(config))
                   : IgnoreNotFound(client.Delete(config));
      });
  EXPECT_TRUE(IsSound(WidgetScenario(kResize), scaler));
}

}  // namespace
}  // namespace reckon::sim
