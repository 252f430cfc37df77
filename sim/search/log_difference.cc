#include "sim/search/log_difference.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/actor_names.h"
#include "engine/history/history.h"
#include "engine/secrets/marker.h"
#include "engine/secrets/masked_log.h"
#include "inspect/describe.h"
#include "inspect/event_json.h"
#include "model/base/check.h"
#include "model/base/printable.h"
#include "model/event.pb.h"
#include "model/json.h"
#include "sim/checks/comparison.h"
#include "sim/run/field_changes.h"
#include "sim/run/trace_builder.h"

namespace reckon::sim {
namespace {

// As JSON pointers, in a stored Event, an events.k8s.io one and a Lease.
constexpr absl::string_view kHostFields[] = {
    "/reportingInstance", "/source/host", "/deprecatedSource/host",
    "/spec/holderIdentity"};

void SortPatch(std::string& json) {
  const Value patch = ParseJson(json).value_or(Value());
  if (!patch.is_array()) return;
  std::vector<Value> operations(patch.items().begin(), patch.items().end());
  std::sort(
      operations.begin(), operations.end(),
      [](const Value& a, const Value& b) { return ToJson(a) < ToJson(b); });
  json = ToJson(Value::Array(std::move(operations)));
}

// `json` is the part of an object at `pointer`.
void DropHost(absl::string_view pointer, std::string& json) {
  for (absl::string_view field : kHostFields) {
    if (!absl::ConsumePrefix(&field, pointer)) continue;
    const std::vector<absl::string_view> path =
        absl::StrSplit(field, '/', absl::SkipEmpty());
    const Value value = ParseJson(json).value_or(Value());
    json = path.empty() ? "" : ToJson(value.WithoutPath(path));
  }
}

struct Told {
  std::string words = "nothing more happens";
  Value event;
  Value object;  // After a write.
};

absl::StatusOr<Told> Tell(const EventLog& log, uint64_t sequence,
                          const Catalog& catalog) {
  Told told;
  if (sequence > log.head()) return told;
  RECKON_ASSIGN_OR_RETURN(Moment moment, MomentAtEvent(log, sequence - 1));
  RECKON_RETURN_IF_ERROR(
      Replay(log, moment, [&](const proto::Event& event, const Change* change) {
        told.words = absl::StrCat(Printable(event.actor()), " ",
                                  DescribeEvent(event, change, catalog));
        told.event = EventAsJson(event, change);
        if (change != nullptr) told.object = change->object;
        return false;
      }));
  return told;
}

std::string FieldLine(const Told& then, const Told& now) {
  if (then.event.is_null() || now.event.is_null() ||
      then.event["type"] != now.event["type"]) {
    return "";
  }
  std::vector<FieldChange> fields = ChangedFields(then.object, now.object);
  const bool in_object = !fields.empty();
  if (!in_object) fields = ChangedFields(then.event, now.event);
  if (fields.empty()) return "\n  field:      a hidden value";
  // Times follow from whatever else differs, and another name from all the
  // rest.
  const auto rank = [](const FieldChange& field) {
    if (field.field == "metadata.name") return 0;
    return IsTimestamp(field.after) || field.field == "metadata.uid" ? 2 : 1;
  };
  const FieldChange& field = *std::min_element(
      fields.begin(), fields.end(),
      [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  const auto brief = [](const Value& value) {
    return Brief(Json(WithoutMarkerNumbers(ToJson(value))));
  };
  return "\n  field:      " +
         Printable(absl::StrCat(WithoutMarkerNumbers(field.field), " was ",
                                brief(field.before), ", and is now ",
                                brief(field.after)));
}

}  // namespace

Value ComparableEvent(proto::Event event) {
  // How the conflict fault touches an object is not the controller's doing.
  if (event.actor() == kBystanderActor) return EventOutline(event);
  event.clear_origin();
  event.clear_setup();
  if (event.has_lifecycle()) event.mutable_lifecycle()->clear_stack();
  if (event.has_step()) event.mutable_step()->clear_quiet_until_micros();
  if (event.has_run_start()) event.mutable_run_start()->Clear();
  if (!event.has_ask()) return CanonicalEvent(event);
  proto::Ask& ask = *event.mutable_ask();
  if ((event.has_write() || event.has_unchanged()) &&
      (ask.verb() == proto::Ask::CREATE || ask.verb() == proto::Ask::UPDATE))
    ask.clear_body();
  if (ask.patch_type() == proto::Ask::JSON) SortPatch(*ask.mutable_body());
  for (proto::WebhookEffect& webhook : *ask.mutable_webhooks()) {
    SortPatch(*webhook.mutable_patch());
  }
  if (IsBookkeeping(event.key().resource())) {
    DropHost("", *ask.mutable_body());
    for (int index = 0; index < event.write().edits_size(); ++index) {
      proto::Edit& edit = *event.mutable_write()->mutable_edits(index);
      DropHost(edit.pointer(), *edit.mutable_json());
    }
  }
  return CanonicalEvent(event);
}

Value EventOutline(const proto::Event& event) {
  const proto::Key& key = event.key();
  return Value::Array(
      {event.actor(), event.reconcile(), key.resource(), key.namespace_name(),
       key.name(), static_cast<int>(event.ask().verb()),
       event.ask().subresource(), static_cast<int>(event.outcome_case()),
       event.refusal().code(), event.reconcile_end().error().empty()});
}

absl::StatusOr<std::string> DifferenceAt(uint64_t sequence,
                                         const EventLog& recorded,
                                         const EventLog& replayed,
                                         const Catalog& catalog) {
  SecretMask mask;
  RECKON_RETURN_IF_ERROR(mask.Learn(recorded));
  RECKON_RETURN_IF_ERROR(mask.Learn(replayed));
  RECKON_ASSIGN_OR_RETURN(const Told then,
                          Tell(MaskedLog(recorded, mask), sequence, catalog));
  RECKON_ASSIGN_OR_RETURN(const Told now,
                          Tell(MaskedLog(replayed, mask), sequence, catalog));
  return absl::StrCat("the replay differs from the log at @", sequence,
                      "\n  in the log: ", then.words,
                      "\n  now:        ", now.words, FieldLine(then, now));
}

absl::StatusOr<std::optional<std::string>> DifferenceAtRest(
    const EventLog& recorded, const EventLog& replayed,
    const Scenario& scenario) {
  RECKON_ASSIGN_OR_RETURN(const Trace then, TraceFromLog(recorded));
  RECKON_ASSIGN_OR_RETURN(const Trace now, TraceFromLog(replayed));
  if (!then.at_rest || !now.at_rest) return std::nullopt;
  const Noise noise;
  const IgnoredFields ignored(scenario);
  const RunView ours(scenario, now, noise, ignored);
  const RunView theirs(scenario, then, noise, ignored);
  const Comparison runs = {ours, ours.rests().back(), theirs,
                           theirs.rests().back()};
  const std::vector<StateDifference> differences = runs.Differences();
  if (differences.empty()) return "";
  return Printable(
      runs.FindingFor(differences[0], Check::kEnd, "in the log").message);
}

}  // namespace reckon::sim
