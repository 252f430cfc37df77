#include "cli/fork.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "cli/cluster.h"
#include "cli/terminal.h"
#include "engine/timeline/describe.h"
#include "engine/timeline/reconcile_events.h"
#include "log/log_prefix.h"
#include "log/open_log.h"
#include "model/check.h"
#include "model/json.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

// No cluster ever stood halfway through a request, or through its own making.
absl::Status MoveToBoundary(const EventLog& log, Position& position) {
  return log.Scan(position.sequence + 1, [&](const proto::Event& event) {
    if (!ContinuesRequest(event) && !IsBootstrap(event)) return false;
    position.sequence = event.sequence();
    position.resource_version += event.has_write();
    return true;
  });
}

absl::Status CannotCreate(const std::string& path) {
  return absl::UnavailableError(
      absl::StrCat("cannot create the log ", path, ": ", std::strerror(errno)));
}

// Under another name until it is whole, since a part would pass for a fork.
absl::Status WriteLog(const EventLog& log, const EventLog* fault_free,
                      const std::string& path) {
  std::error_code error;
  if (fs::exists(path, error) &&
      !(fs::is_directory(path, error) && fs::is_empty(path, error))) {
    return absl::AlreadyExistsError(absl::StrCat(path, " already exists"));
  }
  fs::path place = fs::weakly_canonical(fs::absolute(path, error), error);
  if (!place.has_filename()) place = place.parent_path();
  fs::create_directories(place.parent_path(), error);
  std::string draft = place.native() + ".XXXXXX";
  if (mkdtemp(draft.data()) == nullptr) return CannotCreate(path);
  absl::Status written = CopyToRocksLog(log, draft);
  if (written.ok() && fault_free != nullptr) {
    written = CopyToRocksLog(*fault_free, FaultFreePath(draft));
  }
  if (written.ok() && std::rename(draft.c_str(), place.c_str()) != 0) {
    written = CannotCreate(path);
  }
  if (!written.ok()) fs::remove_all(draft, error);
  return written;
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  const std::string from = arguments.Get("LOG");
  const std::string to = arguments.Get("NEW");
  RECKON_ASSIGN_OR_RETURN(const auto log, OpenLogToRead(from));
  RECKON_ASSIGN_OR_RETURN(const Moment asked,
                          MomentAt(*log, arguments.Get("--at")));
  Position end = asked.position();
  RECKON_RETURN_IF_ERROR(MoveToBoundary(*log, end));
  // It belongs with the findings, which are a run's last events.
  std::unique_ptr<EventLog> fault_free;
  if (end.sequence == log->head()) {
    RECKON_ASSIGN_OR_RETURN(fault_free, OpenFaultFree(from));
  }
  RECKON_RETURN_IF_ERROR(
      WriteLog(LogPrefix(*log, end.sequence), fault_free.get(), to));
  if (end != asked.position()) {
    PrintNote(absl::StrCat("@", asked.sequence,
                           " is partway through a request, so the fork has "
                           "the rest of that too"));
  }
  if (arguments.Has("--output")) {
    Print(ToIndentedJson(
        Value::Object({{"log", to},
                       {"events", end.sequence},
                       {"resourceVersion", end.resource_version}})));
  } else {
    PrintLine(absl::StrCat(to, " ends at @", end.sequence, ", rv ",
                           end.resource_version));
  }
  return Exit::kSuccess;
}

}  // namespace

Command ForkCommand() {
  return {
      .name = "fork",
      .summary = "Copy a log up to a moment, to carry on from there",
      .parameters = {LogParameter(),
                     {.names = "NEW",
                      .help = "The log to make",
                      .required = true},
                     AtParameter(),
                     {.names = "-o,--output",
                      .help = "One JSON document",
                      .choices = {"json"}}},
      .examples = {"# Try a fixed controller on the cluster as it was.",
                   "reckon fork cluster.log --at 250 retry.log",
                   "reckon serve retry.log --kubeconfig kubeconfig",
                   "# Turn an exported file back into a log.",
                   "reckon fork failure.reckon failure.log"},
      .run = Run,
  };
}

}  // namespace reckon
