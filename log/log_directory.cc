#include "log/log_directory.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "model/base/check.h"
#include "model/random.h"

namespace reckon {
namespace {

using Access = LogDirectory::Access;

constexpr char kHeadFile[] = "HEAD";
constexpr char kMagic[] = "reckon log\n";
constexpr int kFormat = 1;

// Writes the number's last digits over the zeros that end at `end`.
void FillIn(uint64_t number, uint64_t base, char* end) {
  for (; number > 0; number /= base) *--end = "0123456789abcdef"[number % base];
}

// Always of one length, within one disk sector, so it is rewritten in place.
// That follows every append, so it fills in a form and formats nothing.
std::string FormatHead(const HeadRecord& head) {
  static_assert(kFormat == 1);
  constexpr std::string_view kForm =
      "reckon log\nformat 1\nclosed 0\n"
      "events 00000000000000000000\nsettled 00000000000000000000\n"
      "check 0000000000000000\n";
  constexpr size_t kEvents = kForm.find("events");
  constexpr size_t kSettled = kForm.find("settled");
  constexpr size_t kCheck = kForm.find("check");
  std::string text(kForm);
  FillIn(head.closed, 10, &text[kEvents - 1]);
  FillIn(head.events, 10, &text[kSettled - 1]);
  FillIn(head.settled, 10, &text[kCheck - 1]);
  FillIn(StableHash(0, absl::string_view(text.data(), kCheck)), 16,
         &text.back());
  return text;
}

// The last by name of the logs in a directory, or empty if it has none.
std::string LogWithin(const std::string& directory) {
  std::string last;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(directory, error), end;
       !error && entry != end; entry.increment(error)) {
    std::error_code absent;
    if (std::filesystem::exists(entry->path() / kHeadFile, absent) &&
        std::filesystem::exists(entry->path() / "events/CURRENT", absent)) {
      last = std::max(last, entry->path().string());
    }
  }
  return last;
}

bool MayCreate(Access access) {
  return access == Access::kCreate || access == Access::kWriteOrCreate;
}

bool Lock(int descriptor, int operation) {
  while (flock(descriptor, operation) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool HoldsOneEntry(const std::string& directory) {
  std::error_code error;
  std::filesystem::directory_iterator entry(directory, error);
  return entry != end(entry) && entry.increment(error) == end(entry);
}

}  // namespace

LogDirectory::LogDirectory(std::string path) : path_(std::move(path)) {}

absl::Status LogDirectory::Enter(Access access) {
  RECKON_RETURN_IF_ERROR(OpenGate(access));
  RECKON_RETURN_IF_ERROR(OpenHead(access));
  const bool reading = access == Access::kRead;
  if (Lock(head_, (reading ? LOCK_SH : LOCK_EX) | LOCK_NB)) {
    if (reading) Lock(head_, LOCK_UN);
    return absl::OkStatus();
  }
  if (errno != EWOULDBLOCK) return SystemError("lock");
  if (!reading) {
    return absl::FailedPreconditionError(
        absl::StrCat("the log ", path_, " is in use by another writer"));
  }
  has_other_writer_ = true;
  return absl::OkStatus();
}

absl::Status LogDirectory::OpenGate(Access access) {
  if (MayCreate(access) && !Exists(path_)) {
    std::error_code error;
    std::filesystem::create_directories(path_, error);
    errno = error.value();
    if (error) return SystemError("create");
  }
  gate_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (gate_ < 0) {
    if (errno == ENOENT) return NoLog();
    if (errno == ENOTDIR) return Foreign("a log is a directory");
    return SystemError("open");
  }
  if (!Lock(gate_, access == Access::kRead ? LOCK_SH : LOCK_EX)) {
    return SystemError("lock");
  }
  return absl::OkStatus();
}

absl::Status LogDirectory::OpenHead(Access access) {
  head_ = openat(gate_, kHeadFile,
                 (access == Access::kRead ? O_RDONLY : O_RDWR) | O_CLOEXEC);
  if (head_ >= 0) {
    if (access != Access::kCreate) return absl::OkStatus();
    return absl::AlreadyExistsError(absl::StrCat(path_, " already exists"));
  }
  if (errno != ENOENT) return SystemError("open");
  if (Exists(database_path() + "/CURRENT") ||
      Exists(database_path() + "/IDENTITY")) {
    return absl::DataLossError("its HEAD file is missing");
  }
  std::error_code error;
  if (!std::filesystem::is_empty(path_, error)) {
    const std::string log = LogWithin(path_);
    return Foreign(log.empty() ? "it holds other files"
                               : "it holds logs; name one, such as " + log);
  }
  return MayCreate(access) ? StartLog() : NoLog();
}

absl::Status LogDirectory::StartLog() {
  if (fchmod(gate_, 0700) != 0) return SystemError("create");
  head_ = openat(gate_, kHeadFile, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (head_ < 0) return SystemError("create");
  is_new_ = true;
  const absl::Status written = WriteHead({}, /*sync=*/true);
  if (!written.ok()) unlinkat(gate_, kHeadFile, 0);
  fsync(gate_);
  return written;
}

bool LogDirectory::TryGate() { return Lock(gate_, LOCK_EX | LOCK_NB); }

void LogDirectory::LeaveGate() { Lock(gate_, LOCK_UN); }

void LogDirectory::Release() {
  for (int* descriptor : {&head_, &gate_}) {
    if (*descriptor < 0) continue;
    // A forked child's copy of the descriptor would keep the lock.
    Lock(*descriptor, LOCK_UN);
    close(std::exchange(*descriptor, -1));
  }
}

absl::StatusOr<HeadRecord> LogDirectory::ReadHead() const {
  char buffer[512] = {};
  const ssize_t size = pread(head_, buffer, sizeof buffer - 1, 0);
  if (size < 0) return SystemError("read");
  const absl::string_view text(buffer, size);
  // Its creator died before writing a byte.
  if (text.empty() && HoldsOneEntry(path_)) return HeadRecord();
  if (!absl::StartsWith(text, kMagic) && !Exists(database_path())) {
    return Foreign("its HEAD file is another program's");
  }
  int format = 0;
  int closed = 0;
  HeadRecord head;
  std::sscanf(buffer,
              "reckon log format %9d closed %1d events %20" SCNu64
              " settled %20" SCNu64,
              &format, &closed, &head.events, &head.settled);
  if (format > kFormat) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the log ", path_, " has format ", format,
        ", which is newer than this reckon's (", kFormat, "): upgrade reckon"));
  }
  head.closed = closed != 0;
  if (text != FormatHead(head)) {
    return absl::DataLossError("its HEAD file fails its checksum");
  }
  return head;
}

absl::Status LogDirectory::WriteHead(const HeadRecord& head, bool sync) {
  const std::string text = FormatHead(head);
  if (pwrite(head_, text.data(), text.size(), 0) != std::ssize(text) ||
      (sync && fdatasync(head_) != 0)) {
    return SystemError("write to");
  }
  return absl::OkStatus();
}

absl::Status LogDirectory::SyncNames() const {
  if (fsync(gate_) != 0) return SystemError("write to");
  // A parent that may not be listed cannot be synced.
  const int parent = openat(gate_, "..", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (parent < 0) return absl::OkStatus();
  fsync(parent);
  close(parent);
  return absl::OkStatus();
}

absl::Status LogDirectory::NoLog() const {
  return absl::NotFoundError(absl::StrCat("there is no log at ", path_));
}

absl::Status LogDirectory::Foreign(absl::string_view why) const {
  return absl::InvalidArgumentError(
      absl::StrCat(path_, " is not a reckon log: ", why));
}

absl::Status LogDirectory::SystemError(absl::string_view action) const {
  return absl::UnavailableError(absl::StrCat(
      "cannot ", action, " the log ", path_, ": ", std::strerror(errno)));
}

}  // namespace reckon
