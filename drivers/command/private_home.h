// A home directory for a command, in which every way to the user's kubeconfig
// leads to reckon's instead.

#ifndef RECKON_DRIVERS_COMMAND_PRIVATE_HOME_H_
#define RECKON_DRIVERS_COMMAND_PRIVATE_HOME_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace reckon {

// It has its own .kube, and a link to each other entry of the user's home, so
// that the command still finds its tools and caches.
class PrivateHome {
 public:
  // Under $TMPDIR, with `kubeconfig` as the text of .kube/config.
  static absl::StatusOr<PrivateHome> Create(absl::string_view kubeconfig);

  std::string kubeconfig_path() const { return path_ / ".kube/config"; }

  // For the process that is about to execute `command`, which must have one
  // thread. Sets HOME and KUBECONFIG, and redirects the arguments and variables
  // that name a kubeconfig of the user's. Where the system allows a mount
  // namespace, it also covers those files with reckon's.
  void Enter(std::vector<std::string>& command) const;

  // What the command has added to it moves to the user's home.
  void Remove() const;

 private:
  PrivateHome() = default;

  std::filesystem::path path_;
  std::filesystem::path users_home_;  // Empty if there is none.
};

}  // namespace reckon

#endif  // RECKON_DRIVERS_COMMAND_PRIVATE_HOME_H_
