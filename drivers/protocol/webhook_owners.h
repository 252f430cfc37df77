// Making the manifests say which program serves each webhook.

#ifndef RECKON_DRIVERS_PROTOCOL_WEBHOOK_OWNERS_H_
#define RECKON_DRIVERS_PROTOCOL_WEBHOOK_OWNERS_H_

#include <vector>

#include "absl/types/span.h"
#include "engine/manifests/files.h"
#include "model/value.h"
#include "sim/driver.h"
#include "sim/scenario.h"

namespace reckon {

// Gives each program the Services and hosts that its own files call; `files`
// has one entry for each. Every kubebuilder project starts with the same names,
// so those of a later program get a suffix if they clash. What several programs
// read from the same file belongs to none.
void ClaimWebhooks(absl::Span<Reading> files,
                   std::vector<sim::Program>& programs);

// Has the programs convert their kinds at /convert, whatever the CRDs say. For
// each program, `convertible` has a list of "Kind.group".
void ClaimConversions(absl::Span<const Value> convertible,
                      absl::Span<const Reading> files,
                      std::vector<sim::Program>& programs,
                      sim::Scenario& scenario);

}  // namespace reckon

#endif  // RECKON_DRIVERS_PROTOCOL_WEBHOOK_OWNERS_H_
