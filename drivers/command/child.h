// A running command, with every process that it starts.

#ifndef RECKON_DRIVERS_COMMAND_CHILD_H_
#define RECKON_DRIVERS_COMMAND_CHILD_H_

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace reckon {

// In a command's arguments, stands for the path of its kubeconfig.
inline constexpr char kKubeconfigWord[] = "{kubeconfig}";

// The command runs under a supervisor: a process that adopts its orphans, and
// kills them all once this object is destroyed or this process dies, by any
// signal.
class Child {
 public:
  // It gets a PrivateHome with this kubeconfig, which the supervisor removes.
  static absl::StatusOr<std::unique_ptr<Child>> Start(
      std::vector<std::string> command, absl::string_view kubeconfig);
  Child(const Child&) = delete;
  // Returns once all are dead.
  ~Child();

  // Sends SIGTERM to the command alone, as a kubelet does.
  void Terminate() const;

  // Whether any of their threads is running, or waits for a core or a disk.
  bool IsWorking() const;
  // Some of what they have printed since the last call; empty if nothing.
  std::string ReadOutput();
  // How the command ended, if it has: "exited with status 3".
  std::optional<std::string> End();

 private:
  Child() = default;

  pid_t supervisor_ = -1;
  int control_ = -1;  // A socket to the supervisor.
  int output_ = -1;
  std::optional<std::string> end_;
};

// When a worker is killed, its supervisors take a moment to clean up. While
// this object lives this process adopts them, and its destructor waits for
// them.
class SupervisorReaper {
 public:
  SupervisorReaper();
  SupervisorReaper(const SupervisorReaper&) = delete;
  ~SupervisorReaper();
};

}  // namespace reckon

#endif  // RECKON_DRIVERS_COMMAND_CHILD_H_
