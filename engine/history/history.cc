#include "engine/history/history.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/history/fold.h"
#include "engine/history/imported_log.h"
#include "engine/history/snapshot.h"
#include "engine/secrets/event_index.h"
#include "model/base/check.h"
#include "model/event.pb.h"

namespace reckon {
namespace {

// Starts from the last snapshot that `is_early` accepts. Snapshots are caches,
// so one that does not load costs only time; `reckon verify` reports it.
absl::StatusOr<Moment> StartingPoint(
    const EventLog& log, absl::FunctionRef<bool(Position)> is_early) {
  RECKON_ASSIGN_OR_RETURN(const std::vector<Position> snapshots,
                          log.ListSnapshots());
  for (auto position = snapshots.rbegin(); position != snapshots.rend();
       ++position) {
    if (!is_early(*position)) continue;
    absl::StatusOr<Moment> moment = LoadSnapshot(log, *position);
    if (moment.ok()) return moment;
  }
  return Moment();
}

absl::Status CannotFold(const proto::Event& event, const absl::Status& why) {
  return absl::DataLossError(absl::StrCat(
      "event ", event.sequence(), " cannot be replayed: ", why.message()));
}

absl::Status WithLastGood(const absl::Status& status,
                          uint64_t resource_version) {
  if (status.ok()) return status;
  return absl::Status(
      status.code(),
      absl::StrCat(status.message(), "; the last good resourceVersion is ",
                   resource_version));
}

absl::Status NoSuchVersion(uint64_t asked, uint64_t last) {
  return absl::OutOfRangeError(absl::StrCat("there is no resourceVersion ",
                                            asked, ": the log ends at ", last));
}

absl::StatusOr<Moment> ImportedMomentAt(const EventLog& log, Moment moment,
                                        uint64_t resource_version) {
  RECKON_ASSIGN_OR_RETURN(
      const VersionPlace place,
      FindImportedVersion(log, moment.position(), resource_version));
  if (!place.is_within_log)
    return NoSuchVersion(resource_version, place.position.resource_version);
  RECKON_RETURN_IF_ERROR(
      FastForward(log, moment, {place.position.sequence, UINT64_MAX}));
  return moment;
}

}  // namespace

absl::Status Replay(
    const EventLog& log, Moment& moment,
    absl::FunctionRef<bool(const proto::Event&, const Change*)> visit) {
  absl::Status folded;
  absl::Status status =
      log.Scan(moment.sequence + 1, [&](const proto::Event& event) {
        if (!event.has_write()) {
          moment.sequence = event.sequence();
          return visit(event, nullptr);
        }
        const absl::StatusOr<Change> change = Fold(event, moment.state);
        if (!change.ok()) {
          folded = CannotFold(event, change.status());
          return false;
        }
        moment.sequence = event.sequence();
        return visit(event, &*change);
      });
  status.Update(folded);
  return WithLastGood(status, moment.state.resource_version());
}

absl::Status FastForward(const EventLog& log, Moment& moment, Position limit) {
  BulkFold fold(moment.state);
  const auto goes_on = [&] {
    return moment.sequence < limit.sequence &&
           fold.resource_version() < limit.resource_version;
  };
  if (!goes_on()) return absl::OkStatus();
  absl::Status folded;
  absl::Status status =
      log.Scan(moment.sequence + 1, [&](const proto::Event& event) {
        if (event.has_write()) folded = fold.Fold(event);
        if (!folded.ok()) folded = CannotFold(event, folded);
        moment.sequence = event.sequence();
        return folded.ok() && goes_on();
      });
  status.Update(folded);
  RECKON_RETURN_IF_ERROR(WithLastGood(status, fold.resource_version()));
  moment.state = std::move(fold).Finish();
  return absl::OkStatus();
}

absl::StatusOr<Moment> MomentAtEvent(const EventLog& log, uint64_t sequence) {
  if (sequence > log.head()) {
    return absl::OutOfRangeError(absl::StrCat(
        "there is no event @", sequence, ": the log ends at @", log.head()));
  }
  RECKON_ASSIGN_OR_RETURN(Moment moment,
                          StartingPoint(log, [&](Position position) {
                            return position.sequence <= sequence;
                          }));
  RECKON_RETURN_IF_ERROR(FastForward(log, moment, {sequence, UINT64_MAX}));
  return moment;
}

absl::StatusOr<Moment> MomentAtVersion(const EventLog& log,
                                       uint64_t resource_version) {
  // A snapshot at this very version may lie some events past its write.
  RECKON_ASSIGN_OR_RETURN(Moment moment,
                          StartingPoint(log, [&](Position position) {
                            return position.resource_version < resource_version;
                          }));
  if (resource_version > 0 && IsImported(log))
    return ImportedMomentAt(log, std::move(moment), resource_version);
  RECKON_RETURN_IF_ERROR(
      FastForward(log, moment, {UINT64_MAX, resource_version}));
  if (moment.state.resource_version() == resource_version) return moment;
  return NoSuchVersion(resource_version, moment.state.resource_version());
}

absl::Status SaveSnapshot(EventLog& log, const Moment& moment) {
  RECKON_ASSIGN_OR_RETURN(const std::string index,
                          SecretIndexLine(log, moment.sequence));
  return log.PutSnapshot(moment.position(),
                         index + EncodeSnapshot(moment.state));
}

absl::StatusOr<Moment> LoadSnapshot(const EventLog& log, Position position) {
  RECKON_ASSIGN_OR_RETURN(const std::string text, log.ReadSnapshot(position));
  absl::StatusOr<State> state = DecodeSnapshot(text, position.resource_version);
  if (state.ok()) return Moment{position.sequence, *std::move(state)};
  return absl::DataLossError(
      absl::StrCat("the snapshot at event ", position.sequence,
                   " is damaged: ", state.status().message()));
}

}  // namespace reckon
