// The objects, fields and events that a command is about, among all that a log
// ever had.

#ifndef RECKON_CLI_ARGUMENTS_SELECTION_H_
#define RECKON_CLI_ARGUMENTS_SELECTION_H_

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/arguments/command.h"
#include "inspect/event_filter.h"
#include "inspect/survey.h"
#include "model/diff/field_path.h"
#include "model/object_key.h"
#include "model/value.h"

namespace reckon {

// KIND and NAME, as typed.
std::vector<std::string> ObjectWords(const Arguments& arguments);

// From "", "KIND", "KIND NAME" or "KIND/NAME". An error says what the log has.
// With `may_be_absent`, the name and the namespace need not have occurred.
absl::StatusOr<Selection> Select(const std::vector<std::string>& words,
                                 const std::string& ns, const Survey& survey,
                                 bool may_be_absent = false);

// Without a namespace: the one in "default", or else the only one of its name.
// A kind alone names its only object.
absl::StatusOr<ObjectKey> SelectOne(const Arguments& arguments,
                                    const Survey& survey);
// LOG, and KIND, NAME and -n for that, and then `others`.
std::vector<Parameter> OneObjectParameters(std::vector<Parameter> others);

// {"resource", "namespace", "name"}, as in an event.
Value KeyAsJson(const ObjectKey& key);

// -n, for Select.
Parameter NamespaceFilterParameter();

// The events from --from to --to, both included.
struct EventRange {
  uint64_t first = 0;
  uint64_t last = UINT64_MAX;
};
Parameter FromParameter();
Parameter ToParameter();
// --test, which narrows that range to one test of a suite.
Parameter TestParameter();
absl::StatusOr<EventRange> RangeOf(const Arguments& arguments,
                                   const EventLog& log);

// The log's actors that answer to these names. One that none does is an error,
// unless it `may_be_absent`.
absl::StatusOr<std::set<std::string>> ActorsNamed(
    const std::vector<std::string>& names, const Survey& survey,
    bool may_be_absent = false);

Parameter FieldParameter();
std::vector<FieldPattern> FieldsOf(const Arguments& arguments);

}  // namespace reckon

#endif  // RECKON_CLI_ARGUMENTS_SELECTION_H_
