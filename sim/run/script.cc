#include "sim/run/script.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "engine/actor_names.h"
#include "model/event.pb.h"
#include "model/object.h"
#include "sim/run/step_requests.h"

namespace reckon::sim {

Script::Script(World& world)
    : world_(world),
      end_(world.scenario().steps.size() -
           std::min<size_t>(world.plan().steps_left_out,
                            world.scenario().steps.size())),
      last_step_(world.now()),
      met_(IsMet(world.engine().state())) {}

bool Script::IsMet(const State& state) const {
  return !done() && step().kind == Step::Kind::kWaitFor &&
         world_.stage().assertions.IsMet(step().condition, state,
                                         world_.engine());
}

void Script::NoteChanges() {
  const std::vector<Effect>& effects = world_.trace().effects;
  for (; effects_seen_ < effects.size(); ++effects_seen_)
    met_ = met_ || IsMet(effects[effects_seen_].after);
}

std::optional<absl::Time> Script::WaitsUntil() const {
  if (done() || !(step().kind == Step::Kind::kWait ||
                  (step().kind == Step::Kind::kWaitFor && !met_)))
    return std::nullopt;
  const std::vector<Departure>& departures = world_.trace().departures;
  if (step().kind == Step::Kind::kWait || departures.empty())
    return last_step_ + step().duration;
  // A timeout is not for the time that faults take, and the retries after them.
  constexpr int kOutagesToRecover = 4;
  return std::max(last_step_,
                  departures.back().time +
                      kOutagesToRecover * world_.fault_times().outage) +
         step().duration;
}

bool Script::HasWaited() const {
  return next_ > 0 && !done() && step().is_request() &&
         world_.scenario().steps[next_ - 1].kind == Step::Kind::kWait;
}

std::vector<ObjectKey> Script::EarlyTargets() const {
  const size_t index = next_ + (met_ ? 1 : 0);
  if (index >= end_) return {};
  const Step& request = world_.scenario().steps[index];
  // What an orphaning delete leaves, what a selector picks and what a webhook
  // refuses rightly depend on how far the controller has got.
  if (!request.is_request() || request.orphans() || request.refusal ||
      !request.selector.empty() || request.kind == Step::Kind::kFail ||
      request.kind == Step::Kind::kEvict)
    return {};
  std::vector<ObjectKey> keys = TargetsOf(world_, request);
  const bool means_the_same = absl::c_none_of(keys, [&](const ObjectKey& key) {
    const Value& current = world_.engine().state().Get(key);
    return request.kind == Step::Kind::kApply ? IsDeleting(current)
                                              : current.is_null();
  });
  if (!means_the_same) keys.clear();
  return keys;
}

Action Script::NextAction() {
  return world_.NewAction(
      Action::Type::kStep, kUserActor,
      {.verb = ActionId::Verb::kStep, .occurrence = number()}, std::nullopt);
}

std::vector<ChoiceKind> Script::LegalFaults() const {
  // Any other webhook only makes the user try again.
  bool may_be_skipped = false;
  for (const char* resource :
       {"mutatingwebhookconfigurations.admissionregistration.k8s.io",
        "validatingwebhookconfigurations.admissionregistration.k8s.io"}) {
    world_.engine().state().ForEach(
        resource, "", [&](const Value& configuration) {
          for (const Value& webhook : configuration["webhooks"].items())
            may_be_skipped |= webhook["failurePolicy"] == "Ignore";
        });
  }
  if (!may_be_skipped || step().refusal ||
      !world_.Allows(ChoiceKind::kWebhookDown) ||
      TargetsOf(world_, step()).size() != 1)
    return {};
  return {ChoiceKind::kWebhookDown};
}

void Script::Take(bool early, const std::optional<Choice>& webhook_down) {
  const bool goes_on = early && met_;
  proto::Event event;
  event.mutable_step()->set_number(number());
  event.mutable_step()->set_description(step().ToString());
  event.mutable_step()->set_early(early);
  world_.Record(event, {.actor = kUserActor});
  ApiStatus answer;
  if (webhook_down) {
    const ObjectKey key = TargetsOf(world_, step()).front();
    world_.webhooks()->set_down([&] {
      world_.RecordFault(*webhook_down, "no webhook answers",
                         {.actor = kUserActor, .origin = {Role::kUser}}, key);
    });
    answer = SendStep(world_, step());
    world_.webhooks()->set_down(nullptr);
  }
  if (step().is_request() && (!webhook_down || !answer.ok()))
    answer = SendStep(world_, step());
  world_.step_answers().push_back(answer);
  last_step_ = world_.now();
  ++next_;
  effects_seen_ = world_.trace().effects.size();
  met_ = IsMet(world_.engine().state());
  if (goes_on) Take(early);
}

void Script::TakeAllRequests() {
  const std::vector<Step>& steps = world_.scenario().steps;
  size_t end = end_;
  while (end > 0 && !steps[end - 1].is_request()) --end;
  while (next_ < end) {
    Take(/*early=*/false);
    world_.Note(world_.engine().Settle());
  }
}

}  // namespace reckon::sim
