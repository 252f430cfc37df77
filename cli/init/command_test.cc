// What needs no Go or Python. tests/init runs the tests that it writes.

#include "cli/init/command.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "cli/init/plan.h"
#include "engine/manifests/files.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

constexpr char kHandlers[] = "import kopf\n@kopf.on.create('widgets')\n";

std::string Crd(const std::string& kind, const char* spec = "{}") {
  return absl::StrCat(
      "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, "
      "metadata: {name: ",
      kind, "}, spec: {group: example.com, names: {kind: ", kind,
      "}, versions: [{name: v0, served: true}, {name: v1, served: true, "
      "storage: true, schema: {openAPIV3Schema: {properties: {spec: ",
      spec, "}}}}]}}");
}

std::string Sample(const char* kind, const char* name, const char* spec,
                   const char* version = "example.com/v1") {
  return absl::StrCat("apiVersion: ", version, "\nkind: ", kind,
                      "\nmetadata: {name: ", name, "}\nspec: ", spec, "\n");
}

class InitTest : public testing::Test {
 protected:
  void SetUp() override {
    fs::remove_all(root_);
    fs::create_directories(root_);
  }

  // Adds the files to the project, and gives what the command prints.
  std::string Init(const Files& files, std::vector<std::string> client = {}) {
    EXPECT_TRUE(WriteFiles(root_, files).ok());
    testing::internal::CaptureStdout();
    const auto exit = InitCommand().run(Arguments(
        {{"DIR", {root_}}, {"--client", client}, {"--own-module", {}}}));
    const std::string printed = testing::internal::GetCapturedStdout();
    return exit.ok() ? printed : std::string(exit.status().message());
  }

  std::string Written(const char* name) {
    return ReadInput(root_ / "tests/simulation" / name).value_or("absent");
  }

  // With its paths from the project's directory.
  std::string Scenario(Files files) {
    files.emplace("handlers.py", kHandlers);
    Init(files);
    return absl::StrReplaceAll(Written("scenario.yaml"), {{"../../", ""}});
  }

  const fs::path root_ =
      fs::path(testing::TempDir()) /
      testing::UnitTest::GetInstance()->current_test_info()->name();
};

TEST_F(InitTest, AppliesOneSampleOfEachKindAfterWhatItNames) {
  EXPECT_THAT(
      Scenario({
          {"config/crd/bases/all.yaml", Crd("App") + "\n---\n" + Crd("Pool")},
          {"config/samples/app.yaml", Sample("App", "a", "{pool: big}")},
          {"config/samples/a.yaml",
           Sample("App", "a", "{old: 1}", "example.com/v0")},
          {"config/samples/pool.yaml", Sample("Pool", "small", "{size: 1}")},
          {"config/samples/pool_big.yaml",
           Sample("Pool", "big", "{secretName: key}")},
          {"config/samples/z key.yaml",
           "{apiVersion: v1, kind: Secret, metadata: {name: key}}"},
          {"config/samples/unused.yaml",
           "{apiVersion: v1, kind: Secret, metadata: {name: other}}"},
          {"config/samples/foreign.yaml",
           Sample("Issuer", "big", "{}", "a.io/v1")},
      }),
      testing::EndsWith(R"(steps:
  - apply: "config/samples/z key.yaml"
  - apply: config/samples/pool_big.yaml
  - apply: config/samples/app.yaml
  # Other samples, each best given a scenario of its own:
  # - apply: config/samples/pool.yaml
  # - apply: config/samples/a.yaml
)"));
}

TEST_F(InitTest, PrefersAnExampleToAPlaceholderAndThatToTestData) {
  EXPECT_THAT(Scenario({
                  {"crds.yaml", Crd("App") + "\n---\n" + Crd("Pool")},
                  {"config/samples/app.yaml", Sample("App", "a", "")},
                  {"examples/app.yaml", Sample("App", "a", "{size: 1}")},
                  {"config/samples/pool.yaml", Sample("Pool", "p", "")},
                  {"e2e/invalid.yaml", Sample("Pool", "p", "{size: -1}")},
              }),
              testing::ContainsRegex(
                  "once config/samples/pool.yaml has a spec[^\n]*\n"
                  "  - apply: [^\n]*Pool[^\n]*\"spec\":[{][}][^\n]*\n"
                  "  - apply: examples/app.yaml\n  # Other"));
}

TEST_F(InitTest, PrefersTheSampleThatAScaffoldNamed) {
  EXPECT_THAT(
      Scenario({
          {"crds.yaml", Crd("App")},
          {"examples/a.yaml", Sample("App", "a", "{size: 1}")},
          {"olm/config/samples/big.yaml", Sample("App", "a", "{size: 9}")},
          {"olm/config/samples/x_v1_app.yaml", Sample("App", "a", "{size: 1}")},
      }),
      HasSubstr("steps:\n  - apply: olm/config/samples/x_v1_app.yaml\n  # O"));
}

TEST_F(InitTest, MarksWhatTheManifestsLack) {
  const std::string printed = Init({
      {"handlers.py", kHandlers},
      {"crds.yaml", absl::StrCat(Crd("App"), "\n---\n", Crd("Free"), "\n---\n",
                                 Crd("Bound", "{required: [size]}"), "\n---\n",
                                 Crd("Some", "{minProperties: 1}"))},
      {"app.yaml", Sample("App", "a", R"({secretKeyRef: {name: "k\nsteps"}})")},
  });
  EXPECT_THAT(printed, HasSubstr("scenario.yaml:4: no RBAC was found"));
  EXPECT_THAT(printed, HasSubstr(R"(names the Secret k\nsteps. If)"));
  EXPECT_THAT(printed, HasSubstr("no sample of Free"));
  EXPECT_THAT(Written("scenario.yaml"),
              testing::ContainsRegex("\n  - apply: [^\n]*Free.*"
                                     "\n  # - apply: [^\n]*Bound.*"
                                     "\n  # - apply: [^\n]*Some"));
}

TEST_F(InitTest, TakesEachManifestOnceFromTheNearestPlace) {
  const std::string binding =
      "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, "
      "metadata: {name: a}}";
  EXPECT_THAT(
      Scenario({{"deploy/crd.yaml", Crd("App")},
                {"deploy/rbac.yaml", binding},
                {"dist/install.yaml", Crd("App")},
                {"examples/rbac.yaml", binding},
                {"env/pyvenv.cfg", ""},
                {"env/crd.yaml", Crd("Other")}}),
      HasSubstr("files:\n  - deploy/crd.yaml\n  - deploy/rbac.yaml\nsteps"));
}

TEST_F(InitTest, MarksARoleThatDoesNotCoverTheSamples) {
  for (const std::string ns : {"default", "shop"}) {
    fs::remove_all(root_);
    const std::string start =
        "{apiVersion: rbac.authorization.k8s.io/v1, metadata: {name: a, "
        "namespace: " +
        ns + "}, ";
    const std::string scenario = Scenario(
        {{"crd.yaml", Crd("App")},
         {"app.yaml", Sample("App", "a", "{size: 1}")},
         {"role.yaml",
          start + "kind: Role, rules: [{apiGroups: [example.com]}]}"},
         {"binding.yaml",
          start + "kind: RoleBinding, roleRef: {kind: Role, name: a}}"}});
    EXPECT_EQ(scenario.find("bound in the namespace") != std::string::npos,
              ns == "shop");
  }
}

TEST_F(InitTest, RunsWorkloadsIfTheRoleMayMakeThem) {
  for (const std::string verb : {"list", "create"}) {
    fs::remove_all(root_);
    const std::string scenario = Scenario(
        {{"config/rbac/role.yaml",
          "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: "
          "{name: a}, rules: [{resources: [jobs], verbs: [" +
              verb + "]}]}"}});
    EXPECT_EQ(scenario.find("workloads: {}") != std::string::npos,
              verb == "create");
  }
}

TEST_F(InitTest, RunsWorkloadsIfThereIsNoRoleAndTheCodeMakesThem) {
  EXPECT_THAT(Scenario({{"pods.py", R"(pod = {"kind": "Pod"})"}}),
              HasSubstr("workloads: {}"));
}

TEST_F(InitTest, FindsWhatKopfRuns) {
  const std::string relative = std::string("from . import x\n") + kHandlers;
  const std::pair<Files, const char*> cases[] = {
      {{{"a.py", kHandlers}, {"test_a.py", kHandlers}}, R"(("../../a.py",)"},
      {{{"a.py", kHandlers}, {"b.py", std::string("import a\n") + kHandlers}},
       R"(("../../b.py",)"},
      {{{"a.py", kHandlers}, {"b.py", kHandlers}},
       R"((Operator(["../../a.py", "../../b.py"]),)"},
      {{{"a.py", kHandlers},
        {"src/main.py", "import a"},
        {"Dockerfile",
         "# kopf run a.py\r\nCMD kopf run \\\r\n -A /app/main.py\r\n"}},
       R"(("../../src/main.py",)"},
      {{{"src/shop/all.py", kHandlers},
        {"Dockerfile",
         "ENTRYPOINT [\"kopf\", \"run\"]\nCMD [\"-m\", \"shop.all\"]"}},
       R"((Operator(modules=["shop.all"], python_path=["../../src/"]),)"},
      {{{"a.py", kHandlers}, {"run.sh", "kopf run -n ${NAMESPACE} a.py"}},
       R"("scenario.yaml", namespaces=["default"]))"},
      {{{"a.py", kHandlers}, {"run.sh", "kopf run --all-namespaces a.py"}},
       R"("scenario.yaml"))"},
      {{{"shop/all.py", relative}, {"shop/__init__.py", ""}},
       R"((Operator(modules=["shop.all"], python_path=["../../"]),)"},
  };
  for (const auto& [files, argument] : cases) {
    fs::remove_all(root_);
    Init(files);
    EXPECT_THAT(Written("test_simulation.py"), HasSubstr(argument));
  }
}

TEST_F(InitTest, SetsTheDeploymentsVariablesAndShutsOffNativeClients) {
  constexpr char kSpec[] = R"yaml(
  selector: {}
  template:
    spec:
      containers:
        - env:
            - {name: WATCH_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: GREETING, value: 'say "$(WATCH_NAMESPACE)"'}
            - {name: TOKEN, valueFrom: {secretKeyRef: {name: a, key: b}}})yaml";
  const std::string printed = Init({
      {"handlers.py",
       std::string("import boto3, psycopg2, subprocess\n") + kHandlers},
      {"deploy.yaml", Sample("Deployment", "a", kSpec, "apps/v1")},
  });
  const std::string test = Written("test_simulation.py");
  EXPECT_THAT(test, HasSubstr(R"(setenv("GREETING", "say \"default\""))"));
  EXPECT_THAT(test, HasSubstr(R"(setattr("psycopg2.connect", refuse))"));
  EXPECT_THAT(test, Not(HasSubstr("\"psycopg.")));
  EXPECT_THAT(printed, HasSubstr("set TOKEN"));
  EXPECT_THAT(printed, HasSubstr("imports boto3"));
  EXPECT_THAT(printed, HasSubstr("imports subprocess"));
}

TEST_F(InitTest, ReplacesNothingAndRestoresWhatIsMissing) {
  const std::string first =
      Init({{"handlers.py", kHandlers},
            {"tests/simulation/scenario.yaml", "# TODO(reckon): mine"}});
  EXPECT_THAT(first, HasSubstr("kept   tests/simulation/scenario.yaml"));
  EXPECT_THAT(first, HasSubstr("scenario.yaml:1: mine"));
  EXPECT_EQ(Written("scenario.yaml"), "# TODO(reckon): mine");
  EXPECT_THAT(Init({}), Not(HasSubstr("wrote")));
  fs::remove_all(root_ / ".reckon");
  Init({});
  EXPECT_TRUE(fs::exists(root_ / ".reckon/python/src/reckon/plugin.py"));
}

TEST_F(InitTest, UsesTheCheckoutThatItIsGiven) {
  const Files files = {{"handlers.py", kHandlers},
                       {".checkout/clients/python/src/reckon/sim/a.py", ""}};
  EXPECT_THAT(Init(files, {root_}), HasSubstr("has no clients/python"));
  EXPECT_FALSE(fs::exists(root_ / "tests"));
  Init({}, {root_ / ".checkout"});
  EXPECT_THAT(Written("requirements.txt"),
              HasSubstr("/.checkout/clients/python[kopf]\n"));
  EXPECT_FALSE(fs::exists(root_ / ".reckon"));
}

TEST_F(InitTest, RefusesADirectoryWithNoOperator) {
  EXPECT_THAT(Init({{"setup.py", "import kopf"}}),
              HasSubstr("neither a go.mod nor a kopf handler"));
  EXPECT_FALSE(fs::exists(root_ / "tests"));
}

}  // namespace
}  // namespace reckon
