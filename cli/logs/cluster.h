// What the commands that take a LOG share.

#ifndef RECKON_CLI_LOGS_CLUSTER_H_
#define RECKON_CLI_LOGS_CLUSTER_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "cli/arguments/command.h"
#include "engine/engine.h"
#include "engine/secrets/masked_log.h"
#include "log/rocks_log.h"

namespace reckon {

// LOG and --at.
Parameter LogParameter();
Parameter AtParameter();

// What --at or --to says, for a command that has either. Otherwise empty.
std::string LastMomentAsked(const Arguments& arguments);

// How much of a log a command reads, whatever the moment that it shows.
enum class Reads { kUpToTheMoment, kEveryEvent };

// These print the log's notice, if it has one, as a warning. A damaged log is
// refused, unless `address` names a moment before the damage. It then opens as
// its good part, with a warning. Only a command that passes a log on whole, or
// that was given --show-secrets, may ask for Secrets::kShown.
absl::StatusOr<std::unique_ptr<EventLog>> OpenLogToRead(
    const std::string& path, Secrets secrets, absl::string_view address = "",
    Reads reads = Reads::kEveryEvent);
// Makes the log if there is none.
RocksLog::Opened OpenLogToWrite(const std::string& path,
                                RocksLogOptions options = {});

// `address` is a resourceVersion, "@N" for the Nth event, or empty for the end.
absl::StatusOr<Moment> MomentAt(const EventLog& log, absl::string_view address);

// The same in a damaged log's good part. A later moment gives DataLoss.
absl::StatusOr<Moment> MomentBeforeDamage(const SalvagedLog& good,
                                          const absl::Status& damage,
                                          absl::string_view address);

// Prints a note if an imported log has a gap after one event and up to another.
absl::Status NoteGapBetween(const EventLog& log, uint64_t after, uint64_t last);

// One moment of a log, to read.
struct Cluster {
  static absl::StatusOr<Cluster> Open(const std::string& path, Secrets secrets,
                                      absl::string_view address = "");
  static absl::StatusOr<Cluster> Of(std::unique_ptr<EventLog> log,
                                    absl::string_view address = "");

  // The objects of a kind as a client sees them. Empty `ns` means all.
  absl::StatusOr<Value> List(const Kind& kind, absl::string_view ns = "",
                             absl::string_view label_selector = "") const;

  std::unique_ptr<EventLog> log;
  std::unique_ptr<Engine> engine;
  // The engine's kinds, and those whose definitions an imported log lacks.
  std::shared_ptr<const Catalog> catalog;
  bool is_imported = false;
  // Of the moment's last event, so that ages do not depend on when they are
  // read.
  absl::Time time = absl::UnixEpoch();
};

}  // namespace reckon

#endif  // RECKON_CLI_LOGS_CLUSTER_H_
