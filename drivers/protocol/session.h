// One conversation with a driver, from its greeting to the report.

#ifndef RECKON_DRIVERS_PROTOCOL_SESSION_H_
#define RECKON_DRIVERS_PROTOCOL_SESSION_H_

#include <iosfwd>

#include "absl/strings/string_view.h"

namespace reckon {

// Searches or replays, as the greeting and the environment ask. Whatever goes
// wrong is told to the driver. Says whether all is well.
// `commit` names this build to a driver that does not fit it.
bool ServeDriver(std::istream& in, std::ostream& out, absl::string_view commit);

}  // namespace reckon

#endif  // RECKON_DRIVERS_PROTOCOL_SESSION_H_
