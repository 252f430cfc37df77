#include "cli/commands/export.h"

#include <filesystem>
#include <set>

#include "absl/strings/str_cat.h"
#include "cli/arguments/naming.h"
#include "cli/arguments/secrets_flag.h"
#include "cli/logs/cluster.h"
#include "cli/output/terminal.h"
#include "engine/secrets/masked_log.h"
#include "log/export_format.h"
#include "log/files/private_file.h"
#include "log/open_log.h"
#include "model/base/check.h"
#include "model/json.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

absl::Status CheckTarget(const std::string& path, const std::string& log,
                         bool force) {
  if (path == "-") return UsageError("FILE must name a file");
  std::error_code error;
  const fs::file_status found = fs::symlink_status(path, error);
  if (!fs::exists(found)) return absl::OkStatus();
  if (!fs::is_regular_file(found)) {
    return absl::AlreadyExistsError(
        absl::StrCat(path, " exists, and is not a plain file"));
  }
  const fs::path within = fs::relative(path, log, error);
  if (!within.empty() && *within.begin() != "..") {
    return absl::AlreadyExistsError(
        absl::StrCat(path, " belongs to the log that is being exported"));
  }
  if (force) return absl::OkStatus();
  return absl::AlreadyExistsError(
      absl::StrCat(path, " already exists; --force replaces it"));
}

absl::StatusOr<std::string> EncodeMasked(const EventLog& log,
                                         const EventLog* fault_free,
                                         const SecretMask& mask) {
  if (fault_free == nullptr) return EncodeExport(MaskedLog(log, mask));
  const MaskedLog masked_fault_free(*fault_free, mask);
  return EncodeExport(MaskedLog(log, mask), &masked_fault_free);
}

Value ListOf(const std::set<std::string>& places) {
  return Value::Strings(std::vector(places.begin(), places.end()));
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  const std::string from = arguments.Get("LOG");
  const std::string path = arguments.Get("FILE");
  RECKON_RETURN_IF_ERROR(CheckTarget(path, from, arguments.Has("--force")));
  RECKON_ASSIGN_OR_RETURN(const auto log, OpenLogToRead(from, Secrets::kShown));
  RECKON_ASSIGN_OR_RETURN(const auto fault_free, OpenFaultFree(from));
  SecretMask mask(SecretMask::Style::kStandIns);
  RECKON_RETURN_IF_ERROR(mask.Learn(*log));
  if (fault_free) RECKON_RETURN_IF_ERROR(mask.Learn(*fault_free));
  const bool shown = SecretsOf(arguments) == Secrets::kShown;
  RECKON_ASSIGN_OR_RETURN(const std::string bytes,
                          shown ? EncodeExport(*log, fault_free.get())
                                : EncodeMasked(*log, fault_free.get(), mask));
  RECKON_RETURN_IF_ERROR(WritePrivateFile(path, bytes, [&](absl::string_view) {
    return arguments.Has("--force");
  }));
  if (arguments.Has("--output")) {
    Print(ToIndentedJson(Value::Object(
        {{"file", path},
         {"events", log->head()},
         {"bytes", bytes.size()},
         {"secrets", shown ? ListOf(mask.sources()) : Value::Array()},
         {"replaced", shown ? Value::Array() : ListOf(mask.sources())}})));
  } else {
    PrintLine(absl::StrCat(path, " holds ", log->head(), " events in ",
                           (bytes.size() + 1023) / 1024, " KiB"));
  }
  if (mask.sources().empty()) return Exit::kSuccess;
  const std::string places = Nearest("", mask.sources());
  if (shown) {
    PrintWarning(absl::StrCat(
        path,
        " holds Secret values, which anyone with the file can read: ", places));
  } else {
    PrintNote(absl::StrCat("It holds stand-ins for the Secret values of ",
                           places, ". --show-secrets keeps the real ones."));
  }
  return Exit::kSuccess;
}

}  // namespace

Command ExportCommand() {
  return {
      .name = "export",
      .summary =
          "Write a log as one compressed file, which other commands can read "
          "as a LOG",
      .parameters = {LogParameter(),
                     {.names = "FILE",
                      .help = "The file to write",
                      .required = true},
                     {.names = "--force",
                      .help = "Replace FILE if it exists",
                      .takes = Parameter::Takes::kNothing},
                     {.names = "--show-secrets",
                      .help = "Keep the values of Secrets, which are otherwise "
                              "replaced with stand-in values",
                      .takes = Parameter::Takes::kNothing},
                     {.names = "-o,--output",
                      .help = "One JSON document",
                      .choices = {"json"}}},
      .examples = {"reckon export race.log artifacts/race.reckon",
                   "reckon log artifacts/race.reckon"},
      .run = Run,
  };
}

}  // namespace reckon
