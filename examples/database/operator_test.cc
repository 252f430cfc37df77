#include "examples/database/operator.h"

#include <gmock/gmock.h>

#include "log/open_log.h"
#include "sim/search/report.h"
#include "sim/search/saved_logs.h"
#include "sim/testing.h"

namespace reckon::sim {
namespace {

constexpr char kScenario[] = "examples/database/scenario.yaml";

TEST(Database, TheFixedOperatorSurvives) {
  EXPECT_TRUE(Survives(LoadScenario(kScenario),
                       Controllers(database::SetUpFixedOperator),
                       {.seeds = 100}));
}

TEST(Database, ThePlainOrderHidesTheRace) {
  EXPECT_TRUE(Survives(LoadScenario(kScenario),
                       Controllers(database::SetUpRacyOperator), {.seeds = 1}));
}

TEST(Database, TheRaceIsFoundAndItsLogIsARegressionTest) {
  const Controllers racy(database::SetUpRacyOperator);
  absl::StatusOr<Report> report =
      Search(*LoadScenario(kScenario), racy, {.stop_at_first = true});
  ASSERT_TRUE(report.ok()) << report.status();
  ASSERT_EQ(report->failures.size(), 1);
  const Failure& failure = report->failures[0];
  EXPECT_EQ(failure.finding.name, "END/jobs.batch/extra");
  EXPECT_THAT(failure.story, ::testing::HasSubstr("STALE"));

  ASSERT_TRUE(SaveLogs(*report, ::testing::TempDir(), "race").ok());
  // The log keeps the run that it was compared with.
  const auto fault_free = OpenFaultFree(failure.log_path).value();
  ASSERT_NE(fault_free, nullptr);
  const Recording plain = ReadRecording(*fault_free).value();
  EXPECT_TRUE(plain.plan.choices.empty() && plain.findings.empty());
  EXPECT_FALSE(SurvivesReplay(failure.log_path, racy));
  EXPECT_TRUE(SurvivesReplay(failure.log_path,
                             Controllers(database::SetUpFixedOperator)));
}

}  // namespace
}  // namespace reckon::sim
