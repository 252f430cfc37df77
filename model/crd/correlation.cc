#include "model/crd/correlation.h"

#include <algorithm>

#include "model/json.h"

namespace reckon {

Value KeysOf(const Value& item, const Schema& list) {
  Value keys = Value::Object();
  for (const std::string& key : list.list_map_keys) {
    if (const Value* value = item.Find(key)) keys = keys.With(key, *value);
  }
  return keys;
}

const Value* OldItems::Find(const Value& item, size_t index) {
  if (old_list_ == nullptr || schema_.list_type != Schema::ListType::kMap ||
      !item.is_object()) {
    return nullptr;
  }
  const Value& in_place = old_list_->item(index);
  if (in_place.is_object() &&
      std::all_of(
          schema_.list_map_keys.begin(), schema_.list_map_keys.end(),
          [&](const std::string& key) { return item[key] == in_place[key]; })) {
    return &in_place;
  }
  if (by_keys_.empty()) {
    for (const Value& old : old_list_->items()) {
      by_keys_.emplace(ToJson(KeysOf(old, schema_)), &old);
    }
  }
  const auto found = by_keys_.find(ToJson(KeysOf(item, schema_)));
  return found != by_keys_.end() ? found->second : nullptr;
}

bool IsUnchanged(const Value& value, const Value& old,
                 const CustomSchema& schema) {
  if (!schema.has_undeclared_members && value == old) return true;
  if (value.type() != old.type() || value.size() != old.size()) {
    return value == old;
  }
  if (value.is_object()) {
    return std::all_of(value.members().begin(), value.members().end(),
                       [&](const Member& member) {
                         const Value* before = old.Find(member.key());
                         const CustomSchema* type =
                             schema.ForMember(member.key());
                         return before != nullptr && type != nullptr &&
                                IsUnchanged(member.value, *before, *type);
                       });
  }
  if (!value.is_array() || schema.list_type != Schema::ListType::kMap ||
      schema.elements == nullptr) {
    return value == old;
  }
  OldItems old_items(schema, &old);
  for (size_t i = 0; i < value.size(); ++i) {
    const Value* before = old_items.Find(value.item(i), i);
    if (before == nullptr ||
        !IsUnchanged(value.item(i), *before, *schema.elements)) {
      return false;
    }
  }
  return true;
}

}  // namespace reckon
