// Each fault shows a bug that needs it, and passes the fix.

#include <gmock/gmock.h>

#include <functional>
#include <string>

#include "absl/strings/str_cat.h"
#include "sim/search/report.h"
#include "sim/test_widgets.h"

namespace reckon::sim {
namespace {

using ::testing::HasSubstr;

// The bug needs `fault`: a plain 500 does not show it.
void ExpectFaultShows(absl::string_view fault, absl::string_view finding,
                      const std::function<Controllers(bool buggy)>& make,
                      absl::string_view more = "") {
  const auto search = [&](absl::string_view faults, bool buggy) {
    return Search(WidgetScenario(absl::StrCat(more, "faults: [", faults, "]")),
                  make(buggy), {.seeds = 60})
        .value();
  };
  EXPECT_THAT(ReportText(search(fault, true)),
              HasSubstr(absl::StrCat("FOUND ", finding)));
  EXPECT_THAT(ReportText(search("throttle", true)), HasSubstr("no findings"));
  const Report fixed = search(fault, false);
  EXPECT_THAT(ReportText(fixed), HasSubstr("no findings"));
  EXPECT_FALSE(fixed.fired.empty());
}

Value Generated(const Value& widget) {
  return WithMetadata(ConfigOf(widget).WithoutPath({"metadata", "name"}),
                      "generateName", "a-");
}

// It looks before it creates, and with `prunes` takes a second child away.
Controllers KeepingOneChild(bool prunes) {
  return ForWidgets([prunes](const Client& client, Value widget) -> Result {
    RECKON_ASSIGN_OR_RETURN(const auto children,
                            client.Live().List(kConfigMap, {.ns = "default"}));
    Value child = Generated(widget);
    if (children.empty()) return client.Create(child);
    return prunes && children.size() > 1
               ? IgnoreNotFound(client.Delete(children.back()))
               : ApiStatus();
  });
}

TEST(Faults, AnErrorMayFollowAWriteThatWasCarriedOut) {
  for (const char* fault : {"committed-error", "reset-connection"}) {
    ExpectFaultShows(fault, "END/configmaps/extra", [](bool buggy) {
      return ForWidgets([buggy](const Client& client, Value widget) -> Result {
        RECKON_ASSIGN_OR_RETURN(
            const auto children,
            client.Live().List(kConfigMap, {.ns = "default"}));
        Value child = Generated(widget);
        if (!children.empty()) return {};
        const ApiStatus created = client.Create(child);
        return buggy && !created.ok() ? client.Create(child) : created;
      });
    });
  }
}

TEST(Faults, AWriteLandsAfterItsRetry) {
  ExpectFaultShows("late-write", "END/configmaps/extra",
                   [](bool buggy) { return KeepingOneChild(!buggy); });
}

TEST(Faults, TwoReplicasBothCreate) {
  ExpectFaultShows("overlap", "END/configmaps/extra",
                   [](bool buggy) { return KeepingOneChild(!buggy); });
}

TEST(Faults, TwoReplicasOnlyWarnUnlessAskedForAndNeverRunUnderElection) {
  const auto racing = ForWidgets([](const Client& client,
                                    Value widget) -> Result {
    RECKON_ASSIGN_OR_RETURN(const auto children,
                            client.Live().List(kConfigMap, {.ns = "default"}));
    Value child = ConfigOf(widget).WithPath({"data", "raced"}, "no");
    if (!children.empty()) return {};
    const ApiStatus created = client.Create(child);
    child = child.WithPath({"data", "raced"}, "yes");
    return created.IsAlreadyExists() ? client.Update(child) : created;
  });
  const Report report =
      Search(WidgetScenario(), racing, {.seeds = 100}).value();
  EXPECT_TRUE(report.passed());
  EXPECT_THAT(ReportText(report), HasSubstr("two replicas ran at once"));
  const Report elected = Search(WidgetScenario("election: [operator]"),
                                KeepingOneChild(true), {.seeds = 300})
                             .value();
  EXPECT_FALSE(elected.fired.contains(ChoiceKind::kOverlap));
}

TEST(Faults, AnOutageOutlastsAFewRetries) {
  ExpectFaultShows("outage", "END/configmaps/missing", [](bool buggy) {
    return ForWidgets([buggy](const Client& client, Value widget) -> Result {
      Value child = ConfigOf(widget);
      ApiStatus applied = client.Apply(child);
      for (int tries = 0; tries < 5 && !applied.ok(); ++tries) {
        client.Sleep(absl::Seconds(1));
        applied = client.Apply(child);
      }
      return buggy ? ApiStatus() : applied;
    });
  });
}

TEST(Faults, AnOutageEndsWhenAReconcileGivesUp) {
  ExpectFaultShows("outage", "END/configmaps/missing", [](bool buggy) {
    return ForWidgets([buggy](const Client& client, Value widget) -> Result {
      if (widget["status"]["done"].as_bool()) return {};
      Value child = ConfigOf(widget);
      ApiStatus applied = client.Apply(child);
      for (int tries = 0; tries < 5 && !applied.ok(); ++tries)
        applied = client.Apply(child);
      return buggy || applied.ok() ? SetStatus(client, widget, "done", true)
                                   : applied;
    });
  });
}

TEST(Faults, ARefusedConnectionIsNoneOfTheErrorsThatWereExpected) {
  ExpectFaultShows(
      "refused-connection", "END/configmaps/missing", [](bool buggy) {
        return ForWidgets(
            [buggy](const Client& client, Value widget) -> Result {
              Value child = ConfigOf(widget);
              const ApiStatus applied = client.Apply(child);
              return buggy && applied.code() != 429 ? ApiStatus() : applied;
            });
      });
}

TEST(Faults, SigtermFailsTheCallsOfAReconcileThatIsUnderWay) {
  ExpectFaultShows("sigterm", "END/configmaps/missing", [](bool buggy) {
    return ForWidgets([buggy](const Client& client, Value widget) -> Result {
      if (widget["status"]["done"].as_bool()) return {};
      Value child = ConfigOf(widget);
      if (buggy)
        RECKON_RETURN_IF_ERROR(SetStatus(client, widget, "done", true));
      ApiStatus applied = client.Apply(child);
      while (applied.code() == 429) applied = client.Apply(child);
      return applied;
    });
  });
}

TEST(Faults, APodThatIsLostMustBeMadeAgain) {
  for (const char* fault : {"evict", "lose-node"}) {
    ExpectFaultShows(
        fault, "END/pods/missing",
        [](bool buggy) {
          return Controllers([buggy](Manager& manager) {
            ControllerBuilder builder =
                manager.NewController("widget").For(kWidget);
            if (!buggy) builder.Owns(kPod);
            builder.Complete([](const Client& client,
                                const NamespacedName& name) -> Result {
              const ApiStatusOr<Value> widget = client.Get(kWidget, name);
              if (!widget.ok()) return IgnoreNotFound(widget.status());
              Value pod =
                  WithController(kPod.New(name), *widget)
                      .With(
                          "spec",
                          Json(
                              R"({"containers": [{"name": "a", "image": "a"}]})"));
              return IgnoreAlreadyExists(client.Create(pod));
            });
          });
        },
        "workloads: {}\n");
  }
}

TEST(Faults, ACrdThatComesLateIsNotAbsentForGood) {
  ExpectFaultShows("late-crd", "END/configmaps/missing", [](bool buggy) {
    return Controllers([buggy](Manager& manager) {
      manager.NewController("namespace")
          .For({"v1", "Namespace"})
          .Complete([buggy](const Client& client,
                            const NamespacedName& name) -> Result {
            const ApiStatus served = client.List(kWidget).status();
            if (!served.ok())
              return buggy && served.code() != 429 ? ApiStatus() : served;
            Value child = kConfigMap.New({name.name, "widgets-are-served"});
            return client.Apply(child);
          });
    });
  });
}

}  // namespace
}  // namespace reckon::sim
