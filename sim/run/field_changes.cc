#include "sim/run/field_changes.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "model/base/timestamp.h"
#include "model/base/utf8.h"
#include "model/json.h"

namespace reckon::sim {
namespace {

// Adds a change for each leaf of `value`, as that side of it.
void AddLeaves(FieldChange change, Value FieldChange::* side,
               const Value& value, std::vector<FieldChange>& changes) {
  if (IsLeaf(value)) {
    if (value.is_null()) return;
    change.field = change.path.ToShortString();
    change.*side = value;
    changes.push_back(std::move(change));
    return;
  }
  const auto descend = [&](KeyedPath::Step step, const Value& child,
                           const Schema* schema) {
    FieldChange inner = change;
    inner.path.steps.push_back(std::move(step));
    inner.schema = schema;
    AddLeaves(std::move(inner), side, child, changes);
  };
  for (const Member& member : value.members()) {
    descend({member.name.copy_string()}, member.value,
            MemberSchema(change.schema, member.key()));
  }
  if (value.is_array() && change.resized_list.empty()) {
    change.resized_list = change.path.ToShortString();
  }
  for (const ItemMatch& item : MatchItems(nullptr, value, change.schema)) {
    descend(item.step, value.item(item.after.value_or(0)),
            ItemSchema(change.schema));
  }
}

}  // namespace

std::vector<FieldChange> ChangedFields(const Value& before, const Value& after,
                                       const Schema* schema) {
  std::vector<FieldChange> changes;
  for (Difference& difference : DiffObjects(before, after, {schema})) {
    FieldChange change = {.path = std::move(difference.path),
                          .reordered = difference.reordered,
                          .schema = difference.schema};
    const Value old = difference.before.value_or(nullptr);
    const Value now = difference.after.value_or(nullptr);
    if (!old.is_null() && !now.is_null()) {
      change.field = change.path.ToShortString();
      change.before = old;
      change.after = now;
      changes.push_back(std::move(change));
      continue;
    }
    if (!change.path.steps.empty() && change.path.steps.back().index) {
      KeyedPath list = change.path;
      list.steps.pop_back();
      change.resized_list = list.ToShortString();
    }
    AddLeaves(change, &FieldChange::before, old, changes);
    AddLeaves(change, &FieldChange::after, now, changes);
  }
  std::erase_if(changes, [](const FieldChange& change) {
    return change.field == "metadata.generation";
  });
  return changes;
}

bool IsUnder(absl::string_view field, absl::string_view outer) {
  return absl::ConsumePrefix(&field, outer) &&
         (field.empty() || field[0] == '.' || field[0] == '[');
}

bool IsTimestamp(const Value& value) {
  constexpr size_t kDate = sizeof "2025-01-01" - 1;
  constexpr size_t kTime = sizeof "00:00:00" - 1;
  const absl::string_view text = absl::StripSuffix(value.as_string(), " UTC");
  return text.size() > kDate + kTime &&
         (text[kDate] == 'T' || text[kDate] == ' ') &&
         text.find_first_not_of("0123456789.:+- Z", kDate + 1) == text.npos &&
         ParseTimestamp(absl::StrCat(text.substr(0, kDate), "T",
                                     text.substr(kDate + 1, kTime), "Z"));
}

std::string Brief(const Value& value) {
  constexpr size_t kLongest = 48;
  if (value.is_null()) return "unset";
  const std::string text = ToJson(value);
  if (text.size() <= kLongest) return text;
  return absl::StrCat(Utf8Prefix(text, kLongest), "…");
}

}  // namespace reckon::sim
