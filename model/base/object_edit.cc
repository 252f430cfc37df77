#include "model/base/object_edit.h"

#include <algorithm>

namespace reckon {

Value ObjectEdit::Finish() && {
  if (edits_.empty() && object_.is_object()) return object_;
  if (edits_.size() == 1 && edits_[0].value.has_value()) {
    return object_.With(edits_[0].name.as_string(),
                        *std::move(edits_[0].value));
  }
  const auto by_name = [](const Edit& left, const Edit& right) {
    return left.name.as_string() < right.name.as_string();
  };
  if (!std::is_sorted(edits_.begin(), edits_.end(), by_name)) {
    std::stable_sort(edits_.begin(), edits_.end(), by_name);
  }
  bool changed = !object_.is_object();

  absl::InlinedVector<Member, 16> members;
  members.reserve(object_.members().size() + edits_.size());
  const Member* next = object_.members().begin();
  const Member* const end = object_.members().end();
  for (size_t i = 0; i < edits_.size(); ++i) {
    Edit& edit = edits_[i];
    if (i + 1 < edits_.size() && edits_[i + 1].name == edit.name) continue;
    const absl::string_view key = edit.name.as_string();
    while (next != end && next->key() < key) members.push_back(*next++);
    const Member* old = next != end && next->key() == key ? next++ : nullptr;
    if (!edit.value.has_value()) {
      changed |= old != nullptr;
      continue;
    }
    changed |= old == nullptr || !old->value.SameAs(*edit.value);
    members.push_back(
        {old != nullptr ? old->name : edit.name, *std::move(edit.value)});
  }
  if (!changed) return object_;
  members.insert(members.end(), next, end);
  return Value::TakeMembers(absl::MakeSpan(members));
}

Value ArraySharing(const Value& original, std::vector<Value> items) {
  const bool same =
      original.is_array() &&
      std::equal(items.begin(), items.end(), original.items().begin(),
                 original.items().end(),
                 [](const Value& a, const Value& b) { return a.SameAs(b); });
  return same ? original : Value::Array(std::move(items));
}

}  // namespace reckon
