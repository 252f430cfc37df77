#include "sim/search/worker_pool.h"

#include <poll.h>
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

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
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

// Nothing at the end of the stream.
std::optional<std::string> ReceiveFrame(int socket, int flags = 0) {
  const auto receive = [&](void* bytes, size_t size) {
    for (size_t done = 0; done < size;) {
      const ssize_t count =
          recv(socket, static_cast<char*>(bytes) + done, size - done, flags);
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

  absl::Status Start(const WorkerOptions& options, const Work& work) {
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
    if (pid_ >= 0 && options.on_fork) options.on_fork(pid_ == 0);
    if (pid_ == 0) Serve(ends[1], work);
    close(ends[1]);
    return pid_ < 0 ? SystemError("fork") : absl::OkStatus();
  }

  bool started() const { return socket_ >= 0; }
  int socket() const { return socket_; }
  size_t load() const { return in_hand_.size(); }

  void Send(Job& job) {
    job.handed_out = true;
    in_hand_.push_back(&job);
    SendFrame(socket_, job.bytes);
  }

  // Takes its next result. False if it has died without one.
  bool Receive() {
    std::optional<std::string> bytes =
        ReceiveFrame(socket_, pid_ > 0 ? 0 : MSG_DONTWAIT);
    if (!bytes) return false;
    in_hand_.front()->result = {.bytes = std::move(bytes)};
    in_hand_.pop_front();
    return true;
  }

  // Whether it has now been in one call of foreign code for too long.
  bool Hangs(absl::Duration waited, absl::Duration patience) {
    const uint64_t reports = progress_->reports;
    const bool stuck =
        std::exchange(reports_, reports) == reports && progress_->last != 0;
    stuck_for_ = stuck ? stuck_for_ + waited : absl::ZeroDuration();
    hung_ = stuck && stuck_for_ >= patience;
    return hung_;
  }

  // Fails the job that it was doing, and gives the others back.
  void Abandon() {
    in_hand_.front()->result = {.failure = Failure()};
    in_hand_.pop_front();
    for (Job* job : in_hand_) job->handed_out = false;
  }

  // Receive then gives what the worker had sent, without waiting.
  void Kill() {
    if (pid_ <= 0) return;
    kill(pid_, SIGKILL);
    while (waitpid(pid_, &status_, 0) < 0 && errno == EINTR) {
    }
    pid_ = -1;
  }

 private:
  WorkerFailure Failure() {
    Kill();
    std::string what = kNeverReturned;
    if (progress_->overflowed) {
      what = "overflowed its stack, as endless recursion does";
    } else if (WIFEXITED(status_)) {
      what = absl::StrCat("exited with status ", WEXITSTATUS(status_));
    } else if (!hung_) {
      what = absl::StrCat("died of a signal: ", strsignal(WTERMSIG(status_)));
    }
    return {progress_->last, what};
  }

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
    while (const auto job = ReceiveFrame(socket)) {
      SendFrame(socket, work(*job, report));
    }
    _exit(0);
  }

  pid_t pid_ = -1;
  int status_ = 0;  // Once it has been waited for.
  int socket_ = -1;
  Progress* progress_ = nullptr;
  std::deque<Job*> in_hand_;
  uint64_t reports_ = 0;  // When it was last looked at.
  absl::Duration stuck_for_;
  bool hung_ = false;
};

WorkerPool::WorkerPool(WorkerOptions options, Work work)
    : options_(std::move(options)), work_(std::move(work)) {
  RECKON_CHECK(options_.workers > 0);
  for (int count = 0; count < options_.workers; ++count)
    workers_.push_back(std::make_unique<Worker>());
}

WorkerPool::~WorkerPool() = default;

absl::Status WorkerPool::Submit(std::string job, uint64_t group) {
  jobs_.push_back({std::move(job), group});
  return HandOutJobs();
}

WorkerPool::Job* WorkerPool::JobFor(size_t worker) {
  Job* of_another = nullptr;
  for (Job& job : jobs_) {
    if (job.handed_out) continue;
    if (job.group == 0 ||
        workers_by_group_.try_emplace(job.group, worker).first->second ==
            worker)
      return &job;
    if (of_another == nullptr) of_another = &job;
  }
  return workers_[worker]->load() == 0 ? of_another : nullptr;
}

absl::Status WorkerPool::HandOutJobs() {
  for (size_t load = 0; load < options_.jobs_in_hand && !stopped_; ++load) {
    for (size_t index = 0; index < workers_.size(); ++index) {
      Worker& worker = *workers_[index];
      Job* job = worker.load() == load ? JobFor(index) : nullptr;
      if (job == nullptr) continue;
      if (!worker.started())
        RECKON_RETURN_IF_ERROR(worker.Start(options_, work_));
      worker.Send(*job);
    }
  }
  return absl::OkStatus();
}

void WorkerPool::Collect() {
  std::vector<pollfd> sockets;
  for (const std::unique_ptr<Worker>& worker : workers_) {
    sockets.push_back(
        {.fd = worker->load() > 0 ? worker->socket() : -1, .events = POLLIN});
  }
  const absl::Duration interval = std::min(kPollInterval, options_.patience);
  const absl::Time start = absl::Now();
  poll(sockets.data(), sockets.size(), absl::ToInt64Milliseconds(interval));
  // The time for which a search is suspended does not count.
  const absl::Duration waited = std::min(absl::Now() - start, interval);
  for (size_t index = 0; index < workers_.size(); ++index) {
    Worker& worker = *workers_[index];
    if (worker.load() == 0 || (sockets[index].revents != 0
                                   ? worker.Receive()
                                   : !worker.Hangs(waited, options_.patience)))
      continue;
    // What stops the search may also have ended the worker.
    if (options_.stop && options_.stop()) return Stop();
    worker.Abandon();
    workers_[index] = std::make_unique<Worker>();
  }
}

void WorkerPool::Stop() {
  stopped_ = true;
  for (const std::unique_ptr<Worker>& worker : workers_) worker->Kill();
  for (const std::unique_ptr<Worker>& worker : workers_) {
    while (worker->load() > 0 && worker->Receive()) {
    }
  }
}

WorkerPool::Result WorkerPool::Next() {
  RECKON_CHECK(!jobs_.empty());
  std::optional<Result>& oldest = jobs_.front().result;
  while (!oldest && !stopped_) {
    if (options_.stop && options_.stop()) {
      Stop();
    } else if (!HandOutJobs().ok()) {
      oldest = {.failure = WorkerFailure{.what = "could not be replaced"}};
      Stop();
    } else {
      Collect();
    }
  }
  Result result = std::move(oldest).value_or(Result());
  jobs_.pop_front();
  return result;
}

}  // namespace reckon::sim
