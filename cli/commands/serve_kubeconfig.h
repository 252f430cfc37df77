// The file that tells clients where a server is and how to get in.

#ifndef RECKON_CLI_COMMANDS_SERVE_KUBECONFIG_H_
#define RECKON_CLI_COMMANDS_SERVE_KUBECONFIG_H_

#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace reckon {

// The file exists only while its server answers, so a script can wait for it.
class KubeconfigFile {
 public:
  explicit KubeconfigFile(std::string path) : path_(std::move(path)) {}
  KubeconfigFile(const KubeconfigFile&) = delete;
  // Removes the file, if it is still what Publish wrote.
  ~KubeconfigFile();

  // Keeps every other server from the path while this object lives. Refuses a
  // path that a running server has, one in no directory, and one whose
  // replacement would lose something: anything but a blank file or a kubeconfig
  // of reckon's.
  absl::Status Claim();
  // Removes what an earlier server left.
  void Withdraw() const;
  // Makes the file appear whole, and private. `authority` is in PEM.
  absl::Status Publish(absl::string_view url, absl::string_view authority,
                       absl::string_view token);

 private:
  std::string path_;
  std::string published_;
  int directory_ = -1;  // Holds the lock.
};

}  // namespace reckon

#endif  // RECKON_CLI_COMMANDS_SERVE_KUBECONFIG_H_
