#include "sim/testing.h"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <map>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "log/files/stop_signals.h"
#include "log/open_log.h"
#include "sim/search/interruption.h"
#include "sim/search/options.h"
#include "sim/search/report.h"
#include "sim/search/report_files.h"
#include "sim/search/saved_logs.h"

namespace reckon::sim {
namespace {

using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;

std::string TestName() {
  const ::testing::TestInfo* test =
      ::testing::UnitTest::GetInstance()->current_test_info();
  return test == nullptr
             ? "*"
             : absl::StrCat(test->test_suite_name(), ".", test->name());
}

// Another for each call, since a test may search more than once.
std::string NameOfSearch() {
  static auto& counts = *new std::map<std::string, int>;
  const int count = ++counts[TestName()];
  return absl::StrCat(program_invocation_short_name, " ", TestName(),
                      count == 1 ? "" : absl::StrCat(" #", count));
}

std::string HowToReplayTest(const Failure& failure) {
  const std::string target = Variable("TEST_TARGET");
  const std::string filter = ShellWord(TestName());
  const std::string command =
      target.empty()
          ? absl::StrCat("RECKON_SEED=", failure.seed, " ",
                         ShellWord(program_invocation_name),
                         " --gtest_filter=", filter)
          : absl::StrCat("bazel test ", target, " --test_filter=", filter,
                         " --test_env=RECKON_SEED=", failure.seed);
  std::string log = failure.log_path;
  if (!target.empty()) {
    // Bazel moves the outputs once the test ends.
    std::string path(absl::StripPrefix(target, "//"));
    std::replace(path.begin(), path.end(), ':', '/');
    log = absl::StrCat(log.substr(log.rfind('/') + 1), " in bazel-testlogs/",
                       path, "/test.outputs");
  }
  return absl::StrCat("replay: ", command, "\nlog:    ", log, "\n");
}

// A replay of the log's own scenario if `scenario` is null.
absl::StatusOr<AssertionResult> ReplayFile(const std::string& path,
                                           const Scenario* scenario,
                                           const Driver& driver,
                                           const ReplayOptions& options) {
  RECKON_ASSIGN_OR_RETURN(const std::unique_ptr<EventLog> log,
                          OpenLogReadOnly(path));
  RECKON_ASSIGN_OR_RETURN(const Recording recording, ReadRecording(*log));
  RECKON_ASSIGN_OR_RETURN(
      const Replayed replayed,
      ReplayLog(*log, scenario ? *scenario : recording.scenario, driver,
                options));
  const std::string text = ReplayText(replayed, options);
  if (!replayed.divergence.empty() || replayed.fails()) {
    return AssertionFailure() << "\n" << text;
  }
  std::cout << text;
  return AssertionSuccess() << "\n" << text;
}

absl::StatusOr<AssertionResult> ReplayAsAsked(const ReplayVariables& asked,
                                              const Scenario& scenario,
                                              const Driver& driver) {
  ReplayOptions options = {.guided = asked.guided, .stop_at = asked.stop_at};
  if (asked.trap) options.on_stop = [] { std::raise(SIGTRAP); };
  return ReplayFile(asked.log, &scenario, driver, options);
}

// Lets a signal end the program only once GoogleTest has printed the findings.
class SignalAtTestEnd final : public ::testing::EmptyTestEventListener {
 public:
  explicit SignalAtTestEnd(std::unique_ptr<StopSignals> signals)
      : signals_(std::move(signals)) {}

  void OnTestEnd(const ::testing::TestInfo&) override {
    std::fflush(nullptr);
    signals_->Redeliver();
  }

 private:
  std::unique_ptr<StopSignals> signals_;
};

absl::StatusOr<AssertionResult> SearchAsAsked(const Scenario& scenario,
                                              const Driver& driver,
                                              SearchOptions options) {
  RECKON_RETURN_IF_ERROR(ReadSearchVariables(options));
  if (!options.interruption) options.interruption = Interruption;
  if (!options.on_progress) options.on_progress = TerminalProgress();
  RECKON_ASSIGN_OR_RETURN(Report report, Search(scenario, driver, options));
  options.on_progress = nullptr;
  const std::string outputs = Variable("TEST_UNDECLARED_OUTPUTS_DIR");
  absl::Status saved = SaveLogs(
      report, outputs.empty() ? ::testing::TempDir() : outputs, TestName());
  const Value json = ReportJson(report, HowToReplayTest);
  saved.Update(SaveReportOfTest(json, NameOfSearch()));
  const std::string text =
      absl::StrCat(TextOfReportJson(json), saved.message());
  if (!report.passed()) return AssertionFailure() << "\n" << text;
  std::cout << text;
  return AssertionSuccess() << "\n" << text;
}

AssertionResult OrFailure(const absl::StatusOr<AssertionResult>& result) {
  if (result.ok()) return *result;
  return AssertionFailure() << result.status().message();
}

}  // namespace

AssertionResult Survives(const absl::StatusOr<Scenario>& scenario,
                         const Driver& driver, SearchOptions options) {
  if (!scenario.ok()) return OrFailure(scenario.status());
  const absl::StatusOr<ReplayVariables> replay = ReadReplayVariables();
  if (!replay.ok()) return OrFailure(replay.status());
  if (!replay->log.empty()) {
    return OrFailure(ReplayAsAsked(*replay, *scenario, driver));
  }
  auto signals = std::make_unique<StopSignals>();
  AssertionResult result =
      OrFailure(SearchAsAsked(*scenario, driver, std::move(options)));
  if (StopSignals::Received() != 0) {
    ::testing::UnitTest::GetInstance()->listeners().Append(
        new SignalAtTestEnd(std::move(signals)));
  }
  return result;
}

AssertionResult SurvivesReplay(const std::string& log_path,
                               const Driver& driver) {
  return OrFailure(ReplayFile(log_path, nullptr, driver, {.guided = true}));
}

AssertionResult SurvivesReplay(const std::string& log_path,
                               const Scenario& scenario, const Driver& driver) {
  return OrFailure(ReplayFile(log_path, &scenario, driver, {.guided = true}));
}

}  // namespace reckon::sim
