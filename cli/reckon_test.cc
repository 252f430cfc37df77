// Runs the real binary, as a user would.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "engine/manifests/files.h"
#include "log/rocks_log.h"
#include "model/json.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

struct Ran {
  int status;
  std::string out;
  std::string err;
};

class Reckon : public testing::Test {
 protected:
  Reckon() {
    fs::remove_all(home_);
    fs::create_directories(home_);
  }

  void Write(const std::string& name, absl::string_view text) const {
    fs::create_directories((home_ / name).parent_path());
    std::ofstream(home_ / name) << text;
  }

  Ran Run(absl::string_view words) const {
    const int status =
        std::system(absl::StrCat("cd '", home_.native(), "' && '",
                                 binary_.native(), "' ", words, " >out 2>err")
                        .c_str());
    return {WEXITSTATUS(status), *ReadInput(home_ / "out"),
            *ReadInput(home_ / "err")};
  }

  // The output of a command that must succeed.
  std::string Out(absl::string_view words) const {
    const Ran ran = Run(words);
    EXPECT_EQ(ran.status, 0) << words << ": " << ran.err;
    return ran.out;
  }

  void ExpectError(absl::string_view words, int status,
                   const std::string& cause) const {
    const Ran ran = Run(words);
    EXPECT_EQ(ran.status, status) << words;
    EXPECT_THAT(ran.err, HasSubstr(cause)) << words;
  }

  // Applies the sample with some of its text replaced.
  std::string ApplySample(absl::string_view from = "",
                          absl::string_view to = "") const {
    Write("in.yaml", absl::StrReplaceAll(sample_, {{from, to}}));
    return Out("apply L -f in.yaml");
  }

  const fs::path binary_ = fs::absolute("cli/reckon");
  const fs::path home_ = fs::path(testing::TempDir()) / "reckon_test";
  const std::string sample_ = *ReadInput("cli/testdata/widgets.yaml");
};

std::string ConfigMap(absl::string_view name, absl::string_view rest = "") {
  return absl::StrCat(
      "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ", name, "\n", rest);
}

TEST_F(Reckon, AppliesInDependencyOrderAndSaysWhatChanged) {
  EXPECT_EQ(ApplySample(),
            "namespace/shop created\n"
            "customresourcedefinition.apiextensions.k8s.io/widgets.example.com "
            "created\n"
            "widget.example.com/gear created\n"
            "configmap/settings created\n");
  EXPECT_EQ(ApplySample("size: 3", "size: 4"),
            "namespace/shop unchanged\n"
            "customresourcedefinition.apiextensions.k8s.io/widgets.example.com "
            "unchanged\n"
            "widget.example.com/gear configured\n"
            "configmap/settings unchanged\n");
}

TEST_F(Reckon, AppliesDirectoriesAndStandardInput) {
  Write("d/b/é.YML", ConfigMap("b"));
  Write(
      "d/a.json",
      R"({"apiVersion": "v1", "kind": "ConfigMapList", "items": [{"metadata": {"name": "a"}}]})");
  Write("d/README.md", "[");
  Write("d/.github/ci.yaml", "on: push");
  fs::create_directory_symlink(home_ / "d", home_ / "d/loop");
  Write("piped", ConfigMap("c"));
  EXPECT_EQ(Out("apply L -f d -f - -n kube-system <piped"),
            "configmap/a created\nconfigmap/b created\nconfigmap/c created\n");
  EXPECT_EQ(Out("get L cm c -n kube-system -o name"), "configmap/c\n");
}

TEST_F(Reckon, ABadManifestGetsFileLineAndCauseAndTheRestIsKept) {
  Write("in.yaml", absl::StrCat(ConfigMap("typo", "dat: {}\n---\n"),
                                "a: b: c\n---\n", ConfigMap("no", "---\n"),
                                "apiVersion: apps/v2\nkind: Deployment\n---\n",
                                ConfigMap("good", "data: {a: b, a: c}\n")));
  const Ran ran = Run("apply L -f in.yaml -f absent.yaml");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(
      ran.err,
      AllOf(ContainsRegex("in.yaml:1: configmap/typo: [^\n]*dat"),
            HasSubstr("in.yaml:7: mapping values are not allowed"),
            HasSubstr("in.yaml:9: metadata.name reads as the boolean"),
            ContainsRegex("in.yaml:14: no matches.*Deployment in apps/v1"),
            HasSubstr("in.yaml:21: key \"a\" already set"),
            HasSubstr("absent.yaml: No such file")));
  EXPECT_EQ(Out("get L cm -o name"), "configmap/good\n");
}

TEST_F(Reckon, AnExportAppliesElsewhereWithItsOwnersIntact) {
  Write("in.yaml",
        ConfigMap("child",
                  "  ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: "
                  "owner, uid: old}]\n---\n") +
            ConfigMap("owner", "  uid: old\n  resourceVersion: '7'\n"));
  Out("apply L -f in.yaml");
  Write("export.yaml", Out("get L cm -o yaml --show-managed-fields"));
  Out("apply M -f export.yaml");
  const Value items = Json(Out("get M cm child owner -o json"))["items"];
  EXPECT_EQ(items.item(0)["metadata"]["ownerReferences"].item(0)["uid"],
            items.item(1)["metadata"]["uid"]);
  Write("orphan.yaml", Out("get L cm/child -o yaml"));
  EXPECT_THAT(Run("apply N -f orphan.yaml").err, HasSubstr("deleted at once"));
}

TEST_F(Reckon, AnExportedJobGetsANewSelector) {
  Write("in.yaml", R"(
apiVersion: batch/v1
kind: Job
metadata: {name: j}
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: a, image: a}]}
)");
  Out("apply L -f in.yaml");
  Write("export.yaml", Out("get L job j -o yaml"));
  EXPECT_EQ(Out("apply M -f export.yaml"), "job.batch/j created\n");
  EXPECT_EQ(Out("apply M -f export.yaml"), "job.batch/j unchanged\n");
}

TEST_F(Reckon, GetNamesKindsAsKubectlDoes) {
  ApplySample();
  for (const char* words :
       {"wd", "Widget gear", "WIDGETS/gear", "wd.example.com",
        "widgets.v1.example.com", "widget -l app=shop"}) {
    EXPECT_EQ(Out(absl::StrCat("get L ", words, " -n shop -o=name")),
              "widget.example.com/gear\n");
  }
  EXPECT_EQ(Out("get L wd -A"),
            "NAMESPACE   NAME   SIZE\nshop        gear   3\n");
  EXPECT_EQ(Out("get L wd -A -l app=other -oname"), "");
  ExpectError("get L widgts", 1, "there are widgets,");
  ExpectError("get L wd gear", 1, "not found; there are gear (-n shop)");
}

TEST_F(Reckon, ReadsEarlierMoments) {
  ApplySample();
  ApplySample("size: 3", "size: 4");
  const std::vector<std::string> lines =
      absl::StrSplit(Out("log L wd/gear -o json"), '\n', absl::SkipEmpty());
  ASSERT_EQ(lines.size(), 2);
  const auto size_at = [&](absl::string_view mark, int64_t number) {
    return Json(Out(absl::StrCat("get L wd/gear -n shop -o json --at ", mark,
                                 number)))["spec"]["size"];
  };
  const Value second = Json(lines[1]);
  EXPECT_EQ(size_at("", second["resourceVersion"].as_int()), 4);
  EXPECT_EQ(size_at("", second["resourceVersion"].as_int() - 1), 3);
  EXPECT_EQ(size_at("@", second["sequence"].as_int()), 4);
  EXPECT_EQ(size_at("@", second["sequence"].as_int() - 1), 3);
  EXPECT_THAT(Out("status L --at @1 -o json"), Not(HasSubstr("gear")));
  ExpectError("get L wd --at 99999", 1, "the log ends at");
  ExpectError("status L --at yesterday", 2, "neither a resourceVersion");
}

TEST_F(Reckon, LogTellsTheStoryWithoutTheNewClustersEvents) {
  ApplySample();
  ApplySample("size: 3", "size: 4");
  EXPECT_THAT(Out("log L"),
              AllOf(HasSubstr("created Widget shop/gear"),
                    HasSubstr("applied Widget shop/gear: spec.size 3 -> 4"),
                    Not(HasSubstr("kube-system"))));
  EXPECT_THAT(Out("log L ns --all"),
              AllOf(HasSubstr("kube-system"), Not(HasSubstr("gear"))));
  ExpectError("log L wd/gaer", 1, "the log has gear (-n shop)");
}

TEST_F(Reckon, StatusSaysWhenNoControllerHasReported) {
  ApplySample();
  EXPECT_THAT(Out("status L"),
              ContainsRegex("gear +Current +no controller has reported yet\n"));
  EXPECT_THAT(Out("status L --strict"),
              AllOf(ContainsRegex("gear +Unknown"),
                    ContainsRegex("settings +Current")));
  ApplySample("{type: integer}", "{type: integer, default: 0}");
  EXPECT_THAT(Out("status L"), ContainsRegex("gear +Current .*does nothing"));
  ApplySample("observedGeneration: {type: integer}",
              "observedGeneration: {type: integer, default: 0}\n            "
              "default: {}");
  EXPECT_THAT(Out("status L"),
              ContainsRegex("gear +InProgress .*observedGeneration is 0"));
}

TEST_F(Reckon, VerifyGivesACopyTheSameDigestsAndAChangeOthers) {
  ApplySample();
  const Value before = Json(Out("verify L -o json"));
  ASSERT_TRUE(
      CopyToRocksLog(**RocksLog::OpenReadOnly(home_ / "L"), home_ / "M").ok());
  EXPECT_EQ(Json(Out("verify M -o json")), before);
  ApplySample("size: 3", "size: 4");
  EXPECT_THAT(Out("verify L"),
              AllOf(Not(HasSubstr(before["state"].copy_string())),
                    Not(HasSubstr(before["history"].copy_string()))));
}

TEST_F(Reckon, UsersTextCannotControlTheTerminal) {
  ApplySample();
  ApplySample("héllo", R"("\e[2J\x9b\u202e")");
  for (const char* words :
       {"log L", "log L -o json", "get L cm -o json", "get L cm -o yaml"}) {
    EXPECT_THAT(Out(words), AllOf(HasSubstr("[2J"), Not(HasSubstr("\x1b")),
                                  Not(HasSubstr("\xc2\x9b")),
                                  Not(HasSubstr("\xe2\x80\xae"))));
  }
  EXPECT_EQ(Json(Out("get L cm settings -o json"))["data"]["greeting"],
            "\x1b[2J\xc2\x9b\xe2\x80\xae");
}

TEST_F(Reckon, TellsItsCommitAndWhichSideIsOutOfDate) {
  EXPECT_THAT(Out("--version"),
              ContainsRegex("^reckon commit ([0-9a-f]{12}|unknown)"));
  Write("new", "{\"protocol\": 99}\n");
  EXPECT_THAT(
      Run("drive <new").out,
      AllOf(HasSubstr("too new"), HasSubstr("Upgrade the reckon binary")));
  Write("old", "{\"protocol\": 0}\n");
  EXPECT_THAT(Run("drive <old").out,
              AllOf(HasSubstr("too old"), HasSubstr("Upgrade the client")));
}

TEST_F(Reckon, ExitStatusesTellUsageInputAndStorageApart) {
  EXPECT_THAT(Out("get --help"), HasSubstr("Examples:"));
  EXPECT_EQ(Out("help get"), Out("get --help"));
  ExpectError("", 2, "Commands:");
  ExpectError("get L cm --at ''", 2, "--at is empty");
  ExpectError("gte", 2, "there are apply, ");
  ExpectError("apply L", 2, "--filename is required");
  ExpectError("get L cm -o xml", 2, "it takes json, yaml");
  ExpectError("get L cm", 1, "there is no log at L");
  ExpectError("apply L -f absent.yaml", 1, "No such file");
  EXPECT_FALSE(fs::exists(home_ / "L"));
  ApplySample();
  {
    const auto writer = RocksLog::Open(home_ / "L");
    ExpectError("apply L -f in.yaml", 3, "in use");
    EXPECT_EQ(Out("get L cm -o name"), "configmap/settings\n");
  }
  Write("L/HEAD", "");
  ExpectError("verify L", 3, "last good resourceVersion");
}

}  // namespace
}  // namespace reckon
