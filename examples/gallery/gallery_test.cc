#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>
#include <map>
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

Scenario WithoutNeedlessInvariants(const Pair& pair) {
  Scenario scenario = ScenarioOf(pair);
  // Only this one leaves no mark that a general check could see.
  if (pair.make != FailedReadAsEmpty) scenario.invariants.clear();
  return scenario;
}

// Each controller first makes 100 sound writes, and in the end the user deletes
// what they made.
Scenario Buried(Scenario scenario) {
  const auto marked = [](const Value& object) {
    return WithAnnotation(object, kMarksNotes, "yes");
  };
  for (Value& object : scenario.objects) object = marked(object);
  for (int index = 0; index < 100; ++index) {
    scenario.objects.push_back(
        WithLabel(kConfigMap.New({"default", absl::StrCat("note-", index)}),
                  "note", "unmarked"));
  }
  scenario.sources.clear();
  std::map<std::string, Value> made;
  for (Step& step : scenario.steps) {
    const std::string name(NameOf(step.object));
    if (step.kind == Step::Kind::kApply)
      made[name] = step.object = marked(step.object);
    if (step.kind == Step::Kind::kDelete) made.erase(name);
  }
  for (const auto& [name, object] : made)
    scenario.steps.push_back(Step::Delete(object));
  return scenario;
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
class ScriptedTest : public GalleryTest {};
class DerivedTest : public GalleryTest {};

TEST_P(GalleryTest, TheBugIsFoundAndReplays) {
  const Pair& pair = GetParam();
  const Scenario scenario = WithoutNeedlessInvariants(pair);
  absl::StatusOr<Report> report =
      Search(scenario, pair.make(false),
             {.stop_at_first = true, .strict = pair.warns});
  ASSERT_TRUE(report.ok()) << report.status();
  ASSERT_FALSE(report->findings().empty()) << ReportText(*report);
  const Failure& failure = *report->findings()[0];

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
          "| `", check, "` | ", kLevelNames[failure.finding.level], " | ",
          failure.seed + 1, " | ", kinds.size(), kinds.empty() ? "" : ": ",
          absl::StrJoin(kinds, ", "), " |")));
  if (pair.variant != nullptr) {
    EXPECT_THAT(page.substr(row, page.find('\n', row) - row),
                HasSubstr(absl::StrCat("| `", pair.variant, "` |")));
  }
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

TEST_P(ScriptedTest, TheBugIsFoundBetweenSoundWritesAndADelete) {
  const Pair& pair = GetParam();
  Scenario scenario = Buried(WithoutNeedlessInvariants(pair));
  // What the fixed twin shows too, such as a leak after the added delete, is
  // not the bug.
  const auto waive = [&](const Failure& other) {
    scenario.waivers.insert(scenario.waivers.end(), other.waivers.begin(),
                            other.waivers.end());
  };
  const Report fixed = Search(scenario, pair.make(true), {.seeds = 1}).value();
  for (const Failure* each : fixed.findings()) waive(*each);
  const bool warns = pair.warns;
  for (int tries = 0; tries < 2; ++tries) {
    const Report report =
        Search(scenario, pair.make(false),
               {.seeds = 250, .stop_at_first = true, .strict = warns})
            .value();
    const std::vector<Failure>& found =
        warns ? report.warnings : report.failures;
    ASSERT_FALSE(found.empty()) << ReportText(report);
    // Another check may see the bug first. The fix must then cure that too.
    if (found[0].finding.name.starts_with(pair.check) ||
        !ReplayLog(found[0].log, scenario, pair.make(true), {.guided = true})
             .value()
             .recurs)
      return;
    waive(found[0]);
  }
  FAIL() << "every finding is one that the fixed twin has too";
}

TEST_P(DerivedTest, ItsVariantShowsTheBugAndPrintsAScenarioThatDoes) {
  const Pair& pair = GetParam();
  const Controllers buggy = pair.make(false);
  Scenario scenario = ScenarioOf(pair);
  ASSERT_EQ(scenario.steps.size(), 1);
  scenario.variants.emplace();
  EXPECT_TRUE(Survives(scenario, buggy, {.seeds = 100}));

  const SearchOptions options = {.stop_at_first = true, .strict = pair.warns};
  scenario.variants->insert(kVariantNames.Find(pair.variant).value());
  const Report report = Search(scenario, buggy, options).value();
  ASSERT_FALSE(report.findings().empty()) << ReportText(report);
  const Failure& found = *report.findings()[0];
  EXPECT_THAT(found.finding.name, ::testing::StartsWith(pair.check));

  const Scenario kept =
      ParseScenario(ScenarioYaml(found.scenario), "examples/gallery/scenarios")
          .value();
  const Report again = Search(kept, buggy, options).value();
  ASSERT_FALSE(again.findings().empty()) << ReportText(again);
  EXPECT_EQ(again.findings()[0]->finding.name, found.finding.name);
  EXPECT_TRUE(Survives(kept, pair.make(true), {.seeds = 100}));
}

TEST_P(GalleryTest, TheFixRaisesNoFailure) {
  const Scenario scenario = ScenarioOf(GetParam());
  const Controllers fixed = GetParam().make(true);
  EXPECT_TRUE(Survives(scenario, fixed, {.seeds = kSeedsForFixed}));
  // Late seeds are the random ones.
  EXPECT_TRUE(Survives(scenario, fixed,
                       {.first_seed = 1'000'000, .seeds = kSeedsForFixed}));
}

// Rare schedules, in which no controller could have done better.
TEST(Gallery, AFixSurvivesALateCreateAndAnEvictionInARollout) {
  Scenario late = ScenarioOf({"foreign_owner"});
  late.faults = {{ChoiceKind::kLateWrite, ChoiceKind::kEarlyStep}};
  EXPECT_TRUE(Survives(late, ForeignOwner(true), {.seeds = 300}));
  Scenario evicted = ScenarioOf({"health_gate"});
  evicted.faults = {{ChoiceKind::kCrash, ChoiceKind::kEvict}};
  EXPECT_TRUE(Survives(evicted, HealthGate(true), {.seeds = 300}));
}

constexpr auto kByName = [](const auto& info) { return info.param.name; };
INSTANTIATE_TEST_SUITE_P(Pairs, GalleryTest, ::testing::ValuesIn(kPairs),
                         kByName);
INSTANTIATE_TEST_SUITE_P(Pairs, ScriptedTest,
                         ::testing::ValuesIn(PairsThatNeedAVariant(false)),
                         kByName);
INSTANTIATE_TEST_SUITE_P(Pairs, DerivedTest,
                         ::testing::ValuesIn(PairsThatNeedAVariant(true)),
                         kByName);

}  // namespace
}  // namespace reckon::sim::gallery
