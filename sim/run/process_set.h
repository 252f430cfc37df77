// The processes of a run: starting, crashing and restarting them, and calling
// their webhooks.

#ifndef RECKON_SIM_RUN_PROCESS_SET_H_
#define RECKON_SIM_RUN_PROCESS_SET_H_

#include <list>
#include <map>
#include <string>
#include <vector>

#include "sim/run/process_link.h"

namespace reckon::sim {

class ProcessSet final : private WebhookCaller {
 public:
  struct Start {
    Action action;
    Program program;
  };

  ProcessSet(World& world, const Driver& driver);
  ~ProcessSet() override { world_.set_webhooks(nullptr); }

  std::list<ProcessLink>& links() { return links_; }
  const std::list<ProcessLink>& links() const { return links_; }
  // The programs that wait to start, by name.
  std::map<std::string, Start>& starts() { return starts_; }
  FaultState& FaultsOf(const std::string& program) { return faults_[program]; }

  // Lets the program start, as an action.
  void QueueStart(const Program& program);
  // Starts one that is queued.
  void Launch(const std::string& name);
  // Ends the process. Its program restarts, unless another replica leads.
  void Crash(const ProcessLink& link);
  // Does that to the processes that have exited.
  void RemoveExited();
  // Ends every process, and lets each program start again.
  void RestartAll();
  void Shutdown() { links_.clear(); }

  // When a fault that takes time next moves on, if any is under way.
  std::optional<absl::Time> NextAlarm();
  // Acts on those that are due, and says whether any was.
  bool FireAlarms();
  // The user is about to act, so every CRD is there.
  void EndDiscoveryFaults();

  // See ProcessLink::NoteDisturbance.
  void NoteDisturbance();
  bool IsReconciling() const;
  // Null if every process can tell when its timers are due.
  ProcessLink* WithHiddenTimers();

  // Whether each process that caches the object's kind has heard that a
  // controller made it.
  bool AllKnowOf(const ObjectKey& key) const;

 private:
  absl::StatusOr<Value> Call(const WebhookCall& call) override;
  // Starts the process if need be.
  ProcessLink& ProcessOf(const Program& program);

  void ExpireLeases(uint64_t instance);

  World& world_;
  const Driver& driver_;
  const std::vector<Program> programs_;
  std::map<std::string, FaultState> faults_;
  std::map<std::string, Start> starts_;
  std::list<ProcessLink> links_;
  // Of the faults that had not ended when FireAlarms last looked.
  std::optional<absl::Time> alarm_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_PROCESS_SET_H_
