// An operator runs as its ServiceAccount.

#include <gmock/gmock.h>

#include "sim/search/report.h"
#include "sim/test_widgets.h"

namespace reckon::sim {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr char kNeeded[] = "list, watch, create, patch";

// Binds the account to a role with these verbs on ConfigMaps.
void Grant(const std::string& account, absl::string_view verbs,
           Scenario& scenario) {
  const Scenario rbac = ParseScenario(absl::StrCat(R"(
objects:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: )",
                                                   account, R"(}
  rules:
  - {apiGroups: [example.com], resources: [widgets], verbs: [list, watch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [update]}
  - {apiGroups: [""], resources: [configmaps], verbs: [)",
                                                   verbs, R"(]}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: )",
                                                   account, R"(}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: )",
                                                   account, R"(}
  subjects: [{kind: ServiceAccount, namespace: system, name: )",
                                                   account, "}]\n"))
                            .value();
  scenario.objects.insert(scenario.objects.end(), rbac.objects.begin(),
                          rbac.objects.end());
  scenario.sources.insert(scenario.sources.end(), rbac.sources.begin(),
                          rbac.sources.end());
}

Scenario Granting(absl::string_view verbs, absl::string_view more = "") {
  Scenario scenario = WidgetScenario(more);
  Grant("operator", verbs, scenario);
  return scenario;
}

// Only after a failed write does it read from the server.
Controllers Applier() {
  return ForWidgets([](const Client& client, Value widget) -> Result {
    Value config = ConfigOf(widget);
    const ApiStatus applied = client.Apply(config);
    if (!applied.ok() &&
        client.Live().Get(kConfigMap, NamespacedName::Of(widget)).ok())
      return {};
    return applied;
  });
}

TEST(Accounts, AForbiddenRequestIsOneFailureThatNamesTheRule) {
  const Report report =
      Search(Granting("list, watch, get, create"), Applier(), {.seeds = 30})
          .value();
  ASSERT_EQ(report.failures.size(), 1) << ReportText(report);
  EXPECT_EQ(report.failures[0].finding.name, "FORBIDDEN/configmaps/patch");
  EXPECT_THAT(
      report.failures[0].finding.message,
      HasSubstr(
          R"({apiGroups: [""], resources: ["configmaps"], verbs: ["patch"]})"));
}

TEST(Accounts, AnApplyThatCreatesNeedsThatVerbToo) {
  const Report report =
      Search(Granting("list, watch, get, patch"), Applier(), {.seeds = 1})
          .value();
  ASSERT_EQ(report.failures.size(), 1) << ReportText(report);
  EXPECT_EQ(report.failures[0].finding.name, "FORBIDDEN/configmaps/create");
}

TEST(Accounts, AnInformerNeedsListAndWatch) {
  const Report report =
      Search(Granting("get, create, patch"), Applier(), {.seeds = 1}).value();
  ASSERT_EQ(report.failures.size(), 1) << ReportText(report);
  EXPECT_THAT(report.failures[0].finding.message,
              HasSubstr(R"(verbs: ["list", "watch"])"));
}

TEST(Accounts, APathThatOnlyAFaultReachesIsChecked) {
  EXPECT_TRUE(Survives(Granting(kNeeded), Applier(), {.seeds = 1}));
  const Report report =
      Search(Granting(kNeeded), Applier(), {.stop_at_first = true}).value();
  ASSERT_EQ(report.failures.size(), 1) << ReportText(report);
  EXPECT_EQ(report.failures[0].finding.name, "FORBIDDEN/configmaps/get");
}

TEST(Accounts, UnusedPermissionsAreListed) {
  const Report report =
      Search(Granting("list, watch, create, patch, get, delete"), Applier(),
             {.seeds = 100})
          .value();
  EXPECT_THAT(report.failures, IsEmpty()) << ReportText(report);
  EXPECT_THAT(report.coverage.service_accounts, ElementsAre("system/operator"));
  EXPECT_THAT(report.coverage.unused_permissions,
              ElementsAre("configmaps: delete"));
}

TEST(Accounts, AnEditMayNameWhatTheRoleLeavesOut) {
  const auto level = [](const char* first) {
    Scenario scenario = Granting(kNeeded);
    Value& role = scenario.objects[1];
    role = role.With(
        "rules",
        role["rules"].WithAppended(Json(
            R"({"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"], "resourceNames": ["login"]})")));
    scenario.steps[0].object =
        scenario.steps[0].object.With("spec", Value().With("secret", first));
    scenario.variants = {{VariantKind::kEdit}};
    const Controllers reads = ForWidgets([](const Client& client,
                                            Value widget) -> Result {
      return IgnoreNotFound(
          client.Live()
              .Get(kSecret, {"default", widget["spec"]["secret"].copy_string()})
              .status());
    });
    const Report report = Search(scenario, reads, {.seeds = 8}).value();
    EXPECT_EQ(report.findings().at(0)->finding.name, "FORBIDDEN/secrets/get");
    return report.findings()[0]->finding.level;
  };
  EXPECT_EQ(level("login"), Level::kWarning);
  EXPECT_EQ(level("other"), Level::kFailure);
}

TEST(Accounts, TheScenarioDecidesBetweenSeveral) {
  const auto search = [](absl::string_view more) {
    Scenario scenario = Granting(kNeeded, more);
    Grant("reader", "list, watch", scenario);
    return Search(scenario, Applier(), {.seeds = 1});
  };
  EXPECT_THAT(ReportText(search("").value()),
              HasSubstr("RBAC is not checked for operator"));
  EXPECT_THAT(search("serviceAccount: operator")->failures, IsEmpty());
  EXPECT_THAT(search("serviceAccount: system/reader")->failures,
              ::testing::Not(IsEmpty()));
  EXPECT_THAT(search("serviceAccount: none")->coverage.service_accounts,
              IsEmpty());
  EXPECT_THAT(
      std::string(search("serviceAccount: raeder").status().message()),
      HasSubstr("those that are bound are system/operator, system/reader"));
}

}  // namespace
}  // namespace reckon::sim
