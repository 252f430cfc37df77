#include "log/files/stop_signals.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <iterator>
#include <new>

#include "model/base/check.h"

namespace reckon {
namespace {

constexpr int kSignals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
// One Ctrl-C can come twice: from the terminal, and from a parent that forwards
// it.
constexpr int64_t kEchoMillis = 2000;

// In memory that forks share.
struct Catch {
  pid_t owner = 0;
  StopSignals::Repeat repeat = StopSignals::Repeat::kKills;
  std::atomic<int64_t> millis = 0;
  std::atomic<int> signal = 0;
};

std::atomic<Catch*> current = nullptr;
struct sigaction previous[std::size(kSignals)];

int64_t Millis() {
  timespec now = {};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

void Install(int signal, void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

void OnSignal(int signal) {
  Catch* const caught = current;
  if (caught == nullptr || caught->owner != getpid()) return;
  if (caught->signal == 0) {
    caught->millis = Millis();
    caught->signal = signal;
    // Ctrl-C also ends the `tee` that reads this process's output. Unlike
    // SIG_IGN, a handler does not pass to the programs that are started later.
    Install(SIGPIPE, [](int) {});
  } else if (signal == SIGINT &&
             caught->repeat == StopSignals::Repeat::kKills &&
             Millis() - caught->millis > kEchoMillis) {
    Install(SIGINT, SIG_DFL);
    raise(SIGINT);
  }
}

}  // namespace

StopSignals::StopSignals(Repeat repeat) : outermost_(current == nullptr) {
  if (!outermost_) return;
  void* const shared = mmap(nullptr, sizeof(Catch), PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  RECKON_CHECK(shared != MAP_FAILED);
  current = new (shared) Catch{.owner = getpid(), .repeat = repeat};
  for (size_t i = 0; i < std::size(kSignals); ++i) {
    sigaction(kSignals[i], nullptr, &previous[i]);
  }
  for (size_t i = 0; i < std::size(kSignals); ++i) {
    const bool under_nohup =
        kSignals[i] == SIGHUP && previous[i].sa_handler == SIG_IGN;
    if (kSignals[i] != SIGPIPE && !under_nohup) Install(kSignals[i], OnSignal);
  }
}

int StopSignals::Received() {
  const Catch* const caught = current;
  return caught == nullptr ? 0 : caught->signal.load();
}

void StopSignals::Redeliver() {
  const int signal = outermost_ ? Received() : 0;
  Restore();
  if (signal != 0) raise(signal);
}

void StopSignals::Restore() {
  if (!outermost_) return;
  outermost_ = false;
  for (size_t i = 0; i < std::size(kSignals); ++i) {
    sigaction(kSignals[i], &previous[i], nullptr);
  }
  munmap(current.exchange(nullptr), sizeof(Catch));
}

}  // namespace reckon
