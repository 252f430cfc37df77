#include "cli/gotest/cache.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "engine/manifests/files.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

std::string Variable(const char* name) {
  return std::string(absl::NullSafeStringView(std::getenv(name)));
}

absl::Status CannotWrite(const fs::path& path, absl::string_view cause) {
  return absl::InternalError(
      absl::StrCat("cannot write ", path.string(), ": ", cause,
                   "; XDG_CACHE_HOME says where the overlay is kept"));
}

}  // namespace

absl::StatusOr<fs::path> GoCacheDirectory() {
  const fs::path cache = Variable("XDG_CACHE_HOME");
  if (cache.is_absolute()) return cache / "reckon/go-overlay";
  const fs::path home = Variable("HOME");
  if (home.is_absolute()) return home / ".cache/reckon/go-overlay";
  return absl::InvalidArgumentError(
      "there is nowhere to keep the overlay: set XDG_CACHE_HOME or HOME to an "
      "absolute path");
}

absl::Status KeepInCache(const fs::path& path, const std::string& text) {
  if (const auto old = ReadInput(path); old.ok() && *old == text) {
    return absl::OkStatus();
  }
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error) return CannotWrite(path, error.message());
  std::string draft = path.string() + ".XXXXXX";
  const int file = mkstemp(draft.data());
  if (file < 0) return CannotWrite(path, std::strerror(errno));
  close(file);
  if (std::ofstream(draft) << text << std::flush &&
      std::rename(draft.c_str(), path.c_str()) == 0) {
    return absl::OkStatus();
  }
  const int cause = errno;
  unlink(draft.c_str());
  return CannotWrite(path, std::strerror(cause));
}

absl::Status LinkInCache(const fs::path& link, const fs::path& target) {
  std::error_code error;
  fs::create_symlink(target, link, error);
  if (!error || error == std::errc::file_exists) return absl::OkStatus();
  return CannotWrite(link, error.message());
}

std::string HexName(uint64_t hash) {
  return absl::StrCat(absl::Hex(hash, absl::kZeroPad16));
}

}  // namespace reckon
