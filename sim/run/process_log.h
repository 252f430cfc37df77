// Logs what one process tells of itself: its reconciles, cached reads, calls to
// outside services, output and end.

#ifndef RECKON_SIM_RUN_PROCESS_LOG_H_
#define RECKON_SIM_RUN_PROCESS_LOG_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "sim/driver.h"
#include "sim/run/watches.h"
#include "sim/run/world.h"

namespace reckon::sim {

class ProcessLog {
 public:
  // Logs the start. All three must outlive this.
  ProcessLog(World& world, const Program& program, const Watches& watches);

  // The process itself, outside any reconcile.
  Caller self() const { return Identified({.actor = program_.name}); }
  // With its origin filled in.
  Caller Identified(Caller caller) const;

  bool deposed() const { return deposed_; }
  void set_deposed() { deposed_ = true; }
  bool IsReconciling() const { return open_reconciles_ > 0; }

  uint64_t BeginReconcile(absl::string_view actor, const ObjectKey& key,
                          const std::vector<Wake>& wakes);
  void EndReconcile(uint64_t number, const ReconcileOutcome& outcome);
  void CachedRead(Request request, uint64_t count,
                  std::optional<uint64_t> heard);
  void OutsideResult(const OutsideCall& call, absl::string_view result);
  void Output(absl::string_view line);
  void Exit(absl::string_view message);
  void set_stack(absl::string_view stack) { stack_ = std::string(stack); }
  // Only a run's first panic is logged. `key` counts outside a reconcile.
  void Panic(const Caller& caller, ObjectKey key, absl::string_view message);

 private:
  bool ActsOnStaleView(uint64_t reconcile) const;

  World& world_;
  const Program& program_;
  const Watches& watches_;
  const uint64_t instance_;
  std::string stack_;
  bool deposed_ = false;
  int open_reconciles_ = 0;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_PROCESS_LOG_H_
