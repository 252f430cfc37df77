// What a driver's first message asks to be run: see docs/driver-protocol.md.

#ifndef RECKON_DRIVERS_PROTOCOL_GREETING_H_
#define RECKON_DRIVERS_PROTOCOL_GREETING_H_

#include <vector>

#include "absl/status/statusor.h"
#include "drivers/protocol/channel.h"
#include "model/value.h"
#include "sim/driver.h"
#include "sim/scenario.h"

namespace reckon {

struct Setup {
  sim::Scenario scenario;
  std::vector<sim::Program> programs;  // At least one.
};

// Loads the scenario and the manifests that `greeting` names. `channel` leads
// to the driver that sent it.
absl::StatusOr<Setup> ReadGreeting(const Value& greeting, Channel& channel);

}  // namespace reckon

#endif  // RECKON_DRIVERS_PROTOCOL_GREETING_H_
