// What is owed in a variant: each correct habit passes, and the bug that looks
// like it fails. The gallery has a bug for each kind of variant.

#include <gmock/gmock.h>

#include <memory>
#include <set>

#include "absl/algorithm/container.h"
#include "sim/search/report.h"
#include "sim/test_widgets.h"

namespace reckon::sim {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr char kFinalizer[] = "example.com/cleanup";

// The findings, with "warning " before those that are no failure.
std::vector<std::string> Found(VariantKind kind, const Controllers& controllers,
                               absl::string_view more = "") {
  Scenario scenario = WidgetScenario(more);
  scenario.variants = {{kind}};
  const Report report = Search(scenario, controllers, {.seeds = 120}).value();
  EXPECT_GT(report.coverage.TotalOfVariants().tried, 0);
  std::vector<std::string> names;
  for (const Failure* each : report.findings()) {
    names.push_back(
        absl::StrCat(each->finding.level == Level::kFailure ? "" : "warning ",
                     each->finding.name));
  }
  return names;
}

auto OnlyWarnings() {
  return ::testing::Each(::testing::StartsWith("warning "));
}

// Reads the Widget from the server, and leaves one that is being deleted alone.
Controllers ForLiving(const WidgetReconciler& reconcile) {
  return ForWidgets([=](const Client& client, Value cached) -> Result {
    const ApiStatusOr<Value> widget =
        client.Live().Get(kWidget, NamespacedName::Of(cached));
    if (!widget.ok()) return IgnoreNotFound(widget.status());
    return IsDeleting(*widget) ? Result() : reconcile(client, *widget);
  });
}

ApiStatus Write(const Client& client, Value object) {
  return client.Apply(object, {.force = true});
}

Value Sized(const Value& widget) {
  return ConfigOf(widget).WithPath({"data", "size"},
                                   ToJson(widget["spec"]["size"]));
}

Result WriteSized(const Client& client, Value widget) {
  return Write(client, Sized(widget));
}

TEST(Variants, ASoundControllerHasNoFindingInAny) {
  Scenario scenario = WidgetScenario();
  scenario.variants.reset();
  const Report report =
      Search(scenario, ForLiving(WriteSized), {.seeds = 300}).value();
  EXPECT_THAT(report.findings(), IsEmpty()) << ReportText(report);
  EXPECT_EQ(report.schedules, 300);
  EXPECT_EQ(report.coverage.variants.size(), 7);  // It has no input.
  ASSERT_EQ(report.coverage.fields.size(), 1);
  EXPECT_EQ(report.coverage.fields[0].outcome, StepOutcome::kEffect);
}

TEST(Variants, TheReportDoesNotDependOnTheWorkers) {
  Scenario scenario = WidgetScenario();
  scenario.variants.reset();
  const Controllers creates =
      ForLiving([](const Client& client, Value widget) -> Result {
        Value config = Sized(widget);
        return IgnoreAlreadyExists(client.Create(config));
      });
  EXPECT_EQ(
      ReportText(
          Search(scenario, creates, {.seeds = 150, .workers = 1}).value()),
      ReportText(
          Search(scenario, creates, {.seeds = 150, .workers = 3}).value()));
}

TEST(Variants, RebuildingAPodInAForegroundDeletionOnlyWarns) {
  const Controllers rebuilds = Controllers([](Manager& manager) {
    manager.NewController("widget").For(kWidget).Owns(kPod).Complete(
        [](const Client& client, const NamespacedName& name) -> Result {
          const ApiStatusOr<Value> widget = client.Get(kWidget, name);
          if (!widget.ok()) return IgnoreNotFound(widget.status());
          if (client.Get(kPod, name).ok()) return {};
          Value pod =
              WithController(kPod.New(name), *widget)
                  .With(
                      "spec",
                      Json(R"({"containers": [{"name": "c", "image": "i"}]})"));
          return client.Create(pod);
        });
  });
  EXPECT_THAT(Found(VariantKind::kDelete, rebuilds),
              ElementsAre("warning LINT/rebuilt-in-deletion"));
}

TEST(Variants, WhatHoldsDataMayOutliveItsParent) {
  const auto leaving = [](const Type& type) {
    return ForLiving([=](const Client& client, Value widget) -> Result {
      return Write(client, type.New(NamespacedName::Of(widget)));
    });
  };
  EXPECT_THAT(Found(VariantKind::kDelete, leaving(kSecret)),
              ElementsAre("warning LEAK/secrets"));
  EXPECT_THAT(Found(VariantKind::kDelete, leaving(kConfigMap)),
              ElementsAre("LEAK/configmaps"));
}

TEST(Variants, AParentMayBeProtectedFromDeletion) {
  const Controllers holds =
      ForLiving([](const Client& client, Value widget) -> Result {
        return client.Patch(
            widget,
            Patch::LockedMergeFrom(widget, WithFinalizer(widget, kFinalizer)));
      });
  EXPECT_THAT(Found(VariantKind::kDelete, holds),
              ElementsAre("STUCK/widgets.example.com"));
  EXPECT_THAT(Found(VariantKind::kDelete, holds,
                    "- patch: {apiVersion: example.com/v1, kind: Widget, "
                    "metadata: {name: a}, spec: {deletionProtection: true}}\n"
                    "faults: []\n"),
              ElementsAre("warning STUCK/widgets.example.com"));
}

TEST(Variants, AParentIsCreatedAgainBeforeItsDeleteIsSeen) {
  const Controllers remembers([](Manager& manager) {
    auto done = std::make_shared<std::set<std::string>>();
    manager.NewController("widget").For(kWidget).Complete(
        [done](const Client& client, const NamespacedName& name) -> Result {
          const ApiStatusOr<Value> widget = client.Live().Get(kWidget, name);
          if (widget.status().IsNotFound()) done->erase(name.name);
          if (!widget.ok()) return IgnoreNotFound(widget.status());
          if (done->contains(name.name)) return {};
          RECKON_RETURN_IF_ERROR(Write(client, Sized(*widget)));
          done->insert(name.name);
          return {};
        });
  });
  EXPECT_THAT(Found(VariantKind::kRecreate, remembers),
              Contains("END/configmaps/missing"));
}

TEST(Variants, AControllerMayRefuseToShrinkIfItSaysSo) {
  const auto growing = [](bool says_so) {
    return ForLiving([=](const Client& client, Value widget) -> Result {
      const Value size = widget["spec"]["size"];
      if (size.as_int() < widget["status"]["size"].as_int())
        return says_so
                   ? SetStatus(client, widget, "message", "it cannot shrink")
                   : ApiStatus();
      RECKON_RETURN_IF_ERROR(Write(client, Sized(widget)));
      return SetStatus(client, widget, "size", size);
    });
  };
  EXPECT_THAT(Found(VariantKind::kEdit, growing(true)), OnlyWarnings());
  EXPECT_THAT(Found(VariantKind::kRevert, growing(true)), OnlyWarnings());
  EXPECT_THAT(Found(VariantKind::kEdit, growing(false)),
              Contains("FRESH/configmaps/data.size"));
}

TEST(Variants, ARevisionMayOutliveARollbackAndAMemberMayNot) {
  const auto keeping = [](bool members) {
    return ForLiving([=](const Client& client, Value widget) -> Result {
      const int64_t size = widget["spec"]["size"].as_int();
      for (int64_t number = members ? 1 : size; number <= size; ++number) {
        RECKON_RETURN_IF_ERROR(Write(
            client, WithMetadata(Sized(widget), "name",
                                 absl::StrCat(NameOf(widget), "-", number))));
      }
      return {};
    });
  };
  for (const char* steps : {"", kResize}) {
    EXPECT_THAT(Found(VariantKind::kEdit, keeping(false), steps),
                OnlyWarnings());
    EXPECT_THAT(Found(VariantKind::kEdit, keeping(true), steps),
                Contains("FRESH/configmaps/extra"));
  }
}

TEST(Variants, TheScenariosOwnHistoryIsNotHeldAgainstASecondParent) {
  const Controllers counts = ForLiving([](const Client& client,
                                          Value widget) -> Result {
    const ApiStatusOr<Value> stored =
        client.Live().Get(kConfigMap, NamespacedName::Of(widget));
    RECKON_RETURN_IF_ERROR(IgnoreNotFound(stored.status()));
    const Value data = stored.ok() ? (*stored)["data"] : Value();
    if (data["size"] == Sized(widget)["data"]["size"]) return {};
    return Write(client, Sized(widget).WithPath({"data", "revision"},
                                                data.is_null() ? "1" : "2"));
  });
  EXPECT_THAT(Found(VariantKind::kSecondParent, counts,
                    absl::StrCat(kResize, "faults: []\n")),
              ElementsAre("warning FRESH/configmaps/data.revision"));
}

TEST(Variants, AnAdoptedObjectGoesWithItsParent) {
  Scenario scenario = WidgetScenario("faults: []\n");
  scenario.objects.push_back(
      kConfigMap.New({"default", "a"}).WithPath({"data", "own"}, "kept"));
  scenario.variants = {{VariantKind::kRecreate}};
  EXPECT_TRUE(Survives(scenario, ForLiving(WriteSized), {.seeds = 20}));
}

TEST(Variants, AFieldThatTheControllerWroteIsItsOwn) {
  const Controllers names =
      ForLiving([](const Client& client, Value widget) -> Result {
        const Value& id = widget["spec"]["id"];
        if (id.is_null())
          return client.Patch(
              widget, Patch::LockedMergeFrom(
                          widget, widget.WithPath({"spec", "id"}, "made")));
        return Write(client, WithMetadata(Sized(widget), "name", id));
      });
  EXPECT_THAT(Found(VariantKind::kEdit, names),
              ElementsAre("warning FRESH/configmaps/extra"));
  Scenario given = WidgetScenario();
  given.steps[0].object =
      given.steps[0].object.WithPath({"spec", "id"}, "given");
  given.variants = {{VariantKind::kEdit}};
  EXPECT_FALSE(Survives(given, names, {.seeds = 40}));
}

TEST(Variants, AHandlersLastResultIsARecord) {
  const auto noting = [](const char* field) {
    return ForLiving([=](const Client& client, Value widget) -> Result {
      RECKON_RETURN_IF_ERROR(Write(client, Sized(widget)));
      if (widget["spec"]["size"] == 1 && widget["status"].Has(field)) return {};
      return SetStatus(client, widget, field,
                       widget["spec"]["size"] == 1 ? "new" : "edited");
    });
  };
  EXPECT_THAT(Found(VariantKind::kEdit, noting("widget"), "faults: []\n"),
              ElementsAre("warning FRESH/widgets.example.com/status.widget"));
  EXPECT_THAT(Found(VariantKind::kEdit, noting("state"), "faults: []\n"),
              ElementsAre("FRESH/widgets.example.com/status.state"));
}

TEST(Variants, ABadValueMayFailUntilItIsReverted) {
  EXPECT_THAT(Found(VariantKind::kEdit,
                    ForLiving([](const Client& client, Value widget) {
                      return widget["spec"]["size"] == 1
                                 ? WriteSized(client, widget)
                                 : Result::Error("too large");
                    })),
              IsEmpty());
}

TEST(Variants, AHandlerThatTripsOverAValidSpecIsTold) {
  EXPECT_THAT(Found(VariantKind::kEdit,
                    ForLiving([](const Client& client, Value widget) {
                      return widget["spec"]["size"] == 1
                                 ? WriteSized(client, widget)
                                 : Result::Error("KeyError: 2");
                    })),
              ElementsAre("warning SETTLE/widget/errors"));
}

TEST(Variants, ASwitchThatCannotBeRemovedIsTurnedOff) {
  Scenario scenario = WidgetScenario();
  scenario.objects[0] = scenario.objects[0].WithPath(
      {"spec", "versions"},
      Json(R"json([{"name": "v1", "served": true, "storage": true,
      "schema": {"openAPIV3Schema": {"type": "object", "required": ["spec"], "properties": {"spec": {"type": "object",
        "properties": {"size": {"type": "integer"}, "backup": {"type": "boolean"}},
        "x-kubernetes-validations": [{"rule": "has(self.backup) || !has(oldSelf.backup)"}]}}}}}])json"));
  scenario.variants = {{VariantKind::kEdit}};
  const Report report =
      Search(scenario,
             ForLiving([](const Client& client, Value widget) -> Result {
               if (widget["spec"]["backup"] == true)
                 RECKON_RETURN_IF_ERROR(Write(
                     client, WithMetadata(ConfigOf(widget), "name", "backup")));
               return WriteSized(client, widget);
             }),
             {.seeds = 60})
          .value();
  ASSERT_EQ(report.failures.size(), 1) << ReportText(report);
  EXPECT_EQ(report.failures[0].finding.name, "FRESH/configmaps/extra");
}

TEST(Variants, RemovingAFieldMayMeanItsDefault) {
  const auto outcome = [](const WidgetReconciler& reconcile) {
    Scenario scenario = WidgetScenario();
    scenario.objects[0] = scenario.objects[0].WithPath(
        {"spec", "versions"},
        Json(R"([{"name": "v1", "served": true, "storage": true,
      "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": {"type": "object", "properties": {
        "size": {"type": "integer"}, "extra": {"type": "object", "properties": {"on": {"type": "boolean"}}}}}}}}}])"));
    scenario.variants = {{VariantKind::kEdit}};
    return Search(scenario, ForLiving(reconcile), {.seeds = 100}).value();
  };
  const Report sound =
      outcome([](const Client& client, Value widget) -> Result {
        return Write(
            client, ConfigOf(widget).WithPath(
                        {"data", "all"},
                        absl::StrCat(widget["spec"]["size"].as_int(1),
                                     widget["spec"]["extra"]["on"].as_bool())));
      });
  EXPECT_THAT(sound.findings(), IsEmpty()) << ReportText(sound);
  const Report ignores = outcome(WriteSized);
  ASSERT_EQ(ignores.warnings.size(), 1) << ReportText(ignores);
  EXPECT_EQ(ignores.warnings[0].finding.field, "spec.extra.on");
}

TEST(Variants, ASecondParentGetsTheInputThatHasItsName) {
  const Controllers reads = ForLiving([](const Client& client,
                                         Value widget) -> Result {
    RECKON_RETURN_IF_ERROR(
        client.Live()
            .Get(kSecret, {"default", absl::StrCat(NameOf(widget), "-login")})
            .status());
    return WriteSized(client, widget);
  });
  Scenario scenario = WidgetScenario();
  scenario.objects.push_back(kSecret.New({"default", "a-login"}));
  scenario.variants = {{VariantKind::kSecondParent}};
  const Report report = Search(scenario, reads, {.seeds = 40}).value();
  EXPECT_THAT(report.findings(), IsEmpty()) << ReportText(report);
}

}  // namespace
}  // namespace reckon::sim
