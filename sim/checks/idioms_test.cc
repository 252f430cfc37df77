// What correct operators do that a plain comparison of runs would take for a
// bug. Beside each is a bug that looks like it, and must still be found.

#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "sim/search/report.h"
#include "sim/test_widgets.h"

namespace reckon::sim {
namespace {

constexpr char kResizeAgain[] =
    "- patch: {apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, "
    "spec: {size: 3}}\n";
constexpr char kSecondWidget[] =
    "- apply: {apiVersion: example.com/v1, kind: Widget, metadata: {name: b}, "
    "spec: {size: 1}}\n";

void ExpectOnlyTheBugFails(const std::string& finding, const Scenario& scenario,
                           const std::function<Controllers(bool buggy)>& make) {
  EXPECT_TRUE(Survives(scenario, make(false), {.seeds = 200}));
  const Report report =
      Search(scenario, make(true), {.stop_at_first = true}).value();
  ASSERT_FALSE(report.failures.empty()) << ReportText(report);
  EXPECT_EQ(report.failures[0].finding.name, finding) << ReportText(report);
}

Value Sized(const Value& object, const Value& widget) {
  return object.WithPath({"data", "size"}, ToJson(widget["spec"]["size"]));
}

ApiStatus ApplyConfig(const Client& client, const Value& widget) {
  Value config = Sized(ConfigOf(widget), widget);
  return client.Apply(config);
}

ApiStatus SaveStatus(const Client& client, Value& widget,
                     absl::string_view field, const Value& value) {
  if (widget["status"][field] == value) return {};
  widget = widget.WithPath({"status", field}, value);
  return client.UpdateStatus(widget);
}

TEST(Idioms, KeepingRevisions) {
  ExpectOnlyTheBugFails(
      "END/configmaps/missing",
      WidgetScenario(absl::StrCat(kResize, kResizeAgain)), [](bool buggy) {
        return ForWidgets([buggy](const Client& client,
                                  Value widget) -> Result {
          Value revision =
              WithMetadata(Sized(ConfigOf(widget), widget), "name",
                           absl::StrCat("a-", GenerationOf(widget)));
          const ApiStatus saved = IgnoreAlreadyExists(client.Create(revision));
          return buggy ? ApiStatus() : saved;
        });
      });
}

TEST(Idioms, KeepingOnlyTheLatestRevisions) {
  const std::string steps = absl::StrCat(
      kResize, kResizeAgain, kResize, "faults: [stale-restart, server-error]");
  ExpectOnlyTheBugFails(
      "END/configmaps/extra", WidgetScenario(steps), [](bool buggy) {
        return ForWidgets(
            [buggy](const Client& client, Value widget) -> Result {
              const int64_t generation = GenerationOf(widget);
              const auto revision = [&](int64_t number) {
                return WithMetadata(ConfigOf(widget), "name",
                                    absl::StrCat("a-", number));
              };
              Value latest = revision(generation);
              RECKON_RETURN_IF_ERROR(
                  IgnoreAlreadyExists(client.Create(latest)));
              RECKON_ASSIGN_OR_RETURN(
                  const auto all,
                  client.Live().List(kConfigMap, {.ns = "default"}));
              for (const Value& each : all) {
                if (NameOf(each) == NameOf(latest) ||
                    NameOf(each) == NameOf(revision(generation - 1)))
                  continue;
                const ApiStatus pruned = IgnoreNotFound(client.Delete(each));
                if (!buggy && !pruned.ok()) return pruned;
              }
              return {};
            },
            {GenerationChanged});
      });
}

TEST(Idioms, KeepingAHistoryList) {
  ExpectOnlyTheBugFails(
      "END/widgets.example.com/status.history[]",
      WidgetScenario(absl::StrCat(kResize, kResizeAgain)), [](bool buggy) {
        return ForWidgets(
            [buggy](const Client& client, Value widget) -> Result {
              const Value history = widget["status"]["history"];
              const Value size = widget["spec"]["size"];
              if (buggy ? widget["status"]["done"] != size
                        : history.empty() ||
                              history.item(history.size() - 1) != size)
                RECKON_RETURN_IF_ERROR(SaveStatus(client, widget, "history",
                                                  history.WithAppended(size)));
              return SaveStatus(client, widget, "done", size);
            },
            {GenerationChanged});
      });
}

TEST(Idioms, CountingFailures) {
  ExpectOnlyTheBugFails(
      "END/configmaps/data.size", WidgetScenario(kResize), [](bool buggy) {
        return ForWidgets(
            [buggy](const Client& client, Value widget) -> Result {
              if (buggy && widget["status"]["failures"].as_int() > 0) return {};
              const ApiStatus applied = ApplyConfig(client, widget);
              if (applied.ok()) return {};
              RECKON_RETURN_IF_ERROR(
                  SaveStatus(client, widget, "failures",
                             widget["status"]["failures"].as_int() + 1));
              return applied;
            });
      });
}

TEST(Idioms, AHandlersResultTellsThePathThatItTook) {
  ExpectOnlyTheBugFails(
      "END/widgets.example.com/status.create.done",
      WidgetScenario("faults: [server-error]\n"), [](bool buggy) {
        return Controllers([buggy](Manager& manager) {
          manager.NewController("create").For(kWidget).Complete(
              [buggy](const Client& client,
                      const NamespacedName& name) -> Result {
                RECKON_ASSIGN_OR_RETURN(Value widget,
                                        client.Live().Get(kWidget, name));
                if (widget["status"].Has("create")) return {};
                Value result = Json(R"({"done": "yes", "first": true})");
                if (!ApplyConfig(client, widget).ok()) {
                  RECKON_RETURN_IF_ERROR(ApplyConfig(client, widget));
                  result = buggy ? result.With("done", "no")
                                 : Json(R"({"done": "yes"})");
                }
                return SaveStatus(client, widget, "create", result);
              });
          manager.NewController("update").For(kWidget).Complete(
              [](const Client& client, const NamespacedName& name) -> Result {
                RECKON_ASSIGN_OR_RETURN(Value widget,
                                        client.Live().Get(kWidget, name));
                if (!widget["status"]["create"].Has("first")) return {};
                return SaveStatus(client, widget, "update",
                                  Json(R"({"done": "yes"})"));
              });
        });
      });
}

TEST(Idioms, RetainingAClaim) {
  ExpectOnlyTheBugFails("LEAK/configmaps", WidgetScenario(kDelete), [](bool buggy) {
    return ForWidgets([buggy](const Client& client, Value widget) -> Result {
      Value claim =
          kPersistentVolumeClaim.New(NamespacedName::Of(widget))
              .With(
                  "spec",
                  Json(
                      R"({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}})"));
      RECKON_RETURN_IF_ERROR(IgnoreAlreadyExists(client.Create(claim)));
      Value config =
          buggy ? kConfigMap.New(NamespacedName::Of(widget)) : ConfigOf(widget);
      return client.Apply(config);
    });
  });
}

TEST(Idioms, AdoptingAnObject) {
  Scenario scenario = WidgetScenario(absl::StrCat(kResize, kDelete));
  scenario.objects.push_back(kConfigMap.New({"default", "a"}));
  ExpectOnlyTheBugFails("FRESH/configmaps/data.size", scenario, [](bool buggy) {
    return ForWidgets([buggy](const Client& client, Value widget) -> Result {
      Value config = kConfigMap.New(NamespacedName::Of(widget));
      return CreateOrUpdate(client, config,
                            [&](const Value& now) {
                              return buggy && IsControlledBy(now, widget)
                                         ? now
                                         : Sized(WithController(now, widget),
                                                 widget);
                            })
          .status();
    });
  });
}

TEST(Idioms, AllocatingFromAPool) {
  ExpectOnlyTheBugFails("END/widgets.example.com/status.port",
                        WidgetScenario(kSecondWidget), [](bool buggy) {
                          return ForWidgets([buggy](const Client& cached,
                                                    Value widget) -> Result {
                            if (widget["status"].Has("port")) return {};
                            RECKON_ASSIGN_OR_RETURN(
                                const auto all,
                                (buggy ? cached : cached.Live()).List(kWidget));
                            std::set<int64_t> taken;
                            for (const Value& each : all)
                              taken.insert(each["status"]["port"].as_int());
                            int64_t port = 30000;
                            while (taken.contains(port)) ++port;
                            return SaveStatus(cached, widget, "port", port);
                          });
                        });
}

TEST(Idioms, AllocatingAServicesPortFromAPool) {
  ExpectOnlyTheBugFails(
      "END/services/spec.ports[].port",
      WidgetScenario(absl::StrCat(kSecondWidget, kDelete)), [](bool buggy) {
        return ForWidgets([buggy](const Client& cached, Value stale) -> Result {
          const Client client = cached.Live();
          const ApiStatusOr<Value> widget =
              client.Get(kWidget, NamespacedName::Of(stale));
          if (!widget.ok()) return IgnoreNotFound(widget.status());
          RECKON_ASSIGN_OR_RETURN(
              const auto services,
              (buggy ? cached : client).List(kService, {.labels = "pool"}));
          std::set<int64_t> taken;
          for (const Value& each : services) {
            if (IsControlledBy(each, *widget)) return {};
            taken.insert(each["spec"]["ports"].item(0)["port"].as_int());
          }
          int64_t port = 9000;
          while (taken.contains(port)) ++port;
          Value service =
              WithLabel(WithController(
                            kService.New(NamespacedName::Of(*widget)), *widget),
                        "pool", "a")
                  .WithPath({"spec", "ports"},
                            Value::Array({Value().With("port", port)}));
          return client.Create(service);
        });
      });
}

TEST(Idioms, AllocatingFromASequenceThatSkips) {
  ExpectOnlyTheBugFails(
      "END/widgets.example.com/status.port", WidgetScenario(kSecondWidget),
      [](bool buggy) {
        return Controllers([buggy](Manager& manager) {
          const auto last = std::make_shared<int64_t>(30000);
          manager.NewController("widget").For(kWidget).Complete(
              [=](const Client& client, const NamespacedName& name) -> Result {
                RECKON_ASSIGN_OR_RETURN(Value widget,
                                        client.Get(kWidget, name));
                if (widget["status"].Has("port")) return {};
                RECKON_ASSIGN_OR_RETURN(const auto all,
                                        client.Live().List(kWidget));
                // After a restart the buggy one begins again.
                for (const Value& each : all) {
                  if (!buggy)
                    *last = std::max(*last, each["status"]["port"].as_int());
                }
                return SaveStatus(client, widget, "port", ++*last);
              });
        });
      });
}

TEST(Idioms, AScheduleMaySkipATurnButNotStop) {
  ExpectOnlyTheBugFails(
      "END/configmaps/schedule-stopped", WidgetScenario(), [](bool buggy) {
        return ForWidgets(
            [buggy](const Client& client, Value widget) -> Result {
              Value config = ConfigOf(widget).WithPath(
                  {"data", "turn"},
                  absl::StrCat(absl::ToUnixSeconds(client.Now()) / 300));
              const ApiStatus applied = client.Apply(config);
              if (applied.ok()) return Result::RequeueAfter(absl::Minutes(5));
              const bool has_begun =
                  client.Get(kConfigMap, NamespacedName::Of(widget)).ok();
              return buggy && has_begun ? ApiStatus() : applied;
            });
      });
}

TEST(Idioms, PollingOftenAndActingDailyIsNoSchedule) {
  const auto notes = [](absl::Duration poll) {
    const Controllers daily =
        ForWidgets([poll](const Client& client, Value widget) -> Result {
          Value config = ConfigOf(widget).WithPath(
              {"data", "day"},
              absl::StrCat(absl::ToUnixSeconds(client.Now()) / 86400));
          RECKON_RETURN_IF_ERROR(client.Apply(config));
          return Result::RequeueAfter(poll);
        });
    const Report report =
        Search(WidgetScenario(), daily, {.seeds = 20}).value();
    EXPECT_TRUE(report.failures.empty()) << ReportText(report);
    return report.notes;
  };
  const auto tells =
      ::testing::Contains(::testing::HasSubstr("acts on a schedule"));
  EXPECT_THAT(notes(absl::Hours(24)), tells);
  EXPECT_THAT(notes(absl::Seconds(5)), ::testing::Not(tells));
}

TEST(Idioms, MakingAgainWhatWentWithALostPod) {
  ExpectOnlyTheBugFails(
      "CHURN/configmaps/deleted",
      WidgetScenario(
          "workloads: {}\nfaults: [evict, lose-node, server-error]\n"),
      [](bool buggy) {
        return Controllers([buggy](Manager& manager) {
          const Handler all = MapObjects([](const Client&, const Value&) {
            return std::vector<NamespacedName>{{"default", "a"}};
          });
          manager.NewController("widget")
              .For(kWidget)
              .Owns(kPod)
              .Watches(kConfigMap, all)
              .Complete([buggy](const Client& client,
                                const NamespacedName& name) -> Result {
                RECKON_ASSIGN_OR_RETURN(const Value widget,
                                        client.Get(kWidget, name));
                Value pod =
                    WithController(kPod.New(name), widget)
                        .With(
                            "spec",
                            Json(
                                R"({"containers": [{"name": "c", "image": "i"}]})"));
                RECKON_RETURN_IF_ERROR(client.Apply(pod));
                Value config = WithController(kConfigMap.New(name), pod);
                const ApiStatusOr<Value> stored =
                    client.Live().Get(kConfigMap, name);
                if (stored.status().IsNotFound()) return client.Create(config);
                if (buggy && !stored.ok()) return client.Delete(config);
                return stored.status();
              });
        });
      });
}

TEST(Idioms, RunningOnASchedule) {
  ExpectOnlyTheBugFails(
      "CHURN/configmaps/created", WidgetScenario(), [](bool buggy) {
        return ForWidgets([buggy](const Client& client,
                                  Value widget) -> Result {
          constexpr int64_t kPeriod = 300;
          const int64_t now = absl::ToUnixSeconds(client.Now());
          const int64_t turn = now / kPeriod;
          if (widget["status"]["turn"].as_int() < turn) {
            Value backup = WithMetadata(
                ConfigOf(widget).WithoutPath({"metadata", "name"}),
                buggy ? "generateName" : "name",
                absl::StrCat("backup-", buggy ? "" : absl::StrCat(turn)));
            backup = backup.WithPath({"data", "turn"}, absl::StrCat(turn));
            RECKON_RETURN_IF_ERROR(IgnoreAlreadyExists(client.Create(backup)));
            RECKON_RETURN_IF_ERROR(SaveStatus(client, widget, "turn", turn));
          }
          RECKON_ASSIGN_OR_RETURN(const auto backups,
                                  client.List(kConfigMap, {.ns = "default"}));
          for (const Value& each : backups) {
            if (each["data"]["turn"].as_string() < absl::StrCat(turn - 2))
              RECKON_RETURN_IF_ERROR(IgnoreNotFound(client.Delete(each)));
          }
          return Result::RequeueAfter(
              absl::Seconds((turn + 1) * kPeriod - now));
        });
      });
}

TEST(Idioms, CopyingTheParentsAnnotations) {
  const Scenario scenario = WidgetScenario(
      "- patch: {apiVersion: example.com/v1, kind: Widget, metadata: {name: a, "
      "annotations: {team: red}}}\n"
      "- patch: {apiVersion: example.com/v1, kind: Widget, metadata: {name: a, "
      "annotations: {team: blue}}}\n");
  ExpectOnlyTheBugFails(
      "FRESH/configmaps/metadata.annotations.team", scenario, [](bool buggy) {
        return ForWidgets(
            [buggy](const Client& client, Value widget) -> Result {
              Value config = ConfigOf(widget);
              return CreateOrUpdate(
                         client, config,
                         [&](const Value& now) {
                           return buggy && !AnnotationsOf(now).empty()
                                      ? now
                                      : WithMetadata(now, "annotations",
                                                     AnnotationsOf(widget));
                         })
                  .status();
            });
      });
}

TEST(Idioms, SendingAnEmptyValueThatHasADefault) {
  ExpectOnlyTheBugFails(
      "SETTLE/services/writes", WidgetScenario(), [](bool buggy) {
        return ForWidgets([buggy](const Client& client,
                                  Value widget) -> Result {
          Value service =
              WithController(kService.New(NamespacedName::Of(widget)), widget);
          const auto done =
              CreateOrUpdate(client.Live(), service, [&](const Value& now) {
                const Value wanted =
                    now.WithPath({"spec", "type"}, "")
                        .WithPath({"spec", "ports"}, Json(R"([{"port": 80}])"));
                return buggy ? WithAnnotation(
                                   wanted, "edits",
                                   absl::StrCat(
                                       AnnotationsOf(now)["edits"].as_string(),
                                       "x"))
                             : wanted;
              });
          return done.ok() && buggy ? Result::RequeueAfter(absl::Seconds(1))
                                    : Result(done.status());
        });
      });
}

TEST(Idioms, WritingTheGenerationAsText) {
  ExpectOnlyTheBugFails(
      "LINT/generation-behind", WidgetScenario(kResize), [](bool buggy) {
        return ForWidgets(
            [buggy](const Client& client, Value widget) -> Result {
              return SaveStatus(client, widget, "observedGeneration",
                                absl::StrCat(buggy ? 1 : GenerationOf(widget)));
            });
      });
}

}  // namespace
}  // namespace reckon::sim
