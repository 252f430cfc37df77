#include "sim/search/worker_pool.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <string>
#include <vector>

namespace reckon::sim {
namespace {

TEST(WorkerPool, AWorkerThatDiesOrHangsCostsOnlyItsJob) {
  WorkerPool pool({.workers = 2, .patience = absl::Milliseconds(500)},
                  [](const std::string& job, const ProgressCallback& progress) {
                    if (job == "die") _exit(3);
                    if (job != "hang") return job + " done";
                    progress(1);
                    while (true) pause();
                  });
  const std::vector<std::string> jobs = {"a",    "die", "b", "c",
                                         "hang", "d",   "e"};
  for (const std::string& job : jobs) ASSERT_TRUE(pool.Submit(job).ok());
  std::vector<std::string> results;
  while (results.size() < jobs.size()) {
    const WorkerPool::Result result = pool.Next();
    results.push_back(result.failure ? result.failure->what
                                     : result.bytes.value_or(""));
  }
  EXPECT_THAT(results, testing::ElementsAre("a done", "exited with status 3",
                                            "b done", "c done", kNeverReturned,
                                            "d done", "e done"));
}

}  // namespace
}  // namespace reckon::sim
