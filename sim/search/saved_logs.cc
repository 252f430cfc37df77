#include "sim/search/saved_logs.h"

#include <algorithm>
#include <functional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "log/new_log.h"
#include "model/base/check.h"

namespace reckon::sim {

namespace {

bool IsPlain(char letter) {
  return absl::ascii_isalnum(letter) || absl::StrContains("._-", letter);
}

}  // namespace

absl::Status SaveLog(Failure& failure, const std::string& path) {
  RECKON_RETURN_IF_ERROR(WriteNewLog(
      failure.log,
      failure.fault_free.head() == 0 ? nullptr : &failure.fault_free, path));
  failure.log_path = path;
  return absl::OkStatus();
}

absl::Status SaveLogAtFreeName(Failure& failure, const std::string& path) {
  const absl::string_view stem =
      absl::StripSuffix(absl::StripSuffix(path, "/"), ".log");
  absl::Status saved = SaveLog(failure, path);
  for (int copy = 2; absl::IsAlreadyExists(saved); ++copy) {
    saved = SaveLog(failure, absl::StrCat(stem, "-", copy, ".log"));
  }
  return saved;
}

absl::Status SaveLogs(Report& report, const std::string& directory,
                      absl::string_view stem) {
  std::string name(stem);
  std::replace_if(name.begin(), name.end(), std::not_fn(IsPlain), '_');
  for (Failure& failure : report.failures) {
    if (!failure.log_path.empty()) continue;
    RECKON_RETURN_IF_ERROR(SaveLogAtFreeName(
        failure,
        absl::StrCat(directory, "/", name, "-seed-", failure.seed, ".log")));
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
