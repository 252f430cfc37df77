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

absl::Status SaveAtFreeName(
    const std::string& path,
    absl::FunctionRef<absl::Status(const std::string&)> save) {
  const absl::string_view stem =
      absl::StripSuffix(absl::StripSuffix(path, "/"), ".log");
  absl::Status saved = save(path);
  for (int copy = 2; absl::IsAlreadyExists(saved); ++copy)
    saved = save(absl::StrCat(stem, "-", copy, ".log"));
  return saved;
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
  return SaveAtFreeName(
      path, [&](const std::string& name) { return SaveLog(failure, name); });
}

absl::Status SaveLogAtFreeName(KeptLog& kept, const std::string& path) {
  return SaveAtFreeName(path, [&](const std::string& name) {
    RECKON_RETURN_IF_ERROR(WriteNewLog(kept.log, nullptr, name));
    kept.log_path = name;
    return absl::OkStatus();
  });
}

std::string FileStem(absl::string_view text) {
  std::string stem(text);
  std::replace_if(stem.begin(), stem.end(), std::not_fn(IsPlain), '_');
  return stem;
}

absl::Status SaveLogs(Report& report, const std::string& directory,
                      absl::string_view stem) {
  const std::string name = FileStem(stem);
  const auto save = [&](auto& holder) {
    if (!holder.log_path.empty()) return absl::OkStatus();
    return SaveLogAtFreeName(
        holder,
        absl::StrCat(directory, "/", name, "-seed-", holder.seed, ".log"));
  };
  for (Failure* each : report.findings()) RECKON_RETURN_IF_ERROR(save(*each));
  return report.kept ? save(*report.kept) : absl::OkStatus();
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
