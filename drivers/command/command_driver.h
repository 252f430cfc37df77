// Puts any program that reads a kubeconfig under the simulator.

#ifndef RECKON_DRIVERS_COMMAND_COMMAND_DRIVER_H_
#define RECKON_DRIVERS_COMMAND_COMMAND_DRIVER_H_

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "sim/driver.h"

namespace reckon {

// All in real time. docs/explore.md explains them.
struct CommandTiming {
  // Without traffic or a running thread, after which the next action comes.
  absl::Duration idle = absl::Milliseconds(10);
  // Without a change, after which the system has settled.
  absl::Duration quiet = absl::Seconds(1);
  // The same, while a failed request or a lost watch has not been tried again.
  absl::Duration backoff = absl::Seconds(10);
  // To make a first request, and to become idle.
  absl::Duration patience = absl::Minutes(1);
};

// Its one program is named "controller".
class CommandDriver final : public sim::Driver {
 public:
  CommandDriver(std::vector<std::string> command, CommandTiming timing)
      : command_(std::move(command)), timing_(timing) {}

  std::vector<sim::Program> programs() const override {
    return {{.name = "controller"}};
  }
  // Not those that must reach inside a process.
  bool Handles(sim::ChoiceKind kind) const override {
    return kind != sim::ChoiceKind::kShuffle &&
           kind != sim::ChoiceKind::kDepose &&
           kind != sim::ChoiceKind::kOverlap && Driver::Handles(kind);
  }
  bool real_time() const override { return true; }
  std::unique_ptr<sim::Process> Start(const sim::Program& program,
                                      sim::Wire& wire) const override;

 private:
  std::vector<std::string> command_;
  CommandTiming timing_;
};

}  // namespace reckon

#endif  // RECKON_DRIVERS_COMMAND_COMMAND_DRIVER_H_
