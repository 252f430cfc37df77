// The simulator's end of the wire to one process, from its start to its end.

#ifndef RECKON_SIM_RUN_PROCESS_LINK_H_
#define RECKON_SIM_RUN_PROCESS_LINK_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "sim/driver.h"
#include "sim/run/action.h"
#include "sim/run/fault_state.h"
#include "sim/run/process_log.h"
#include "sim/run/watches.h"
#include "sim/run/world.h"

namespace reckon::sim {

class ProcessLink final : private Wire {
 public:
  // A request, the start of a reconcile, or a call to an outside service, which
  // waits for the scheduler.
  struct ParkedCall {
    Action action;
    Request request;
    ObjectKey key;
    absl::Duration watch_timeout = absl::InfiniteDuration();
    std::optional<OutsideCall> outside;
    bool served = false;
    bool optional = false;
    std::optional<Breakage> breakage;
  };

  // Starts the process.
  ProcessLink(World& world, const Driver& driver, Program program,
              FaultState& faults);
  // Crashes it.
  ~ProcessLink() override;

  const Program& program() const { return program_; }
  const ProcessLog& log() const { return log_; }
  bool exited() const { return exited_; }
  bool deposed() const { return log_.deposed(); }
  // Whether it is on its way out, so that no more faults strike it.
  bool leaving() const {
    return deposed() || replaced_ || kill_at_.has_value();
  }
  // Whether another replica has taken its place, so that it is not restarted.
  bool replaced() const { return deposed() || replaced_; }
  FaultState& faults() { return faults_; }
  std::map<CallId, ParkedCall>& calls() { return calls_; }
  Watches& watches() { return watches_; }
  const Watches& watches() const { return watches_; }
  // A fault or a delay has struck the run, which excuses giving up.
  void NoteDisturbance() { disturbed_ = true; }

  // What the server answers to a parked call. Each is served once at most.
  Response Serve(CallId id);
  void Answer(CallId id, const Response& response);

  // Hands over a stream's next event.
  void Deliver(CallId id);
  // Ends a stream and loses its pending events: with 410 if `expired`.
  void CloseStream(CallId id, bool expired);

  std::optional<absl::Time> NextTimer() const;
  // Also ends the watches whose timeouts have come.
  void FireTimers();
  std::optional<absl::Duration> Quiet(absl::Time since) const;
  // See Process::Sleep.
  bool HidesTimers() const { return process_ && process_->HidesTimers(); }
  void Sleep(absl::Time limit, absl::FunctionRef<void(absl::Time)> on_wake);
  // Calls a webhook of this process, and serves at once what it asks meanwhile.
  absl::StatusOr<Value> Review(const WebhookCall& call);
  void Resync();
  void Depose();
  // Sends SIGTERM, and kills it once its grace period has passed.
  void Terminate();
  // A rollout has started another replica, and will end this one.
  void Replace();
  // When either of those is next due, if one is.
  std::optional<absl::Time> NextAlarm() const {
    return kill_at_ ? kill_at_ : terminate_at_;
  }
  // Acts on it if it has come, and says whether it had.
  bool FireAlarm();

 private:
  absl::Time Now() override { return world_.now(); }
  std::shared_ptr<const Catalog> Discover() override;
  std::shared_ptr<const Catalog> AllKinds() override;
  bool FailsDiscovery() override;
  bool DiscoveryIsFaulty() override {
    return world_.now() < faults_.discovery_until;
  }
  bool WaitsLonger() override { return world_.options().waits_longer; }
  void NoteStack(absl::string_view stack) override { log_.set_stack(stack); }
  CallId Send(Request request) override;
  CallId SendWatch(Request request, absl::Duration timeout) override;
  void MarkOptional(CallId id) override { calls_.at(id).optional = true; }
  void EndWatch(CallId id) override;
  CallId CallOutside(OutsideCall call) override;
  CallId AwaitTurn(absl::string_view actor, const ObjectKey& key) override;
  std::optional<uint64_t> ShuffleSeed() override;
  uint64_t BeginReconcile(absl::string_view actor, const ObjectKey& key,
                          const std::vector<Wake>& wakes) override {
    return log_.BeginReconcile(actor, key, wakes);
  }
  void EndReconcile(uint64_t reconcile,
                    const ReconcileOutcome& outcome) override {
    log_.EndReconcile(reconcile, outcome);
  }
  void NoteCachedRead(const Request& request, uint64_t count,
                      std::optional<uint64_t> heard) override {
    log_.CachedRead(request, count, heard);
  }
  void NoteOutsideResult(const OutsideCall& call,
                         absl::string_view result) override {
    log_.OutsideResult(call, result);
  }
  void NoteOutsideResources(absl::string_view service, const Value& resources,
                            const Caller* caller) override;
  void NoteOutput(absl::string_view line) override { log_.Output(line); }
  void Fail(const absl::Status& error) override { world_.Note(error); }
  void Reviewed(CallId call, absl::StatusOr<Value> review) override;
  void Exit() override { Exit(""); }
  void GiveUp(absl::string_view error) override;
  void Panic(const Caller& caller, absl::string_view message) override {
    log_.Panic(caller, {}, message);
  }

  // Every call into the process goes through here. `caller` and `key` are
  // blamed if it is fatal.
  void Enter(const Caller& caller, const ObjectKey& key,
             absl::FunctionRef<void()> turn);
  void Enter(absl::FunctionRef<void()> turn);
  CallId Park(Action::Type type, ActionId id, Request request, ObjectKey key);
  void Exit(absl::string_view message);

  World& world_;
  const Program program_;
  FaultState& faults_;
  const bool real_time_;
  std::map<CallId, ParkedCall> calls_;
  Watches watches_;
  ProcessLog log_;
  std::map<CallId, absl::StatusOr<Value>> reviews_;
  std::optional<absl::Time> terminate_at_;
  std::optional<absl::Time> kill_at_;
  // While the process takes in SIGTERM.
  bool signalled_ = false;
  bool replaced_ = false;
  bool exited_ = false;
  bool disturbed_ = false;
  std::unique_ptr<Process> process_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_PROCESS_LINK_H_
