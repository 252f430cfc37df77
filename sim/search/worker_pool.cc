#include "sim/search/worker_pool.h"

#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "model/base/check.h"

namespace reckon::sim {
namespace {

// How often a silent worker is looked at.
constexpr absl::Duration kPollInterval = absl::Milliseconds(100);

// Shared with the parent.
struct Progress {
  std::atomic<uint64_t> reports;
  std::atomic<uint64_t> last;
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

// A peer that has died is noticed when its answer is read.
void SendFrame(int socket, const std::string& bytes) {
  const uint64_t size = bytes.size();
  const std::string frame =
      std::string(reinterpret_cast<const char*>(&size), sizeof size) + bytes;
  for (size_t done = 0; done < frame.size();) {
    const ssize_t count =
        send(socket, frame.data() + done, frame.size() - done, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return;
    done += std::max<ssize_t>(count, 0);
  }
}

// Nothing at the end of the stream, or if `await` gives up on the next bytes.
std::optional<std::string> ReceiveFrame(int socket,
                                        absl::FunctionRef<bool()> await) {
  const auto receive = [&](void* bytes, size_t size) {
    for (size_t done = 0; done < size;) {
      if (!await()) return false;
      const ssize_t count =
          read(socket, static_cast<char*>(bytes) + done, size - done);
      if (count == 0 || (count < 0 && errno != EINTR)) return false;
      done += std::max<ssize_t>(count, 0);
    }
    return true;
  };
  uint64_t size = 0;
  if (!receive(&size, sizeof size)) return std::nullopt;
  std::string bytes(size, '\0');
  if (!receive(bytes.data(), size)) return std::nullopt;
  return bytes;
}

}  // namespace

class WorkerPool::Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  ~Worker() {
    Kill();
    if (socket_ >= 0) close(socket_);
    if (progress_ != nullptr) munmap(progress_, sizeof(Progress));
  }

  absl::Status Start(const Work& work) {
    void* shared = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) return SystemError("mmap");
    progress_ = new (shared) Progress();
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
      return SystemError("socketpair");
    }
    socket_ = ends[0];
    std::fflush(nullptr);
    pid_ = fork();
    if (pid_ == 0) Serve(ends[1], work);
    close(ends[1]);
    return pid_ < 0 ? SystemError("fork") : absl::OkStatus();
  }

  void Send(const std::string& job) const { SendFrame(socket_, job); }

  // Nothing if the worker has died or hangs, or if `options.stop` holds.
  std::optional<std::string> Receive(const WorkerOptions& options) {
    return ReceiveFrame(socket_, [&] { return AwaitBytes(options); });
  }

  // Receive then gives what the worker had sent, without waiting.
  void Kill() {
    if (pid_ <= 0) return;
    kill(pid_, SIGKILL);
    while (waitpid(pid_, &status_, 0) < 0 && errno == EINTR) {
    }
    pid_ = -1;
  }

  WorkerFailure Failure() {
    Kill();
    std::string what = "never returned";
    if (progress_->overflowed) {
      what = "overflowed its stack, as endless recursion does";
    } else if (WIFEXITED(status_)) {
      what = absl::StrCat("exited with status ", WEXITSTATUS(status_));
    } else if (!hung_) {
      what = absl::StrCat("died of a signal: ", strsignal(WTERMSIG(status_)));
    }
    return {progress_->last, what};
  }

 private:
  // An exception ends the worker here, and never unwinds into its parent's
  // code.
  [[noreturn]] void Serve(int socket, const Work& work) noexcept {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(socket_);
    NoteStackOverflow(progress_->overflowed);
    const ProgressCallback report = [this](uint64_t progress) {
      progress_->last = progress;
      ++progress_->reports;
    };
    while (const auto job = ReceiveFrame(socket, [] { return true; })) {
      SendFrame(socket, work(*job, report));
    }
    _exit(0);
  }

  bool AwaitBytes(const WorkerOptions& options) {
    // In one call of foreign code. Polls are counted, and not the clock read,
    // so that a search may be suspended.
    absl::Duration inside;
    const absl::Duration interval = std::min(kPollInterval, options.patience);
    while (true) {
      const uint64_t reports = progress_->reports;
      pollfd readable = {.fd = socket_, .events = POLLIN};
      const int ready = poll(
          &readable, 1, pid_ > 0 ? absl::ToInt64Milliseconds(interval) : 0);
      if (ready > 0) return true;
      if (pid_ <= 0) return false;
      if (options.stop && options.stop()) {
        Kill();
        continue;
      }
      const bool stuck = progress_->last != 0 && progress_->reports == reports;
      inside = stuck ? inside + (ready == 0 ? interval : absl::ZeroDuration())
                     : absl::ZeroDuration();
      hung_ = stuck && inside >= options.patience;
      if (hung_) return false;
    }
  }

  pid_t pid_ = -1;
  int status_ = 0;  // Once it has been waited for.
  int socket_ = -1;
  Progress* progress_ = nullptr;
  bool hung_ = false;
};

WorkerPool::WorkerPool(WorkerOptions options, Work work)
    : options_(std::move(options)), work_(std::move(work)) {
  RECKON_CHECK(options_.workers > 0);
}

WorkerPool::~WorkerPool() = default;

absl::Status WorkerPool::Submit(const std::string& job) {
  const size_t index = submitted_ % options_.workers;
  if (index == workers_.size()) {
    auto worker = std::make_unique<Worker>();
    RECKON_RETURN_IF_ERROR(worker->Start(work_));
    workers_.push_back(std::move(worker));
  }
  workers_[index]->Send(job);
  ++submitted_;
  return absl::OkStatus();
}

WorkerPool::Result WorkerPool::Next() {
  RECKON_CHECK(taken_ < submitted_);
  const auto stops = [&] {
    if (!options_.stop || !options_.stop()) return false;
    for (const std::unique_ptr<Worker>& each : workers_) each->Kill();
    return true;
  };
  stops();
  Worker& worker = *workers_[taken_++ % options_.workers];
  std::optional<std::string> bytes = worker.Receive(options_);
  if (bytes || stops()) return {.bytes = std::move(bytes)};
  return {.failure = worker.Failure()};
}

int AvailableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                         : 1;
}

}  // namespace reckon::sim
