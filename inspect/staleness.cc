#include "inspect/staleness.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_split.h"
#include "model/event.pb.h"
#include "model/event_key.h"
#include "model/object.h"

namespace reckon {

ReadScope::ReadScope(const proto::Event& read)
    : key_(ToObjectKey(read.key())),
      labels_(LabelSelector::Parse(read.ask().label_selector())
                  .value_or(LabelSelector())),
      fields_(ParseFieldSelector(read.ask().field_selector())
                  .value_or(std::vector<FieldRequirement>())) {}

ReadScope::ReadScope(ObjectKey key) : key_(std::move(key)) {}

bool ReadScope::Covers(const Change& change) const {
  return change.key.resource == key_.resource &&
         (key_.ns.empty() || change.key.ns == key_.ns) &&
         (key_.name.empty() || change.key.name == key_.name) &&
         (Selects(change.object) || Selects(change.previous));
}

bool ReadScope::Selects(const Value& object) const {
  const auto holds = [&](const FieldRequirement& wanted) {
    const std::vector<absl::string_view> path =
        absl::StrSplit(wanted.field, '.');
    const Value& field = object.At(path);
    // The name may be that of an index, which only the controller can compute.
    return !field.is_string() ||
           (field.as_string() == wanted.value) == wanted.equal;
  };
  return !object.is_null() && labels_.Matches(LabelsOf(object)) &&
         std::all_of(fields_.begin(), fields_.end(), holds);
}

}  // namespace reckon
