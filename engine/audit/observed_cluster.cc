#include "engine/audit/observed_cluster.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/actor_parts.h"
#include "engine/decide/remembering_caller.h"
#include "engine/history/fold.h"
#include "engine/history/unknown.h"
#include "model/base/timestamp.h"
#include "model/event_key.h"
#include "model/json.h"
#include "model/meta/selector.h"
#include "model/object.h"

namespace reckon {
namespace {

using proto::Ask;
using proto::Observed;

constexpr int64_t kMinuteMicros = 60'000'000;
constexpr int64_t kStaleReadMicros = 2 * kMinuteMicros;
constexpr size_t kMostRemovalsKept = 50'000;
// kube-apiserver's default --event-ttl, and the slack of its leases.
constexpr int64_t kEventLifeMicros = 61 * kMinuteMicros;

bool IsWholeObject(const Value& answer) {
  return !NameOf(answer).empty() && answer["apiVersion"] != "meta.k8s.io/v1" &&
         answer["apiVersion"] != "meta.k8s.io/v1beta1";
}

bool IsAnother(const Value& held, absl::string_view uid) {
  return !UidOf(held).empty() && !uid.empty() && UidOf(held) != uid;
}

// The items of a built-in kind's list lack their type.
std::vector<Value> ItemsOf(const Value& list) {
  std::vector<Value> items;
  for (const Value& item : list["items"].items()) {
    const Value typed =
        item.Has("kind")
            ? item
            : item.With("apiVersion", list["apiVersion"])
                  .With("kind",
                        absl::StripSuffix(list["kind"].as_string(), "List"));
    if (!NameOf(item).empty()) items.push_back(typed);
  }
  return items;
}

ObjectKey KeyOf(const proto::Event& request, const Value& object) {
  return {request.key().resource(), std::string(NamespaceOf(object)),
          std::string(NameOf(object))};
}

Value BodyOf(const proto::Event& request) {
  return ParseJson(request.ask().body()).value_or(nullptr);
}

// Whether a delete only marks the object.
bool OutlastsDelete(const ObjectKey& key, const Value& object,
                    const Value& options) {
  const Value& policy = options["propagationPolicy"];
  const bool is_graceful =
      key.resource == "pods" && !object["spec"]["nodeName"].empty() &&
      !HasEnded(object) && options["gracePeriodSeconds"] != 0 &&
      object["spec"]["terminationGracePeriodSeconds"] != 0;
  return HasFinalizers(key, object) || is_graceful ||
         key.resource == kDefinitions || policy == "Foreground" ||
         policy == "Orphan";
}

// The object after a write to its scale; null if that cannot be told.
Value Scaled(const Kind* kind, const Value& held, const Value& scale) {
  if (kind == nullptr) return nullptr;
  const std::vector<absl::string_view> path = absl::StrSplit(
      kind->rules->traits().scale.spec_replicas, '.', absl::SkipEmpty());
  const int64_t replicas = scale["spec"]["replicas"].as_int();
  if (held.At(path) == replicas) return held;
  const Value scaled = held.WithPath(path, replicas);
  const int64_t generation = GenerationOf(held);
  return generation <= 0 || generation == INT64_MAX
             ? scaled
             : WithMetadata(scaled, "generation", generation + 1);
}

}  // namespace

void ObservedCluster::Add(const AuditRecord& record) {
  now_micros_ = record.event.time_micros();
  ExpireEvents();
  if (record.is_write()) return AddWrite(record);
  if (record.event.has_read()) AddRead(record);
  const ObjectKey key = ToObjectKey(record.event.key());
  // Without a cause for doubt, NotFound may only have raced with a create.
  if (record.code == 404 && record.event.ask().subresource().empty() &&
      record.event.ask().verb() != Ask::CREATE &&
      (UnknownOf(Held(key)) == kExistenceUnknown ||
       IsFromBeforeGap(Held(key)))) {
    InferRemoval(key, Observed::ANSWER);
  }
  RecordOther(record.event);
}

void ObservedCluster::AddDumped(const ObjectKey& key, const Value& object,
                                int64_t time_micros) {
  now_micros_ = time_micros;
  Learn(key, object, Observed::DUMP);
}

void ObservedCluster::AddGap(const proto::Gap& gap, int64_t time_micros) {
  proto::Event event;
  event.set_time_micros(time_micros);
  event.set_actor(kUnrecordedActor);
  *event.mutable_gap() = gap;
  last_gap_ = recorder_.sequence() + 1;
  version_at_gap_ = recorder_.state().resource_version();
  RecordOther(std::move(event));
}

void ObservedCluster::AddRead(const AuditRecord& record) {
  const Ask& ask = record.event.ask();
  const std::vector<Value> objects = ask.verb() == Ask::LIST
                                         ? ItemsOf(record.answer)
                                         : std::vector{record.answer};
  for (const Value& object : objects) {
    const ObjectKey key = KeyOf(record.event, object);
    // A cache may have answered, with a state from before an unknown write.
    const bool may_be_stale =
        !ask.resource_version().empty() && !UnknownOf(Held(key)).empty();
    if (IsWholeObject(object) && !may_be_stale)
      Learn(key, object, Observed::ANSWER);
  }
}

void ObservedCluster::Learn(const ObjectKey& key, const Value& object,
                            Evidence evidence) {
  const Value held = Held(key);
  const uint64_t version = ResourceVersionOf(object);
  // An aggregated API, such as that of metrics, makes up its objects.
  if (evidence == Observed::ANSWER && version == 0) return;
  if (removed_.contains(UidOf(object)) || version < ResourceVersionOf(held))
    return;
  if (!held.is_null() && version == ResourceVersionOf(held) &&
      UnknownOf(held).empty())
    return;
  if (IsAnother(held, UidOf(object))) InferRemoval(key, evidence);
  Infer(key, {Stored(object), version}, evidence);
}

void ObservedCluster::AddWrite(const AuditRecord& record) {
  const Ask& ask = record.event.ask();
  if (ask.verb() == Ask::DELETE_COLLECTION)
    return AddCollectionDeletion(record);
  const ObjectKey key = ToObjectKey(record.event.key());
  const Value& answer = record.answer;
  if (removed_.contains(record.uid())) {
    proto::Event event = record.event;
    event.mutable_unchanged();
    return RecordOther(std::move(event));
  }
  const bool creates = record.code == 201 && ask.subresource().empty();
  if (IsAnother(Held(key), record.uid()) ||
      (creates && (record.uid().empty() || UidOf(Held(key)).empty())))
    InferRemoval(key, Observed::ANSWER);

  const Value known = HeldOrNamed(key, record.event);
  if (ask.subresource() == "scale") {
    const Value scaled =
        answer.Has("spec")
            ? Scaled(catalog().FindStorage(key.resource), known, answer)
            : Value();
    if (scaled.is_null()) return AddUnknown(record, key);
    AddAnswered(record, key, scaled, /*is_whole=*/false);
  } else if (ask.subresource() == "binding") {
    const Value node = BodyOf(record.event)["target"]["name"];
    if (node.empty()) return AddUnknown(record, key);
    Record(record.event, key,
           {.object = MarkedUnknown(known.WithPath({"spec", "nodeName"}, node),
                                    kServerFieldsUnknown),
            .body_unknown = true});
  } else if (ask.subresource() == "eviction") {
    AddDeletion(record.event, key, known, /*nothing_holds_it=*/false);
  } else if (IsWholeObject(answer)) {
    AddAnswered(record, key, Stored(answer), /*is_whole=*/true);
  } else if (!NameOf(answer).empty()) {
    // The garbage collector asks for metadata alone, and changes nothing else.
    const Value patch = BodyOf(record.event);
    const bool is_all =
        ask.verb() == Ask::DELETE ||
        (patch.is_object() && patch.Without("metadata").empty());
    Value object = known.With("metadata", answer["metadata"]);
    if (!UnknownOf(known).empty())
      object = MarkedUnknown(object, UnknownOf(known) == kExistenceUnknown
                                         ? kChangesUnknown
                                         : UnknownOf(known));
    AddAnswered(record, key,
                is_all ? object : MarkedUnknown(object, kChangesUnknown),
                /*is_whole=*/false);
  } else if (ask.verb() == Ask::DELETE) {
    AddDeletion(record.event, key,
                UidOf(known).empty() && !record.uid().empty()
                    ? WithMetadata(known, "uid", record.uid())
                    : known,
                record.removes());
  } else {
    AddUnknown(record, key);
  }
}

void ObservedCluster::AddAnswered(const AuditRecord& record,
                                  const ObjectKey& key, const Value& object,
                                  bool is_whole) {
  const Value held = Held(key);
  const uint64_t before = ResourceVersionOf(held);
  Result result = {object, record.version(), record.removes()};
  if (result.version != 0 && result.version <= before) {
    if (!result.removes) {
      if (is_whole) Learn(key, record.answer, Observed::ANSWER);
      // With a lower number, it was answered too late to be put in its place.
      if (result.version < before)
        return Record(record.event, key,
                      {.object = held, .body_unknown = true});
      proto::Event event = record.event;
      event.mutable_unchanged();
      return RecordOther(std::move(event));
    }
    result.version = 0;
  }
  const std::string& required = record.event.ask().resource_version();
  const bool missed_writes =
      required.empty() ? IsFromBeforeGap(held) ||
                             (GenerationOf(held) > 0 &&
                              GenerationOf(object) > GenerationOf(held) &&
                              GenerationOf(object) - GenerationOf(held) > 1)
                       : !held.is_null() && required != absl::StrCat(before);
  if (is_whole) {
    result.includes_earlier = held.is_null()
                                  ? record.code != 201
                                  : missed_writes || !UnknownOf(held).empty();
  } else if (missed_writes) {
    result.object = MarkedUnknown(object, kChangesUnknown);
  }
  result.body_unknown = !UnknownOf(result.object).empty();
  Record(record.event, key, result);
}

// For a delete whose answer does not show the object.
void ObservedCluster::AddDeletion(proto::Event event, const ObjectKey& key,
                                  const Value& last, bool nothing_holds_it) {
  const Value body = BodyOf(event);
  const Value& options =
      body.Has("deleteOptions") ? body["deleteOptions"] : body;
  // A Pod's second delete is the kubelet's, which ends the grace period.
  const bool ends_grace =
      key.resource == "pods" && event.ask().verb() == Ask::DELETE &&
      options.is_null() &&
      (IsDeleting(last) || UnknownOf(last) == kExistenceUnknown) &&
      !HasFinalizers(key, last);
  if (nothing_holds_it || ends_grace ||
      (IsContentKnown(last) && !OutlastsDelete(key, last, options))) {
    return Record(std::move(event), key,
                  {.object = last,
                   .removes = true,
                   .body_unknown = !nothing_holds_it && !IsContentKnown(last)});
  }
  Value marked = last;
  if (!IsContentKnown(last)) {
    marked = MarkedUnknown(last, kExistenceUnknown);
  } else if (!IsDeleting(last)) {
    marked = MarkedUnknown(
        WithMetadata(last, "deletionTimestamp",
                     FormatTimestamp(absl::FromUnixMicros(now_micros_))),
        kServerFieldsUnknown);
  } else if (event.has_ask()) {
    event.mutable_unchanged();
    return RecordOther(std::move(event));
  } else {
    return;
  }
  Record(std::move(event), key, {.object = marked, .body_unknown = true});
}

void ObservedCluster::AddCollectionDeletion(const AuditRecord& record) {
  const proto::Event& request = record.event;
  // With whether it surely was among them.
  std::vector<std::pair<ObjectKey, bool>> targets;
  if (record.answer.Has("items")) {
    for (const Value& item : ItemsOf(record.answer)) {
      const ObjectKey key = KeyOf(request, item);
      if (removed_.contains(UidOf(item))) continue;
      if (IsWholeObject(item)) {
        Learn(key, item, Observed::ANSWER);
      } else if (!IsContentKnown(HeldOrNamed(key, request)) &&
                 !HasFinalizers(key, item) && key.resource != "pods") {
        // Its metadata is enough to tell.
        Infer(key,
              {MarkedUnknown(
                  HeldOrNamed(key, request).With("metadata", item["metadata"]),
                  kServerFieldsUnknown)},
              Observed::ANSWER);
      }
      targets.emplace_back(key, true);
    }
  } else {
    const absl::StatusOr<LabelSelector> selector =
        LabelSelector::Parse(request.ask().label_selector());
    recorder_.state().ForEach(
        request.key().resource(), request.key().namespace_name(),
        [&](const Value& object) {
          const bool can_tell = selector.ok() && IsContentKnown(object);
          if (can_tell && !selector->Matches(LabelsOf(object))) return;
          targets.emplace_back(
              KeyOf(request, object),
              request.ask().field_selector().empty() &&
                  (can_tell || request.ask().label_selector().empty()));
        });
  }
  proto::Event event = request;
  if (targets.empty()) {
    event.mutable_unchanged();
    return RecordOther(std::move(event));
  }
  for (const auto& [key, is_sure] : targets) {
    const Value last = HeldOrNamed(key, request);
    AddDeletion(event, key,
                is_sure ? last : MarkedUnknown(last, kExistenceUnknown),
                /*nothing_holds_it=*/false);
  }
}

void ObservedCluster::AddUnknown(const AuditRecord& record,
                                 const ObjectKey& key) {
  const Value known = HeldOrNamed(key, record.event);
  // It may have removed the last finalizer.
  const bool may_remove =
      IsDeleting(known) && record.event.ask().subresource() != "status";
  Record(record.event, key,
         {.object = MarkedUnknown(
              known, may_remove ? kExistenceUnknown : kChangesUnknown),
          .body_unknown = true,
          .includes_earlier = Held(key).is_null() &&
                              (record.code != 201 ||
                               !record.event.ask().subresource().empty())});
}

// No audit log tells when an Event expires.
void ObservedCluster::ExpireEvents() {
  while (!events_by_time_.empty() &&
         now_micros_ - events_by_time_.begin()->first > kEventLifeMicros &&
         recorder_.status().ok()) {
    InferRemoval(ObjectKey(events_by_time_.begin()->second), Observed::EXPIRY);
  }
}

void ObservedCluster::Record(proto::Event event, const ObjectKey& key,
                             const Result& result, Evidence evidence) {
  const bool is_new = Held(key).is_null();
  const bool creates =
      event.ask().verb() == Ask::CREATE && event.ask().subresource().empty();
  if (result.removes && is_new)
    Infer(key, {HeldOrNamed(key, event)}, Observed::ANSWER);
  if (result.removes) RemoveContents(key);
  proto::Key& named = *event.mutable_key();
  named.set_resource(key.resource);
  named.set_namespace_name(key.ns);
  named.set_name(key.name);
  event.mutable_audit()->set_last_gap(last_gap_);
  Observed& observed = *event.mutable_write()->mutable_observed();
  observed.set_evidence(evidence);
  observed.set_resource_version(result.version);
  observed.set_other_store(key.resource == "events");
  observed.set_removes(result.removes);
  observed.set_body_unknown(result.body_unknown);
  observed.set_includes_earlier(result.includes_earlier ||
                                (is_new && !creates && result.body_unknown &&
                                 event.ask().verb() != Ask::PATCH &&
                                 event.ask().verb() != Ask::UPDATE));
  const uint64_t version = recorder_.state().resource_version();
  recorder_.AddWrite(
      std::move(event),
      WithMetadata(WithMetadata(result.object, "name", key.name), "namespace",
                   key.ns.empty() ? Value() : key.ns));

  unnumbered_ = recorder_.state().resource_version() > version
                    ? 0
                    : unnumbered_ + 1 + result.removes;
  unknown_bodies_ += result.body_unknown;
  if (result.removes && !result.body_unknown && evidence != Observed::EXPIRY &&
      !UidOf(result.object).empty()) {
    removals_.emplace_back(now_micros_,
                           *removed_.emplace(UidOf(result.object)).first);
  }
  while (!removals_.empty() &&
         (removals_.size() > kMostRemovalsKept ||
          now_micros_ - removals_.front().first > kStaleReadMicros)) {
    removed_.erase(removals_.front().second);
    removals_.pop_front();
  }
  if (key.resource != "events") return;
  events_by_time_.erase({event_times_[key], key});
  event_times_.erase(key);
  if (result.removes) return;
  event_times_.emplace(key, now_micros_);
  events_by_time_.emplace(now_micros_, key);
}

void ObservedCluster::Infer(const ObjectKey& key, const Result& result,
                            Evidence evidence) {
  proto::Event event;
  event.set_time_micros(now_micros_);
  event.set_actor(kUnrecordedActor);
  event.mutable_ask()->set_verb(Ask::SEED);
  Record(std::move(event), key, result, evidence);
}

void ObservedCluster::InferRemoval(const ObjectKey& key, Evidence evidence) {
  if (const Value held = Held(key); !held.is_null())
    Infer(key, {.object = held, .removes = true}, evidence);
}

// The server clears a definition's objects with no request.
void ObservedCluster::RemoveContents(const ObjectKey& key) {
  if (key.resource != "namespaces" && key.resource != kDefinitions) return;
  const State before = recorder_.state();
  before.ForAll([&](const ObjectKey& each, const Value&) {
    if (each.resource != "namespaces" && each.resource != kDefinitions &&
        (key.resource == kDefinitions ? each.resource : each.ns) == key.name)
      InferRemoval(each, Observed::CONTAINER);
  });
}

void ObservedCluster::RecordOther(proto::Event event) {
  event.mutable_audit()->set_last_gap(last_gap_);
  if (event.has_read())
    event.mutable_read()->set_as_of(recorder_.state().resource_version());
  unnumbered_ += event.gap().kind() == proto::Gap::UNNAMED ||
                 event.gap().kind() == proto::Gap::UNANSWERED;
  recorder_.Add(std::move(event));
}

Value ObservedCluster::HeldOrNamed(const ObjectKey& key,
                                   const proto::Event& request) {
  if (Value held = Held(key); !held.is_null()) return held;
  const size_t dot = key.resource.find('.');
  const std::string group =
      dot == std::string::npos ? "" : key.resource.substr(dot + 1);
  const Kind* kind = catalog().FindStorage(key.resource);
  Value named = Value().With(
      "apiVersion",
      kind != nullptr
          ? kind->api_version
          : GroupVersion{group, request.ask().version()}.ToString());
  if (kind != nullptr) named = named.With("kind", kind->kind);
  return MarkedUnknown(named, kContentUnknown);
}

// Events and autoscalers are served in two forms, and stored in one.
Value ObservedCluster::Stored(const Value& served) {
  const Kind* kind = catalog().FindKind(served["apiVersion"].as_string(),
                                        served["kind"].as_string());
  if (kind == nullptr || kind->is_custom()) return served;
  static const Request& request = *new Request();
  static const Settings& settings = *new Settings();
  RememberingCaller no_webhooks(nullptr);
  Context context{request,
                  recorder_.state(),
                  catalog(),
                  settings,
                  absl::FromUnixMicros(now_micros_),
                  Random(0),
                  no_webhooks};
  const ApiStatusOr<Value> stored =
      kind->rules->ToStored(*kind, served, context);
  return stored.ok() ? *stored : served;
}

bool ObservedCluster::IsFromBeforeGap(const Value& object) const {
  const uint64_t version = ResourceVersionOf(object);
  return version != 0 && version <= version_at_gap_;
}

}  // namespace reckon
