#include "cli/commands/drive.h"

#include <iostream>

#include "cli/commit.h"
#include "drivers/protocol/session.h"
#include "log/files/stop_signals.h"

namespace reckon {

Command DriveCommand() {
  return {
      .name = "drive",
      .summary =
          "Run the simulator for a Go or Python test, over standard input and "
          "output",
      .examples = {"# Test libraries start it: see docs/driver-protocol.md.",
                   "reckon drive"},
      .run = [](const Arguments&) -> absl::StatusOr<Exit> {
        // A driver forwards signals, and waits for the report.
        const StopSignals signals(StopSignals::Repeat::kIsIgnored);
        std::ios::sync_with_stdio(false);
        return ServeDriver(std::cin, std::cout, BuildCommit()) ? Exit::kSuccess
                                                               : Exit::kRefused;
      },
  };
}

}  // namespace reckon
