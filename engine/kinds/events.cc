// Events, which two groups serve from one store in the core group's form.

#include "absl/strings/str_cat.h"
#include "engine/kinds/rules.h"
#include "model/object.h"

namespace reckon {
namespace {

// The core group's name, then events.k8s.io's.
constexpr absl::string_view kRenamed[][2] = {
    {"involvedObject", "regarding"},
    {"message", "note"},
    {"source", "deprecatedSource"},
    {"firstTimestamp", "deprecatedFirstTimestamp"},
    {"lastTimestamp", "deprecatedLastTimestamp"},
    {"count", "deprecatedCount"},
    {"reportingComponent", "reportingController"},
};

Value Renamed(Value event, int from, int to) {
  for (const auto& names : kRenamed) {
    if (const Value* value = event.Find(names[from])) {
      event = event.With(names[to], *value).Without(names[from]);
    }
  }
  return event;
}

Value FromCore(const Value& stored) {
  Value event = Renamed(stored, 0, 1).With("apiVersion", "events.k8s.io/v1");
  for (absl::string_view name : {"reportingController", "reportingInstance"}) {
    if (event[name].empty()) event = event.Without(name);
  }
  if (event.Has("series") && !event["series"].Has("count")) {
    event = event.WithPath({"series", "count"}, 0);
  }
  return event;
}

Value ToCore(const Value& sent) {
  Value event = Renamed(sent, 1, 0).With("apiVersion", "v1");
  for (absl::string_view name : {"reportingComponent", "reportingInstance"}) {
    if (!event.Has(name)) event = event.With(name, "");
  }
  return event["series"]["count"] == 0 ? event.WithoutPath({"series", "count"})
                                       : event;
}

void ValidateLength(Field field, size_t max) {
  if (field.size() > max)
    field.Invalid("", absl::StrCat("can have at most ", max, " characters"));
}

// `reporter` is what the version calls reportingComponent.
void ValidateEvent(Field event, absl::string_view reporter) {
  const absl::string_view ns = NamespaceOf(event.value());
  const Field about = event["involvedObject"]["namespace"];
  const bool timed = static_cast<bool>(event["eventTime"]);
  if (about ? !timed && about != ns
            : ns != "default" && !(timed && ns == "kube-system")) {
    about.Invalid("does not match event.namespace");
  }
  if (!timed) return;
  const Field component =
      event[reporter].Holding(event.value()["reportingComponent"]);
  component.Require();
  component.Must(CheckQualifiedName);
  for (const Field field :
       {event["reportingInstance"], event["action"], event["reason"]}) {
    field.Require();
    ValidateLength(field, 128);
  }
  ValidateLength(event["message"], 1024);
}

void ValidateCoreEvent(Field event) {
  ValidateEvent(event, "reportingComponent");
}

// The newer group is stricter, but reports under the core group's names.
void ValidateStrictly(Field event) {
  ValidateEvent(event, "reportingController");
  const Field series = event["series"];
  if (series && (!event.updating() || series.changed())) {
    if (series["count"].number() < 2)
      series["count"].Invalid("", "should be at least 2");
    series["lastObservedTime"].Require();
  }
  if (event.updating()) {
    for (absl::string_view name :
         {"involvedObject", "reason", "message", "source", "firstTimestamp",
          "lastTimestamp", "count", "type", "eventTime", "action", "related"}) {
      event[name].Immutable();
    }
    if (event["reportingComponent"].changed()) {
      event["reportingController"].Invalid(event["reportingComponent"].value(),
                                           "field is immutable");
    }
    return event["reportingInstance"].Immutable();
  }
  event["eventTime"].Require();
  const Field type = event["type"];
  if (type != "Normal" && type != "Warning") {
    type.Invalid("", absl::StrCat("has invalid value: ", type.text()));
  }
  for (const Field field :
       {event["firstTimestamp"], event["lastTimestamp"], event["count"]}) {
    if (field) field.Invalid("", "needs to be unset");
  }
  if (!event["source"].empty())
    event["source"].Invalid("", "needs to be unset");
}

}  // namespace

void AddEvents(RuleBook& book) {
  book.push_back(
      {.kind = "v1 Event",
       .traits = {.name_check = CheckPathSegment,
                  .create_on_update = true,
                  .collectable = false},
       .selectable =
           "involvedObject.kind involvedObject.namespace involvedObject.name "
           "involvedObject.uid involvedObject.apiVersion "
           "involvedObject.resourceVersion involvedObject.fieldPath reason "
           "reportingComponent source=source.component "
           "source=reportingComponent type",
       .validate = ValidateCoreEvent});
  book.push_back(
      {.kind = "events.k8s.io/v1 Event",
       .traits = {.create_on_update = true, .collectable = false},
       .selectable =
           "regarding.kind regarding.namespace regarding.name regarding.uid "
           "regarding.apiVersion regarding.resourceVersion regarding.fieldPath "
           "reason reportingController type",
       .validate = ValidateStrictly,
       .from_stored = FromCore,
       .to_stored = ToCore});
}

}  // namespace reckon
