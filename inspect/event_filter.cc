#include "inspect/event_filter.h"

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "engine/actor_parts.h"
#include "inspect/diff.h"
#include "model/event.pb.h"
#include "model/event_key.h"

namespace reckon {
namespace {

// A path of Ask::dropped_fields.
KeyedPath ParseDropped(absl::string_view dropped) {
  KeyedPath path;
  for (const absl::string_view part :
       absl::StrSplit(dropped, absl::ByAnyChar(".[]"), absl::SkipEmpty())) {
    size_t index = 0;
    path.steps.push_back(absl::SimpleAtoi(part, &index)
                             ? KeyedPath::Step{.index = index}
                             : KeyedPath::Step{std::string(part)});
  }
  return path;
}

}  // namespace

bool EventFilter::Admits(const proto::Event& event, const Change* change,
                         const Survey& survey) const {
  if (!MayAdmit(ToObjectKey(event.key()), event.actor(), change != nullptr,
                IsRefused(event))) {
    return false;
  }
  if (fields.empty() ||
      !Narrow(FieldsChanged(event, change, survey), fields).empty()) {
    return true;
  }
  return absl::c_any_of(FieldsDropped(event), [&](const KeyedPath& dropped) {
    return absl::c_any_of(fields, [&](const FieldPattern& field) {
      return field.Overlaps(dropped);
    });
  });
}

bool EventFilter::MayAdmit(const ObjectKey& key, const std::string& actor,
                           bool wrote, bool refused) const {
  return ((!writes && !refusals) || (writes && wrote) ||
          (refusals && refused)) &&
         selection.Admits(key) &&
         (actors.empty() || actors.contains(actor) ||
          actors.contains(std::string(WithoutPart(actor))));
}

bool IsRefused(const proto::Event& event) {
  return event.has_refusal() || event.fault().code() != 0;
}

std::vector<Difference> FieldsChanged(const proto::Event& event,
                                      const Change* change,
                                      const Survey& survey) {
  if (change == nullptr) return {};
  return DiffWrite(event, *change,
                   {.schema = survey.SchemaOf(change->key, change->object)});
}

std::vector<KeyedPath> FieldsDropped(const proto::Event& event) {
  std::vector<KeyedPath> paths;
  for (const std::string& dropped : event.ask().dropped_fields())
    paths.push_back(ParseDropped(dropped));
  return paths;
}

}  // namespace reckon
