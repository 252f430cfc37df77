// --port, for the commands that listen.

#ifndef RECKON_CLI_ARGUMENTS_PORT_FLAG_H_
#define RECKON_CLI_ARGUMENTS_PORT_FLAG_H_

#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "cli/arguments/command.h"

namespace reckon {

inline Parameter PortParameter() {
  return {"--port", "The port to listen on (default: a free one)", "N"};
}

// 0 for a free one.
inline absl::StatusOr<int> PortOf(const Arguments& arguments) {
  int port = 0;
  if (!absl::SimpleAtoi(arguments.Get("--port", "0"), &port) || port < 0 ||
      port > 65535) {
    return UsageError("--port must be a number from 0 to 65535");
  }
  return port;
}

}  // namespace reckon

#endif  // RECKON_CLI_ARGUMENTS_PORT_FLAG_H_
