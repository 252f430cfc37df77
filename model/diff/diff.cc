#include "model/diff/diff.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"

namespace reckon {
namespace {

std::optional<Value> Copy(const Value* value) {
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

const Value* ItemAt(const Value& list, std::optional<size_t> index) {
  return index ? &list.item(*index) : nullptr;
}

class Differ {
 public:
  // A null pointer is an absent value.
  void Compare(const Value* before, const Value* after, const Schema* schema) {
    const bool both = before != nullptr && after != nullptr;
    if (both && *before == *after) return;
    if (both && before->is_object() && after->is_object()) {
      CompareMembers(*before, *after, schema);
    } else if (both && before->is_array() && after->is_array()) {
      CompareItems(*before, *after, schema);
    } else {
      found_.push_back({path_, Copy(before), Copy(after), false, schema});
    }
  }

  std::vector<Difference> Take() { return std::move(found_); }

 private:
  void CompareMembers(const Value& before, const Value& after,
                      const Schema* schema) {
    std::set<absl::string_view> keys;
    for (const Member& member : before.members()) keys.insert(member.key());
    for (const Member& member : after.members()) keys.insert(member.key());
    for (const absl::string_view key : keys) {
      path_.steps.push_back({std::string(key)});
      Compare(before.Find(key), after.Find(key), MemberSchema(schema, key));
      path_.steps.pop_back();
    }
  }

  void CompareItems(const Value& before, const Value& after,
                    const Schema* schema) {
    std::map<size_t, Value> old_order;
    std::vector<Value> new_order;
    for (const ItemMatch& match : MatchItems(before, after, schema)) {
      path_.steps.push_back(match.step);
      Compare(ItemAt(before, match.before), ItemAt(after, match.after),
              ItemSchema(schema));
      path_.steps.pop_back();
      if (!match.before || !match.after) continue;
      new_order.push_back(match.step.name.empty() ? after.item(*match.after)
                                                  : Value(match.step.name));
      old_order[*match.before] = new_order.back();
    }
    std::vector<Value> was;
    for (const auto& [index, name] : old_order) was.push_back(name);
    if (was == new_order) return;
    found_.push_back({path_, Value::Array(std::move(was)),
                      Value::Array(std::move(new_order)), true, schema});
  }

  KeyedPath path_;
  std::vector<Difference> found_;
};

// {"path", "pointer", "change", "before", "after"}, where the change is
// "added", "removed", "changed" or "reordered".
Value DifferenceAsJson(const Difference& difference) {
  const char* change = difference.reordered ? "reordered"
                       : !difference.before ? "added"
                       : !difference.after  ? "removed"
                                            : "changed";
  Value json = Value::Object({{"path", difference.path.ToString()},
                              {"pointer", difference.path.ToPointer()},
                              {"change", change}});
  if (difference.before) json = json.With("before", *difference.before);
  if (difference.after) json = json.With("after", *difference.after);
  return json;
}

}  // namespace

Value WithoutBookkeeping(const Value& object) {
  if (object.is_null()) return object;
  return object.WithoutPath({"metadata", "resourceVersion"})
      .WithoutPath({"metadata", "managedFields"});
}

std::vector<Difference> DiffObjects(const Value& before, const Value& after,
                                    const DiffOptions& options) {
  if (before.SameAs(after)) return {};
  const Value from = options.bookkeeping ? before : WithoutBookkeeping(before);
  const Value to = options.bookkeeping ? after : WithoutBookkeeping(after);
  Differ differ;
  differ.Compare(from.is_null() ? nullptr : &from, to.is_null() ? nullptr : &to,
                 options.schema);
  return differ.Take();
}

std::vector<Difference> Narrow(const std::vector<Difference>& differences,
                               const std::vector<FieldPattern>& fields) {
  if (fields.empty()) return differences;
  std::vector<Difference> narrowed;
  for (const Difference& whole : differences) {
    if (std::any_of(fields.begin(), fields.end(), [&](const auto& field) {
          return field.Covers(whole.path);
        })) {
      narrowed.push_back(whole);
      continue;
    }
    // It differs in type or presence, so nothing lies within both sides.
    std::map<std::string, Difference> parts;
    for (const auto side : {&Difference::before, &Difference::after}) {
      const Value value = (whole.*side).value_or(nullptr);
      for (const FieldPattern& field : fields) {
        for (const auto& found : field.Find(whole.path, value, whole.schema)) {
          Difference& part = parts[found.path.ToString()];
          part.path = found.path;
          part.*side = found.value;
        }
      }
    }
    for (const auto& [path, part] : parts) narrowed.push_back(part);
  }
  return narrowed;
}

Value DifferencesAsJson(const std::vector<Difference>& differences) {
  std::vector<Value> items;
  for (const Difference& each : differences)
    items.push_back(DifferenceAsJson(each));
  return Value::Array(std::move(items));
}

}  // namespace reckon
