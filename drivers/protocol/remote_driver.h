// Runs controllers that live in another process, by docs/driver-protocol.md.

#ifndef RECKON_DRIVERS_PROTOCOL_REMOTE_DRIVER_H_
#define RECKON_DRIVERS_PROTOCOL_REMOTE_DRIVER_H_

#include <memory>
#include <set>
#include <vector>

#include "drivers/protocol/remote_workers.h"
#include "sim/driver.h"

namespace reckon {

class RemoteDriver final : public sim::Driver {
 public:
  // `handled` are the faults that need its help, and get it.
  RemoteDriver(RemoteWorkers& workers, std::vector<sim::Program> programs,
               bool hidden_timers, std::set<sim::ChoiceKind> handled);
  ~RemoteDriver() override;

  // The reconcile that is starting now must stop in the driver's debugger.
  void Break();

  std::vector<sim::Program> programs() const override { return programs_; }
  std::unique_ptr<sim::Process> Start(const sim::Program& program,
                                      sim::Wire& wire) const override;
  bool Handles(sim::ChoiceKind kind) const override {
    return Driver::Handles(kind) || handled_.contains(kind);
  }
  bool Forks() const override { return false; }
  void BeginRun(uint64_t seed, absl::Time now) const override;
  absl::Status EndRun() const override;

 private:
  class Conversation;
  class RemoteProcess;

  std::vector<sim::Program> programs_;
  std::set<sim::ChoiceKind> handled_;
  std::unique_ptr<Conversation> conversation_;
};

}  // namespace reckon

#endif  // RECKON_DRIVERS_PROTOCOL_REMOTE_DRIVER_H_
