// A log that is open for the commands that read all of its history.

#ifndef RECKON_CLI_LOGS_INSPECTION_H_
#define RECKON_CLI_LOGS_INSPECTION_H_

#include <cstdint>
#include <memory>
#include <set>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "cli/arguments/command.h"
#include "inspect/diff.h"
#include "inspect/survey.h"
#include "log/event_log.h"
#include "model/value.h"

namespace reckon {

struct Inspection {
  // From LOG and --show-secrets. `address` is the last moment that the command
  // shows, if neither --at nor --to gives it.
  static absl::StatusOr<Inspection> Open(const Arguments& arguments,
                                         const std::string& address = "");
  static absl::StatusOr<Inspection> Of(std::unique_ptr<EventLog> log);

  DiffOptions OptionsFor(const ObjectKey& key, const Value& object) const;
  // Its line of the timeline, with a remark before the description.
  void PrintEvent(const proto::Event& event, const Change* change,
                  const std::string& remark = "") const;

  // Replays, and visits only these events.
  absl::Status Revisit(
      const std::set<uint64_t>& events,
      absl::FunctionRef<void(const proto::Event&, const Change*)> visit) const;

  std::unique_ptr<EventLog> log;
  Survey survey;
};

Parameter JsonParameter(std::string help = "One JSON document");

// "rv 12 (@30)", and {"resourceVersion", "event"}.
std::string DescribePosition(Position position);
Value PositionAsJson(Position position);

}  // namespace reckon

#endif  // RECKON_CLI_LOGS_INSPECTION_H_
