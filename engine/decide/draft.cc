#include "engine/decide/draft.h"

#include <memory>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "engine/catalog.h"
#include "engine/event_fields.h"
#include "engine/history/fold.h"
#include "model/base/footprint.h"
#include "model/diff/delta.h"
#include "model/event_key.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

// etcd's limit on a write.
constexpr size_t kMaxObjectBytes = 3 << 19;

// The real server drops managedFields to make an object fit, so they have an
// allowance of their own.
bool IsTooLarge(const Value& object) {
  // The quick estimate is never too low.
  if (object.bytes() <= kMaxObjectBytes) return false;
  const size_t bytes = TextBytes(object);
  if (bytes <= kMaxObjectBytes) return false;
  return bytes > 2 * kMaxObjectBytes ||
         bytes - TextBytes(object["metadata"]["managedFields"]) >
             kMaxObjectBytes;
}

// An object of any size can shrink, and can be deleted.
bool Outgrows(const Value& old, const Value& object) {
  return IsTooLarge(object) && TextBytes(object) > TextBytes(old) &&
         IsDeleting(object) == IsDeleting(old);
}

ObjectKey KeyOf(const Request& request, const Catalog& catalog) {
  const Kind* kind =
      catalog.FindResource(request.group, request.version, request.resource);
  return {
      kind != nullptr ? kind->storage
                      : Subject{request.group, request.resource}.Qualified(),
      request.ns,
      request.name.empty() ? std::string(NameOf(request.body)) : request.name};
}

// The body of a create or update is left out where its delta tells it all.
// Reviews carry tokens.
bool KeepsBody(const Request& request, const Response& response, bool wrote,
               absl::Span<const std::string> dropped_fields) {
  if (request.body.is_null() || request.group == "authentication.k8s.io")
    return false;
  if (!response.ok() ||
      (request.verb != Verb::kCreate && request.verb != Verb::kUpdate)) {
    return true;
  }
  if (absl::c_linear_search(dropped_fields, "status")) return true;
  const auto content = [](const Value& object) {
    return object.Without("metadata").Without("status");
  };
  // The server may have undone what the update asked for.
  return !wrote && request.verb == Verb::kUpdate &&
         content(request.body) != content(response.body);
}

// Allocating and freeing an event's parts would cost more than filling them in.
template <typename Part>
std::unique_ptr<Part>& Spare() {
  thread_local std::unique_ptr<Part> spare;
  return spare;
}

template <typename Part>
std::unique_ptr<Part> NewPart() {
  std::unique_ptr<Part> part = std::move(Spare<Part>());
  if (part == nullptr) return std::make_unique<Part>();
  part->Clear();
  return part;
}

}  // namespace

void Recycle(proto::Event& event) {
  Spare<proto::Key>().reset(event.release_key());
  Spare<proto::Ask>().reset(event.release_ask());
  if (event.has_write()) Spare<proto::Write>().reset(event.release_write());
}

Draft::Draft(const Request& request, State state, const Catalog& catalog,
             const Settings& settings, absl::Time now, uint64_t seed,
             WebhookCaller& webhooks)
    : outcome_{.state = std::move(state)},
      context_{request, outcome_.state, catalog, settings,
               now,     Random(seed),   webhooks},
      dry_run_(!request.options.dry_run.empty()) {}

proto::Event& Draft::AddEvent(const ObjectKey& key) {
  proto::Event& event = outcome_.events.emplace_back();
  event.set_time_micros(absl::ToUnixMicros(context_.now));
  SetCaller(context_.request.caller, event);
  event.set_allocated_key(NewPart<proto::Key>().release());
  SetKey(key, *event.mutable_key());
  return event;
}

ApiStatusOr<Value> Draft::Put(const ObjectKey& key, const Value& stored,
                              Removal removal) {
  const Value old = outcome_.state.Get(key);
  if (dry_run_) return stored;
  // No write stores a resourceVersion: the fold numbers it.
  const Value object = WithMetadata(stored, "resourceVersion",
                                    old["metadata"]["resourceVersion"]);

  std::unique_ptr<proto::Write> write = NewPart<proto::Write>();
  AddDelta(old, object, *write);
  if (write->edits().empty() &&
      (removal == Removal::kDeferred || !IsDueForRemoval(key, object)))
    return old;
  if (Outgrows(old, object))
    return ApiStatus::Unclassified("etcdserver: request is too large");
  write->set_defers_removal(removal == Removal::kDeferred);

  proto::Event& event = AddEvent(key);
  event.set_allocated_write(write.release());
  absl::StatusOr<Change> change = Fold(event, outcome_.state);
  if (!change.ok()) {
    outcome_.events.pop_back();
    return ApiStatus::BadRequest(absl::StrCat("the object cannot be stored: ",
                                              change.status().message()));
  }
  const Change& folded =
      outcome_.changes.emplace_back(*std::move(change), outcome_.state).first;
  return folded.type == Change::Type::kDeleted ? object : folded.object;
}

ApiStatus Draft::PutStatusAsServer(const ObjectKey& key, const Value& stored) {
  RECKON_CHECK(outcome_.events.size() == server_writes_);
  RECKON_RETURN_IF_ERROR(Put(key, stored).status());
  if (outcome_.events.size() == server_writes_) return {};
  proto::Event& event = outcome_.events[server_writes_++];
  event.clear_origin();
  SetCaller({.actor = kServerActor}, event);
  proto::Ask& ask = *event.mutable_ask();
  ask.set_verb(proto::Ask::UPDATE);
  ask.set_version(std::string(
      GroupVersion::Parse(stored["apiVersion"].as_string()).version));
  ask.set_subresource("status");
  return {};
}

void Draft::NoteDropped(absl::string_view path) {
  dropped_fields_.emplace_back(path);
}

void Draft::Abandon() {
  outcome_.events.clear();
  outcome_.changes.clear();
  server_writes_ = 0;
}

void Draft::Describe(const Response& response, proto::Ask& ask) const {
  const Request& request = context_.request;
  const RequestOptions& options = request.options;
  ask.set_verb(ToProto(request.verb));
  ask.set_version(request.version);
  ask.set_patch_type(ToProto(request.patch_type));
  ask.set_dry_run(dry_run_);
  // Setting even an empty string allocates one.
  if (!request.subresource.empty()) ask.set_subresource(request.subresource);
  if (!options.label_selector.empty())
    ask.set_label_selector(options.label_selector);
  if (!options.field_selector.empty())
    ask.set_field_selector(options.field_selector);
  if (request.caller.user.has_value()) ask.set_user(request.caller.user->name);
  if (KeepsBody(request, response, outcome_.changes.size() > server_writes_,
                dropped_fields_))
    AppendJson(request.body, *ask.mutable_body());
  const absl::string_view version =
      IsRead(request.verb) ? options.resource_version
                           : request
                                 .body[request.verb == Verb::kDelete
                                           ? "preconditions"
                                           : "metadata"]["resourceVersion"]
                                 .as_string();
  if (!version.empty()) ask.set_resource_version(std::string(version));
  for (const std::string& path : dropped_fields_) ask.add_dropped_fields(path);
  for (const WebhookEffect& effect : context_.webhook_effects) {
    proto::WebhookEffect& logged = *ask.add_webhooks();
    logged.set_name(effect.name);
    if (!effect.patch.is_null()) logged.set_patch(ToJson(effect.patch));
    logged.set_message(effect.message);
    logged.set_refused(effect.refused);
  }
}

Outcome Draft::Finish(const Response& response) {
  const Request& request = context_.request;
  if (!response.ok()) {
    // Writes before a refusal stand, as when deleting a collection fails
    // midway.
    const ApiStatus status = response.status();
    proto::Refusal& refusal =
        *AddEvent(KeyOf(request, context_.catalog)).mutable_refusal();
    refusal.set_code(response.code);
    refusal.set_reason(std::string(status.reason()));
    refusal.set_message(std::string(status.message()));
  } else if (IsRead(request.verb)) {
    proto::Read& read =
        *AddEvent(KeyOf(request, context_.catalog)).mutable_read();
    const uint64_t listed_at =
        request.verb == Verb::kList ? ResourceVersionOf(response.body) : 0;
    read.set_as_of(listed_at != 0 ? listed_at
                                  : outcome_.state.resource_version());
    read.set_count(request.verb == Verb::kGet ? 1
                                              : response.body["items"].size());
  } else if (outcome_.events.size() == server_writes_) {
    AddEvent(KeyOf(request, context_.catalog)).mutable_unchanged();
  }
  proto::Event& first = outcome_.events[server_writes_];
  first.set_allocated_ask(NewPart<proto::Ask>().release());
  Describe(response, *first.mutable_ask());
  return std::move(outcome_);
}

Outcome Draft::FinishSeeding() {
  for (proto::Event& event : outcome_.events)
    event.mutable_ask()->set_verb(proto::Ask::SEED);
  return std::move(outcome_);
}

}  // namespace reckon
