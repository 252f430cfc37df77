// What the checks see before the end of a run, and how far an excuse reaches.

#include <gmock/gmock.h>

#include <string>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "model/base/timestamp.h"
#include "sim/search/report.h"
#include "sim/test_widgets.h"

namespace reckon::sim {
namespace {

using ::testing::HasSubstr;

std::string Told(absl::string_view steps, const Controllers& controllers) {
  return ReportText(Search(WidgetScenario(steps), controllers,
                           {.seeds = 300, .stop_at_first = true})
                        .value());
}

std::string Patched(absl::string_view name, absl::string_view spec) {
  return absl::StrCat(
      "- patch: {apiVersion: example.com/v1, kind: Widget, metadata: {name: ",
      name, "}, spec: {", spec, "}}\n");
}

constexpr char kSecondWidget[] =
    "- apply: {apiVersion: example.com/v1, kind: Widget, metadata: {name: b}, "
    "spec: {size: 1}}\n";

// It copies the size to that key of its child, once.
Controllers NeverUpdating(const std::string& key = "size") {
  return ForWidgets([key](const Client& client, Value widget) {
    Value config = ConfigOf(widget).WithPath({"data", key},
                                             ToJson(widget["spec"]["size"]));
    return IgnoreAlreadyExists(client.Create(config));
  });
}

Value PodOf(const Value& widget) {
  return WithController(kPod.New(NamespacedName::Of(widget)), widget)
      .With("spec", Json(R"({"containers": [{"name": "a", "image": "a"}]})"));
}

TEST(Rests, ADeleteAtTheEndErasesNoEvidence) {
  EXPECT_THAT(Told(absl::StrCat(kResize, kDelete), NeverUpdating()),
              HasSubstr("FOUND FRESH/configmaps/data.size: data.size of "
                        "ConfigMap default/a is \"1\" after step 2"));
  const auto growing = ForWidgets([](const Client& client, Value widget) {
    return SetStatus(client, widget, "log",
                     widget["status"]["log"].WithAppended(1));
  });
  EXPECT_THAT(Told(kDelete, growing),
              HasSubstr("FOUND SETTLE/widgets.example.com/writes"));
}

TEST(Rests, AFieldsNameDoesNotExcuseIt) {
  for (const char* key :
       {"revision", "nodeName", "resourceVersion", "uid", "lastTime"}) {
    EXPECT_THAT(Told(kResize, NeverUpdating(key)),
                HasSubstr(absl::StrCat("FOUND FRESH/configmaps/data.", key)));
  }
}

TEST(Rests, ATimestampThatOnlyOneRunHasCounts) {
  const auto careless = ForWidgets([](const Client& client, Value widget) {
    if (!widget["status"].Has("completionTime"))
      static_cast<void>(SetStatus(client, widget, "completionTime",
                                  FormatTimestamp(client.Now())));
    return Result();
  });
  EXPECT_THAT(Told("", careless),
              HasSubstr("FOUND END/widgets.example.com/status.completionTime"));
}

TEST(Rests, TheOrderOfArgumentsCounts) {
  const auto sorting =
      ForWidgets([](const Client& client, Value widget) -> Result {
        Value pod = PodOf(widget);
        const Value container = pod["spec"]["containers"].item(0).With(
            "args", widget["spec"]["size"] == 1 ? Json(R"(["a", "b"])")
                                                : Json(R"(["b", "a"])"));
        pod = pod.WithPath({"spec", "containers"}, Value::Array({container}));
        return IgnoreAlreadyExists(client.Create(pod));
      });
  EXPECT_THAT(Told(kResize, sorting),
              HasSubstr("FOUND FRESH/pods/spec.containers[a].args"));
}

TEST(Rests, AReplacementThatWasLostIsFound) {
  const auto restarting = [](bool buggy) {
    return ForWidgets([buggy](const Client& cached, Value stale) -> Result {
      const Client client = cached.Live();
      RECKON_ASSIGN_OR_RETURN(Value widget,
                              client.Get(kWidget, NamespacedName::Of(stale)));
      Value pod = PodOf(widget);
      const Value size = widget["spec"]["size"];
      if (widget["status"]["size"] != size) {
        if (buggy)
          RECKON_RETURN_IF_ERROR(SetStatus(client, widget, "size", size));
        RECKON_RETURN_IF_ERROR(IgnoreNotFound(client.Delete(pod)));
        RECKON_RETURN_IF_ERROR(SetStatus(client, widget, "size", size));
      }
      return IgnoreAlreadyExists(client.Create(pod));
    });
  };
  const std::string steps =
      absl::StrCat(kResize, "faults: [crash, server-error]");
  EXPECT_THAT(Told(steps, restarting(true)),
              HasSubstr("FOUND END/pods/not-replaced: step 2 makes widget "
                        "replace Pod default/a"));
  EXPECT_THAT(Told(steps, restarting(false)), HasSubstr("no findings"));
}

TEST(Rests, AJobThatNeverRanIsFoundThoughItWouldBeGone) {
  const auto migrating = [](bool buggy) {
    return ForWidgets([buggy](const Client& cached, Value stale) -> Result {
      const Client client = cached.Live();
      RECKON_ASSIGN_OR_RETURN(Value widget,
                              client.Get(kWidget, NamespacedName::Of(stale)));
      if (widget["status"]["migrated"].as_bool()) return {};
      Value job =
          WithController(kJob.New(NamespacedName::Of(widget)), widget)
              .With(
                  "spec",
                  Json(
                      R"({"ttlSecondsAfterFinished": 60, "template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "a", "image": "a"}]}}})"));
      if (buggy)
        RECKON_RETURN_IF_ERROR(SetStatus(client, widget, "migrated", true));
      RECKON_RETURN_IF_ERROR(IgnoreAlreadyExists(client.Create(job)));
      return SetStatus(client, widget, "migrated", true);
    });
  };
  const char* more = "workloads: {}\nfaults: [server-error]";
  EXPECT_THAT(Told(more, migrating(true)),
              HasSubstr("FOUND END/jobs.batch/never-made"));
  EXPECT_THAT(Told(more, migrating(false)), HasSubstr("no findings"));
}

TEST(Rests, WhatTheClusterAddsToAWorkloadIsNoFinding) {
  const auto making = ForWidgets([](const Client& client, Value widget) {
    const Value pod = PodOf(widget);
    const Value pod_template =
        WithLabel(pod.Without("metadata").Without("kind").Without("apiVersion"),
                  "l", "v");
    const Value selector = Json(R"({"matchLabels": {"l": "v"}})");
    const std::pair<Type, Value> children[] = {
        {{"apps/v1", "StatefulSet"},
         Value::Object({{"selector", selector}, {"template", pod_template}})},
        {{"apps/v1", "Deployment"},
         Value::Object(
             {{"selector", selector},
              {"template", pod_template.WithPath({"spec", "serviceAccountName"},
                                                 "missing")}})},
        {{"v1", "Service"},
         Json(
             R"({"type": "LoadBalancer", "selector": {"l": "v"}, "ports": [{"port": 80}]})")},
        {{"policy/v1", "PodDisruptionBudget"},
         Value::Object({{"selector", selector}, {"minAvailable", 1}})},
        {{"batch/v1", "CronJob"},
         Value::Object({{"schedule", "* * * * *"}})
             .WithPath({"jobTemplate", "spec", "template", "spec"},
                       pod["spec"].With("restartPolicy", "Never"))}};
    for (const auto& [type, spec] : children) {
      Value child = WithController(type.New(NamespacedName::Of(widget)), widget)
                        .With("spec", spec);
      RECKON_RETURN_IF_ERROR(IgnoreAlreadyExists(client.Create(child)));
    }
    return ApiStatus();
  });
  const Scenario scenario = WidgetScenario(
      R"(- waitFor: {object: {apiVersion: batch/v1, kind: CronJob, metadata: {name: a}}, rule: has(object.status.lastSuccessfulTime)}
- settle
- delete: {apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}
workloads: {nodes: 2}
faults: [crash, reorder, evict, lose-node])");
  EXPECT_THAT(ReportText(Search(scenario, making, {.seeds = 100}).value()),
              HasSubstr("no findings"));
}

TEST(Rests, CopiesOfARandomPasswordMustAgree) {
  const auto copying = [](bool buggy) {
    return ForWidgets([buggy](const Client& client, Value widget) -> Result {
      Value data = Value().With(
          "password", absl::Base64Escape(absl::StrCat(
                          "drawn-", absl::ToUnixMillis(client.Now()))));
      for (const char* name : {"server", "client"}) {
        Value secret = WithController(kSecret.New({"default", name}), widget)
                           .With("data", data);
        RECKON_RETURN_IF_ERROR(IgnoreAlreadyExists(client.Create(secret)));
        RECKON_ASSIGN_OR_RETURN(secret,
                                client.Live().Get(kSecret, {"default", name}));
        if (!buggy) data = secret["data"];
      }
      return {};
    });
  };
  EXPECT_THAT(Told("", copying(true)),
              HasSubstr("FOUND END/secrets/data.password"));
  EXPECT_THAT(Told("", copying(false)), HasSubstr("no findings"));
}

TEST(Rests, ARandomPasswordMustNotBeDrawnAgain) {
  const auto drawing = [](bool buggy) {
    return ForWidgets([buggy](const Client& client, Value widget) -> Result {
      const ApiStatus found =
          client.Live().Get(kSecret, NamespacedName::Of(widget)).status();
      if (found.ok() || (!buggy && !found.IsNotFound())) return found;
      Value secret =
          WithController(kSecret.New(NamespacedName::Of(widget)), widget)
              .WithPath({"data", "password"},
                        absl::Base64Escape(absl::StrCat(
                            "drawn-", absl::ToUnixMillis(client.Now()))));
      return client.Apply(secret);
    });
  };
  EXPECT_THAT(Told(kResize, drawing(true)),
              HasSubstr("widget overwrites data.password of Secret default/a"));
  EXPECT_THAT(Told(kResize, drawing(false)), HasSubstr("no findings"));
}

TEST(Rests, AnOldAccountIsNoRecord) {
  const auto leaving = ForWidgets([](const Client& client, Value widget) {
    Value account = WithController(
        Type{"v1", "ServiceAccount"}.New(
            {"default",
             absl::StrCat("user-", widget["spec"]["size"].as_int())}),
        widget);
    return client.Apply(account);
  });
  EXPECT_THAT(Told(kResize, leaving),
              HasSubstr("FOUND FRESH/serviceaccounts/extra"));
}

TEST(Rests, AConditionThatAFailureLeavesTrueIsNoRecord) {
  const auto degraded =
      ForWidgets([](const Client& client, Value widget) -> Result {
        Value config = ConfigOf(widget);
        const ApiStatus applied = client.Apply(config);
        if (!applied.ok())
          RECKON_RETURN_IF_ERROR(
              SetStatus(client, widget, "conditions",
                        Json(R"([{"type": "Degraded", "status": "True"}])")));
        return applied;
      });
  EXPECT_THAT(
      Told("", degraded),
      HasSubstr("FOUND END/widgets.example.com/status.conditions[Degraded]"));
}

TEST(Excuses, AStatusMayCountWhatIsKept) {
  const auto counting = [](bool buggy) {
    return ForWidgets([buggy](const Client& client, Value widget) -> Result {
      Value revision =
          WithMetadata(ConfigOf(widget), "name",
                       absl::StrCat("a-", widget["spec"]["size"].as_int()));
      RECKON_RETURN_IF_ERROR(client.Apply(revision));
      RECKON_ASSIGN_OR_RETURN(
          const auto all, client.Live().List(kConfigMap, {.ns = "default"}));
      if (buggy && widget["status"].Has("size")) return {};
      return SetStatus(client, widget, buggy ? "size" : "kept",
                       buggy ? widget["spec"]["size"] : Value(all.size()));
    });
  };
  const std::string steps = absl::StrCat(kResize, "faults: []");
  EXPECT_THAT(Told(steps, counting(false)), HasSubstr("0 failures"));
  EXPECT_THAT(Told(steps, counting(true)),
              HasSubstr("FOUND FRESH/widgets.example.com/status.size"));
}

TEST(Excuses, APausedObjectExcusesOnlyItself) {
  const std::string paused =
      absl::StrCat(kSecondWidget, Patched("b", "paused: true, size: 2"));
  const std::string alone = Told(paused, NeverUpdating());
  EXPECT_THAT(alone, HasSubstr("no findings"));
  EXPECT_THAT(alone, HasSubstr("skipped: FRESH for ConfigMap default/b, in 1 "
                               "run: Widget default/b is paused"));
  EXPECT_THAT(Told(paused + kResize, NeverUpdating()),
              HasSubstr("FOUND FRESH/configmaps/data.size: data.size of "
                        "ConfigMap default/a"));
}

TEST(Excuses, AScenarioSaysWhatPausesAKindAndWhatVaries) {
  const std::string frozen = Patched("a", "mode: Frozen, size: 2");
  EXPECT_THAT(Told(frozen, NeverUpdating()), HasSubstr("FOUND FRESH"));
  EXPECT_THAT(
      Told(frozen + "kinds: [{apiVersion: example.com/v1, kind: Widget, "
                    "paused: \"object.spec.?mode.orValue('') == 'Frozen'\"}]",
           NeverUpdating()),
      HasSubstr("no findings"));
  EXPECT_THAT(
      Told(
          frozen +
              "kinds: [{apiVersion: v1, kind: ConfigMap, varies: [data.size]}]",
          NeverUpdating()),
      HasSubstr("no findings"));
  EXPECT_THAT(
      Told("kinds: [{apiVersion: example.com/v1, kind: Widget, paused: "
           "object.spec.typo, varies: [spec.tipo]}]",
           NeverUpdating()),
      ::testing::AllOf(HasSubstr("matched nothing: paused object.spec.typo"),
                       HasSubstr("matched nothing: varies spec.tipo")));
  EXPECT_THAT(
      Told(frozen +
               "kinds: [{apiVersion: v1, kind: Secret, varies: [data.size]}]",
           NeverUpdating()),
      HasSubstr("FOUND FRESH"));
}

TEST(Excuses, APhaseThatTwoObjectsPassThroughIsNoPool) {
  const auto careless =
      ForWidgets([](const Client& client, Value widget) -> Result {
        if (widget["status"].Has("phase")) return {};
        RECKON_RETURN_IF_ERROR(SetStatus(client, widget, "phase", "Creating"));
        const ApiStatus ready = SetStatus(client, widget, "phase", "Ready");
        return NameOf(widget) == "b" ? ApiStatus() : ready;
      });
  const std::string steps = absl::StrCat(
      kDelete, kSecondWidget, "faults: [server-error]\nwaive: [{object: a}]");
  EXPECT_THAT(Told(steps, careless),
              HasSubstr("FOUND END/widgets.example.com/status.phase: "
                        "status.phase of Widget default/b"));
}

TEST(Excuses, AFailingPodDoesNotExcuseAWorkloadThatIsNeverUpdated) {
  const auto once = ForWidgets([](const Client& client, Value widget) {
    Value set =
        WithController(kDeployment.New(NamespacedName::Of(widget)), widget)
            .With(
                "spec",
                Json(
                    R"({"selector": {"matchLabels": {"a": "a"}}, "template": {"metadata": {"labels": {"a": "a"}},
                               "spec": {"containers": [{"name": "a", "image": "a"}]}}})")
                    .With("replicas", widget["spec"]["size"]));
    return IgnoreAlreadyExists(client.Create(set));
  });
  EXPECT_THAT(
      Told(absl::StrCat(kResize, "workloads: {pods: [{outcome: crashLoop}]}"),
           once),
      HasSubstr("FOUND FRESH/deployments.apps/spec.replicas"));
}

}  // namespace
}  // namespace reckon::sim
