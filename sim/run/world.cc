#include "sim/run/world.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/actor_names.h"
#include "engine/auth/auth.h"
#include "engine/auth/rbac.h"
#include "engine/event_fields.h"
#include "model/event_key.h"
#include "model/json.h"
#include "sim/client/outside.h"
#include "sim/run/stored_plan.h"
#include "sim/run/trace_builder.h"

namespace reckon::sim {
namespace {

void SetAsk(const Request& request, proto::Ask& ask) {
  ask.set_verb(ToProto(request.verb));
  ask.set_version(request.version);
  ask.set_subresource(request.subresource);
  ask.set_patch_type(ToProto(request.patch_type));
  ask.set_label_selector(request.options.label_selector);
  ask.set_field_selector(request.options.field_selector);
  ask.set_resource_version(request.options.resource_version);
  if (!request.body.is_null()) ask.set_body(ToJson(request.body));
}

proto::Event FaultEvent(ChoiceKind kind, absl::string_view description,
                        int code) {
  proto::Event event;
  event.mutable_fault()->set_kind(std::string(ChoiceKindName(kind)));
  event.mutable_fault()->set_description(std::string(description));
  event.mutable_fault()->set_code(code);
  return event;
}

}  // namespace

// Shows each event to the trace and to RunOptions::on_event.
class World::TracedLog final : public MemoryLog {
 public:
  TracedLog(MemoryLog log, const RunOptions& options)
      : MemoryLog(std::move(log)), options_(options) {}

  void StartTrace(TraceBuilder builder) {
    builder_ = std::make_unique<TraceBuilder>(std::move(builder));
  }
  const Trace& trace() const { return builder_->trace(); }
  bool stopped() const { return stopped_; }

  absl::Status Append(absl::Span<const proto::Event> events) override {
    RECKON_RETURN_IF_ERROR(MemoryLog::Append(events));
    for (const proto::Event& event : events) {
      if (builder_) RECKON_RETURN_IF_ERROR(builder_->Add(event));
      if (options_.on_event && !stopped_) stopped_ = !options_.on_event(event);
    }
    return absl::OkStatus();
  }

 private:
  const RunOptions& options_;
  std::unique_ptr<TraceBuilder> builder_;
  bool stopped_ = false;
};

World::World(Stage& stage, const Driver& driver, Plan plan, RunOptions options)
    : stage_(stage),
      driver_(driver),
      plan_(std::move(plan)),
      fault_times_(FaultTimes::For(driver.real_time())),
      options_(std::move(options)),
      log_(std::make_unique<TracedLog>(stage.log.Fork(), options_)),
      environment_(StableHash(plan_.identity_seed, "identities")),
      engine_(stage.engine->Fork(*log_, environment_)),
      shuffles_(StableHash(plan_.identity_seed, "shuffles")),
      webhooks_(
          [&stage](std::string note) { stage.AddNote(std::move(note)); }) {
  for (int count = 0; count < options_.variation.perturbation; ++count) {
    AdvanceTo(now() + absl::Hours(24 * 400 + 7) + absl::Seconds(797));
    const Type lease = {"coordination.k8s.io/v1", "Lease"};
    Note(engine_
             ->Seed(lease.New({"kube-system", absl::StrCat("offset-", count)}),
                    kSimulatorActor)
             .status());
  }
  engine_->SetObserver(
      [this](const Change& change) { environment_.Observe(change); });
  log_->StartTrace(TraceBuilder(engine_->state(), engine_->catalog_cache(),
                                IgnoredFields(scenario())));

  proto::Event event;
  event.mutable_run_start()->set_scenario(stage.scenario_json);
  StorePlan(plan_, *event.mutable_run_start());
  Record(event, {.actor = kSimulatorActor});
}

World::~World() = default;

const EventLog& World::log() const { return *log_; }

const Trace& World::trace() const { return log_->trace(); }

bool World::stopped() const { return log_->stopped(); }

bool World::over() const {
  return !status_.ok() || stopped() || trace().panic || period_survey_.is_over;
}

bool World::Allows(ChoiceKind kind) const {
  // An outage and the retries after it would outlast a step of a timetable.
  return scenario().Allows(kind) && driver_.Handles(kind) &&
         (kind != ChoiceKind::kOutage || plan_.timetable.empty());
}

Action World::NewAction(Action::Type type, std::string lane, ActionId id,
                        std::optional<ChoiceKind> hold) {
  // The first repeat may be the first retry.
  constexpr int kRepeatsWithFaults = 2;
  bool routine = winding_down_ || IsBookkeeping(id.key.resource);
  if (id.occurrence == 0) {
    Occurrences& seen = occurrences_[id];
    if (std::exchange(seen.epoch, epoch_) != epoch_) seen.in_epoch = 0;
    id.occurrence = ++seen.all;
    routine |= ++seen.in_epoch > kRepeatsWithFaults;
  }
  if (hold && (winding_down_ || !Allows(*hold))) hold.reset();
  return {type,    std::move(id), std::move(lane), hold,
          routine, NewId(),       now(),           released_};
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

namespace {

void AddRules(const std::string& account, const Value& rules,
              std::set<Permission>& permissions) {
  for (const Value& rule : rules.items()) {
    for (const Value& group : rule["apiGroups"].items()) {
      for (const Value& resource : rule["resources"].items()) {
        for (const Value& verb : rule["verbs"].items())
          permissions.insert({account, verb.copy_string(), group.copy_string(),
                              resource.copy_string()});
      }
    }
  }
}

// In another namespace, or for a name that some role lists.
bool IsAllowedElsewhere(const User& user, const Access& access,
                        const Policy& policy) {
  bool allowed = false;
  const auto ask = [&](absl::string_view ns, absl::string_view name) {
    Access other = access;
    other.ns = std::string(ns);
    other.name = std::string(name);
    allowed = allowed || FindGrant(user, other, policy);
  };
  if (!access.ns.empty())
    policy.state.ForEach("namespaces", "", [&](const Value& ns) {
      ask(NameOf(ns), access.name);
    });
  for (const char* roles : {"roles.rbac.authorization.k8s.io",
                            "clusterroles.rbac.authorization.k8s.io"}) {
    policy.state.ForEach(roles, "", [&](const Value& role) {
      for (const Value& rule : role["rules"].items()) {
        for (const Value& name : rule["resourceNames"].items())
          ask(access.ns, name.as_string());
      }
    });
  }
  return allowed;
}

}  // namespace

ApiStatus World::Authorize(const std::string& program, Request& request,
                           bool optional) {
  const auto& accounts = scenario().service_accounts;
  if (!accounts || !accounts->contains(program) ||
      request.resource == kOutsidePlural)
    return {};
  const std::string& account = accounts->at(program);
  const User& user = request.caller.user.emplace(UserOfAccount(account));
  Access access = AccessOf(request);
  Permission needed = {account, access.verb, access.group,
                       access.FullResource()};
  used_permissions_.insert(needed);
  // The client lists where a server cannot stream.
  if (request.options.send_initial_events.value_or(false)) {
    needed.verb = std::string(VerbName(Verb::kList));
    used_permissions_.insert(needed);
  }
  const Policy policy(engine_->state(), engine_->settings());
  ApiStatus status = AuthorizeAccess(user, access, policy);
  // An apply that finds no object needs the right to create one too.
  if (status.ok() && request.verb == Verb::kPatch &&
      request.patch_type == PatchType::kApply && request.subresource.empty() &&
      engine_->state().Get(KeyOf(request)).is_null()) {
    Request create = request;
    create.verb = Verb::kCreate;
    return Authorize(program, create, optional);
  }
  if (status.ok()) {
    // To grant a right, it must hold it.
    if (access.group == "rbac.authorization.k8s.io")
      AddRules(account, request.body["rules"], used_permissions_);
    return status;
  }
  proto::Event event;
  SetAsk(request, *event.mutable_ask());
  event.mutable_ask()->set_user(user.name);
  proto::Refusal& refusal = *event.mutable_refusal();
  refusal.set_code(status.code());
  refusal.set_reason(std::string(status.reason()));
  refusal.set_message(std::string(status.message()));
  proto::Denial& denial = *refusal.mutable_denial();
  denial.set_api_group(access.group);
  denial.set_resource(access.FullResource());
  denial.set_tolerated(optional);
  denial.set_allowed_elsewhere(IsAllowedElsewhere(user, access, policy));
  Record(event, request.caller, KeyOf(request));
  return status;
}

Response World::Handle(const Request& request, const State* view) {
  RECKON_CHECK(request.verb != Verb::kWatch);
  if (IsRead(request.verb)) {
    const State& state = view != nullptr ? *view : engine_->state();
    Response response = engine_->Read(request, state, &webhooks_);
    RecordRead(request, state.resource_version(),
               request.verb == Verb::kList ? response.body["items"].size()
                                           : response.ok(),
               /*cached=*/false);
    return response;
  }
  const absl::StatusOr<Response> response =
      engine_->Handle(request, &webhooks_);
  Note(response.status());
  return response.ok() ? *response
                       : Response::Refusal(
                             ApiStatus::Internal(response.status().message()));
}

uint64_t World::Record(proto::Event& event, const Caller& caller,
                       const ObjectKey& key) {
  SetCaller(caller, event);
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
  Record(event, request.caller, KeyOf(request));
}

void World::RecordFault(const Choice& fault, absl::string_view description,
                        const Caller& victim, const ObjectKey& key, int code) {
  if (!fault.at.empty()) choices_.push_back(fault);
  proto::Event event = FaultEvent(fault.kind, description, code);
  Record(event, victim, key);
}

void World::RecordFault(const Choice& fault, absl::string_view description,
                        const Request& request, int code) {
  if (!fault.at.empty()) choices_.push_back(fault);
  proto::Event event = FaultEvent(fault.kind, description, code);
  SetAsk(request, *event.mutable_ask());
  Record(event, request.caller, KeyOf(request));
}

}  // namespace reckon::sim
