#include "drivers/command/child.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "drivers/command/private_home.h"

namespace reckon {
namespace {

// In the keeper. It tells of the command's end there, and hears of its own.
constexpr int kLifeline = 3;

absl::Status SystemError(absl::string_view what) {
  return absl::InternalError(absl::StrCat("cannot start the command: ", what,
                                          ": ", std::strerror(errno)));
}

std::string ReadSome(int file) {
  char bytes[16 << 10];
  const ssize_t count = read(file, bytes, sizeof bytes);
  return {bytes, static_cast<size_t>(std::max<ssize_t>(count, 0))};
}

// Empty if the process has gone.
std::string ReadProc(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return "";
  std::string text = ReadSome(file);
  close(file);
  return text;
}

// The directories of a process's threads.
std::vector<std::string> ThreadsOf(pid_t process) {
  const std::string path = absl::StrCat("/proc/", process, "/task/");
  std::vector<std::string> threads;
  DIR* directory = opendir(path.c_str());
  if (directory == nullptr) return threads;
  while (const dirent* entry = readdir(directory)) {
    if (entry->d_name[0] != '.') threads.push_back(path + entry->d_name);
  }
  closedir(directory);
  return threads;
}

std::vector<pid_t> ChildrenOf(const std::string& thread) {
  std::vector<pid_t> children;
  for (const absl::string_view word :
       absl::StrSplit(ReadProc(thread + "/children"), ' ')) {
    if (pid_t child = 0; absl::SimpleAtoi(word, &child)) {
      children.push_back(child);
    }
  }
  return children;
}

bool IsTreeWorking(pid_t root) {
  for (const std::string& thread : ThreadsOf(root)) {
    // The state follows the name, which is in brackets and may hold any.
    const std::string stat = ReadProc(thread + "/stat");
    const size_t name_end = stat.rfind(") ");
    if (name_end == std::string::npos) continue;
    if (stat[name_end + 2] == 'R' || stat[name_end + 2] == 'D') return true;
    const std::vector<pid_t> children = ChildrenOf(thread);
    if (std::any_of(children.begin(), children.end(), IsTreeWorking)) {
      return true;
    }
  }
  return false;
}

void Tell(const std::string& message) {
  send(kLifeline, message.data(), message.size(), MSG_NOSIGNAL);
}

[[noreturn]] void Execute(std::vector<std::string>& command,
                          const PrivateHome& home) {
  home.Enter(command);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setpgid(0, 0);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // In a Pod, these would lead a client to the real cluster around it.
  unsetenv("KUBERNETES_SERVICE_HOST");
  unsetenv("KUBERNETES_SERVICE_PORT");
  // Python would keep what it prints to a pipe, and lose it when killed.
  setenv("PYTHONUNBUFFERED", "1", /*replace=*/0);
  std::vector<char*> words;
  for (std::string& word : command) {
    absl::StrReplaceAll({{kKubeconfigWord, home.kubeconfig_path()}}, &word);
    words.push_back(word.data());
  }
  words.push_back(nullptr);
  execvp(words[0], words.data());
  Tell(absl::StrCat("could not be started: ", std::strerror(errno)));
  _exit(EXIT_FAILURE);
}

// Gives how the command ended, or nothing if the lifeline was cut first.
std::string AwaitEnd(pid_t command) {
  sigset_t deaths;
  sigemptyset(&deaths);
  sigaddset(&deaths, SIGCHLD);
  pollfd news[] = {{.fd = kLifeline, .events = POLLIN},
                   {.fd = signalfd(-1, &deaths, 0), .events = POLLIN}};
  while (true) {
    int status = 0;
    for (pid_t dead; (dead = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (dead != command) continue;
      return WIFEXITED(status)
                 ? absl::StrCat("exited with status ", WEXITSTATUS(status))
                 : absl::StrCat("died of a signal: ",
                                strsignal(WTERMSIG(status)));
    }
    if (poll(news, std::size(news), -1) <= 0) continue;
    if (news[0].revents != 0) return "";
    ReadSome(news[1].fd);
  }
}

// Each death hands the next generation to the keeper. Only its own children
// are killed, since no other process can take their IDs meanwhile.
void KillDescendants() {
  constexpr useconds_t kPause = 500;
  for (pid_t dead = 0; dead >= 0; dead = waitpid(-1, nullptr, WNOHANG)) {
    for (const pid_t child : ChildrenOf("/proc/thread-self")) {
      kill(child, SIGKILL);
    }
    if (dead == 0) usleep(kPause);
  }
}

[[noreturn]] void Keep(std::vector<std::string>& command,
                       absl::string_view kubeconfig, int lifeline,
                       int output) noexcept {
  // What is aimed at reckon's name, group or terminal must miss the keeper.
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  setsid();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  dup2(lifeline, kLifeline);
  fcntl(kLifeline, F_SETFD, FD_CLOEXEC);
  closefrom(kLifeline + 1);

  // Written here, since the parent may be killed at any moment.
  const absl::StatusOr<PrivateHome> home = PrivateHome::Create(kubeconfig);
  if (!home.ok()) {
    Tell(absl::StrCat("could not be started: ", home.status().message()));
    _exit(EXIT_FAILURE);
  }
  const pid_t child = fork();
  if (child == 0) Execute(command, *home);
  const std::string end =
      child < 0 ? absl::StrCat("could not be started: ", std::strerror(errno))
                : AwaitEnd(child);
  KillDescendants();
  home->Remove();
  Tell(end);
  _exit(EXIT_SUCCESS);
}

// The keeper has its name from birth, so that KeeperGuard cannot miss one that
// has yet to run.
pid_t ForkKeeper() {
  char name[16] = {};
  prctl(PR_GET_NAME, name);
  prctl(PR_SET_NAME, "keeper");
  const pid_t keeper = fork();
  if (keeper != 0) prctl(PR_SET_NAME, name);
  return keeper;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Child>> Child::Start(
    std::vector<std::string> command, absl::string_view kubeconfig) {
  constexpr char kChildren[] = "/proc/thread-self/children";
  if (access(kChildren, R_OK) != 0) return SystemError(kChildren);
  std::unique_ptr<Child> child(new Child());
  int lifeline[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0,
                 lifeline) != 0) {
    return SystemError("socketpair");
  }
  child->lifeline_ = lifeline[0];
  int output[2] = {-1, -1};
  absl::Status status =
      pipe2(output, O_CLOEXEC) == 0 ? absl::OkStatus() : SystemError("pipe");
  child->output_ = output[0];
  if (status.ok()) {
    fcntl(child->output_, F_SETFL, O_NONBLOCK);
    child->keeper_ = ForkKeeper();
    if (child->keeper_ == 0) Keep(command, kubeconfig, lifeline[1], output[1]);
    if (child->keeper_ < 0) status = SystemError("fork");
  }
  close(lifeline[1]);
  close(output[1]);
  if (!status.ok()) return status;
  return child;
}

Child::~Child() {
  close(lifeline_);
  while (keeper_ > 0 && waitpid(keeper_, nullptr, 0) < 0 && errno == EINTR) {
  }
  close(output_);
}

bool Child::IsWorking() const { return IsTreeWorking(keeper_); }

std::string Child::ReadOutput() { return ReadSome(output_); }

std::optional<std::string> Child::End() {
  pollfd news = {.fd = lifeline_, .events = POLLIN};
  if (!end_ && poll(&news, 1, 0) > 0) {
    end_ = ReadSome(lifeline_);
    if (end_->empty()) end_ = "died with its keeper process";
  }
  return end_;
}

KeeperGuard::KeeperGuard() { prctl(PR_SET_CHILD_SUBREAPER, 1); }

KeeperGuard::~KeeperGuard() {
  // A child from before this program was executed may never end.
  for (const pid_t child : ChildrenOf("/proc/thread-self")) {
    if (ReadProc(absl::StrCat("/proc/", child, "/comm")) == "keeper\n") {
      waitpid(child, nullptr, 0);
    }
  }
  prctl(PR_SET_CHILD_SUBREAPER, 0);
}

}  // namespace reckon
