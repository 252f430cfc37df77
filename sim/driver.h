// The interface between the simulator and whatever runs the controllers.
//
// A process meets the world through requests, watch events and time, and brings
// its own caches and queues. Each call into a process returns once it is idle:
// all of its work then waits for an answer, an event or a timer.

#ifndef RECKON_SIM_DRIVER_H_
#define RECKON_SIM_DRIVER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "engine/request.h"
#include "engine/watch.h"
#include "engine/webhook_caller.h"
#include "model/object_key.h"
#include "sim/choice.h"

namespace reckon {
class Catalog;
}

namespace reckon::sim {

// Names a parked request or turn, and an open watch.
using CallId = uint64_t;

// One reason for a reconcile.
struct Wake {
  enum class Reason { kWatch, kList, kRequeue, kRetry, kResync };

  Reason reason = Reason::kWatch;
  ObjectKey key;       // The object that a watch or a list showed.
  uint64_t write = 0;  // WatchEvent::sequence.
};

struct ReconcileOutcome {
  std::string error;  // Empty on success.
  bool terminal = false;
  absl::Duration requeue_after;
};

// A call to a fake of a service outside the cluster. The fake is the driver's.
struct OutsideCall {
  Caller caller;
  std::string service;
  std::string name;  // "POST /buckets".
  bool writes = false;
};

// How a request's connection breaks. After a reset it may have been carried
// out.
enum class Breakage { kRefused, kReset };

// The simulator, as one process sees it. No call comes back into the process.
class Wire {
 public:
  virtual ~Wire() = default;

  virtual absl::Time Now() = 0;
  // The kinds that discovery lists, at once. Under a fault it may lack a CRD.
  virtual std::shared_ptr<const Catalog> Discover() = 0;
  // All the kinds, for a driver to decode requests by.
  virtual std::shared_ptr<const Catalog> AllKinds() = 0;
  // Asked for each request for a discovery document: whether it is to get 503.
  virtual bool FailsDiscovery() = 0;
  // Whether either fault is on, so that no cache may answer for discovery.
  virtual bool DiscoveryIsFaulty() = 0;
  // Whether this run is to confirm a finding, so that a driver which guesses
  // when its process has finished should wait longer.
  virtual bool WaitsLonger() = 0;
  // Parks a request until the scheduler answers it. The events of a watch
  // follow its answer, under the same ID.
  virtual CallId Send(Request request) = 0;
  // The same for a watch that the server is to end after `timeout`.
  virtual CallId SendWatch(Request request, absl::Duration timeout) = 0;
  // The process can do without the answer to this parked request, so it is no
  // failure if its roles do not allow it.
  virtual void MarkOptional(CallId call) = 0;
  // The process has closed a watch, and wants no more of its events.
  virtual void EndWatch(CallId watch) = 0;
  // Parks the start of a reconcile, so that the scheduler can let more events
  // into the queue first. The answer is empty. A driver need not use this.
  virtual CallId AwaitTurn(absl::string_view actor, const ObjectKey& key) = 0;
  // Parks a call until Process::AnswerOutside.
  virtual CallId CallOutside(OutsideCall call) = 0;
  // If set, a cached list must come in an order drawn from this seed.
  virtual std::optional<uint64_t> ShuffleSeed() = 0;

  // These only tell the log and the checks. Requests carry the number that
  // BeginReconcile gives, as Caller::reconcile.
  virtual uint64_t BeginReconcile(absl::string_view actor, const ObjectKey& key,
                                  const std::vector<Wake>& wakes) = 0;
  virtual void EndReconcile(uint64_t reconcile,
                            const ReconcileOutcome& outcome) = 0;
  // `heard` is the last resourceVersion that the cache got, which tells two
  // caches of one kind apart.
  virtual void NoteCachedRead(const Request& request, uint64_t count,
                              std::optional<uint64_t> heard = {}) = 0;
  // The fake has run. `result` is in words.
  virtual void NoteOutsideResult(const OutsideCall& call,
                                 absl::string_view result) = 0;
  // All that a fake now holds, as an object from each ID to its attributes.
  // What has changed is put down to `caller`, or to the service if it is null.
  virtual void NoteOutsideResources(absl::string_view service,
                                    const Value& resources,
                                    const Caller* caller) = 0;
  virtual void NoteOutput(absl::string_view line) = 0;

  // Answers Process::Review. NotFound says that there is no such webhook here.
  virtual void Reviewed(CallId call, absl::StatusOr<Value> review) = 0;

  // The process is over: on purpose, or by a fault in its own code. The
  // simulator destroys it once the current call returns.
  virtual void Exit() = 0;
  virtual void Panic(const Caller& caller, absl::string_view message) = 0;
  // Says where the next Panic happened: a line for each frame, innermost first.
  virtual void NoteStack(absl::string_view stack) = 0;
  // The process has ended with an error. That is an exit if a fault or a delay
  // may have caused it, since its Pod would be restarted, and else a panic.
  virtual void GiveUp(absl::string_view error) = 0;
  // The driver cannot go on, which ends the search with this error.
  virtual void Fail(const absl::Status& error) = 0;
};

// One instance of a program. Destroying it is a crash, and must not use the
// wire.
class Process {
 public:
  virtual ~Process() = default;

  virtual void Answer(CallId call, const Response& response) = 0;
  // The request gets no answer. A client with no connection to break gets
  // `stand_in`, a 503 that names the error.
  virtual void Break(CallId call, Breakage breakage, const Response& stand_in) {
    Answer(call, stand_in);
  }
  // An error event ends the watch.
  virtual void Deliver(CallId watch, const WatchEvent& event) = 0;
  // The objects of a streamed list and its closing bookmark, in one action.
  virtual void DeliverList(CallId watch, absl::Span<const WatchEvent> events) {
    for (const WatchEvent& event : events) Deliver(watch, event);
  }
  // The fake is to run if `perform`. Unless `failure` is 0, the caller then
  // gets that HTTP status in place of the fake's answer.
  virtual void AnswerOutside(CallId call, bool perform, int failure) {}
  // The connection of a watch was lost, or its timeout has come.
  virtual void DropWatch(CallId watch) = 0;

  virtual std::optional<absl::Time> NextTimer() const = 0;
  // Fires the timers that are due at Wire::Now.
  virtual void FireTimers() = 0;
  // A process that cannot foresee its timers is left to sleep, on a clock that
  // it shares with its driver's other processes, until one of them has
  // something to say or `limit` comes. It tells `on_wake` the time before it
  // uses the wire. Its NextTimer is due whenever that clock is behind.
  virtual bool HidesTimers() const { return false; }
  virtual void Sleep(absl::Time limit,
                     absl::FunctionRef<void(absl::Time)> on_wake) {
    on_wake(limit);
  }

  // Starts a call to a webhook, if the program serves them.
  virtual void Review(CallId, const WebhookCall&) {}
  // For a process whose timers are out of sight: how long after a change at
  // `since` it may still act. It replaces the scenario's quiet period.
  virtual std::optional<absl::Duration> Quiet(absl::Time since) const {
    return std::nullopt;
  }

  // Reconciles every object again, though nothing has changed.
  virtual void Resync() = 0;
  // The process has failed to renew its lease, and knows it.
  virtual void LoseLease() = 0;
  // SIGTERM. It should exit, and is killed if its grace period ends first.
  virtual void Terminate() {}
};

struct Program {
  std::string name;
  // Part of the test's surroundings, such as a model of an application: it
  // suffers no faults, and no check holds its writes against it.
  bool trusted = false;
  // It serves webhooks, and starts at the first call that it gets.
  bool webhooks = false;
  // The webhook calls that are its own: Services as "namespace/name", and the
  // hosts of URLs.
  std::vector<std::string> services;
  // The manifests that are its own, as Manifest::file has them.
  std::set<std::string> files;
};

class Driver {
 public:
  virtual ~Driver() = default;

  virtual std::vector<Program> programs() const = 0;
  // Whether its processes live apart from reckon's and by the wall clock. The
  // cluster's clock then keeps up with that, and no run repeats exactly.
  virtual bool real_time() const { return false; }
  // Whether its processes can meet this fault. These two need its help.
  virtual bool Handles(ChoiceKind kind) const {
    return kind != ChoiceKind::kSigterm && kind != ChoiceKind::kFailedDiscovery;
  }
  // Starts a program with nothing in its memory. `wire` outlives the process.
  virtual std::unique_ptr<Process> Start(const Program& program,
                                         Wire& wire) const = 0;

  // False if a fork of this process cannot run the programs, since they live
  // elsewhere. Such a driver looks out for hangs itself.
  virtual bool Forks() const { return true; }
  // Around each run. An error ends the search.
  virtual void BeginRun(uint64_t /*seed*/, absl::Time /*now*/) const {}
  virtual absl::Status EndRun() const { return absl::OkStatus(); }
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_DRIVER_H_
