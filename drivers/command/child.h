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

// The command runs under a keeper: a process that adopts its orphans, and kills
// them all once this object is destroyed or this process dies, by any signal.
class Child {
 public:
  // It gets a PrivateHome with this kubeconfig, which the keeper removes.
  static absl::StatusOr<std::unique_ptr<Child>> Start(
      std::vector<std::string> command, absl::string_view kubeconfig);
  Child(const Child&) = delete;
  // Returns once all are dead.
  ~Child();

  // Whether any of their threads is running, or waits for a core or a disk.
  bool IsWorking() const;
  // Some of what they have printed since the last call; empty if nothing.
  std::string ReadOutput();
  // How the command ended, if it has: "exited with status 3".
  std::optional<std::string> End();

 private:
  Child() = default;

  pid_t keeper_ = -1;
  int lifeline_ = -1;
  int output_ = -1;
  std::optional<std::string> end_;
};

// Keepers whose parent is killed finish by themselves a moment later. While
// this lives they become this process's children, and it then waits for them.
class KeeperGuard {
 public:
  KeeperGuard();
  KeeperGuard(const KeeperGuard&) = delete;
  ~KeeperGuard();
};

}  // namespace reckon

#endif  // RECKON_DRIVERS_COMMAND_CHILD_H_
