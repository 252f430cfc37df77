#include "sim/search/workers.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <deque>

#include "absl/strings/str_cat.h"
#include "model/base/check.h"

namespace reckon::sim {
namespace {

// How often a silent worker is looked at.
constexpr absl::Duration kGlance = absl::Milliseconds(100);

// Shared with the parent.
struct Vitals {
  std::atomic<uint64_t> pulses;
  std::atomic<uint64_t> progress;
  std::atomic<bool> overflowed;
};

uintptr_t StackPointer([[maybe_unused]] const ucontext_t& context) {
#if defined(__x86_64__)
  return context.uc_mcontext.gregs[REG_RSP];
#elif defined(__aarch64__)
  return context.uc_mcontext.sp;
#else
  return 0;
#endif
}

// Sets `overflowed` if this process faults next to its stack pointer, on a
// fiber or not. The fault then recurs, and meets the handler there was before.
void NoteStackOverflow(std::atomic<bool>& overflowed) {
  static constexpr uintptr_t kNear = 64 << 10;
  static std::atomic<bool>* flag;
  static struct sigaction previous;
  static char memory[64 << 10];
  flag = &overflowed;
  const stack_t stack = {.ss_sp = memory, .ss_size = sizeof memory};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  action.sa_sigaction = [](int, siginfo_t* fault, void* context) {
    sigaction(SIGSEGV, &previous, nullptr);
    if (fault->si_code <= 0) {  // It was sent, so it will not recur.
      raise(SIGSEGV);
      return;
    }
    const auto address = reinterpret_cast<uintptr_t>(fault->si_addr);
    const uintptr_t top = StackPointer(*static_cast<ucontext_t*>(context));
    *flag = top != 0 && address + kNear > top && address < top + kNear;
  };
  sigaction(SIGSEGV, &action, &previous);
}

absl::Status SystemError(absl::string_view call) {
  return absl::InternalError(absl::StrCat("cannot start a worker: ", call, ": ",
                                          std::strerror(errno)));
}

void WriteAll(int pipe, const void* bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t count =
        write(pipe, static_cast<const char*>(bytes) + done, size - done);
    if (count < 0 && errno != EINTR) _exit(1);
    done += std::max<ssize_t>(count, 0);
  }
}

class Worker {
 public:
  using Work = absl::FunctionRef<std::string(uint64_t, const Pulse&)>;

  Worker() = default;
  Worker(const Worker&) = delete;
  ~Worker() {
    if (pid_ > 0) End();
    if (pipe_ >= 0) close(pipe_);
    if (vitals_ != nullptr) munmap(vitals_, sizeof(Vitals));
  }

  absl::Status Start(uint64_t first, uint64_t stride, uint64_t jobs,
                     Work work) {
    void* shared = mmap(nullptr, sizeof(Vitals), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) return SystemError("mmap");
    vitals_ = new (shared) Vitals();
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return SystemError("pipe");
    pipe_ = ends[0];
    std::fflush(nullptr);
    pid_ = fork();
    if (pid_ == 0) Serve(ends[1], first, stride, jobs, work);
    close(ends[1]);
    return pid_ < 0 ? SystemError("fork") : absl::OkStatus();
  }

  // The next job's result; nothing if the worker has died or hangs, or if it is
  // running and `options.stop` holds.
  std::optional<std::string> Next(const WorkerOptions& options) {
    uint64_t size = 0;
    if (!Read(&size, sizeof size, options)) return std::nullopt;
    std::string result(size, '\0');
    // Stopping here would leave the pipe in the middle of a result.
    if (!Read(result.data(), size, {.patience = options.patience}))
      return std::nullopt;
    return result;
  }

  // Next then gives what the worker had sent, without waiting.
  void Stop() {
    if (pid_ > 0) End();
  }

  Casualty Bury(uint64_t job) {
    const int status = End();
    std::string what = "never returned";
    if (vitals_->overflowed) {
      what = "overflowed its stack, as endless recursion does";
    } else if (WIFEXITED(status)) {
      what = absl::StrCat("exited with status ", WEXITSTATUS(status));
    } else if (!hung_) {
      what = absl::StrCat("died of a signal: ", strsignal(WTERMSIG(status)));
    }
    return {job, vitals_->progress, what};
  }

 private:
  // An exception ends the worker here, and never unwinds into its parent's
  // code.
  [[noreturn]] void Serve(int pipe, uint64_t first, uint64_t stride,
                          uint64_t jobs, Work work) noexcept {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(pipe_);
    NoteStackOverflow(vitals_->overflowed);
    const Pulse pulse = [this](uint64_t progress) {
      vitals_->progress = progress;
      ++vitals_->pulses;
    };
    for (uint64_t job = first; job < jobs; job += stride) {
      const std::string result = work(job, pulse);
      const uint64_t size = result.size();
      WriteAll(pipe, &size, sizeof size);
      WriteAll(pipe, result.data(), size);
    }
    _exit(0);
  }

  bool Read(void* bytes, size_t size, const WorkerOptions& options) {
    // In one call of foreign code. Glances are counted, and not the clock read,
    // so that a search may be suspended.
    absl::Duration inside;
    const absl::Duration glance = std::min(kGlance, options.patience);
    for (size_t done = 0; done < size;) {
      const uint64_t pulses = vitals_->pulses;
      pollfd readable = {.fd = pipe_, .events = POLLIN};
      const int ready =
          poll(&readable, 1, pid_ > 0 ? absl::ToInt64Milliseconds(glance) : 0);
      if (ready <= 0) {
        if (pid_ <= 0 || (options.stop && options.stop())) return false;
        const bool stuck = vitals_->progress != 0 && vitals_->pulses == pulses;
        inside = stuck ? inside + (ready == 0 ? glance : absl::ZeroDuration())
                       : absl::ZeroDuration();
        hung_ = stuck && inside >= options.patience;
        if (hung_) return false;
        continue;
      }
      const ssize_t count =
          read(pipe_, static_cast<char*>(bytes) + done, size - done);
      if (count <= 0) return false;
      done += count;
    }
    return true;
  }

  int End() {
    kill(pid_, SIGKILL);
    int status = 0;
    while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
    }
    pid_ = -1;
    return status;
  }

  pid_t pid_ = -1;
  int pipe_ = -1;
  Vitals* vitals_ = nullptr;
  bool hung_ = false;
};

// Kills the workers, and collects the jobs from `first` on that they finished.
void CollectFinished(
    std::deque<Worker>& workers, uint64_t first, uint64_t jobs,
    const WorkerOptions& options,
    absl::FunctionRef<bool(uint64_t job, const std::string& result)> collect) {
  for (Worker& worker : workers) worker.Stop();
  size_t silent = 0;
  for (uint64_t job = first; job < jobs && silent < workers.size(); ++job) {
    const std::optional<std::string> result =
        workers[job % workers.size()].Next(options);
    silent = result ? 0 : silent + 1;
    if (result && !collect(job, *result)) return;
  }
}

}  // namespace

absl::StatusOr<std::optional<Casualty>> RunInWorkers(
    uint64_t jobs, const WorkerOptions& options,
    absl::FunctionRef<std::string(uint64_t job, const Pulse&)> work,
    absl::FunctionRef<bool(uint64_t job, const std::string& result)> collect) {
  const auto stops = [&] { return options.stop && options.stop(); };
  if (!options.fork) {
    for (uint64_t job = 0; job < jobs && !stops(); ++job) {
      if (!collect(job, work(job, [](uint64_t) {}))) break;
    }
    return std::nullopt;
  }
  const uint64_t count = std::min<uint64_t>(std::max(options.workers, 1), jobs);
  std::deque<Worker> workers;
  for (uint64_t index = 0; index < count; ++index) {
    RECKON_RETURN_IF_ERROR(
        workers.emplace_back().Start(index, count, jobs, work));
  }
  for (uint64_t job = 0; job < jobs; ++job) {
    Worker& worker = workers[job % count];
    const std::optional<std::string> result =
        stops() ? std::nullopt : worker.Next(options);
    if (!result && stops()) {
      CollectFinished(workers, job, jobs, options, collect);
      break;
    }
    if (!result) {
      const Casualty casualty = worker.Bury(job);
      if (casualty.progress != 0) return casualty;
      return absl::InternalError(
          absl::StrCat("a worker ", casualty.what,
                       ", in a C++ assertion or in reckon itself"));
    }
    if (!collect(job, *result)) break;
  }
  return std::nullopt;
}

int AvailableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                         : 1;
}

}  // namespace reckon::sim
