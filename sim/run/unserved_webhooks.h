// Stands between a run's cluster and its programs' webhooks. A project's
// manifests often declare more webhooks than one test registers.

#ifndef RECKON_SIM_RUN_UNSERVED_WEBHOOKS_H_
#define RECKON_SIM_RUN_UNSERVED_WEBHOOKS_H_

#include <cstdint>
#include <functional>
#include <string>
#include <utility>

#include "engine/webhook_caller.h"
#include "model/value.h"

namespace reckon::sim {

// The namespace of the Service through which a CRD is converted because a
// driver's types convert. Such a webhook must be served.
inline constexpr char kSchemeNamespace[] = "reckon-conversion";
bool IsConvertedByScheme(const Value& definition);

// A conversion that no program serves changes only the apiVersion, as under
// envtest. An admission webhook is passed over if its programs have no webhooks
// at all. If they have others, its path may be wrong, so it is passed over only
// for the initial objects. Each gets a note.
class UnservedWebhooks final : public WebhookCaller {
 public:
  explicit UnservedWebhooks(std::function<void(std::string)> note)
      : note_(std::move(note)) {}

  // It answers NotFound if there is no handler for the path, and Unimplemented
  // if there is none for any. May be null.
  void set_programs(WebhookCaller* programs) { programs_ = programs; }
  // While it is set, no call gets through, and it is told of the first.
  void set_down(std::function<void()> on_call) {
    on_call_while_down_ = std::move(on_call);
    down_ = on_call_while_down_ != nullptr;
  }
  // How many calls programs have answered.
  uint64_t calls() const { return calls_; }
  void set_seeding(bool seeding) { seeding_ = seeding; }

  absl::StatusOr<Value> Call(const WebhookCall& call) override;

 private:
  const std::function<void(std::string)> note_;
  WebhookCaller* programs_ = nullptr;
  bool seeding_ = false;
  bool down_ = false;
  std::function<void()> on_call_while_down_;
  uint64_t calls_ = 0;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_UNSERVED_WEBHOOKS_H_
