// The part of report.h that shows a search's progress.

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "model/base/printable.h"
#include "sim/search/report.h"

namespace reckon::sim {
namespace {

// Gives a line for each finding, once. It has no message: that may quote a run
// whose Secrets are known only once the finding has been run again.
class NewFindings {
 public:
  std::vector<std::string> Of(const Report& report) {
    std::vector<std::string> lines;
    for (const Failure* each : report.findings()) {
      const Finding& finding = each->finding;
      if (!told_.emplace(finding.name, finding.level).second) continue;
      lines.push_back(Printable(absl::StrCat("seed ", each->seed, " shows the ",
                                             kLevelNames[finding.level], " ",
                                             finding.name)));
    }
    return lines;
  }

 private:
  std::set<std::pair<std::string, Level>> told_;
};

class ProgressLine {
 public:
  ~ProgressLine() { std::fputs("\r\033[K", stderr); }

  void Show(const Report& report) {
    for (const std::string& line : findings_.Of(report))
      std::fputs(absl::StrCat("\r\033[K", line, "\n").c_str(), stderr);
    const absl::Time now = absl::Now();
    if (now - shown_ < absl::Milliseconds(100)) return;
    shown_ = now;
    std::fputs(absl::StrCat("\r\033[Kschedules: ", report.schedules,
                            ", failures: ", report.failures.size())
                   .c_str(),
               stderr);
  }

 private:
  NewFindings findings_;
  absl::Time shown_ = absl::InfinitePast();
};

}  // namespace

std::function<void(const Report&)> ProgressInLines(
    const SearchOptions& options,
    std::function<void(const std::string&)> show) {
  static constexpr absl::Duration kShortestPause = absl::Seconds(3);
  static constexpr absl::Duration kLongestPause = absl::Seconds(30);
  const std::string budget =
      options.time != absl::InfiniteDuration()
          ? ""
          : absl::StrCat(" of ",
                         options.shard.Size(options.first_seed, options.seeds));
  const absl::Time start = absl::Now();
  return [=, findings = NewFindings(),
          next = start + kShortestPause](const Report& report) mutable {
    for (const std::string& line : findings.Of(report)) show(line);
    const absl::Time now = absl::Now();
    if (now < next) return;
    next = now + std::clamp((now - start) / 10, kShortestPause, kLongestPause);
    show(absl::StrCat(
        absl::FormatDuration(absl::Trunc(now - start, absl::Seconds(1))), ": ",
        report.schedules, budget, " schedules, failures: ",
        report.failures.size(), ", warnings: ", report.warnings.size()));
  };
}

std::function<void(const Report&)> TerminalProgress() {
  if (isatty(STDERR_FILENO) == 0) return nullptr;
  return [line = std::make_shared<ProgressLine>()](const Report& report) {
    line->Show(report);
  };
}

}  // namespace reckon::sim
