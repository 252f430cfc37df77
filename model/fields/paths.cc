#include "model/fields/paths.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/strip.h"
#include "model/base/object_edit.h"

namespace reckon {
namespace {

using Form = Shape::Form;

// Calls visit(step, its items in `left`, its items in `right`) for each step.
// Updates may repeat a key, so there can be several items on a side.
template <typename Visit>
void ZipItems(const Shape& shape, const Value& left, const Value& right,
              Visit visit) {
  struct Keyed {
    Value step;
    const Value* item;
    bool in_right;
  };
  std::vector<Keyed> all;
  for (const Value& item : left.items()) {
    all.push_back({shape.StepTo(item), &item, false});
  }
  for (size_t i = 0; i < right.items().size(); ++i) {
    const Value& item = right.item(i);
    const bool shared = i < left.items().size() && item.SameAs(left.item(i));
    all.push_back({shared ? all[i].step : shape.StepTo(item), &item, true});
  }
  std::stable_sort(all.begin(), all.end(), [](const Keyed& a, const Keyed& b) {
    return a.step.as_string() < b.step.as_string();
  });
  std::vector<Value> sides[2];
  for (size_t i = 0; i < all.size(); ++i) {
    sides[all[i].in_right].push_back(*all[i].item);
    if (i + 1 < all.size() && all[i + 1].step == all[i].step) continue;
    visit(all[i].step, sides[0], sides[1]);
    sides[0].clear();
    sides[1].clear();
  }
}

FieldChanges Compare(const Shape& shape, const Value* before,
                     const Value* after);

// Items that repeat a key count as one leaf.
FieldChanges CompareItems(const Shape& item, const std::vector<Value>& before,
                          const std::vector<Value>& after) {
  if (before == after) return {};
  if (before.size() > 1 && after.size() > 1) return {FieldSet::Self(), {}};
  FieldChanges changes;
  if (before.size() == 1 || after.size() == 1) {
    changes = Compare(item, before.size() == 1 ? before.data() : nullptr,
                      after.size() == 1 ? after.data() : nullptr);
  }
  if (before.size() > 1) changes.removed = FieldSet::Self();
  if (after.size() > 1) changes.changed = FieldSet::Self();
  return changes;
}

// A null pointer is an absent value.
FieldChanges Compare(const Shape& shape, const Value* before,
                     const Value* after) {
  const Value none = nullptr;
  const Value& left = before != nullptr ? *before : none;
  const Value& right = after != nullptr ? *after : none;
  const Form left_form = shape.FormOf(before != nullptr ? left : right);
  const Form right_form = shape.FormOf(after != nullptr ? right : left);

  FieldSet::Builder changed;
  FieldSet::Builder removed;
  if (left_form == Form::kMembers || right_form == Form::kMembers) {
    ZipMembers(left, right,
               [&](const Value& name, const Value* old, const Value* now) {
                 if (old != nullptr && now != nullptr && old->SameAs(*now)) {
                   return;
                 }
                 const absl::string_view key = name.as_string();
                 FieldChanges below = Compare(shape.Member(key), old, now);
                 changed.AddField(key, std::move(below.changed));
                 removed.AddField(key, std::move(below.removed));
               });
  } else if (left_form == Form::kItems) {
    ZipItems(shape, left, right,
             [&](const Value& step, const std::vector<Value>& old,
                 const std::vector<Value>& now) {
               FieldChanges below = CompareItems(shape.Item(), old, now);
               changed.Add(step, std::move(below.changed));
               removed.Add(step, std::move(below.removed));
             });
  }
  const bool is_leaf = left_form == Form::kLeaf || right_form == Form::kLeaf ||
                       (left.empty() && right.empty());
  const bool modified = after != nullptr && is_leaf && left != right;
  return {std::move(changed).Finish(before == nullptr || modified),
          std::move(removed).Finish(after == nullptr)};
}

FieldSet Claimed(const Shape& shape, const Value& value, bool claims_self) {
  const Form form = shape.FormOf(value);
  if (form == Form::kLeaf) return FieldSet::Self();
  FieldSet::Builder set;
  if (form == Form::kItems) {
    ZipItems(shape, value, nullptr,
             [&](const Value& step, const std::vector<Value>& items,
                 const std::vector<Value>&) {
               set.Add(step, items.size() == 1
                                 ? Claimed(shape.Item(), items[0], true)
                                 : FieldSet::Self());
             });
    return std::move(set).Finish(claims_self);
  }
  for (const Member& member : value.members()) {
    const Value& child = member.value;
    const bool hollow = child.is_null() || (child.is_object() && child.empty());
    const Shape below = shape.Member(member.key());
    set.AddField(
        member.key(),
        below.FormOf(child) == Form::kLeaf
            ? FieldSet::Self()
            : Claimed(below, child, hollow || !shape.Declares(member.key())));
  }
  return std::move(set).Finish(claims_self);
}

FieldSet Enclosed(const Shape& shape, const FieldSet& set, bool adds_self) {
  FieldSet::Builder result;
  set.ForEachStep([&](const Value& step, const FieldSet& below) {
    absl::string_view key = step.as_string();
    const bool declared =
        absl::ConsumePrefix(&key, "f:") && shape.Declares(key);
    result.Add(step,
               Enclosed(shape.AfterStep(step.as_string()), below, declared));
  });
  return std::move(result).Finish(adds_self || set.has_self());
}

}  // namespace

FieldSet AppliedPaths(const Shape& shape, const Value& value) {
  return Claimed(shape, value, false);
}

FieldChanges CompareFields(const Shape& shape, const Value& before,
                           const Value& after) {
  return Compare(shape, &before, &after);
}

FieldSet WithEnclosingFields(const Shape& shape, const FieldSet& set) {
  return Enclosed(shape, set, false);
}

FieldSet CollapseAtomicFields(const Shape& shape, const FieldSet& set,
                              const FieldSet& where) {
  if (!set.has_children()) return set;
  if (shape.IsDeclaredAtomic()) return FieldSet::Self();
  FieldSet result = set;
  where.ForEachStep([&](const Value& step, const FieldSet& further) {
    const absl::string_view text = step.as_string();
    const FieldSet below = set.Below(text);
    if (!below.has_children()) return;
    const FieldSet collapsed =
        CollapseAtomicFields(shape.AfterStep(text), below, further);
    if (collapsed != below) result = result.WithBelow(text, collapsed);
  });
  return result;
}

Value WithoutPaths(const Shape& shape, const Value& value,
                   const FieldSet& set) {
  if (!set.has_children()) return value;
  if (!value.is_object() && !value.is_array()) return value;
  if (shape.FormOf(value) == Form::kLeaf) return nullptr;
  Value rest;
  if (value.is_array()) {
    std::vector<Value> items;
    for (const Value& item : value.items()) {
      const FieldSet below = set.Below(shape.StepTo(item).as_string());
      if (below.has_self()) continue;
      items.push_back(WithoutPaths(shape.Item(), item, below));
    }
    rest = ArraySharing(value, std::move(items));
  } else {
    ObjectEdit edit(value);
    for (const Member& member : value.members()) {
      const FieldSet below = set.Below(FieldStep(member.key()).as_string());
      if (below.has_self()) {
        edit.Remove(member.name);
      } else if (!below.empty()) {
        edit.Set(member.name,
                 WithoutPaths(shape.Member(member.key()), member.value, below));
      }
    }
    rest = std::move(edit).Finish();
  }
  return rest.empty() ? nullptr : rest;
}

}  // namespace reckon
