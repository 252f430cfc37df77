#include "log/files/private_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "log/files/stop_signals.h"
#include "model/base/check.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

// A larger file is judged by its start.
constexpr off_t kMostToRead = 256 << 20;

std::string CannotWrite(const std::string& path, int error) {
  return absl::StrCat("cannot write ", path, ": ", std::strerror(error));
}

bool WriteAll(int file, absl::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return true;
}

// Whether the file is to be written to, and not replaced.
bool IsStream(const struct stat& file) {
  for (const int output : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat own = {};
    if (fstat(output, &own) == 0 && own.st_dev == file.st_dev &&
        own.st_ino == file.st_ino) {
      return true;
    }
  }
  return S_ISFIFO(file.st_mode) || S_ISCHR(file.st_mode);
}

bool WriteToStream(const std::string& path, absl::string_view bytes) {
  std::fflush(nullptr);
  const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0) return false;
  const bool written = WriteAll(file, bytes);
  const int cause = errno;
  close(file);
  // If they are redirected to this file, they must not write over its end.
  for (const int output : {STDOUT_FILENO, STDERR_FILENO}) {
    lseek(output, 0, SEEK_END);
  }
  errno = cause;
  return written;
}

// Absolute, and past any symbolic links, even to a file that is yet to be made.
fs::path Resolve(const std::string& path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  fs::path place = fs::absolute(path, error);
  for (int links = 0; links < kMostLinks && fs::is_symlink(place, error);
       ++links) {
    place = place.parent_path() / fs::read_symlink(place, error);
  }
  return place;
}

// The file has no name until it is whole, so not even SIGKILL leaves a part.
bool WriteUnnamed(int file, const fs::path& place, absl::string_view bytes,
                  bool replaces) {
  const std::string self = absl::StrCat("/proc/self/fd/", file);
  // Only a rename can replace.
  const std::string name = replaces
                               ? absl::StrCat(place.native(), ".new-", getpid())
                               : place.native();
  if (!WriteAll(file, bytes) || fsync(file) != 0 ||
      linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(),
             AT_SYMLINK_FOLLOW) != 0) {
    return false;
  }
  if (!replaces || std::rename(name.c_str(), place.c_str()) == 0) return true;
  const int cause = errno;
  unlink(name.c_str());
  errno = cause;
  return false;
}

// For a file system that has no unnamed files, such as NFS.
bool WriteNamed(const fs::path& place, absl::string_view bytes) {
  std::string draft = place.native() + ".new-XXXXXX";
  const int file = mkostemp(draft.data(), O_CLOEXEC);
  if (file < 0) return false;
  const bool done = WriteAll(file, bytes) && fsync(file) == 0 &&
                    std::rename(draft.c_str(), place.c_str()) == 0;
  const int cause = errno;
  close(file);
  if (!done) unlink(draft.c_str());
  errno = cause;
  return done;
}

bool WriteWhole(const fs::path& place, absl::string_view bytes, bool replaces) {
  const int file = open(place.parent_path().c_str(),
                        O_TMPFILE | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
  const bool done = file < 0 ? WriteNamed(place, bytes)
                             : WriteUnnamed(file, place, bytes, replaces);
  const int cause = errno;
  if (file >= 0) close(file);
  errno = cause;
  return done && SyncDirectory(place.parent_path());
}

}  // namespace

absl::Status CheckOutputFile(const std::string& path,
                             IsReplaceable replaceable) {
  struct stat found = {};
  if (stat(path.c_str(), &found) == 0) {
    if (IsStream(found)) return absl::OkStatus();
    if (!S_ISREG(found.st_mode)) {
      return absl::InvalidArgumentError(
          absl::StrCat("cannot write ", path, ": it is not a plain file"));
    }
    std::string content(std::min(found.st_size, kMostToRead), '\0');
    std::ifstream file(path, std::ios::binary);
    if (!content.empty() && !(file.read(content.data(), std::ssize(content)) &&
                              replaceable(content))) {
      return absl::AlreadyExistsError(
          absl::StrCat(path,
                       " already exists, and this command did not write it; "
                       "remove it or choose another name"));
    }
  } else if (errno != ENOENT) {
    return absl::InvalidArgumentError(CannotWrite(path, errno));
  }
  if (access(Resolve(path).parent_path().c_str(), W_OK | X_OK) != 0) {
    return absl::InvalidArgumentError(CannotWrite(path, errno));
  }
  return absl::OkStatus();
}

absl::Status WritePrivateFile(const std::string& path, absl::string_view bytes,
                              IsReplaceable replaceable) {
  struct stat found = {};
  const bool exists = stat(path.c_str(), &found) == 0;
  RECKON_RETURN_IF_ERROR(CheckOutputFile(path, replaceable));
  if (exists && IsStream(found)) {
    if (WriteToStream(path, bytes)) return absl::OkStatus();
    return absl::UnavailableError(CannotWrite(path, errno));
  }
  // A signal waits until no draft has a name.
  StopSignals signals;
  const bool written = WriteWhole(Resolve(path), bytes, exists);
  const int cause = errno;
  signals.Redeliver();
  if (written) return absl::OkStatus();
  return absl::UnavailableError(CannotWrite(path, cause));
}

bool SyncDirectory(const std::string& path) {
  const int directory = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  // One that may not be listed cannot be synced, nor can some file systems'.
  if (directory < 0) return errno == EACCES;
  const bool synced = fsync(directory) == 0 || errno == EINVAL;
  const int cause = errno;
  close(directory);
  errno = cause;
  return synced;
}

}  // namespace reckon
