// How a replay differs from the log that it follows.

#ifndef RECKON_SIM_SEARCH_LOG_DIFFERENCE_H_
#define RECKON_SIM_SEARCH_LOG_DIFFERENCE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "engine/catalog.h"
#include "log/event_log.h"
#include "model/value.h"
#include "sim/scenario.h"

namespace reckon::sim {

// Equal for two events that differ only in the order of a JSON patch's
// operations, or in the host's name in an Event or a Lease. A patch whose order
// matters shows in what it stores.
// What older logs do not record is left out too, and so is the run's plan.
Value ComparableEvent(proto::Event event);

// Who did what to which object, and how that ended, with no value or message.
Value EventOutline(const proto::Event& event);

// Both versions of an event in words, and the first field in which they differ.
absl::StatusOr<std::string> DifferenceAt(uint64_t sequence,
                                         const EventLog& recorded,
                                         const EventLog& replayed,
                                         const Catalog& catalog);

// The first thing that END would hold against the replay, were the log its
// fault-free run: empty if there is none, and absent unless both came to rest.
absl::StatusOr<std::optional<std::string>> DifferenceAtRest(
    const EventLog& recorded, const EventLog& replayed,
    const Scenario& scenario);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_LOG_DIFFERENCE_H_
