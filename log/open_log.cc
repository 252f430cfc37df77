#include "log/open_log.h"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "log/export_format.h"
#include "log/rocks_log.h"
#include "model/base/check.h"

namespace reckon {
namespace {

bool IsPlainFile(const std::string& path) {
  std::error_code error;
  return std::filesystem::is_regular_file(path, error);
}

// At most `limit` bytes.
absl::StatusOr<std::string> ReadStart(const std::string& path,
                                      uintmax_t limit) {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  std::string bytes(error ? 0 : std::min(size, limit), '\0');
  std::ifstream file(path, std::ios::binary);
  if (!error && file.read(bytes.data(), std::ssize(bytes))) return bytes;
  return absl::UnavailableError(
      absl::StrCat("cannot read ", path, ": ", std::strerror(errno)));
}

absl::StatusOr<ExportedLogs> OpenExport(const std::string& path) {
  // Its start is enough to refuse another kind of file, however large.
  RECKON_ASSIGN_OR_RETURN(
      std::string bytes,
      ReadStart(path,
                IsExportedFile(path) ? UINTMAX_MAX : kExportMagic.size()));
  return DecodeExport(std::move(bytes), path);
}

}  // namespace

bool IsExportedFile(const std::string& path) {
  return IsPlainFile(path) &&
         ReadStart(path, kExportMagic.size()).value_or("") == kExportMagic;
}

absl::StatusOr<std::unique_ptr<EventLog>> OpenLogReadOnly(
    const std::string& path, std::string* notice) {
  if (IsPlainFile(path)) {
    RECKON_ASSIGN_OR_RETURN(ExportedLogs exported, OpenExport(path));
    return std::move(exported.log);
  }
  RECKON_ASSIGN_OR_RETURN(std::unique_ptr<RocksLog> log,
                          RocksLog::OpenReadOnly(path));
  if (notice != nullptr) *notice = log->notice();
  return log;
}

absl::StatusOr<SalvagedLog> SalvageLog(const std::string& path) {
  if (!IsPlainFile(path)) return RocksLog::Salvage(path);
  RECKON_ASSIGN_OR_RETURN(const std::string bytes,
                          ReadStart(path, UINTMAX_MAX));
  return SalvageExport(bytes, path);
}

std::string FaultFreePath(const std::string& log_directory) {
  return log_directory + "/fault-free";
}

absl::StatusOr<std::unique_ptr<EventLog>> OpenFaultFree(
    const std::string& path) {
  if (IsPlainFile(path)) {
    RECKON_ASSIGN_OR_RETURN(ExportedLogs exported, OpenExport(path));
    return std::move(exported.fault_free);
  }
  auto log = OpenLogReadOnly(FaultFreePath(path));
  if (absl::IsNotFound(log.status())) return nullptr;
  return log;
}

}  // namespace reckon
