// Decides which program gets a webhook call.

#ifndef RECKON_SIM_RUN_WEBHOOK_ROUTER_H_
#define RECKON_SIM_RUN_WEBHOOK_ROUTER_H_

#include <string>
#include <vector>

#include "absl/types/span.h"
#include "model/value.h"
#include "sim/driver.h"

namespace reckon::sim {

// As Program::services has it.
std::string AddressOf(const Value& client_config);

// The programs to try, in order: those that claim the Service or the host of
// `client_config`, or if none does, all that serve webhooks.
std::vector<const Program*> WebhookServersFor(
    const Value& client_config, absl::Span<const Program> programs);

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_WEBHOOK_ROUTER_H_
