#include "cli/export.h"

#include <filesystem>
#include <set>

#include "absl/strings/str_cat.h"
#include "cli/cluster.h"
#include "cli/naming.h"
#include "cli/terminal.h"
#include "engine/timeline/secrets.h"
#include "log/export_format.h"
#include "log/files/private_file.h"
#include "log/open_log.h"
#include "model/check.h"
#include "model/event.pb.h"
#include "model/event_key.h"
#include "model/json.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

absl::Status CheckTarget(const std::string& path, bool force) {
  if (path == "-") return UsageError("FILE must name a file");
  std::error_code error;
  const fs::file_status found = fs::symlink_status(path, error);
  if (!fs::exists(found)) return absl::OkStatus();
  if (!fs::is_regular_file(found)) {
    return absl::AlreadyExistsError(
        absl::StrCat(path, " exists, and is not a plain file"));
  }
  if (force) return absl::OkStatus();
  return absl::AlreadyExistsError(
      absl::StrCat(path, " already exists; --force replaces it"));
}

// Adds what the events that hold a Secret's values are about.
absl::Status FindSecrets(const EventLog& log, std::set<std::string>& places) {
  return log.Scan(1, [&](const proto::Event& event) {
    if (!HoldsSecrets(event)) return true;
    places.insert(event.has_run_start() ? "the scenario"
                                        : ToObjectKey(event.key()).ToString());
    return true;
  });
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  const std::string from = arguments.Get("LOG");
  const std::string path = arguments.Get("FILE");
  RECKON_RETURN_IF_ERROR(CheckTarget(path, arguments.Has("--force")));
  RECKON_ASSIGN_OR_RETURN(const auto log, OpenLogToRead(from));
  RECKON_ASSIGN_OR_RETURN(const auto fault_free, OpenFaultFree(from));
  std::set<std::string> secrets;
  RECKON_RETURN_IF_ERROR(FindSecrets(*log, secrets));
  if (fault_free) RECKON_RETURN_IF_ERROR(FindSecrets(*fault_free, secrets));
  RECKON_ASSIGN_OR_RETURN(const std::string bytes,
                          EncodeExport(*log, fault_free.get()));
  RECKON_RETURN_IF_ERROR(WritePrivateFile(path, bytes, [&](absl::string_view) {
    return arguments.Has("--force");
  }));
  if (arguments.Has("--output")) {
    Print(ToIndentedJson(Value::Object(
        {{"file", path},
         {"events", log->head()},
         {"bytes", bytes.size()},
         {"secrets",
          Value::Strings(std::vector(secrets.begin(), secrets.end()))}})));
  } else {
    PrintLine(absl::StrCat(path, " holds ", log->head(), " events in ",
                           (bytes.size() + 1023) / 1024, " KiB"));
  }
  if (!secrets.empty()) {
    PrintWarning(absl::StrCat(
        path, " holds Secret values, which anyone with the file can read: ",
        Nearest("", secrets)));
  }
  return Exit::kSuccess;
}

}  // namespace

Command ExportCommand() {
  return {
      .name = "export",
      .summary = "Write a log as one compressed file, which reads as a LOG",
      .parameters = {LogParameter(),
                     {.names = "FILE",
                      .help = "The file to write",
                      .required = true},
                     {.names = "--force",
                      .help = "Replace FILE if it exists",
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
