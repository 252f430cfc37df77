#include "sim/run/script.h"

#include <algorithm>

#include "engine/actor_names.h"
#include "model/event.pb.h"

namespace reckon::sim {
namespace {

class UserConnection final : public Connection {
 public:
  explicit UserConnection(World& world) : world_(world) {}

  std::shared_ptr<const Catalog> Discover() override {
    return world_.engine().catalog();
  }
  Response Send(Request request) override {
    request.caller = {.actor = kUserActor, .origin = {Role::kUser}};
    return world_.Handle(request);
  }
  absl::Time Now() override { return world_.now(); }
  void Sleep(absl::Duration duration) override {}

 private:
  World& world_;
};

const Kind* KindOf(const World& world, const Value& object) {
  return world.engine().catalog()->FindKind(object["apiVersion"].as_string(),
                                            object["kind"].as_string());
}

// The step's object, in the default namespace if it needs one.
Value Placed(const World& world, const Value& object) {
  const Kind* kind = KindOf(world, object);
  if (kind == nullptr || kind->namespaced != NamespaceOf(object).empty()) {
    return object;
  }
  return WithMetadata(object, "namespace",
                      kind->namespaced ? Value("default") : Value());
}

}  // namespace

Script::Script(World& world)
    : world_(world),
      end_(world.scenario().steps.size() -
           std::min<size_t>(world.plan().steps_left_out,
                            world.scenario().steps.size())),
      last_step_(world.now()) {}

std::optional<absl::Time> Script::WaitsUntil() const {
  if (done() || step().kind != Step::Kind::kWait) return std::nullopt;
  return last_step_ + step().duration;
}

bool Script::HasWaited() const {
  return next_ > 0 && !done() && step().is_request() &&
         world_.scenario().steps[next_ - 1].kind == Step::Kind::kWait;
}

std::optional<ObjectKey> Script::EarlyTarget() const {
  // What an orphaning delete leaves rightly depends on what has been made.
  if (done() || !step().is_request() || step().orphans()) {
    return std::nullopt;
  }
  const Value object = Placed(world_, step().object);
  const Kind* kind = KindOf(world_, object);
  if (kind == nullptr) return std::nullopt;
  const ObjectKey key = kind->KeyOf(NamespaceOf(object), NameOf(object));
  const Value& current = world_.engine().state().Get(key);
  if (step().kind == Step::Kind::kApply ? IsDeleting(current)
                                        : current.is_null()) {
    return std::nullopt;
  }
  return key;
}

ApiStatus Script::Send(const Step& step) {
  UserConnection connection(world_);
  const Client client(connection);
  Value object = Placed(world_, step.object);
  ApiStatus status;
  if (step.kind == Step::Kind::kApply) {
    status = client.Apply(object, {.field_manager = kUserActor, .force = true});
  } else if (step.kind == Step::Kind::kPatch) {
    status = client.PatchWithStatus(
        object, object.Without("apiVersion")
                    .Without("kind")
                    .WithoutPath({"metadata", "name"})
                    .WithoutPath({"metadata", "namespace"}));
  } else {
    status = client.Delete(object, {.propagation = step.propagation});
  }
  return status;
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
  if (!may_be_skipped || !step().is_request() ||
      !world_.Allows(ChoiceKind::kWebhookDown))
    return {};
  return {ChoiceKind::kWebhookDown};
}

void Script::Take(bool early, const std::optional<Choice>& webhook_down) {
  proto::Event event;
  event.mutable_step()->set_number(number());
  event.mutable_step()->set_description(step().ToString());
  event.mutable_step()->set_early(early);
  world_.Record(event, {.actor = kUserActor});
  ApiStatus answer;
  if (webhook_down) {
    world_.webhooks()->set_down([&] {
      const Value object = Placed(world_, step().object);
      world_.RecordFault(
          *webhook_down, "no webhook answers",
          {.actor = kUserActor, .origin = {Role::kUser}},
          KindOf(world_, object)->KeyOf(NamespaceOf(object), NameOf(object)));
    });
    answer = Send(step());
    world_.webhooks()->set_down(nullptr);
  }
  if (step().is_request() && (!webhook_down || !answer.ok()))
    answer = Send(step());
  world_.step_answers().push_back(answer);
  last_step_ = world_.now();
  ++next_;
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
