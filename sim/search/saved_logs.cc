#include "sim/search/saved_logs.h"

#include <algorithm>
#include <filesystem>
#include <functional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "log/open_log.h"
#include "log/rocks_log.h"
#include "model/check.h"

namespace reckon::sim {

namespace {

bool IsPlain(char letter) {
  return absl::ascii_isalnum(letter) || absl::StrContains("._-", letter);
}

}  // namespace

absl::Status SaveLog(Failure& failure, const std::string& path) {
  RECKON_RETURN_IF_ERROR(CopyToRocksLog(failure.log, path));
  failure.log_path = path;
  if (failure.fault_free.head() == 0) return absl::OkStatus();
  return CopyToRocksLog(failure.fault_free, FaultFreePath(path));
}

absl::Status SaveLogs(Report& report, const std::string& directory,
                      absl::string_view stem) {
  std::string name(stem);
  std::replace_if(name.begin(), name.end(), std::not_fn(IsPlain), '_');
  std::error_code error;  // Writing the log names the cause.
  for (Failure& failure : report.failures) {
    std::filesystem::create_directories(directory, error);
    const std::string base =
        absl::StrCat(directory, "/", name, "-seed-", failure.seed);
    std::string path = base + ".log";
    for (int copy = 2; std::filesystem::exists(path, error); ++copy) {
      path = absl::StrCat(base, "-", copy, ".log");
    }
    RECKON_RETURN_IF_ERROR(SaveLog(failure, path));
  }
  return absl::OkStatus();
}

std::string ShellWord(absl::string_view text) {
  if (!text.empty() && std::all_of(text.begin(), text.end(), [](char letter) {
        return IsPlain(letter) || letter == '/' || letter == ':';
      })) {
    return std::string(text);
  }
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", "'\\''"}}), "'");
}

}  // namespace reckon::sim
