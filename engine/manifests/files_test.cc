#include "engine/manifests/files.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

std::string ConfigMap(absl::string_view name, absl::string_view metadata = "") {
  return absl::StrCat("{apiVersion: v1, kind: ConfigMap, metadata: {name: ",
                      name, metadata, "}}\n---\n");
}

// The commands are scripts here. tests/manifests runs the real ones.
class Files : public testing::Test {
 protected:
  void SetUp() override {
    fs::remove_all(home_);
    fs::create_directories(home_ / "bin");
    fs::current_path(home_);
    setenv("PATH", (home_ / "bin").c_str(), 1);
  }

  static void Write(const fs::path& path, absl::string_view text) {
    fs::create_directories(fs::absolute(path).parent_path());
    std::ofstream(path) << text;
  }

  static void Install(const std::string& name, absl::string_view script) {
    Write("bin/" + name,
          absl::StrCat("#!/bin/sh\nPATH=/usr/bin:/bin\n", script));
    fs::permissions("bin/" + name, fs::perms::owner_all);
  }

  // The name of each object, or its error.
  std::vector<std::string> Read(const Value& entry) {
    reading_ = ReadManifests({ParseSource(entry).value()});
    std::vector<std::string> names;
    for (const Manifest& each : reading_.manifests) {
      names.push_back(each.error.empty()
                          ? std::string(NameOf(each.object))
                          : absl::StrCat(each.Place(), ": ", each.error));
    }
    return names;
  }

  const fs::path home_ = fs::path(testing::TempDir()) / "files_test";
  Reading reading_;
};

TEST_F(Files, ADirectorySkipsWhatHoldsNoObjectsAndSaysSo) {
  Write("d/a.yaml", ConfigMap("a"));
  Write("d/kustomizeconfig.yaml", "nameReference: [{kind: Service}]");
  Write("d/patch.yaml", "- {op: add, path: /a, value: b}");
  Write("d/kubeconfig.yaml", "{apiVersion: v1, kind: Config, clusters: []}");
  Write("d/tsconfig.json", "{/* a comment */ \"a\": [}");
  EXPECT_THAT(Read("d"), ElementsAre("a"));
  EXPECT_THAT(
      reading_.notes,
      ElementsAre(AllOf(HasSubstr("d/kubeconfig.yaml, d/kustomizeconfig"),
                        HasSubstr("d/patch.yaml, d/tsconfig.json"))));
  EXPECT_THAT(Read("d/kustomizeconfig.yaml"),
              ElementsAre(HasSubstr("apiVersion not set")));
}

TEST_F(Files, ABrokenManifestInADirectoryIsAnError) {
  for (const char* text :
       {"kind: ConfigMap\nmetadata: {name: a}", "apiVersion: v1\nmetadata: {}",
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a",
        "metadata: {name: a}\nspec: {}",
        "[{apiVersion: v1, kind: Pod, metadata: {name: a}}]"}) {
    Write("d/a.yaml", text);
    EXPECT_THAT(Read("d"), ElementsAre(HasSubstr("d/a.yaml:"))) << text;
  }
}

TEST_F(Files, OfATreeOnlyTheOutermostKustomizationsAreRendered) {
  Install("kubectl",
          "echo \"{apiVersion: v1, kind: ConfigMap, metadata: {name: "
          "$1-$(basename $2)}}\"");
  Write("config/crd/kustomization.yaml", "resources: [bases/a.yaml]");
  Write("config/crd/bases/a.yaml", ConfigMap("base"));
  Write("config/default/kustomization.yaml", "resources: [../crd, ../b.yaml]");
  Write("config/extra/kustomization.yml", "kind: Component");
  Write("config/b.yaml", ConfigMap("included"));
  Write("config/c.yaml", ConfigMap("loose"));
  EXPECT_THAT(Read("config"), ElementsAre("loose", "kustomize-default"));
  EXPECT_THAT(Read("config/crd"), ElementsAre("kustomize-crd"));
  EXPECT_THAT(Read("config/crd/bases"), ElementsAre("base"));
  EXPECT_THAT(Read("config/crd/kustomization.yaml"),
              ElementsAre(HasSubstr("name its directory")));
}

TEST_F(Files, AMissingOrFailingToolIsNamed) {
  Write("k/kustomization.yaml", "");
  Write("chart/Chart.yaml", "name: shop");
  EXPECT_THAT(Read("k"),
              ElementsAre(HasSubstr("install kustomize or kubectl")));
  EXPECT_THAT(Read("chart"), ElementsAre(HasSubstr("install helm")));
  EXPECT_THAT(Read("{chart: k}"), ElementsAre(HasSubstr("no Chart.yaml")));
  Install("kustomize", "echo half; echo no such base >&2; exit 1");
  EXPECT_THAT(Read("k"),
              ElementsAre("k: `kustomize build` failed: no such base"));
}

TEST_F(Files, HelmGetsTheOptionsAndNoCluster) {
  setenv("KUBECONFIG", "the-users-cluster", 1);
  setenv("HELM_KUBEAPISERVER", "the-users-cluster", 1);
  Write("chart/Chart.yaml", "name: shop");
  Install("helm", absl::StrCat("{ echo \"$@\"; cat; env; } >seen; echo '",
                               ConfigMap("a"), "'"));
  Read("chart");
  EXPECT_THAT(*ReadInput("seen"),
              AllOf(HasSubstr("--namespace=default -- shop /"),
                    HasSubstr("KUBECONFIG=/dev/null"),
                    Not(HasSubstr("the-users-cluster"))));
  Read(
      "{chart: chart, release: r, namespace: ns, values: {a: 1}, valueFiles: "
      "[v.yaml]}");
  EXPECT_THAT(*ReadInput("seen"),
              AllOf(HasSubstr("/v.yaml\" --values=- -- r /"),
                    HasSubstr("--namespace=ns"), HasSubstr("\n{\"a\":1}")));
  EXPECT_EQ(NamespaceOf(reading_.manifests.at(0).object), "ns");
}

TEST_F(Files, AChartGivesWhatItsInstallationLeaves) {
  const auto hook = [](absl::string_view name, absl::string_view rest = "") {
    return ConfigMap(
        name, absl::StrCat(", annotations: {helm.sh/hook: ", name, rest, "}"));
  };
  Write("chart/Chart.yaml", "name: shop");
  Install(
      "helm",
      absl::StrCat(
          "echo \"", hook("test"), hook("pre-delete"), hook("pre-install"),
          hook("post-install", ", helm.sh/hook-delete-policy: hook-succeeded"),
          ConfigMap("drawn", ", labels: {a: p$$}"), "\""));
  ASSERT_THAT(Read("chart"), ElementsAre("pre-install", "drawn"));
  EXPECT_FALSE(reading_.manifests[0].is_random);
  EXPECT_TRUE(reading_.manifests[1].is_random);
}

TEST(Source, AMistakeIsNamed) {
  for (const auto& [entry, message] :
       {std::pair{"{chart: a, value: {}}", "unknown key `value`"},
        std::pair{"{chart: a, values: v.yaml}", "name files in `valueFiles`"},
        std::pair{"{chart: a, valueFiles: v.yaml}", "a list of paths"},
        std::pair{"{release: a}", "the path of a `chart`"},
        std::pair{"{chart: a", "line "}}) {
    EXPECT_THAT(ParseSource(entry).status().message(), HasSubstr(message));
  }
}

}  // namespace
}  // namespace reckon
