#include "cli/commands/serve_kubeconfig.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "engine/manifests/files.h"
#include "log/files/private_file.h"
#include "model/random.h"
#include "model/yaml/yaml.h"
#include "server/kubeconfig.h"

namespace reckon {
namespace {

// A blank file, or a kubeconfig of reckon's cluster and no other.
bool IsDisposable(absl::string_view text) {
  if (absl::StripAsciiWhitespace(text).empty()) return true;
  const absl::StatusOr<std::vector<YamlDocument>> documents = ParseYaml(text);
  if (!documents.ok() || documents->size() != 1) return false;
  const Value& config = documents->front().value;
  for (const Value& cluster : config["clusters"].items()) {
    if (cluster["name"] != "reckon") return false;
  }
  return config["kind"] == "Config" &&
         (!config["clusters"].empty() ||
          (config["users"].empty() && config["contexts"].empty()));
}

// Locks a name in a directory, as a byte at an offset that the name picks. A
// lock on the file would not cover the time before it is written, nor outlast
// an editor that replaces it. False if another process has the name.
bool LockName(int directory, absl::string_view name) {
  // A directory takes only shared locks, so each server looks for a second one.
  struct flock lock = {.l_type = F_RDLCK,
                       .l_whence = SEEK_SET,
                       .l_start = static_cast<off_t>(StableHash(0, name) >> 2),
                       .l_len = 1};
  fcntl(directory, F_OFD_SETLK, &lock);
  lock.l_type = F_WRLCK;
  return fcntl(directory, F_OFD_GETLK, &lock) != 0 || lock.l_type == F_UNLCK;
}

}  // namespace

KubeconfigFile::~KubeconfigFile() {
  if (!published_.empty() && ReadInput(path_).value_or("") == published_) {
    unlink(path_.c_str());
  }
  if (directory_ >= 0) close(directory_);
}

absl::Status KubeconfigFile::Claim() {
  const auto refusal = [this](absl::string_view why) {
    return absl::InvalidArgumentError(
        absl::StrCat("--kubeconfig ", path_, ": ", why));
  };
  if (path_.empty() || path_ == "-") return refusal("it must name a file");
  const size_t name = path_.rfind('/') + 1;
  const std::string directory = absl::StrCat(path_.substr(0, name), ".");
  if (access(directory.c_str(), W_OK) != 0) {
    return refusal("its directory is missing or cannot be written");
  }
  directory_ = open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (!LockName(directory_, path_.substr(name))) {
    return absl::FailedPreconditionError(absl::StrCat(
        "--kubeconfig ", path_, ": it is in use by a server that is running"));
  }
  struct stat found{};
  if (lstat(path_.c_str(), &found) != 0) return absl::OkStatus();
  if (!S_ISREG(found.st_mode)) return refusal("it is not a plain file");
  const absl::StatusOr<std::string> text = ReadInput(path_);
  if (!text.ok()) return refusal(text.status().message());
  return IsDisposable(*text)
             ? absl::OkStatus()
             : refusal("reckon did not write it, and will not replace it");
}

void KubeconfigFile::Withdraw() const {
  const absl::StatusOr<std::string> text = ReadInput(path_);
  if (text.ok() && IsDisposable(*text)) unlink(path_.c_str());
}

absl::Status KubeconfigFile::Publish(absl::string_view url,
                                     absl::string_view authority,
                                     absl::string_view token) {
  published_ = KubeconfigText(url, authority, token);
  return WritePrivateFile(path_, published_, IsDisposable);
}

}  // namespace reckon
