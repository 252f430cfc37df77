#include "model/patch/merge_patch.h"

#include <utility>
#include <vector>

#include "model/base/object_edit.h"

namespace reckon {

Value ApplyMergePatch(const Value& document, const Value& patch) {
  if (!document.is_object()) {
    Value replacement = WithoutNullMembers(patch);
    return replacement == document ? document : replacement;
  }
  if (!patch.is_object()) return patch;
  ObjectEdit edit(document);
  for (const Member& member : patch.members()) {
    if (member.value.is_null()) {
      edit.Remove(member.name);
    } else {
      edit.Set(member.name,
               ApplyMergePatch(document[member.key()], member.value));
    }
  }
  return std::move(edit).Finish();
}

Value CreateMergePatch(const Value& from, const Value& to) {
  std::vector<Member> patch;
  ZipMembers(from, to,
             [&](const Value& name, const Value* before, const Value* after) {
               if (after == nullptr) {
                 patch.push_back({name, nullptr});
               } else if (before != nullptr && before->SameAs(*after)) {
                 return;
               } else if (before != nullptr && before->is_object() &&
                          after->is_object()) {
                 Value inner = CreateMergePatch(*before, *after);
                 if (!inner.empty()) patch.push_back({name, std::move(inner)});
               } else if (before == nullptr || *before != *after) {
                 patch.push_back({name, *after});
               }
             });
  return Value::Object(std::move(patch));
}

Value WithoutNullMembers(const Value& value) {
  if (value.is_array()) {
    std::vector<Value> items;
    items.reserve(value.size());
    for (const Value& item : value.items()) {
      items.push_back(WithoutNullMembers(item));
    }
    return ArraySharing(value, std::move(items));
  }
  if (!value.is_object()) return value;
  ObjectEdit edit(value);
  for (const Member& member : value.members()) {
    if (member.value.is_null()) {
      edit.Remove(member.name);
    } else {
      edit.Set(member.name, WithoutNullMembers(member.value));
    }
  }
  return std::move(edit).Finish();
}

}  // namespace reckon
