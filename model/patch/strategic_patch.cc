#include "model/patch/strategic_patch.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "model/base/go_format.h"
#include "model/base/object_edit.h"
#include "model/patch/json_patch.h"
#include "model/patch/list_order.h"
#include "model/patch/merge_patch.h"

namespace reckon {
namespace {

constexpr absl::string_view kDirective = "$patch";
constexpr absl::string_view kRetainKeys = "$retainKeys";
constexpr absl::string_view kSetOrder = "$setElementOrder";
constexpr absl::string_view kDeleteFrom = "$deleteFromPrimitiveList";

using Items = absl::Span<const Value>;

ApiStatusOr<Value> MergeObject(const Value& document, const Value& patch,
                               const Schema& schema);

ApiStatus BadFormat(absl::string_view of) {
  return ApiStatus::BadRequest(absl::StrCat("invalid patch format of ", of));
}

ApiStatus UnknownDirective(const Value& patch) {
  return ApiStatus::Unclassified(
      absl::StrCat("unknown patch type: ", GoText(patch[kDirective]),
                   " in map: ", GoText(patch)));
}

ApiStatus WrongType(const Value& expected, const Value& actual) {
  return ApiStatus::Unclassified(
      absl::StrCat("expected a ", GoTypeName(expected), ", but received a ",
                   actual.is_null() ? "%!s(<nil>)" : GoTypeName(actual)));
}

ApiStatus CheckMergeKeys(Items items, absl::string_view merge_key) {
  if (merge_key.empty()) return {};
  for (const Value& item : items) {
    if (!item.is_object()) return WrongType(Value::Object(), item);
    if (item.Has(merge_key)) continue;
    return ApiStatus::Unclassified(
        absl::StrCat("map: ", GoText(item),
                     " does not contain declared merge key: ", merge_key));
  }
  return {};
}

// The one type of the items of both lists.
ApiStatusOr<Value::Type> ItemType(const Value& list, const Value& patch) {
  if (list.empty() && patch.empty()) {
    return ApiStatus::Unclassified("no elements in any of the given slices");
  }
  const Value::Type type = (list.empty() ? patch : list).item(0).type();
  if (type == Value::Type::kArray) return PatchRejected();
  for (const Items items : {list.items(), patch.items()}) {
    for (const Value& item : items) {
      if (item.type() == type) continue;
      return ApiStatus::Unclassified(
          absl::StrCat("list element types are not identical: ",
                       GoText(Value::Array({list, patch}))));
    }
  }
  return type;
}

ApiStatusOr<const Schema*> MemberSchema(const Schema& schema,
                                        absl::string_view key) {
  if (const Schema* member = schema.MemberSchema(key)) return member;
  return ApiStatus::Unclassified(
      absl::StrCat("unable to find api field in struct ",
                   schema.name.substr(schema.name.rfind('.') + 1),
                   " for the json field ", Quoted(key)));
}

// In what a patch adds whole, an object with a directive stands for nothing.
std::optional<Value> WithoutDirectives(const Value& value) {
  if (value.is_array()) {
    std::vector<Value> items;
    for (const Value& item : value.items()) {
      if (auto kept = WithoutDirectives(item))
        items.push_back(*std::move(kept));
    }
    return ArraySharing(value, std::move(items));
  }
  if (!value.is_object()) return value;
  if (value.Has(kDirective)) return std::nullopt;
  std::vector<Member> members;
  for (const Member& member : value.members()) {
    if (auto kept = WithoutDirectives(member.value)) {
      members.push_back({member.name, *std::move(kept)});
    }
  }
  return Value::Object(std::move(members));
}

struct MergedList {
  Value list;
  // What $setElementOrder takes for the old order. Kubernetes edits the old
  // list in place, so added items show in the slots that deleted ones freed.
  std::vector<Value> slots;
};

Value MergeScalars(const Value& list, const Value& patch, bool deletes) {
  absl::flat_hash_set<std::string> seen;
  std::vector<Value> items;
  for (const Value& item : patch.items()) {
    if (seen.insert(MergeIdentity(item, "")).second && !deletes) {
      items.push_back(item);
    }
  }
  for (const Value& item : list.items()) {
    const std::string identity = MergeIdentity(item, "");
    if (deletes ? !seen.contains(identity) : seen.insert(identity).second) {
      items.push_back(item);
    }
  }
  if (!deletes) items = OrderMergedList(items, patch.items(), list.items(), "");
  return list.items() == items ? list : Value::Array(std::move(items));
}

// A patch's list of objects, sorted by what each asks for.
struct ListPatch {
  std::vector<Value> items;
  absl::flat_hash_set<std::string> deleted;
  bool replaces = false;
};

ApiStatusOr<ListPatch> ReadListPatch(Items patch, absl::string_view merge_key) {
  ListPatch read;
  for (const Value& item : patch) {
    const Value* directive = item.Find(kDirective);
    if (directive == nullptr) {
      read.items.push_back(item);
    } else if (*directive == "delete") {
      RECKON_RETURN_IF_ERROR(CheckMergeKeys({item}, merge_key));
      read.deleted.insert(MergeIdentity(item, merge_key));
    } else if (*directive == "replace") {
      read.replaces = true;
    } else if (*directive == "merge") {
      return ApiStatus::Unclassified(
          "merging lists cannot yet be specified in the patch");
    } else {
      return UnknownDirective(item);
    }
  }
  RECKON_RETURN_IF_ERROR(CheckMergeKeys(read.items, merge_key));
  return read;
}

ApiStatusOr<MergedList> MergeByKey(const Value& list, const Value& patch,
                                   const Schema& schema) {
  const std::string& merge_key = schema.patch_merge_key;
  RECKON_ASSIGN_OR_RETURN(const ListPatch edits,
                          ReadListPatch(patch.items(), merge_key));
  std::vector<Value> items;
  absl::flat_hash_map<std::string, size_t> positions;
  for (const Value& item : list.items()) {
    std::string identity = MergeIdentity(item, merge_key);
    if (edits.deleted.contains(identity)) continue;
    positions.emplace(std::move(identity), items.size());
    items.push_back(item);
  }
  if (edits.replaces) {
    return MergedList{
        Value::Array(OrderMergedList(edits.items, {}, edits.items, merge_key)),
        std::move(items)};
  }
  const size_t survivors = items.size();
  for (const Value& item : edits.items) {
    const auto [position, is_new] =
        positions.emplace(MergeIdentity(item, merge_key), items.size());
    if (is_new) {
      items.push_back(item);
    } else {
      Value& target = items[position->second];
      RECKON_ASSIGN_OR_RETURN(target, MergeObject(target, item, *schema.items));
    }
  }
  RECKON_RETURN_IF_ERROR(CheckMergeKeys(items, merge_key));
  Value merged = ArraySharing(
      list, OrderMergedList(items, edits.items, Items(items).first(survivors),
                            merge_key));
  items.resize(std::min(items.size(), list.size()));
  return MergedList{std::move(merged), std::move(items)};
}

ApiStatusOr<MergedList> MergeList(const Value& list, const Value& patch,
                                  const Schema& schema, bool deletes) {
  MergedList result{list, {list.items().begin(), list.items().end()}};
  if (!schema.patch_merge && !deletes) {
    if (list != patch) result.list = patch;
    return result;
  }
  if (list.empty() && patch.empty()) return result;
  RECKON_ASSIGN_OR_RETURN(const Value::Type type, ItemType(list, patch));
  if (type != Value::Type::kObject) {
    result.list = MergeScalars(list, patch, deletes);
    if (!deletes) {
      RECKON_RETURN_IF_ERROR(
          CheckMergeKeys(result.list.items(), schema.patch_merge_key));
    }
    return result;
  }
  if (schema.patch_merge_key.empty() || schema.items == nullptr) {
    return ApiStatus::Unclassified(
        "cannot merge lists without merge key for struct");
  }
  return MergeByKey(list, patch, schema);
}

// The items that a patch sets must come in the order that it asks for.
ApiStatus CheckFollowsOrder(const Value& patch, const Value& order,
                            absl::string_view merge_key) {
  if (order.empty()) return {};
  size_t next = 0;
  for (const Value& item : patch.items()) {
    if (item[kDirective] == "delete") continue;
    bool found = item.Has(kDirective) && next < order.size();
    while (!found && next < order.size()) {
      const Value& named = order.item(next++);
      RECKON_RETURN_IF_ERROR(CheckMergeKeys({item, named}, merge_key));
      found = MergeIdentity(item, merge_key) == MergeIdentity(named, merge_key);
    }
    if (found) continue;
    return ApiStatus::Unclassified(absl::StrCat(
        "The order in patch list:\n", GoText(patch), "\n doesn't match ",
        kSetOrder, " list:\n", GoText(order), "\n"));
  }
  return {};
}

// The list `key` of `document`, merged with the patch's and put in `order`.
// Null if neither has one.
ApiStatusOr<Value> MergeInOrder(const Value& document, const Value& patch,
                                absl::string_view key, const Value& order,
                                const Schema& parent) {
  const Value* list = document.Find(key);
  const Value* edits = patch.Find(key);
  for (const Value* value : {list, edits}) {
    if (value != nullptr && !value->is_array()) return WrongType(order, *value);
  }
  RECKON_ASSIGN_OR_RETURN(const Schema* schema, MemberSchema(parent, key));
  const std::string& merge_key = schema->patch_merge_key;
  RECKON_RETURN_IF_ERROR(CheckFollowsOrder(patch[key], order, merge_key));
  if (list == nullptr && edits == nullptr) return Value();

  MergedList merged;
  if (list == nullptr) {
    merged.list = *WithoutDirectives(*edits);
  } else if (edits == nullptr) {
    merged = {*list, {list->items().begin(), list->items().end()}};
  } else {
    RECKON_ASSIGN_OR_RETURN(merged, MergeList(*list, *edits, *schema, false));
  }
  RECKON_RETURN_IF_ERROR(CheckMergeKeys(merged.list.items(), merge_key));
  RECKON_RETURN_IF_ERROR(ItemType(document[key], patch[key]).status());
  RECKON_RETURN_IF_ERROR(CheckMergeKeys(order.items(), merge_key));
  return ArraySharing(document[key],
                      OrderMergedList(merged.list.items(), order.items(),
                                      merged.slots, merge_key));
}

// Carries out $retainKeys, and takes it out of `patch`.
ApiStatus RetainKeys(Value& document, Value& patch) {
  const Value* keys = patch.Find(kRetainKeys);
  if (keys == nullptr) return {};
  if (!keys->is_array()) return BadFormat("retainKeys");
  absl::flat_hash_set<absl::string_view> retained;
  for (const Value& key : keys->items()) retained.insert(key.as_string());
  for (const Member& member : patch.members()) {
    const absl::string_view key = member.key();
    if (!member.value.is_null() && key != kRetainKeys &&
        !absl::StartsWith(key, kDeleteFrom) &&
        !absl::StartsWith(key, kSetOrder) && !retained.contains(key)) {
      return BadFormat("retainKeys");
    }
  }
  ObjectEdit edit(document);
  for (const Member& member : document.members()) {
    if (!retained.contains(member.key())) edit.Remove(member.name);
  }
  document = std::move(edit).Finish();
  patch = patch.Without(kRetainKeys);
  return {};
}

// Carries out the directives that name a list, and takes them out of `patch`
// together with the lists that they have merged.
ApiStatus EditLists(Value& document, Value& patch, const Schema& schema) {
  ObjectEdit rest(patch);
  for (const Member& member : patch.members()) {
    absl::string_view key = member.key();
    if (!absl::ConsumePrefix(&key, kSetOrder)) continue;
    if (!member.value.is_array()) {
      return WrongType(Value::Array(), member.value);
    }
    if (!absl::ConsumePrefix(&key, "/")) {
      return BadFormat("setElementOrder list");
    }
    RECKON_ASSIGN_OR_RETURN(
        Value list, MergeInOrder(document, patch, key, member.value, schema));
    document = document.WithPathOrWithout({key}, std::move(list));
    rest.Remove(member.name);
    rest.Remove(key);
  }
  for (const Member& member : patch.members()) {
    absl::string_view key = member.key();
    if (!absl::ConsumePrefix(&key, kDeleteFrom)) continue;
    if (!absl::ConsumePrefix(&key, "/")) return BadFormat("primitive list");
    rest.Remove(member.name);
    if (member.value.is_null()) document = document.Without(key);
    if (!member.value.is_array() || !document[key].is_array()) continue;
    RECKON_ASSIGN_OR_RETURN(const Schema* list, MemberSchema(schema, key));
    RECKON_ASSIGN_OR_RETURN(
        MergedList merged, MergeList(document[key], member.value, *list, true));
    document = document.With(key, std::move(merged.list));
  }
  patch = std::move(rest).Finish();
  return {};
}

// Of two objects or two lists.
ApiStatusOr<Value> MergeMember(const Value& old, const Member& patch,
                               const Schema& parent) {
  RECKON_ASSIGN_OR_RETURN(const Schema* schema,
                          MemberSchema(parent, patch.key()));
  if (old.is_array()) {
    RECKON_ASSIGN_OR_RETURN(MergedList merged,
                            MergeList(old, patch.value, *schema, false));
    return std::move(merged.list);
  }
  // The one field of the API whose patch strategy is "replace".
  if (parent.name == "io.k8s.api.policy.v1.PodDisruptionBudgetSpec" &&
      patch.key() == "selector") {
    return patch.value;
  }
  return MergeObject(old, patch.value, *schema);
}

ApiStatusOr<Value> MergeObject(const Value& document, const Value& patch,
                               const Schema& schema) {
  if (const Value* directive = patch.Find(kDirective)) {
    if (*directive == "replace") return patch.Without(kDirective);
    if (*directive == "delete") return Value::Object();
    return UnknownDirective(patch);
  }
  Value base = document;
  Value plain = patch;
  RECKON_RETURN_IF_ERROR(RetainKeys(base, plain));
  RECKON_RETURN_IF_ERROR(EditLists(base, plain, schema));

  ObjectEdit edit(base);
  for (const Member& member : plain.members()) {
    const Value& old = base[member.key()];
    std::optional<Value> merged;
    if (old.type() == member.value.type() &&
        (old.is_object() || old.is_array())) {
      RECKON_ASSIGN_OR_RETURN(merged, MergeMember(old, member, schema));
    } else if (!member.value.is_null()) {
      merged = old == member.value
                   ? old
                   : WithoutDirectives(WithoutNullMembers(member.value));
    }
    if (merged) {
      edit.Set(member.name, *std::move(merged));
    } else {
      edit.Remove(member.name);
    }
  }
  return std::move(edit).Finish();
}

}  // namespace

ApiStatusOr<Value> ApplyStrategicPatch(const Value& document,
                                       const Value& patch,
                                       const Schema& schema) {
  if (!patch.is_object() && !patch.is_null()) {
    return ApiStatus::BadRequest(
        absl::StrCat("json: cannot unmarshal ", GoJsonTypeName(patch),
                     " into Go value of type map[string]interface {}"));
  }
  return MergeObject(document, patch, schema);
}

}  // namespace reckon
