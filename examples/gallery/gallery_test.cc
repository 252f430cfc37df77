#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "examples/gallery/pairs.h"
#include "sim/search/report.h"
#include "sim/search/saved_logs.h"
#include "sim/testing.h"

namespace reckon::sim::gallery {
namespace {

using ::testing::HasSubstr;

// RECKON_SEEDS sets another number.
constexpr uint64_t kSeedsForFixed = 150;

Scenario ScenarioOf(const Pair& pair) {
  return LoadScenario(
             absl::StrCat("examples/gallery/scenarios/", pair.name, ".yaml"))
      .value();
}

std::string Contents(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

// What the gallery's binary prints.
std::string RunGallery(const std::string& arguments) {
  const std::string output = ::testing::TempDir() + "/output";
  const int status =
      std::system(absl::StrCat("examples/gallery/gallery ", arguments, " >",
                               ShellWord(output))
                      .c_str());
  EXPECT_EQ(WEXITSTATUS(status), 1) << "a finding gives status 1";
  return Contents(output);
}

class GalleryTest : public ::testing::TestWithParam<Pair> {};

TEST_P(GalleryTest, TheBugIsFoundAndReplays) {
  const Pair& pair = GetParam();
  Scenario scenario = ScenarioOf(pair);
  // Only this one leaves no mark that a general check could see.
  if (pair.make != FailedReadAsEmpty) scenario.invariants.clear();
  absl::StatusOr<Report> report = Search(
      scenario, pair.make(false), {.seeds = 1000, .stop_at_first = true});
  ASSERT_TRUE(report.ok()) << report.status();
  ASSERT_EQ(report->failures.size(), 1) << ReportText(*report);
  const Failure& failure = report->failures[0];

  std::vector<absl::string_view> kinds;
  for (const Choice& choice : failure.choices) {
    kinds.push_back(ChoiceKindName(choice.kind));
  }
  // The page's row, around its words for the mechanism.
  const std::string page = Contents("docs/gallery.md");
  const std::string& name = failure.finding.name;
  const std::string check =
      name.substr(0, name.find('/', name.starts_with("LINT/") ? 5 : 0));
  const size_t row = page.find(absl::StrCat("| `", pair.name, "` |"));
  ASSERT_NE(row, page.npos);
  EXPECT_THAT(
      page.substr(row, page.find('\n', row) - row),
      ::testing::EndsWith(absl::StrCat(
          "| `", check, "` | ", scenario.waivers.size(), " | ",
          report->schedules, " | ", kinds.size(), kinds.empty() ? "" : ": ",
          absl::StrJoin(kinds, ", "), " |")));
  EXPECT_TRUE(failure.reproduced);
  EXPECT_THAT(failure.finding.name, ::testing::StartsWith(pair.check));

  ASSERT_TRUE(SaveLogs(*report, ::testing::TempDir(), pair.name).ok());
  EXPECT_THAT(RunGallery(absl::StrCat("replay ", ShellWord(failure.log_path),
                                      " --controllers ", pair.name, "/buggy")),
              HasSubstr("events are as in the log"));
  const Replayed guided =
      ReplayLog(failure.log, scenario, pair.make(false), {.guided = true})
          .value();
  EXPECT_THAT(guided.unfired, ::testing::IsEmpty());
  EXPECT_EQ(guided.findings.at(0).name, name);
  EXPECT_TRUE(SurvivesReplay(failure.log_path, pair.make(true)));
}

TEST_P(GalleryTest, TheFixRaisesNoFinding) {
  const Scenario scenario = ScenarioOf(GetParam());
  const Controllers fixed = GetParam().make(true);
  EXPECT_TRUE(Survives(scenario, fixed, {.seeds = kSeedsForFixed}));
  // Late seeds are the random ones.
  EXPECT_TRUE(Survives(scenario, fixed,
                       {.first_seed = 1'000'000, .seeds = kSeedsForFixed}));
}

INSTANTIATE_TEST_SUITE_P(Pairs, GalleryTest, ::testing::ValuesIn(kPairs),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace reckon::sim::gallery
