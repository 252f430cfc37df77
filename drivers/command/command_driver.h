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
  // For a run that confirms a finding.
  CommandTiming Longer() const;

  // Without traffic or a running thread, after which the next action comes.
  absl::Duration idle = absl::Milliseconds(10);
  // Without a change, after which the system has settled.
  absl::Duration quiet = absl::Seconds(1);
  // The same, while a failed request or a lost watch has not been tried again.
  absl::Duration backoff = absl::Seconds(10);
  // To make a first request, and to become idle.
  absl::Duration patience = absl::Minutes(1);
  // Replaces `quiet` in a run that confirms a finding. Zero for the default.
  absl::Duration confirm;
};

// Its one program is named "controller".
class CommandDriver final : public sim::Driver {
 public:
  CommandDriver(std::vector<std::string> command, CommandTiming timing)
      : command_(std::move(command)), timing_(timing) {}

  std::vector<sim::Program> programs() const override {
    return {{.name = "controller"}};
  }
  // All but those that need access to the inside of a process.
  bool Handles(sim::ChoiceKind kind) const override {
    return kind != sim::ChoiceKind::kShuffle &&
           kind != sim::ChoiceKind::kDepose;
  }
  bool real_time() const override { return true; }
  std::unique_ptr<sim::Process> Start(const sim::Program& program,
                                      sim::Wire& wire) const override;

 private:
  std::vector<std::string> command_;
  CommandTiming timing_;
  // How many of its processes exist: two during a rollout.
  mutable int replicas_ = 0;
};

}  // namespace reckon

#endif  // RECKON_DRIVERS_COMMAND_COMMAND_DRIVER_H_
