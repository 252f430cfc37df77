#include "cli/logs/damaged_log.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "cli/output/terminal.h"
#include "log/open_log.h"
#include "model/base/check.h"
#include "model/event.pb.h"

namespace reckon {

absl::StatusOr<SalvagedLog> OpenGoodPart(const std::string& path,
                                         const absl::Status& damage) {
  RECKON_ASSIGN_OR_RETURN(SalvagedLog salvaged, SalvageLog(path));
  if (salvaged.end.sequence > 0) return salvaged;
  return absl::FailedPreconditionError(
      absl::StrCat(damage.message(), ", so nothing can be recovered"));
}

std::string DescribeLoss(const SalvagedLog& salvaged) {
  const uint64_t first = salvaged.end.sequence + 1;
  if (salvaged.known_events < first) {
    return salvaged.count_is_exact
               ? "no event is lost"
               : absl::StrCat(
                     "any events from @", first,
                     " on are lost; the log does not show how many there were");
  }
  return absl::StrCat(salvaged.known_events == first
                          ? absl::StrCat("event @", first, " is lost")
                          : absl::StrCat("events @", first, " to @",
                                         salvaged.known_events, " are lost"),
                      salvaged.count_is_exact ? "" : ", and any that followed");
}

absl::Status WithWayToRecover(const absl::Status& error) {
  if (!absl::IsDataLoss(error) ||
      !absl::StrContains(error.message(), "the last good resourceVersion")) {
    return error;
  }
  return absl::DataLossError(
      absl::StrCat(error.message(),
                   "; --at reads up to there, and \"reckon fork LOG NEW\" "
                   "recovers that part"));
}

absl::StatusOr<std::unique_ptr<EventLog>> OpenFaultFreeIfWhole(
    const std::string& path) {
  absl::StatusOr<std::unique_ptr<EventLog>> log = OpenFaultFree(path);
  const absl::Status status =
      log.ok() && *log != nullptr ? CheckEveryEvent(**log) : log.status();
  if (!absl::IsDataLoss(status)) return log;
  PrintWarning(
      IsExportedFile(path)
          ? "if the file held a fault-free run, that is left out"
          : absl::StrCat("the fault-free run is left out: ", status.message()));
  return nullptr;
}

absl::Status CheckEveryEvent(const EventLog& log) {
  return log.Scan(1, [](const proto::Event&) { return true; });
}

}  // namespace reckon
