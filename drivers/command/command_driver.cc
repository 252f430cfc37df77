#include "drivers/command/command_driver.h"

#include <algorithm>
#include <deque>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "drivers/command/child.h"
#include "drivers/command/hidden_timers.h"
#include "drivers/command/relay.h"
#include "log/files/stop_signals.h"
#include "model/base/check.h"

namespace reckon {
namespace {

// How often the command's threads and sockets are polled.
constexpr absl::Duration kPollInterval = absl::Milliseconds(2);
constexpr absl::Duration kIdlePollInterval = absl::Milliseconds(20);
// Threads are read one by one, so a single poll can miss work that passes from
// one to another.
constexpr int kIdlePollsNeeded = 3;
// The scheduler lets the quiet period pass in this many ticks.
constexpr int kTicks = 4;
// A request that comes during a tick waits for its end, and must not time out.
constexpr absl::Duration kLongestTick = absl::Seconds(2);

constexpr size_t kMaxLineBytes = 4 << 10;
constexpr size_t kMaxOutputBytes = 4 << 20;
constexpr size_t kLastLines = 15;

// Keys for HiddenTimers, beside those of RetryKey.
constexpr char kFirstRequest[] = "first request";
constexpr char kDiscovery[] = "discovery request";
constexpr char kLeaseWrite[] = "write of a Lease";

// The same for a request and its retries.
std::string RetryKey(const Request& request) {
  return IsRead(request.verb) ? request.resource
                              : absl::StrCat(request.resource, "/", request.ns,
                                             "/", request.name);
}

// Puts a process's output in the log, line by line, and keeps the end of it.
class OutputRecorder {
 public:
  explicit OutputRecorder(sim::Wire& wire) : wire_(wire) {}

  void Add(absl::string_view bytes) {
    for (const char byte : bytes) {
      if (byte != '\n' && byte != '\r') line_ += byte;
      if (byte == '\n' || line_.size() == kMaxLineBytes) EndLine();
    }
  }

  void EndLine() {
    // An event costs memory even if its line is short.
    constexpr size_t kEventBytes = 100;
    if (line_.empty()) return;
    if (bytes_ < kMaxOutputBytes) {
      wire_.NoteOutput(line_);
      bytes_ += line_.size() + kEventBytes;
      if (bytes_ >= kMaxOutputBytes) {
        wire_.NoteOutput("(reckon logs no more of this process's output)");
      }
    }
    if (last_.size() == kLastLines) last_.pop_front();
    last_.push_back(std::exchange(line_, {}));
  }

  // The last lines, as the end of an error message.
  std::string Last() const {
    return last_.empty() ? "; it printed nothing"
                         : "; its last output:\n" + absl::StrJoin(last_, "\n");
  }

 private:
  sim::Wire& wire_;
  std::string line_;
  size_t bytes_ = 0;
  std::deque<std::string> last_;
};

class CommandProcess final : public sim::Process {
 public:
  CommandProcess(std::string name, const CommandTiming& timing, sim::Wire& wire,
                 int& replicas)
      : name_(std::move(name)),
        timing_(timing),
        wire_(wire),
        replicas_(replicas),
        is_second_replica_(++replicas > 1),
        timers_(timing.quiet, timing.backoff),
        output_(wire),
        relay_(wire) {}
  ~CommandProcess() override { --replicas_; }

  absl::Status Start(const std::vector<std::string>& command) {
    RECKON_ASSIGN_OR_RETURN(const std::string kubeconfig, relay_.Listen());
    RECKON_ASSIGN_OR_RETURN(child_, Child::Start(command, kubeconfig));
    const absl::Time deadline = absl::Now() + timing_.patience;
    while (!relay_.contacted() && !IsOver() && absl::Now() < deadline) {
      Poll(kIdlePollInterval);
    }
    if (Interrupted()) return Cancelled();
    if (relay_.contacted() || (is_second_replica_ && child_->End())) {
      timers_.Expect(kFirstRequest, std::max(wire_.Now(), absl::Now()));
      AwaitIdle();
      return absl::OkStatus();
    }
    DrainOutput();
    return absl::InvalidArgumentError(absl::StrCat(
        "the command ", command.front(), " ",
        child_->End().value_or(
            absl::StrCat("ran for ", absl::FormatDuration(timing_.patience))),
        ", and never connected to the server in $KUBECONFIG", output_.Last()));
  }

  void Answer(sim::CallId call, const Response& response) override {
    const Request request = relay_.Answer(call, response);
    // A 404 may be for a CRD that is late.
    if (response.code == 429 || response.code >= 500 ||
        (response.code == 404 && wire_.DiscoveryIsFaulty())) {
      NoteFailure(request);
    } else if (!response.ok() && response.status().reason() == "Conflict") {
      timers_.Expect(RetryKey(request), wire_.Now());
    }
    AwaitIdle();
  }

  // The request has been read already, so it is too late to refuse its
  // connection. The two breakages differ in whether a write was carried out.
  void Break(sim::CallId call, sim::Breakage /*breakage*/,
             const Response& /*stand_in*/) override {
    NoteFailure(relay_.ResetConnection(call));
    AwaitIdle();
  }

  void Deliver(sim::CallId watch, const WatchEvent& event) override {
    relay_.Deliver(watch, event);
    event.type == WatchEvent::Type::kError ? DropWatch(watch) : AwaitIdle();
  }

  void DropWatch(sim::CallId watch) override {
    NoteFailure(relay_.EndWatch(watch));
    AwaitIdle();
  }

  std::optional<absl::Time> NextTimer() const override {
    return idle_at_ + Tick();
  }

  // Lets as much real time pass as the cluster's clock has moved.
  void FireTimers() override {
    const absl::Time until = idle_at_by_wall_clock_ + (wire_.Now() - idle_at_);
    while (absl::Now() < until && !IsOver()) {
      Poll(std::min(kIdlePollInterval, until - absl::Now()));
    }
    AwaitIdle();
  }

  std::optional<absl::Duration> Quiet(absl::Time since) const override {
    // The margin keeps the last tick within the period.
    return timers_.Quiet(since) + Tick() / 2;
  }

  // An unmodified program offers no way to ask for a resync.
  void Resync() override {}
  void LoseLease() override { wire_.Exit(); }

  void Terminate() override {
    may_exit_ = true;
    child_->Terminate();
    AwaitIdle();
  }

 private:
  absl::Duration Tick() const {
    return std::min(timing_.quiet / kTicks, kLongestTick);
  }

  // A run takes seconds, so Ctrl-C ends the one that it comes in. Later runs
  // are made to explain the findings, and go to their ends.
  bool Interrupted() const {
    return StopSignals::Received() != signal_at_start_;
  }
  static absl::Status Cancelled() {
    return absl::CancelledError("the run was interrupted");
  }
  bool IsOver() { return child_->End() || Interrupted(); }

  void NoteFailure(const Request& request) {
    may_exit_ = true;
    timers_.Expect(RetryKey(request), wire_.Now());
  }

  void NoteRequest(const Request& request) {
    timers_.Saw(RetryKey(request), idle_at_);
    if (request.resource != "leases") {
      timers_.Saw(kFirstRequest, idle_at_);
    } else if (!IsRead(request.verb)) {
      timers_.Saw(kLeaseWrite, idle_at_);
    } else if (is_second_replica_ && request.verb == Verb::kGet) {
      // It polls the Lease every few seconds until it can become the leader.
      timers_.Expect(kLeaseWrite, idle_at_);
    }
  }

  // A client may sleep for long before it asks for discovery again.
  void NoteDiscovery() {
    if (!relay_.discovery_was_faulty())
      return timers_.Saw(kDiscovery, idle_at_);
    may_exit_ = true;
    if (wire_.DiscoveryIsFaulty()) timers_.Expect(kDiscovery, idle_at_);
  }

  // Reads output and serves requests. Says whether there was traffic.
  bool Poll(absl::Duration time) {
    const std::string output = child_->ReadOutput();
    output_.Add(output);
    // Output is no sign of work, but a writer must not be left blocked.
    return relay_.Serve(output.empty() ? time : absl::ZeroDuration());
  }

  void DrainOutput() {
    constexpr int kReadsOfAFullPipe = 4;
    for (int count = 0; count < kReadsOfAFullPipe; ++count) {
      output_.Add(child_->ReadOutput());
    }
    output_.EndLine();
  }

  // False if patience runs out first.
  bool BecomesIdle() {
    const absl::Time start = absl::Now();
    absl::Time idle_since = start;
    for (int idle_polls = 0; !IsOver();) {
      // In this order, a request that is sent just before a sleep is seen.
      const bool working = child_->IsWorking();
      const bool traffic = Poll(kPollInterval);
      const absl::Time now = absl::Now();
      if (working || traffic) {
        if (now - start > timing_.patience) return false;
        idle_polls = 0;
        idle_since = now;
      } else if (++idle_polls >= kIdlePollsNeeded &&
                 now - idle_since >= timing_.idle) {
        break;
      }
    }
    return true;
  }

  void AwaitIdle() {
    const bool idle = BecomesIdle();
    const std::optional<std::string> end = child_->End();
    DrainOutput();
    idle_at_by_wall_clock_ = absl::Now();
    idle_at_ = std::max(wire_.Now(), idle_at_by_wall_clock_);
    NoteDiscovery();
    timers_.Worked(wire_.Now(), idle_at_);
    if (Interrupted()) {
      wire_.Fail(Cancelled());
    } else if (end && (may_exit_ || (is_second_replica_ && replicas_ > 1))) {
      // In a Pod it would be restarted. A second replica may find a port or a
      // file taken, which it would not in a Pod of its own.
      wire_.Exit();
    } else if (end) {
      wire_.Panic({.actor = name_}, *end);
    } else if (!idle) {
      wire_.Panic({.actor = name_},
                  "never paused in " + absl::FormatDuration(timing_.patience));
    } else {
      for (const Request& request : relay_.Forward()) NoteRequest(request);
    }
  }

  const std::string name_;
  const CommandTiming timing_;
  sim::Wire& wire_;
  int& replicas_;
  const bool is_second_replica_;
  const int signal_at_start_ = StopSignals::Received();
  HiddenTimers timers_;
  OutputRecorder output_;
  // By the cluster's clock, which a fault can put ahead of the wall clock.
  absl::Time idle_at_;
  absl::Time idle_at_by_wall_clock_;
  // Whether it has a reason to: SIGTERM, a failed request or a broken watch.
  bool may_exit_ = false;
  Relay relay_;
  // After the relay, so that it is killed before it can see its server go.
  std::unique_ptr<Child> child_;
};

}  // namespace

CommandTiming CommandTiming::Longer() const {
  CommandTiming longer = *this;
  longer.quiet = confirm == absl::ZeroDuration()
                     ? std::max(5 * quiet, absl::Seconds(6))
                     : std::max(quiet, confirm);
  longer.backoff = std::max(3 * backoff, longer.quiet);
  return longer;
}

std::unique_ptr<sim::Process> CommandDriver::Start(const sim::Program& program,
                                                   sim::Wire& wire) const {
  auto process = std::make_unique<CommandProcess>(
      program.name, wire.WaitsLonger() ? timing_.Longer() : timing_, wire,
      replicas_);
  const absl::Status status = process->Start(command_);
  if (status.ok()) return process;
  wire.Fail(status);
  return nullptr;
}

}  // namespace reckon
