// The part of report.h that shows a search's progress.

#include <unistd.h>

#include <cstdio>
#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "sim/search/report.h"

namespace reckon::sim {
namespace {

class ProgressLine {
 public:
  ~ProgressLine() { std::fputs("\r\033[K", stderr); }

  void Show(const Report& report) {
    const absl::Time now = absl::Now();
    if (now - shown_ < absl::Milliseconds(100)) return;
    shown_ = now;
    std::fputs(absl::StrCat("\r\033[Kschedules: ", report.schedules,
                            ", failures: ", report.failures.size())
                   .c_str(),
               stderr);
  }

 private:
  absl::Time shown_ = absl::InfinitePast();
};

}  // namespace

std::function<void(const Report&)> TerminalProgress() {
  if (isatty(STDERR_FILENO) == 0) return nullptr;
  return [line = std::make_shared<ProgressLine>()](const Report& report) {
    line->Show(report);
  };
}

}  // namespace reckon::sim
