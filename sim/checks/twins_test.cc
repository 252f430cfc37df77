// Buggy and fixed twins that the checks were not written against.

#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "sim/client/outside.h"
#include "sim/search/report.h"
#include "sim/test_widgets.h"

namespace reckon::sim {
namespace {

constexpr char kFinalizer[] = "example.com/cleanup";

void ExpectOnlyTheBugIsFound(
    absl::string_view finding, absl::string_view steps,
    const std::function<Controllers(bool buggy)>& make) {
  const Scenario scenario = WidgetScenario(steps);
  const absl::StatusOr<Report> report =
      Search(scenario, make(true), {.stop_at_first = true});
  ASSERT_TRUE(report.ok()) << report.status();
  ASSERT_FALSE(report->failures.empty());
  EXPECT_EQ(report->failures[0].finding.name, finding);
  EXPECT_TRUE(Survives(scenario, make(false), {.seeds = 200}));
}

Value SizedConfig(const Value& widget) {
  return ConfigOf(widget).WithPath({"data", "size"},
                                   ToJson(widget["spec"]["size"]));
}

TEST(Twins, AConflictIsSwallowedAndAPredicateHidesTheNextEvent) {
  ExpectOnlyTheBugIsFound(
      "END/widgets.example.com/status.size", kResize, [](bool buggy) {
        return ForWidgets(
            [buggy](const Client& client, Value widget) -> Result {
              widget =
                  widget.WithPath({"status", "size"}, widget["spec"]["size"]);
              const ApiStatus status = client.UpdateStatus(widget);
              return buggy && status.IsConflict() ? ApiStatus() : status;
            },
            {GenerationChanged});
      });
}

TEST(Twins, TheFinalizerGoesBeforeTheCleanup) {
  ExpectOnlyTheBugIsFound(
      "LEAK/outsideresources.outside.reckon.dev",
      absl::StrCat(kDelete, "outside: true\n"), [](bool buggy) {
        return ForWidgets([buggy](const Client& client,
                                  Value widget) -> Result {
          const Outside cloud(client);
          const Value tags = Value::Object({{"owner", NameOf(widget)}});
          const auto save = [&](const Value& wanted) {
            return client.Patch(widget, Patch::LockedMergeFrom(widget, wanted));
          };
          const auto buckets = cloud.Find("bucket", tags);
          if (!buckets.ok()) return buckets.status();
          if (!IsDeleting(widget)) {
            // The write also proves that the cached Widget is the latest.
            if (!buckets->empty()) return {};
            RECKON_RETURN_IF_ERROR(save(WithFinalizer(widget, kFinalizer)));
            return cloud.Create("bucket", tags).status();
          }
          if (buggy)
            RECKON_RETURN_IF_ERROR(save(WithoutFinalizer(widget, kFinalizer)));
          for (const Outside::Resource& bucket : *buckets)
            RECKON_RETURN_IF_ERROR(cloud.Delete(bucket.id));
          return IgnoreNotFound(save(WithoutFinalizer(widget, kFinalizer)));
        });
      });
}

TEST(Twins, AlreadyExistsIsTakenForUpToDate) {
  ExpectOnlyTheBugIsFound("END/configmaps/data.size", kResize, [](bool buggy) {
    return Controllers([buggy](Manager& manager) {
      manager.NewController("widget").For(kWidget).Complete(
          [buggy](const Client& client, const NamespacedName& name) -> Result {
            const ApiStatusOr<Value> widget = client.Get(kWidget, name);
            if (!widget.ok()) return IgnoreNotFound(widget.status());
            Value config = SizedConfig(*widget);
            if (client.Get(kConfigMap, name).ok()) return client.Update(config);
            const ApiStatus created = client.Create(config);
            return buggy ? IgnoreAlreadyExists(created) : created;
          });
    });
  });
}

TEST(Twins, ADeletedChildIsNotWatched) {
  ExpectOnlyTheBugIsFound(
      "FRESH/secrets/missing",
      "- settle\n- delete: {apiVersion: v1, kind: Secret, metadata: {name: "
      "a}}\n",
      [](bool buggy) {
        return Controllers([buggy](Manager& manager) {
          ControllerBuilder builder =
              manager.NewController("widget").For(kWidget);
          if (!buggy) builder.Owns(kSecret);
          builder.Complete(
              [](const Client& client, const NamespacedName& name) -> Result {
                const ApiStatusOr<Value> widget = client.Get(kWidget, name);
                if (!widget.ok()) return IgnoreNotFound(widget.status());
                Value secret = WithController(kSecret.New(name), *widget);
                return client.Apply(secret);
              });
        });
      });
}

TEST(Twins, ARetryAppendsAgain) {
  ExpectOnlyTheBugIsFound("END/configmaps/data.members", "", [](bool buggy) {
    return ForWidgets([buggy](const Client& client, Value widget) -> Result {
      if (widget["status"]["registered"].as_bool()) return {};
      Value ledger = kConfigMap.New({"default", "ledger"});
      const ApiStatus registered =
          CreateOrUpdate(client.Live(), ledger, [&](const Value& current) {
            const absl::string_view members =
                current["data"]["members"].as_string();
            return current.WithPath(
                {"data", "members"},
                absl::StrCat(buggy ? members : "", NameOf(widget), ";"));
          }).status();
      return registered.ok() ? SetStatus(client, widget, "registered", true)
                             : registered;
    });
  });
}

TEST(Twins, TheGenerationIsReportedBeforeTheWork) {
  ExpectOnlyTheBugIsFound("END/configmaps/data.size", kResize, [](bool buggy) {
    return ForWidgets([buggy](const Client& client, Value widget) -> Result {
      const int64_t generation = GenerationOf(widget);
      Value config = SizedConfig(widget);
      if (buggy) {
        if (widget["status"]["observedGeneration"] == generation) return {};
        RECKON_RETURN_IF_ERROR(
            SetStatus(client, widget, "observedGeneration", generation));
      }
      RECKON_RETURN_IF_ERROR(client.Apply(config));
      return SetStatus(client, widget, "observedGeneration", generation);
    });
  });
}

TEST(Twins, AStaleMissRegeneratesAPassword) {
  ExpectOnlyTheBugIsFound(
      "END/configmaps/data.password", kResize, [](bool buggy) {
        return ForWidgets([buggy](const Client& client,
                                  Value widget) -> Result {
          // The first writer's password goes into the database, which never
          // rereads it.
          const ApiStatusOr<Value> cached =
              client.Get(kConfigMap, NamespacedName::Of(widget));
          if (cached.ok()) {
            Value database =
                WithController(kSecret.New(NamespacedName::Of(widget)), widget)
                    .With("stringData", (*cached)["data"]);
            return IgnoreAlreadyExists(client.Create(database));
          }
          Value password =
              ConfigOf(widget).WithPath({"data", "password"}, "first");
          const ApiStatus created = client.Create(password);
          if (!buggy || !created.IsAlreadyExists())
            return IgnoreAlreadyExists(created);
          password = password.WithPath({"data", "password"}, "second");
          return client.Update(password);
        });
      });
}

TEST(Twins, TwoControllersUndoEachOther) {
  ExpectOnlyTheBugIsFound(
      "SETTLE/widgets.example.com/writes", "", [](bool buggy) {
        return Controllers([buggy](Manager& manager) {
          for (const char* team : {"red", "blue"}) {
            manager.NewController(team).For(kWidget).Complete(
                [=](const Client& client,
                    const NamespacedName& name) -> Result {
                  ApiStatusOr<Value> widget = client.Get(kWidget, name);
                  if (!widget.ok()) return IgnoreNotFound(widget.status());
                  if (LabelsOf(*widget).Has(team)) return {};
                  Value labelled = WithMetadata(
                      *widget, "labels",
                      (buggy ? Value() : LabelsOf(*widget)).With(team, "yes"));
                  return client.Update(labelled);
                });
          }
        });
      });
}

}  // namespace
}  // namespace reckon::sim
