#include "log/new_log.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "log/files/private_file.h"
#include "log/files/temporary_directory.h"
#include "log/open_log.h"
#include "log/rocks_log.h"
#include "model/base/check.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

fs::path Resolve(const std::string& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  fs::path place = fs::weakly_canonical(absolute, error);
  if (error) place = absolute;
  return place.has_filename() ? place : place.parent_path();
}

// `place` itself, if it exists.
fs::path NearestExisting(fs::path place) {
  std::error_code error;
  while (place.has_relative_path() && !fs::exists(place, error)) {
    place = place.parent_path();
  }
  return place;
}

std::string CannotCreate(const std::string& path, absl::string_view cause) {
  return absl::StrCat("cannot create the log ", path, ": ", cause);
}

bool CanCreateIn(const std::string& path) {
  const fs::path directory = NearestExisting(Resolve(path)) / ".";
  return access(directory.c_str(), W_OK | X_OK) == 0;
}

// An empty directory is filled and not replaced, since it may be a mounted
// volume. HEAD, which makes it a log, comes last.
bool MoveInto(const fs::path& draft, const fs::path& place) {
  chmod(place.c_str(), S_IRWXU);
  for (const char* name : {"fault-free", "events", "HEAD"}) {
    if (std::rename((draft / name).c_str(), (place / name).c_str()) != 0 &&
        errno != ENOENT) {
      return false;
    }
  }
  return rmdir(draft.c_str()) == 0 && SyncDirectory(place);
}

bool MoveTo(const fs::path& draft, const fs::path& place) {
  std::error_code error;  // The rename names the cause.
  fs::create_directories(place.parent_path(), error);
  if (!SyncDirectory(draft) || std::rename(draft.c_str(), place.c_str()) != 0) {
    return false;
  }
  for (fs::path made = place; made != draft.parent_path();) {
    made = made.parent_path();
    if (!SyncDirectory(made)) return false;
  }
  return true;
}

}  // namespace

absl::Status CheckNewLog(const std::string& path) {
  if (path.empty()) return absl::InvalidArgumentError("a log needs a name");
  std::error_code error;
  if (fs::exists(fs::symlink_status(path, error)) &&
      !(fs::is_directory(path, error) && fs::is_empty(path, error))) {
    return absl::AlreadyExistsError(absl::StrCat(path, " already exists"));
  }
  if (CanCreateIn(path)) return absl::OkStatus();
  return absl::InvalidArgumentError(CannotCreate(path, std::strerror(errno)));
}

absl::Status CheckLogsDirectory(const std::string& path) {
  if (CanCreateIn(path)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("cannot save logs in ", path, ": ", std::strerror(errno)));
}

absl::Status WriteNewLog(const EventLog& log, const EventLog* fault_free,
                         const std::string& path,
                         const std::function<bool()>& cancelled) {
  return MakeNewLog(path, [&](const std::string& draft) {
    RECKON_RETURN_IF_ERROR(CopyToRocksLog(log, draft, cancelled));
    if (fault_free != nullptr) {
      RECKON_RETURN_IF_ERROR(
          CopyToRocksLog(*fault_free, FaultFreePath(draft), cancelled));
    }
    return cancelled && cancelled() ? absl::CancelledError("interrupted")
                                    : absl::OkStatus();
  });
}

absl::Status MakeNewLog(
    const std::string& path,
    absl::FunctionRef<absl::Status(const std::string&)> fill) {
  RECKON_RETURN_IF_ERROR(CheckNewLog(path));
  const fs::path place = Resolve(path);
  const fs::path existing = NearestExisting(place);
  // Under another name until it is whole, since a part would pass for a log.
  const auto made =
      TemporaryDirectory::Create(existing / "reckon-partial-XXXXXX");
  if (!made.ok()) {
    return absl::UnavailableError(CannotCreate(path, made.status().message()));
  }
  const std::string& draft = (*made)->path();
  RECKON_RETURN_IF_ERROR(fill(draft));
  if (existing == place ? MoveInto(draft, place) : MoveTo(draft, place)) {
    return absl::OkStatus();
  }
  if (errno == ENOTEMPTY || errno == EEXIST) {
    return absl::AlreadyExistsError(absl::StrCat(path, " already exists"));
  }
  return absl::UnavailableError(CannotCreate(path, std::strerror(errno)));
}

}  // namespace reckon
