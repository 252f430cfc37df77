#include <gmock/gmock.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <filesystem>

#include "sim/search/report.h"
#include "sim/search/search.h"
#include "sim/search/worker_pool.h"
#include "sim/test_widgets.h"

namespace reckon::sim {
namespace {

namespace fs = std::filesystem;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr uint64_t kEndless = uint64_t{1} << 60;

// Makes a second child if its cache is slow to show the first.
Result Racy(const Client& client, const Value& widget) {
  RECKON_ASSIGN_OR_RETURN(const auto children,
                          client.List(kConfigMap, {.ns = "default"}));
  if (!children.empty()) return ApiStatus();
  Value child = WithMetadata(ConfigOf(widget).WithoutPath({"metadata", "name"}),
                             "generateName", "a-");
  return client.Create(child);
}

Result Sound(const Client& client, Value widget) {
  return SetStatus(client, widget, "observedGeneration", GenerationOf(widget));
}

// Searches until `enough` holds.
Report SearchUntil(const Controllers& controllers,
                   std::function<bool(const Report&)> enough) {
  bool stop = false;
  return Search(WidgetScenario(), controllers,
                {.seeds = kEndless,
                 .workers = 2,
                 .on_progress = [&](const Report& now) { stop |= enough(now); },
                 .interruption = [&] { return stop ? "a test" : ""; }})
      .value();
}

TEST(Interruption, KeepsTheFindingsSoFar) {
  const Report report = SearchUntil(ForWidgets(Racy), [](const Report& now) {
    return !now.failures.empty();
  });
  EXPECT_EQ(report.interruption, "a test");
  EXPECT_TRUE(report.failures.at(0).reproduced);
  EXPECT_THAT(report.failures.at(0).story, HasSubstr("created"));
  EXPECT_EQ(ReportJson(report)["interrupted"], true);
}

TEST(Interruption, WithNoFindingIsNoPass) {
  const Report report = SearchUntil(
      ForWidgets(Sound), [](const Report& now) { return now.schedules >= 3; });
  EXPECT_THAT(report.failures, IsEmpty());
  EXPECT_THAT(report.notes, Contains(HasSubstr("it is not a pass")));
  EXPECT_THAT(ReportText(report), HasSubstr("(INTERRUPTED)"));
  EXPECT_THAT(ReportJunit(report), HasSubstr("errors=\"1\""));
  EXPECT_FALSE(Survives(WidgetScenario(), ForWidgets(Sound),
                        {.interruption = [] { return "a test"; }}));
}

TEST(Interruption, AfterTheLastSeedLeavesAPass) {
  bool done = false;
  EXPECT_TRUE(Survives(
      WidgetScenario(), ForWidgets(Sound),
      {.seeds = 3,
       .on_progress = [&](const Report& now) { done = now.schedules == 3; },
       .interruption = [&] { return done ? "a test" : ""; }}));
}

TEST(Interruption, KeepsWhatOneWorkerFinishedWhileAnotherHangs) {
  // Shared with the workers.
  auto* const last_started =
      new (mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
                -1, 0)) std::atomic<bool>(false);
  std::vector<std::string> collected;
  WorkerPool pool(
      {.workers = 2,
       .patience = absl::Hours(1),
       .stop = [&] { return last_started->load(); }},
      [&](const std::string& job, const ProgressCallback& progress) {
        progress(1);
        if (job == "5") *last_started = true;
        while (job == "0" || job == "5") pause();
        return job;
      });
  for (int job = 0; job < 6; ++job)
    ASSERT_TRUE(pool.Submit(std::to_string(job)).ok());
  for (int job = 0; job < 6; ++job) {
    const WorkerPool::Result result = pool.Next();
    EXPECT_FALSE(result.failure.has_value());
    if (result.bytes) collected.push_back(*result.bytes);
  }
  EXPECT_THAT(collected, testing::ElementsAre("1", "3"));
}

// A user's test, which fails on purpose. Only the next one runs it.
TEST(Interruption, DISABLED_UsersTest) {
  EXPECT_TRUE(
      Survives(WidgetScenario(), ForWidgets(Racy),
               {.seeds = kEndless, .on_progress = [](const Report& now) {
                  if (!now.failures.empty()) raise(SIGTERM);
                }}));
}

void ExecuteUsersTest(std::string outputs) {
  outputs.insert(0, "TEST_UNDECLARED_OUTPUTS_DIR=");
  char* variables[] = {outputs.data(), nullptr};
  dup2(STDERR_FILENO, STDOUT_FILENO);
  execle("/proc/self/exe", "test", "--gtest_filter=*UsersTest",
         "--gtest_also_run_disabled_tests", nullptr, variables);
}

TEST(Interruption, SigtermEndsATestProgramOnceItHasToldAndSaved) {
  const std::string outputs = testing::TempDir() + "/interrupted";
  fs::remove_all(outputs);
  EXPECT_EXIT(ExecuteUsersTest(outputs), testing::KilledBySignal(SIGTERM),
              "FOUND .*interrupted by SIGTERM");
  EXPECT_TRUE(fs::exists(fs::directory_iterator(outputs)->path() / "HEAD"));
}

}  // namespace
}  // namespace reckon::sim
