#include "cli/serve_kubeconfig.h"

#include <sys/stat.h>
#include <unistd.h>

#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "cli/private_file.h"
#include "engine/manifests/files.h"
#include "model/yaml/yaml.h"
#include "server/kubeconfig.h"

namespace reckon {
namespace {

// Anything but a blank file, or a kubeconfig of no cluster besides reckon's.
bool IsWorthKeeping(absl::string_view text) {
  if (absl::StripAsciiWhitespace(text).empty()) return false;
  const absl::StatusOr<std::vector<YamlDocument>> documents = ParseYaml(text);
  if (!documents.ok() || documents->size() != 1) return true;
  const Value& config = documents->front().value;
  for (const Value& cluster : config["clusters"].items()) {
    if (cluster["name"] != "reckon") return true;
  }
  return config["kind"] != "Config";
}

}  // namespace

KubeconfigFile::~KubeconfigFile() {
  if (!published_.empty() && ReadInput(path_).value_or("") == published_) {
    Withdraw();
  }
}

absl::Status KubeconfigFile::Check() const {
  const auto refusal = [this](absl::string_view why) {
    return absl::InvalidArgumentError(
        absl::StrCat("--kubeconfig ", path_, ": ", why));
  };
  if (path_.empty() || path_ == "-") return refusal("it must name a file");
  struct stat found{};
  if (lstat(path_.c_str(), &found) != 0) {
    const std::string directory =
        absl::StrCat(path_.substr(0, path_.rfind('/') + 1), ".");
    return access(directory.c_str(), W_OK) == 0
               ? absl::OkStatus()
               : refusal("its directory is missing or cannot be written");
  }
  if (!S_ISREG(found.st_mode)) return refusal("it is not a plain file");
  const absl::StatusOr<std::string> text = ReadInput(path_);
  if (!text.ok()) return refusal(text.status().message());
  return IsWorthKeeping(*text)
             ? refusal("reckon did not write it, and will not replace it")
             : absl::OkStatus();
}

void KubeconfigFile::Withdraw() const { unlink(path_.c_str()); }

absl::Status KubeconfigFile::Publish(absl::string_view url,
                                     absl::string_view authority,
                                     absl::string_view token) {
  published_ = KubeconfigText(url, authority, token);
  return WritePrivateFile(path_, published_);
}

}  // namespace reckon
