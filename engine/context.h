// All that a rule may know while it decides a request.

#ifndef RECKON_ENGINE_CONTEXT_H_
#define RECKON_ENGINE_CONTEXT_H_

#include <string>
#include <vector>

#include "absl/time/time.h"
#include "engine/request.h"
#include "engine/settings.h"
#include "engine/state.h"
#include "engine/webhook_caller.h"
#include "model/random.h"

namespace reckon {

class Catalog;

// What a webhook did to a request, for the log.
struct WebhookEffect {
  std::string name;
  Value patch;          // The JSON patch that it applied, or null.
  std::string message;  // Why it refused, or how calling it failed.
  bool refused = false;
};

// Deciding is a pure function of these and of the webhooks' answers. A request
// that the cluster overtook while a webhook held it is decided again, with the
// same time and randomness; a call that is repeated unchanged is not sent
// again.
struct Context {
  const Request& request;
  // Includes what this request has written so far.
  const State& state;
  const Catalog& catalog;
  const Settings& settings;
  absl::Time now;
  Random random;
  WebhookCaller& webhooks;

  // Gathered on the way.
  std::vector<std::string> warnings;
  std::vector<WebhookEffect> webhook_effects;
};

// A random UUID, as objects and reviews carry.
std::string NewUid(Random& random);

}  // namespace reckon

#endif  // RECKON_ENGINE_CONTEXT_H_
