#include "cli/commands/envtest_assets.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/output/terminal.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

constexpr char kBinary[] = "reckon";
constexpr const char* kStandIns[] = {"etcd", "kube-apiserver"};

// A copy, so that the directory outlasts a rebuild and can be cached or moved.
// It is renamed into place, because a running program cannot be overwritten.
void CopySelf(const fs::path& directory) {
  const fs::path draft = directory / absl::StrCat(".reckon-", getpid());
  fs::copy_file("/proc/self/exe", draft, fs::copy_options::overwrite_existing);
  fs::rename(draft, directory / kBinary);
}

// envtest runs kubectl only for a test that asks it to.
void LinkKubectl(const fs::path& directory) {
  const fs::path link = directory / "kubectl";
  if (fs::exists(link)) return;
  for (absl::string_view entry :
       absl::StrSplit(absl::NullSafeStringView(std::getenv("PATH")), ':')) {
    const fs::path found =
        fs::absolute(fs::path(std::string(entry)) / "kubectl");
    if (access(found.c_str(), X_OK) != 0) continue;
    fs::remove(link);
    fs::create_symlink(found, link);
    return;
  }
}

absl::Status Fill(const fs::path& directory) {
  for (const char* name : kStandIns) {
    const fs::path path = directory / name;
    if (fs::is_symlink(path) ? fs::read_symlink(path) != kBinary
                             : fs::exists(path)) {
      return absl::AlreadyExistsError(absl::StrCat(
          path.string(), " is not reckon's; choose another directory"));
    }
  }
  fs::create_directories(directory);
  CopySelf(directory);
  for (const char* name : kStandIns) {
    if (!fs::is_symlink(directory / name)) {
      fs::create_symlink(kBinary, directory / name);
    }
  }
  LinkKubectl(directory);
  return absl::OkStatus();
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  try {
    const fs::path directory =
        fs::weakly_canonical(fs::absolute(arguments.Get("DIR")));
    if (absl::Status status = Fill(directory); !status.ok()) return status;
    PrintLine(directory.string());
    return Exit::kSuccess;
  } catch (const fs::filesystem_error& error) {
    return absl::InvalidArgumentError(absl::StrCat(
        "cannot fill ", arguments.Get("DIR"), ": ", error.code().message()));
  }
}

}  // namespace

Command EnvtestAssetsCommand() {
  return {
      .name = "envtest-assets",
      .summary =
          "Fill a directory for KUBEBUILDER_ASSETS, so that envtest suites run "
          "on reckon",
      .parameters = {{.names = "DIR",
                      .help = "The directory. Its absolute path is printed",
                      .required = true}},
      .examples = {"KUBEBUILDER_ASSETS=$(reckon envtest-assets bin/reckon) go "
                   "test ./..."},
      .run = Run,
  };
}

}  // namespace reckon
