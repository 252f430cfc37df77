#include "cli/init/plan.h"

#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "model/base/printable.h"

namespace reckon {

namespace fs = std::filesystem;

std::string MarkLine(absl::string_view text) {
  return absl::StrCat("# ", kMark, Printable(text), ".\n");
}

absl::Status WriteFile(const fs::path& path, absl::string_view text,
                       bool replace) {
  std::error_code error;
  const bool exists = fs::exists(fs::symlink_status(path, error));
  if (exists && !replace) return absl::AlreadyExistsError(path.string());
  // An edit goes through a link, and keeps the file's mode.
  const fs::path target = exists ? fs::weakly_canonical(path, error) : path;
  const fs::path draft = absl::StrCat(target.string(), ".reckon-", getpid());
  fs::create_directories(target.parent_path(), error);
  if (!error && !(std::ofstream(draft) << text << std::flush)) {
    error.assign(errno, std::generic_category());
  }
  if (!error && exists) {
    fs::permissions(draft, fs::status(target).permissions(), error);
  }
  if (!error) fs::rename(draft, target, error);
  if (!error) return absl::OkStatus();
  unlink(draft.c_str());
  return absl::InvalidArgumentError(
      absl::StrCat("cannot write ", path.string(), ": ", error.message()));
}

absl::Status WriteFiles(const fs::path& directory, const Files& files) {
  for (const auto& [path, text] : files) {
    absl::Status status = WriteFile(directory / path, text);
    if (!status.ok() && !absl::IsAlreadyExists(status)) return status;
  }
  return absl::OkStatus();
}

}  // namespace reckon
