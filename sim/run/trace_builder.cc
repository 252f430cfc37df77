#include "sim/run/trace_builder.h"

#include <utility>

#include "engine/actor_names.h"
#include "engine/event_fields.h"
#include "engine/history/cluster_setup.h"
#include "engine/history/fold.h"
#include "engine/history/history.h"
#include "model/base/check.h"
#include "model/event.pb.h"
#include "model/event_key.h"
#include "sim/run/field_changes.h"

namespace reckon::sim {
namespace {

absl::Time TimeOf(const proto::Event& event) {
  return absl::FromUnixMicros(event.time_micros());
}

bool IsMaterial(const Change& change, const IgnoredFields& ignored) {
  if (IsBookkeeping(change.key.resource)) return false;
  if (change.type != Change::Type::kModified) return true;
  for (const FieldChange& field :
       ChangedFields(change.previous, change.object)) {
    if (!(IsTimestamp(field.before) && IsTimestamp(field.after)) &&
        !ignored.Covers(change.object, field.path)) {
      return true;
    }
  }
  return false;
}

}  // namespace

TraceBuilder::TraceBuilder(State start, CatalogCache catalogs,
                           IgnoredFields ignored_fields)
    : state_(std::move(start)),
      catalogs_(std::move(catalogs)),
      ignored_fields_(std::move(ignored_fields)) {
  trace_.start = state_;
  trace_.catalog = catalogs_.For(state_);
}

// Served logs and older ones have no origins, so their roles are inferred.
Caller TraceBuilder::AuthorOf(const proto::Event& event) const {
  Caller author = CallerOf(event);
  Role& role = author.origin.role;
  if (role != Role::kUnknown) return author;
  const std::string& actor = author.actor;
  if (actor == kUserActor || actor == kBystanderActor || actor == kSeedActor ||
      actor == kApplyActor) {
    role = Role::kUser;
  } else if (event.reconcile() != 0 || processes_.contains(actor) ||
             !event.ask().user().empty()) {
    role = Role::kController;
  } else if (!event.has_ask() && !trace_.exchanges.empty() &&
             trace_.exchanges.back().author.actor == actor) {
    role = trace_.exchanges.back().author.origin.role;
  } else {
    role = Role::kBuiltIn;
  }
  return author;
}

absl::Status TraceBuilder::Add(const proto::Event& event) {
  if (event.has_delivery() || event.has_finding()) return absl::OkStatus();
  const Caller author = AuthorOf(event);
  const bool asks_to_write =
      event.has_ask() && !event.has_fault() && !IsRead(VerbOf(event.ask()));
  if (asks_to_write) AddExchange(event, author);
  if (event.has_write()) {
    RECKON_RETURN_IF_ERROR(AddWrite(event, author));
  } else if (event.has_step()) {
    AddStep(event);
  } else if (event.has_lifecycle()) {
    AddLifecycle(event);
  } else if (event.has_fault()) {
    AddFault(event);
  } else if (const auto kind = ParseChoiceKind(event.choice().kind())) {
    trace_.departures.push_back({*kind, event.sequence(), TimeOf(event)});
  }
  if (asks_to_write && author.actor == kUserActor) UpdateStep();
  if (event.refusal().has_denial()) {
    const proto::Denial& denial = event.refusal().denial();
    trace_.denials.push_back(
        {event.actor(), event.reconcile(), VerbOf(event.ask()),
         ToObjectKey(event.key()), denial.api_group(), denial.resource(),
         denial.tolerated(), denial.allowed_elsewhere(), event.sequence()});
  }
  if (event.has_outside_call() && author.is_controller())
    trace_.outside_calls.push_back(event.sequence());
  if (author.is_controller() && event.has_read())
    trace_.resources_read.insert(event.key().resource());
  trace_.acted |= !event.ask().webhooks().empty() ||
                  (author.is_controller() &&
                   (event.has_reconcile_start() || event.has_outside_call() ||
                    (asks_to_write && event.key().resource() != kLeases)));
  AddToReconcile(event, author);
  return absl::OkStatus();
}

void TraceBuilder::AddExchange(const proto::Event& event,
                               const Caller& author) {
  const proto::Ask& ask = event.ask();
  const ObjectKey key = ToObjectKey(event.key());
  first_effect_ = trace_.effects.size();
  trace_.exchanges.push_back({.author = author,
                              .phase = phase_,
                              .verb = VerbOf(ask),
                              .patch_type = PatchTypeOf(ask),
                              .version = ask.version(),
                              .subresource = ask.subresource(),
                              .body_json = ask.body(),
                              .dropped_fields = {ask.dropped_fields().begin(),
                                                 ask.dropped_fields().end()},
                              .refusal = event.refusal().code(),
                              .message = event.refusal().message(),
                              .key = key,
                              .before = state_.Get(key),
                              .after = state_.Get(key),
                              .changed = event.has_write(),
                              .sequence = event.sequence()});
}

absl::Status TraceBuilder::AddWrite(const proto::Event& event,
                                    const Caller& author) {
  RECKON_ASSIGN_OR_RETURN(Change change, Fold(event, state_));
  if (change.key.resource == kDefinitions && phase_ == Phase::kScenario) {
    trace_.catalog = catalogs_.For(state_);
  }
  if (event.has_ask() && !trace_.exchanges.empty()) {
    trace_.exchanges.back().after = state_.Get(change.key);
  }
  const bool material = IsMaterial(change, ignored_fields_);
  trace_.effects.push_back(
      {author, phase_, std::move(change), {}, material, TimeOf(event)});
  for (size_t index = first_effect_; index < trace_.effects.size(); ++index) {
    trace_.effects[index].after = state_;
  }
  return absl::OkStatus();
}

void TraceBuilder::AddStep(const proto::Event& event) {
  const proto::Step& step = event.step();
  switch (step.kind()) {
    case proto::Step::USER:
      trace_.steps.push_back(
          {event.sequence(), TimeOf(event), step.early(), state_,
           trace_.running,
           !trace_.loops.empty() &&
               trace_.loops.back().sequence + 1 == event.sequence()});
      if (step.early()) {
        trace_.departures.push_back(
            {ChoiceKind::kEarlyStep, event.sequence(), TimeOf(event)});
      }
      break;
    case proto::Step::AT_REST:
      trace_.at_rest = state_;
      trace_.rest_sequence = event.sequence();
      trace_.rested = std::max(TimeOf(event),
                               absl::FromUnixMicros(step.quiet_until_micros()));
      break;
    case proto::Step::RESYNC:
      phase_ = Phase::kResync;
      break;
    case proto::Step::RESTART:
      phase_ = Phase::kRestart;
      break;
    case proto::Step::NEVER_RESTS:
      trace_.loops.push_back({phase_, event.sequence()});
      break;
    default:
      break;
  }
}

void TraceBuilder::UpdateStep() {
  if (trace_.steps.empty()) return;
  const Exchange& exchange = trace_.exchanges.back();
  StepRecord& step = trace_.steps.back();
  if (step.key != exchange.key) {
    step.created = (step.keys.empty() || step.created) &&
                   exchange.before.is_null() && exchange.changed;
    step.keys.push_back(exchange.key);
  }
  step.key = exchange.key;
  step.accepted = exchange.ok();
  step.result = exchange.after;
}

void TraceBuilder::AddLifecycle(const proto::Event& event) {
  const proto::Lifecycle& lifecycle = event.lifecycle();
  if (lifecycle.kind() == proto::Lifecycle::PANICKED && !trace_.panic) {
    trace_.panic = {event.actor(), ToObjectKey(event.key()),
                    lifecycle.message(), event.sequence(), lifecycle.stack()};
  }
  if (phase_ != Phase::kScenario) return;
  if (lifecycle.kind() == proto::Lifecycle::STARTED) {
    processes_.insert(event.actor());
    trace_.running.insert(event.origin().instance());
  } else if (lifecycle.kind() == proto::Lifecycle::EXITED) {
    trace_.running.erase(event.origin().instance());
  }
}

void TraceBuilder::AddFault(const proto::Event& event) {
  const std::optional<ChoiceKind> kind = ParseChoiceKind(event.fault().kind());
  if (!kind) return;
  trace_.departures.push_back(
      {*kind, event.sequence(), TimeOf(event), ToObjectKey(event.key())});
  if (kind == ChoiceKind::kCrash || kind == ChoiceKind::kStaleRestart) {
    trace_.running.erase(event.origin().instance());
  }
}

void TraceBuilder::AddToReconcile(const proto::Event& event,
                                  const Caller& author) {
  if (event.has_reconcile_start()) {
    trace_.reconciles.push_back({event.actor(), ToObjectKey(event.key()),
                                 author.origin.instance,
                                 author.origin.role == Role::kTrusted, phase_,
                                 event.sequence(), TimeOf(event)});
    return;
  }
  if (trace_.FindReconcile(event.reconcile()) == nullptr) return;
  ReconcileRecord& reconcile = trace_.reconciles[event.reconcile() - 1];
  if (event.has_reconcile_end()) {
    const proto::ReconcileEnd& end = event.reconcile_end();
    reconcile.ended = TimeOf(event);
    reconcile.outcome = {end.error(), end.terminal(),
                         absl::Microseconds(end.requeue_after_micros())};
  }
  if (event.has_read() && event.ask().verb() != proto::Ask::WATCH) {
    reconcile.reads.push_back(
        {ToObjectKey(event.key()), event.read().as_of(), event.sequence()});
  }
  reconcile.met_failure |= event.fault().code() != 0 ||
                           event.refusal().reason() == "Conflict" ||
                           event.refusal().code() >= 500;
  reconcile.requests +=
      (event.has_ask() && !event.read().cached()) || event.has_outside_call();
}

absl::StatusOr<Trace> TraceFromLog(const EventLog& log,
                                   IgnoredFields ignored_fields) {
  uint64_t start = 0;
  RECKON_RETURN_IF_ERROR(log.Scan(1, [&](const proto::Event& event) {
    if (event.has_run_start()) start = event.sequence();
    return start == 0;
  }));
  RECKON_ASSIGN_OR_RETURN(Moment moment, MomentAtEvent(log, start));
  TraceBuilder builder(std::move(moment.state),
                       CatalogCache(ReleaseToRead(log)),
                       std::move(ignored_fields));
  absl::Status added;
  RECKON_RETURN_IF_ERROR(log.Scan(start + 1, [&](const proto::Event& event) {
    added = builder.Add(event);
    return added.ok();
  }));
  RECKON_RETURN_IF_ERROR(added);
  return builder.trace();
}

}  // namespace reckon::sim
