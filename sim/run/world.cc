#include "sim/run/world.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/actor_names.h"
#include "model/event_key.h"
#include "model/json.h"
#include "sim/checks/field_changes.h"
#include "sim/run/event_fields.h"

namespace reckon::sim {
namespace {

void SetAsk(const Request& request, proto::Ask& ask) {
  ask.set_verb(static_cast<proto::Ask::Verb>(request.verb));
  ask.set_version(request.version);
  ask.set_subresource(request.subresource);
  ask.set_patch_type(static_cast<proto::Ask::PatchType>(request.patch_type));
  ask.set_label_selector(request.options.label_selector);
  ask.set_field_selector(request.options.field_selector);
  ask.set_resource_version(request.options.resource_version);
  if (!request.body.is_null()) ask.set_body(ToJson(request.body));
}

bool IsMaterial(const Change& change, const Scenario& scenario) {
  if (IsBookkeeping(change.key.resource)) return false;
  if (change.type != Change::Type::kModified) return true;
  for (const FieldChange& field :
       ChangedFields(change.previous, change.object)) {
    if (!(IsTimestamp(field.before) && IsTimestamp(field.after)) &&
        !IsUnder(field.path, scenario.ignored_fields)) {
      return true;
    }
  }
  return false;
}

}  // namespace

class World::TappedLog final : public MemoryLog {
 public:
  TappedLog(MemoryLog log, const RunOptions& options)
      : MemoryLog(std::move(log)), options_(options) {}

  bool stopped() const { return stopped_; }

  absl::Status Append(absl::Span<const proto::Event> events) override {
    RECKON_RETURN_IF_ERROR(MemoryLog::Append(events));
    for (const proto::Event& event : events) {
      if (options_.on_event && !stopped_) stopped_ = !options_.on_event(event);
    }
    return absl::OkStatus();
  }

 private:
  const RunOptions& options_;
  bool stopped_ = false;
};

World::World(Stage& stage, const Plan& plan, RunOptions options)
    : stage_(stage),
      options_(std::move(options)),
      log_(std::make_unique<TappedLog>(stage.log.Fork(), options_)),
      environment_(StableHash(plan.identity_seed, "identities")),
      engine_(stage.engine->Fork(*log_, environment_)),
      shuffles_(StableHash(plan.identity_seed, "shuffles")),
      webhooks_(
          [&stage](std::string note) { stage.AddNote(std::move(note)); }) {
  for (int count = 0; count < options_.perturbation; ++count) {
    AdvanceTo(now() + absl::Hours(24 * 400 + 7) + absl::Seconds(797));
    const Type lease = {"coordination.k8s.io/v1", "Lease"};
    Note(engine_
             ->Seed(lease.New({"kube-system", absl::StrCat("offset-", count)}),
                    kSimulatorActor)
             .status());
  }
  engine_->SetObserver([this](const Change& change) {
    environment_.Observe(change);
    unattributed_.push_back(change);
  });
  trace_.start = engine_->state();

  proto::Event event;
  proto::RunStart& start = *event.mutable_run_start();
  start.set_scenario(stage.scenario_json);
  start.set_seed(plan.seed);
  start.set_identity_seed(plan.identity_seed);
  for (const Choice& choice : plan.choices) {
    SetChoice(choice, *start.add_choices());
  }
  Record(event, {.actor = kSimulatorActor});
}

World::~World() = default;

const EventLog& World::log() const { return *log_; }

bool World::stopped() const { return log_->stopped(); }

bool World::over() const {
  return !status_.ok() || stopped() || trace_.panic || trace_.restless;
}

Action World::NewAction(Action::Type type, std::string lane, std::string what,
                        std::optional<ChoiceKind> hold) {
  absl::StrAppend(&what, " #", ++occurrences_[what]);
  if (hold && !scenario().Allows(*hold)) hold.reset();
  return {type,    std::move(what), std::move(lane), hold,
          NewId(), now(),           released_};
}

bool World::BeginTurn() {
  ++turns_;
  if (options_.on_turn) options_.on_turn(turns_);
  return !options_.fatal || turns_ < options_.fatal->turn;
}

void World::EndTurn() const {
  if (options_.on_turn) options_.on_turn(0);
}

ObjectKey World::KeyOf(const Request& request) const {
  const Kind* kind = engine_->catalog()->FindResource(
      request.group, request.version, request.resource);
  ObjectKey key = {kind != nullptr ? kind->storage : request.resource,
                   request.ns, request.name};
  if (request.verb == Verb::kCreate && key.name.empty()) {
    const Value& metadata = request.body["metadata"];
    key.name = metadata[metadata["name"].empty() ? "generateName" : "name"]
                   .copy_string();
  }
  return key;
}

Response World::Handle(const Request& request, const Author& author,
                       const State* view) {
  if (request.verb == Verb::kGet || request.verb == Verb::kList) {
    const State& state = view != nullptr ? *view : engine_->state();
    Response response = engine_->Read(request, state, &webhooks_);
    RecordRead(request, state.resource_version(),
               request.verb == Verb::kList ? response.body["items"].size()
                                           : response.ok(),
               /*cached=*/false);
    return response;
  }
  Exchange exchange = {.author = author,
                       .phase = phase_,
                       .request = request,
                       .key = KeyOf(request),
                       .sequence = log_->head() + 1};
  if (!request.name.empty()) {
    const Response current = engine_->Read({.group = request.group,
                                            .version = request.version,
                                            .resource = request.resource,
                                            .ns = request.ns,
                                            .name = request.name},
                                           engine_->state(), &webhooks_);
    if (current.ok()) exchange.before = current.body;
  }
  const absl::StatusOr<Response> response =
      engine_->Handle(request, &webhooks_);
  Note(response.status());
  exchange.response =
      response.ok()
          ? *response
          : Response::Refusal(ApiStatus::Internal(response.status().message()));
  exchange.changed = !unattributed_.empty();
  if (exchange.changed && request.verb == Verb::kCreate) {
    exchange.key = unattributed_.front().key;
  }
  Attribute(author);
  return trace_.exchanges.emplace_back(std::move(exchange)).response;
}

void World::Attribute(const Author& author) {
  for (Change& change : unattributed_) {
    const bool material = IsMaterial(change, scenario());
    trace_.effects.push_back(
        {author, phase_, std::move(change), engine_->state(), material});
  }
  unattributed_.clear();
}

uint64_t World::Record(proto::Event& event, const Caller& caller,
                       const ObjectKey& key) {
  event.set_actor(caller.actor);
  event.set_reconcile(caller.reconcile);
  if (!key.resource.empty() || !key.name.empty()) {
    SetKey(key, *event.mutable_key());
  }
  Note(engine_->Record(event));
  return log_->head();
}

void World::RecordRead(const Request& request, uint64_t as_of, uint64_t count,
                       bool cached) {
  proto::Event event;
  SetAsk(request, *event.mutable_ask());
  event.mutable_read()->set_as_of(as_of);
  event.mutable_read()->set_count(count);
  event.mutable_read()->set_cached(cached);
  const ObjectKey key = KeyOf(request);
  const uint64_t sequence = Record(event, request.caller, key);
  if (request.caller.reconcile == 0) return;
  trace_.reconciles[request.caller.reconcile - 1].reads.push_back(
      {key, as_of, sequence});
}

void World::RecordFault(const Choice& fault, absl::string_view description,
                        const Request* request, int code) {
  trace_.choices.push_back(fault);
  proto::Event event;
  event.mutable_fault()->set_kind(std::string(ChoiceKindName(fault.kind)));
  event.mutable_fault()->set_description(std::string(description));
  event.mutable_fault()->set_code(code);
  if (request == nullptr) {
    Record(event, {.actor = fault.process}, {.resource = fault.resource});
    return;
  }
  SetAsk(*request, *event.mutable_ask());
  Record(event, request->caller, KeyOf(*request));
}

}  // namespace reckon::sim
