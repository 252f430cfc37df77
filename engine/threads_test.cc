// Engines on different threads share values, kinds, and the caches of compiled
// schemas and rules. --config=tsan runs this under ThreadSanitizer.

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/testing/test_cluster.h"
#include "gtest/gtest.h"

namespace reckon {
namespace {

constexpr char kDefinitionsPath[] =
    "apiextensions.k8s.io/v1/customresourcedefinitions";

std::string Definition(absl::string_view group, int limit) {
  return absl::StrCat(R"({"metadata": {"name": "widgets.)", group, R"("},
    "spec": {"group": ")",
                      group, R"json(", "scope": "Namespaced",
      "names": {"plural": "widgets", "kind": "Widget"},
      "versions": [{"name": "v1", "served": true, "storage": true,
        "schema": {"openAPIV3Schema": {"type": "object", "properties": {
          "spec": {"type": "object", "properties": {
              "size": {"type": "integer"},
              "tier": {"type": "string", "default": "web", "pattern": "^w"}},
            "x-kubernetes-validations": [
              {"rule": "self.tier.matches('eb') && self.size < )json",
                      limit, R"("}]}}}}}]}})");
}

// Each answer, as JSON.
std::vector<std::string> Work(TestCluster& cluster) {
  std::vector<std::string> answers;
  for (int round = 0; round < 20; ++round) {
    const std::string group = absl::StrCat("g", round, ".example.com");
    cluster.Create(kDefinitionsPath, Definition(group, round));
    cluster.Settle();
    for (const std::string& used : {group, std::string("example.com")}) {
      const std::string widget =
          absl::StrCat(R"({"apiVersion": ")", used, R"(/v1", "kind": "Widget",
              "metadata": {"generateName": "w"}, "spec": {"size": )",
                       round % 10, "}}");
      answers.push_back(ToJson(
          cluster.Send(Verb::kCreate, used + "/v1/widgets", "", widget).body));
    }
  }
  return answers;
}

TEST(ThreadsTest, ForksOnTheirOwnThreadsAnswerAsOneAloneDoes) {
  TestCluster origin;
  origin.Create(kDefinitionsPath, Definition("example.com", 5));
  origin.Settle();
  std::vector<TestCluster> forks(5);
  for (TestCluster& fork : forks) {
    fork.log = origin.log.Fork();
    fork.environment = origin.environment;
    fork.engine = origin.engine->Fork(fork.log, fork.environment);
  }

  std::vector<std::vector<std::string>> answers(forks.size() - 1);
  std::vector<std::thread> threads;
  for (size_t i = 0; i < answers.size(); ++i)
    threads.emplace_back([&, i] { answers[i] = Work(forks[i]); });
  for (std::thread& thread : threads) thread.join();

  const std::vector<std::string> alone = Work(forks.back());
  EXPECT_EQ(Json(alone.front())["reason"], "Invalid");
  EXPECT_EQ(Json(alone[1])["spec"]["tier"], "web");
  for (const std::vector<std::string>& each : answers) EXPECT_EQ(each, alone);
}

}  // namespace
}  // namespace reckon
