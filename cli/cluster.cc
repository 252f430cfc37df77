#include "cli/cluster.h"

#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "cli/terminal.h"
#include "log/open_log.h"
#include "model/check.h"
#include "model/event.pb.h"

namespace reckon {

Parameter LogParameter() {
  return {.names = "LOG",
          .help = "The log's directory, or an exported file",
          .required = true};
}

Parameter AtParameter() {
  return {
      .names = "--at",
      .help = "An earlier moment: a resourceVersion, or @N for the Nth event",
      .value_name = "RV"};
}

absl::StatusOr<std::unique_ptr<EventLog>> OpenLogToRead(
    const std::string& path) {
  std::string notice;
  auto log = OpenLogReadOnly(path, &notice);
  if (!notice.empty()) PrintWarning(notice);
  return log;
}

RocksLog::Opened OpenLogToWrite(const std::string& path,
                                RocksLogOptions options) {
  if (IsExportedFile(path)) {
    return absl::InvalidArgumentError(
        absl::StrCat(path,
                     " is an exported file, which is only read; \"reckon "
                     "fork\" makes a log of it"));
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
  return is_event ? MomentAtEvent(log, number) : MomentAtVersion(log, number);
}

absl::StatusOr<Cluster> Cluster::Open(const std::string& path,
                                      absl::string_view address) {
  Cluster cluster;
  RECKON_ASSIGN_OR_RETURN(cluster.log, OpenLogToRead(path));
  RECKON_ASSIGN_OR_RETURN(Moment moment, MomentAt(*cluster.log, address));
  RECKON_RETURN_IF_ERROR(
      cluster.log->Scan(moment.sequence, [&](const proto::Event& event) {
        cluster.time = absl::FromUnixMicros(event.time_micros());
        return false;
      }));
  cluster.engine =
      Engine::View(*cluster.log, std::move(moment), RealEnvironment());
  return cluster;
}

absl::StatusOr<Value> Cluster::List(const Kind& kind, absl::string_view ns,
                                    absl::string_view label_selector) const {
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
