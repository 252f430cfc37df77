#include "cli/logs/cluster.h"

#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "cli/logs/damaged_log.h"
#include "cli/output/terminal.h"
#include "engine/history/imported_log.h"
#include "inspect/undefined_kinds.h"
#include "log/open_log.h"
#include "model/base/check.h"
#include "model/event.pb.h"
#include "model/meta/selector.h"
#include "model/object.h"

namespace reckon {
namespace {

absl::StatusOr<std::unique_ptr<EventLog>> OpenAsStored(
    const std::string& path, absl::string_view address, Reads reads) {
  std::string notice;
  auto log = OpenLogReadOnly(path, &notice);
  absl::Status damage = log.status();
  if (log.ok() && !address.empty()) {
    damage = (*log)->ListSnapshots().status();
    if (reads == Reads::kEveryEvent) damage.Update(CheckEveryEvent(**log));
  }
  if (address.empty() || !absl::IsDataLoss(damage)) {
    if (!notice.empty()) PrintWarning(notice);
    return log;
  }
  RECKON_ASSIGN_OR_RETURN(SalvagedLog good, OpenGoodPart(path, damage));
  RECKON_RETURN_IF_ERROR(MomentBeforeDamage(good, damage, address).status());
  PrintWarning(absl::StrCat(damage.message(), "; ", DescribeLoss(good)));
  return std::move(good.log);
}

}  // namespace

Parameter LogParameter() {
  return {.names = "LOG",
          .help = "The log's directory, or an exported file",
          .required = true};
}

Parameter AtParameter() {
  return {.names = "--at",
          .help =
              "As of this resourceVersion, or @N for the Nth event (default: "
              "the end of the log)",
          .value_name = "RV"};
}

std::string LastMomentAsked(const Arguments& arguments) {
  for (const char* flag : {"--at", "--to"}) {
    if (arguments.Declares(flag)) return arguments.Get(flag);
  }
  return "";
}

absl::StatusOr<std::unique_ptr<EventLog>> OpenLogToRead(
    const std::string& path, Secrets secrets, absl::string_view address,
    Reads reads) {
  RECKON_ASSIGN_OR_RETURN(auto log, OpenAsStored(path, address, reads));
  if (secrets == Secrets::kShown) return log;
  // A log is whole without its fault-free run.
  const auto fault_free = OpenFaultFree(path).value_or(nullptr);
  auto hidden = HideSecrets(std::move(log), fault_free.get());
  // The search for Secrets goes past the moment, and so may meet damage.
  if (absl::IsDataLoss(hidden.status()) && reads == Reads::kUpToTheMoment) {
    return OpenLogToRead(path, secrets, address, Reads::kEveryEvent);
  }
  return hidden;
}

RocksLog::Opened OpenLogToWrite(const std::string& path,
                                RocksLogOptions options) {
  if (IsExportedFile(path)) {
    return absl::InvalidArgumentError(
        absl::StrCat(path,
                     " is an exported file, which is read-only; \"reckon "
                     "fork\" makes a writable log from it"));
  }
  RocksLog::Opened log = RocksLog::OpenOrCreate(path, options);
  if (log.ok() && !(*log)->notice().empty()) PrintWarning((*log)->notice());
  return log;
}

absl::StatusOr<Moment> MomentAt(const EventLog& log,
                                absl::string_view address) {
  if (address.empty()) return MomentAtEvent(log, log.head());
  absl::string_view digits = address;
  const bool is_event = absl::ConsumePrefix(&digits, "@");
  uint64_t number = 0;
  if (!absl::SimpleAtoi(digits, &number)) {
    return UsageError(absl::StrCat("\"", address,
                                   "\" is neither a resourceVersion, such as "
                                   "12, nor an event, such as @30"));
  }
  if (is_event) return MomentAtEvent(log, number);
  RECKON_ASSIGN_OR_RETURN(Moment moment, MomentAtVersion(log, number));
  if (moment.state.resource_version() != number) {
    PrintNote(absl::StrCat("The audit log has no write with rv ", number,
                           "; it is taken as @", moment.sequence,
                           ", the last that can have come by then."));
  }
  return moment;
}

absl::Status NoteGapBetween(const EventLog& log, uint64_t after,
                            uint64_t last) {
  return log.Scan(last, [&](const proto::Event& event) {
    if (event.audit().last_gap() > after) {
      PrintNote(absl::StrCat(
          "The audit log has a gap at @", event.audit().last_gap(),
          ", so objects may have come, changed or gone unrecorded."));
    }
    return false;
  });
}

absl::StatusOr<Moment> MomentBeforeDamage(const SalvagedLog& good,
                                          const absl::Status& damage,
                                          absl::string_view address) {
  absl::StatusOr<Moment> moment = MomentAt(*good.log, address);
  if (!absl::IsOutOfRange(moment.status())) return moment;
  return absl::DataLossError(
      absl::StrCat(damage.message(), "; ", address,
                   " is past its undamaged part, which ends at @",
                   good.end.sequence, ", rv ", good.end.resource_version));
}

absl::StatusOr<Cluster> Cluster::Open(const std::string& path, Secrets secrets,
                                      absl::string_view address) {
  RECKON_ASSIGN_OR_RETURN(
      auto log, OpenLogToRead(path, secrets, address, Reads::kUpToTheMoment));
  return Of(std::move(log), address);
}

absl::StatusOr<Cluster> Cluster::Of(std::unique_ptr<EventLog> log,
                                    absl::string_view address) {
  Cluster cluster;
  cluster.log = std::move(log);
  RECKON_ASSIGN_OR_RETURN(Moment moment, MomentAt(*cluster.log, address));
  RECKON_RETURN_IF_ERROR(
      cluster.log->Scan(moment.sequence, [&](const proto::Event& event) {
        cluster.time = absl::FromUnixMicros(event.time_micros());
        return false;
      }));
  cluster.engine =
      Engine::View(*cluster.log, std::move(moment), RealEnvironment());
  cluster.catalog = cluster.engine->catalog();
  cluster.is_imported = IsImported(*cluster.log);
  if (!cluster.is_imported) return cluster;
  UndefinedKinds undefined;
  cluster.engine->state().ForAll(
      [&](const ObjectKey& key, const Value& object) {
        undefined.Add(key.resource, object);
      });
  cluster.catalog = undefined.AddedTo(*cluster.catalog);
  RECKON_RETURN_IF_ERROR(
      NoteGapBetween(*cluster.log, 0, cluster.engine->position().sequence));
  return cluster;
}

absl::StatusOr<Value> Cluster::List(const Kind& kind, absl::string_view ns,
                                    absl::string_view label_selector) const {
  // As they were recorded: the cluster's conversion webhooks are out of reach.
  if (is_imported && kind.is_custom()) {
    RECKON_ASSIGN_OR_RETURN(const LabelSelector selector,
                            LabelSelector::Parse(label_selector));
    std::vector<Value> items;
    engine->state().ForEach(kind.storage, kind.namespaced ? ns : "",
                            [&](const Value& object) {
                              if (selector.Matches(LabelsOf(object)))
                                items.push_back(object);
                            });
    return Value().With("items", Value::Array(std::move(items)));
  }
  const Response response =
      engine->Read({.verb = Verb::kList,
                    .group = kind.group,
                    .version = kind.version,
                    .resource = kind.plural,
                    .ns = std::string(kind.namespaced ? ns : ""),
                    .options = {.label_selector = std::string(label_selector)}},
                   engine->state());
  if (response.ok()) return response.body;
  return absl::InvalidArgumentError(absl::StrCat(
      "cannot list ", kind.storage, ": ", response.status().message()));
}

}  // namespace reckon
