#include "sim/search/interruption.h"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>

#include "absl/strings/numbers.h"
#include "log/files/stop_signals.h"

namespace reckon::sim {
namespace {

using Clock = std::chrono::steady_clock;

// Early enough to explain and save the findings before Bazel ends the test.
Clock::time_point TestDeadline() {
  constexpr int kMostMarginSeconds = 30;
  int seconds = 0;
  if (!absl::SimpleAtoi(absl::NullSafeStringView(std::getenv("TEST_TIMEOUT")),
                        &seconds) ||
      seconds <= 0) {
    return Clock::time_point::max();
  }
  const std::chrono::milliseconds timeout = std::chrono::seconds(seconds);
  return Clock::now() + timeout -
         std::min<std::chrono::milliseconds>(
             timeout / 5, std::chrono::seconds(kMostMarginSeconds));
}

// Set as the process starts, which is when the timeout began to run.
const Clock::time_point kTestDeadline = TestDeadline();

}  // namespace

std::string Interruption() {
  switch (StopSignals::Received()) {
    case SIGINT:
      return "SIGINT";
    case SIGTERM:
      return "SIGTERM";
    case SIGHUP:
      return "SIGHUP";
    default:
      return Clock::now() < kTestDeadline ? "" : kTimeout;
  }
}

}  // namespace reckon::sim
