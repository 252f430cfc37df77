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

// How often the command is looked at.
constexpr absl::Duration kGlance = absl::Milliseconds(2);
constexpr absl::Duration kGlanceAtRest = absl::Milliseconds(20);
// Threads are seen one by one, so one glance can miss work that changes hands.
constexpr int kCalmGlances = 3;
// The scheduler lets the quiet period pass in this many ticks.
constexpr int kTicks = 4;

constexpr size_t kMaxLineBytes = 4 << 10;
constexpr size_t kMaxOutputBytes = 4 << 20;
constexpr size_t kLastLines = 15;

constexpr char kFirstRequest[] = "";

// What a request has in common with another try at it.
std::string RetryOf(const Request& request) {
  return IsRead(request.verb) ? request.resource
                              : absl::StrCat(request.resource, "/", request.ns,
                                             "/", request.name);
}

// Puts a process's output in the log, line by line, and keeps the end of it.
class Transcript {
 public:
  explicit Transcript(sim::Wire& wire) : wire_(wire) {}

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

  // To end an error's message.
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
  CommandProcess(std::string name, const CommandTiming& timing, sim::Wire& wire)
      : name_(std::move(name)),
        timing_(timing),
        wire_(wire),
        timers_(timing.quiet, timing.backoff),
        transcript_(wire),
        relay_(wire) {}

  absl::Status Start(const std::vector<std::string>& command) {
    RECKON_ASSIGN_OR_RETURN(const std::string kubeconfig, relay_.Listen());
    RECKON_ASSIGN_OR_RETURN(child_, Child::Start(command, kubeconfig));
    const absl::Time deadline = absl::Now() + timing_.patience;
    while (!relay_.contacted() && !IsOver() && absl::Now() < deadline) {
      Pump(kGlanceAtRest);
    }
    if (Interrupted()) return Cancelled();
    if (relay_.contacted()) {
      timers_.Expect(kFirstRequest, std::max(wire_.Now(), absl::Now()));
      AwaitIdle();
      return absl::OkStatus();
    }
    DrainOutput();
    return absl::InvalidArgumentError(
        absl::StrCat("the command ", command.front(), " ",
                     child_->End().value_or(absl::StrCat(
                         "ran for ", absl::FormatDuration(timing_.patience))),
                     ", and never connected to the server in $KUBECONFIG",
                     transcript_.Last()));
  }

  void Answer(sim::CallId call, const Response& response) override {
    const Request request = relay_.Answer(call, response);
    if (response.code == 429 || response.code >= 500) {
      Provoke(request);
    } else if (!response.ok() && response.status().reason() == "Conflict") {
      timers_.Expect(RetryOf(request), wire_.Now());
    }
    AwaitIdle();
  }

  void Deliver(sim::CallId watch, const WatchEvent& event) override {
    relay_.Deliver(watch, event);
    event.type == WatchEvent::Type::kError ? DropWatch(watch) : AwaitIdle();
  }

  void DropWatch(sim::CallId watch) override {
    Provoke(relay_.EndWatch(watch));
    AwaitIdle();
  }

  std::optional<absl::Time> NextTimer() const override {
    return idle_at_ + timing_.quiet / kTicks;
  }

  // Lets as much real time pass as the cluster's clock has moved.
  void FireTimers() override {
    const absl::Time until = absl::Now() + (wire_.Now() - idle_at_);
    while (absl::Now() < until && !IsOver()) {
      Pump(std::min(kGlanceAtRest, until - absl::Now()));
    }
    AwaitIdle();
  }

  std::optional<absl::Duration> Quiet(absl::Time since) const override {
    // The margin keeps the last tick within the period.
    return timers_.Quiet(since) + timing_.quiet / kTicks / 2;
  }

  // Nothing outside a process can ask for this.
  void Resync() override {}
  void LoseLease() override { wire_.Exit(); }

 private:
  // A run takes seconds, so Ctrl-C ends the one that it comes in. Later runs
  // are made to explain the findings, and go to their ends.
  bool Interrupted() const {
    return StopSignals::Received() != signal_at_start_;
  }
  static absl::Status Cancelled() {
    return absl::CancelledError("the run was interrupted");
  }
  bool IsOver() { return child_->End() || Interrupted(); }

  void Provoke(const Request& request) {
    provoked_ = true;
    timers_.Expect(RetryOf(request), wire_.Now());
  }

  // Says whether there was traffic.
  bool Pump(absl::Duration time) {
    const std::string output = child_->ReadOutput();
    transcript_.Add(output);
    // Output is no sign of work, but a writer must not be left blocked.
    return relay_.Pump(output.empty() ? time : absl::ZeroDuration());
  }

  void DrainOutput() {
    constexpr int kReadsOfAFullPipe = 4;
    for (int count = 0; count < kReadsOfAFullPipe; ++count) {
      transcript_.Add(child_->ReadOutput());
    }
    transcript_.EndLine();
  }

  // False if patience runs out first.
  bool BecomesIdle() {
    const absl::Time start = absl::Now();
    absl::Time calm_since = start;
    for (int calm = 0; !IsOver();) {
      // In this order, a request that is sent just before a sleep is seen.
      const bool working = child_->IsWorking();
      const bool traffic = Pump(kGlance);
      const absl::Time now = absl::Now();
      if (working || traffic) {
        if (now - start > timing_.patience) return false;
        calm = 0;
        calm_since = now;
      } else if (++calm >= kCalmGlances && now - calm_since >= timing_.idle) {
        break;
      }
    }
    return true;
  }

  void AwaitIdle() {
    const bool idle = BecomesIdle();
    const std::optional<std::string> end = child_->End();
    DrainOutput();
    idle_at_ = std::max(wire_.Now(), absl::Now());
    timers_.Worked(wire_.Now(), idle_at_);
    if (Interrupted()) {
      wire_.Fail(Cancelled());
    } else if (end && provoked_) {
      // Giving up after a failure is sound where a restart follows.
      wire_.Exit();
    } else if (end) {
      wire_.Panic({.actor = name_}, *end);
    } else if (!idle) {
      wire_.Panic({.actor = name_},
                  "never paused in " + absl::FormatDuration(timing_.patience));
    } else {
      for (const Request& request : relay_.Forward()) {
        timers_.Saw(kFirstRequest, idle_at_);
        timers_.Saw(RetryOf(request), idle_at_);
      }
    }
  }

  const std::string name_;
  const CommandTiming timing_;
  sim::Wire& wire_;
  const int signal_at_start_ = StopSignals::Received();
  HiddenTimers timers_;
  Transcript transcript_;
  absl::Time idle_at_;
  // Whether a request of this process has failed, or a watch broken.
  bool provoked_ = false;
  Relay relay_;
  // After the relay, so that it is killed before it can see its server go.
  std::unique_ptr<Child> child_;
};

}  // namespace

std::unique_ptr<sim::Process> CommandDriver::Start(const sim::Program& program,
                                                   sim::Wire& wire) const {
  auto process = std::make_unique<CommandProcess>(program.name, timing_, wire);
  const absl::Status status = process->Start(command_);
  if (status.ok()) return process;
  wire.Fail(status);
  return nullptr;
}

}  // namespace reckon
