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

// The supervisor's end of a socket to reckon. It writes there how the command
// ended. A message from reckon asks for SIGTERM, and a close for SIGKILL.
constexpr int kControlSocket = 3;
constexpr char kSupervisorName[] = "supervisor";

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
    // The state follows the name, which is in brackets and may contain
    // brackets.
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

void ReportEnd(const std::string& message) {
  send(kControlSocket, message.data(), message.size(), MSG_NOSIGNAL);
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
  ReportEnd(absl::StrCat("could not be started: ", std::strerror(errno)));
  _exit(EXIT_FAILURE);
}

// Gives how the command ended, or nothing if reckon closed the socket first.
std::string AwaitEnd(pid_t command) {
  sigset_t exits;
  sigemptyset(&exits);
  sigaddset(&exits, SIGCHLD);
  pollfd inputs[] = {{.fd = kControlSocket, .events = POLLIN},
                     {.fd = signalfd(-1, &exits, 0), .events = POLLIN}};
  while (true) {
    int status = 0;
    for (pid_t dead; (dead = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (dead != command) continue;
      return WIFEXITED(status)
                 ? absl::StrCat("exited with status ", WEXITSTATUS(status))
                 : absl::StrCat("died of a signal: ",
                                strsignal(WTERMSIG(status)));
    }
    if (poll(inputs, std::size(inputs), -1) <= 0) continue;
    if (inputs[1].revents != 0) ReadSome(inputs[1].fd);
    if (inputs[0].revents == 0) continue;
    if (ReadSome(kControlSocket).empty()) return "";
    kill(command, SIGTERM);
  }
}

// Kills only direct children, whose IDs cannot be reused before they are waited
// for. The supervisor then adopts their children, which the next round kills.
void KillDescendants() {
  constexpr useconds_t kPause = 500;
  for (pid_t dead = 0; dead >= 0; dead = waitpid(-1, nullptr, WNOHANG)) {
    for (const pid_t child : ChildrenOf("/proc/thread-self")) {
      kill(child, SIGKILL);
    }
    if (dead == 0) usleep(kPause);
  }
}

[[noreturn]] void Supervise(std::vector<std::string>& command,
                            absl::string_view kubeconfig, int control,
                            int output) noexcept {
  // Signals sent to reckon by name, process group or terminal must not end the
  // supervisor before it has cleaned up.
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  setsid();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  dup2(control, kControlSocket);
  fcntl(kControlSocket, F_SETFD, FD_CLOEXEC);
  closefrom(kControlSocket + 1);

  // Written here, since the parent may be killed at any moment.
  const absl::StatusOr<PrivateHome> home = PrivateHome::Create(kubeconfig);
  if (!home.ok()) {
    ReportEnd(absl::StrCat("could not be started: ", home.status().message()));
    _exit(EXIT_FAILURE);
  }
  const pid_t child = fork();
  if (child == 0) Execute(command, *home);
  const std::string end =
      child < 0 ? absl::StrCat("could not be started: ", std::strerror(errno))
                : AwaitEnd(child);
  KillDescendants();
  home->Remove();
  ReportEnd(end);
  _exit(EXIT_SUCCESS);
}

// The name is set before the fork, so that SupervisorReaper recognises a
// supervisor that has not run yet.
pid_t ForkSupervisor() {
  char name[16] = {};
  prctl(PR_GET_NAME, name);
  prctl(PR_SET_NAME, kSupervisorName);
  const pid_t supervisor = fork();
  if (supervisor != 0) prctl(PR_SET_NAME, name);
  return supervisor;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Child>> Child::Start(
    std::vector<std::string> command, absl::string_view kubeconfig) {
  constexpr char kChildren[] = "/proc/thread-self/children";
  if (access(kChildren, R_OK) != 0) return SystemError(kChildren);
  std::unique_ptr<Child> child(new Child());
  int control[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0,
                 control) != 0) {
    return SystemError("socketpair");
  }
  child->control_ = control[0];
  int output[2] = {-1, -1};
  absl::Status status =
      pipe2(output, O_CLOEXEC) == 0 ? absl::OkStatus() : SystemError("pipe");
  child->output_ = output[0];
  if (status.ok()) {
    fcntl(child->output_, F_SETFL, O_NONBLOCK);
    child->supervisor_ = ForkSupervisor();
    if (child->supervisor_ == 0)
      Supervise(command, kubeconfig, control[1], output[1]);
    if (child->supervisor_ < 0) status = SystemError("fork");
  }
  close(control[1]);
  close(output[1]);
  if (!status.ok()) return status;
  return child;
}

Child::~Child() {
  close(control_);
  while (supervisor_ > 0 && waitpid(supervisor_, nullptr, 0) < 0 &&
         errno == EINTR) {
  }
  close(output_);
}

void Child::Terminate() const {
  constexpr char kAnyMessage = 0;
  send(control_, &kAnyMessage, sizeof kAnyMessage, MSG_NOSIGNAL);
}

bool Child::IsWorking() const { return IsTreeWorking(supervisor_); }

std::string Child::ReadOutput() { return ReadSome(output_); }

std::optional<std::string> Child::End() {
  pollfd inputs = {.fd = control_, .events = POLLIN};
  if (!end_ && poll(&inputs, 1, 0) > 0) {
    end_ = ReadSome(control_);
    if (end_->empty()) end_ = "died with its supervisor process";
  }
  return end_;
}

SupervisorReaper::SupervisorReaper() { prctl(PR_SET_CHILD_SUBREAPER, 1); }

SupervisorReaper::~SupervisorReaper() {
  // Only supervisors: a child inherited across exec may never end.
  for (const pid_t child : ChildrenOf("/proc/thread-self")) {
    if (ReadProc(absl::StrCat("/proc/", child, "/comm")) ==
        absl::StrCat(kSupervisorName, "\n")) {
      waitpid(child, nullptr, 0);
    }
  }
  prctl(PR_SET_CHILD_SUBREAPER, 0);
}

}  // namespace reckon
