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
#include "sim/run/chooser.h"
#include "sim/run/watches.h"
#include "sim/run/world.h"

namespace reckon::sim {

// What faults have done to a program, which outlasts its processes.
struct Afflictions {
  bool shuffled = false;
  OldViews old_views;
};

class Life final : private Wire {
 public:
  // A parked request, a turn, or a call to an outside service.
  struct Call {
    Action action;
    Request request;
    ObjectKey key;
    absl::Duration watch_timeout = absl::InfiniteDuration();
    std::optional<OutsideCall> outside;
    bool served = false;
  };

  // Starts the process.
  Life(World& world, const Driver& driver, Program program,
       Afflictions& afflictions);
  // Crashes it.
  ~Life() override;

  uint64_t id() const { return id_; }
  const Program& program() const { return program_; }
  bool exited() const { return exited_; }
  bool deposed() const { return deposed_; }
  std::map<CallId, Call>& calls() { return calls_; }
  Watches& watches() { return watches_; }
  const Watches& watches() const { return watches_; }
  bool IsReconciling() const { return open_reconciles_ > 0; }
  // A fault or a delay has struck the run, which excuses giving up.
  void NoteDisturbance() { disturbed_ = true; }

  // What the server answers to a parked call.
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

 private:
  absl::Time Now() override { return world_.now(); }
  std::shared_ptr<const Catalog> Discover() override;
  CallId Send(Request request) override;
  CallId SendWatch(Request request, absl::Duration timeout) override;
  void EndWatch(CallId watch) override { watches_.streams().erase(watch); }
  CallId CallOutside(OutsideCall call) override;
  CallId AwaitTurn(absl::string_view actor, const ObjectKey& key) override;
  std::optional<uint64_t> ShuffleSeed() override;
  uint64_t BeginReconcile(absl::string_view actor, const ObjectKey& key,
                          const std::vector<Wake>& wakes) override;
  void EndReconcile(uint64_t reconcile,
                    const ReconcileOutcome& outcome) override;
  void NoteCachedRead(const Request& request, uint64_t count,
                      std::optional<uint64_t> heard) override;
  void NoteOutsideResult(const OutsideCall& call,
                         absl::string_view result) override;
  void NoteOutsideResources(absl::string_view service, const Value& resources,
                            const Caller* caller) override;
  void NoteOutput(absl::string_view line) override;
  void Fail(const absl::Status& error) override { world_.Note(error); }
  void Reviewed(CallId call, absl::StatusOr<Value> review) override;
  void Exit() override { Exit(""); }
  void GiveUp(absl::string_view error) override;
  void Panic(const Caller& caller, absl::string_view message) override;

  // Every call into the process goes through here.
  void Enter(const Caller& caller, const ObjectKey& key,
             absl::FunctionRef<void()> turn);
  void Panic(const Caller& caller, ObjectKey key, absl::string_view message);
  CallId Park(Action::Type type, absl::string_view verb, Request request,
              ObjectKey key);
  void Exit(absl::string_view message);
  Author AuthorOf(const Caller& caller) const;

  World& world_;
  const Program program_;
  Afflictions& afflictions_;
  const bool real_time_;
  const uint64_t id_;
  std::map<CallId, Call> calls_;
  Watches watches_;
  std::map<CallId, absl::StatusOr<Value>> reviews_;
  int open_reconciles_ = 0;
  bool exited_ = false;
  bool deposed_ = false;
  bool disturbed_ = false;
  std::unique_ptr<Process> process_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_PROCESS_LINK_H_
