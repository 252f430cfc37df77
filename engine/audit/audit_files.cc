#include "engine/audit/audit_files.h"

#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

absl::Status CannotRead(const std::string& path, absl::string_view cause) {
  return absl::InvalidArgumentError(
      absl::StrCat("cannot read ", path, ": ", cause));
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ListAuditFiles(
    const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    std::error_code error;
    if (path != "-" && access(path.c_str(), R_OK) != 0)
      return CannotRead(path, std::strerror(errno));
    if (path == "-" || !fs::is_directory(path, error)) {
      files.push_back(path);
      continue;
    }
    const size_t before = files.size();
    for (fs::recursive_directory_iterator entry(path, error), end;
         !error && entry != end; entry.increment(error)) {
      std::error_code ignored;
      const std::string name = entry->path().filename().string();
      // The log that is being made may lie beside its sources.
      if (absl::StartsWith(name, ".") ||
          absl::StartsWith(name, "reckon-partial-")) {
        entry.disable_recursion_pending();
      } else if (entry->is_regular_file(ignored)) {
        files.push_back(entry->path().string());
      }
    }
    if (error) return CannotRead(path, error.message());
    if (files.size() == before) return CannotRead(path, "it has no files");
    std::sort(files.begin() + static_cast<ptrdiff_t>(before), files.end());
  }
  return files;
}

absl::Status ReadAuditFile(const std::string& path,
                           absl::FunctionRef<bool(absl::string_view)> visit) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(
      path == "-" ? gzdopen(dup(STDIN_FILENO), "rb")
                  : gzopen(path.c_str(), "rb"),
      gzclose);
  if (file == nullptr) return absl::InvalidArgumentError(std::strerror(errno));
  std::string buffer(64 << 10, '\0');
  while (true) {
    const int size =
        gzread(file.get(), buffer.data(), static_cast<unsigned>(buffer.size()));
    if (size <= 0) break;
    if (!visit({buffer.data(), static_cast<size_t>(size)}))
      return absl::OkStatus();
  }
  int code = Z_OK;
  const absl::string_view cause = gzerror(file.get(), &code);
  if (code == Z_OK) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "the rest cannot be read: ", absl::StripPrefix(cause, path + ": ")));
}

}  // namespace reckon
