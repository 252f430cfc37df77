#include "model/fields/field_set.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "model/base/go_format.h"
#include "model/base/object_edit.h"
#include "model/json.h"
#include "model/meta/field_error.h"

namespace reckon {
namespace {

const Value& Leaf() {
  static const Value* const leaf = new Value(Value::Object());
  return *leaf;
}

const Value& Dot() {
  static const Value* const dot = new Value(Value::Name("."));
  return *dot;
}

// The name, keys, value or index that a step holds.
Value StepContent(absl::string_view step) {
  const absl::string_view text = absl::ClippedSubstr(step, 2);
  if (step.empty() || step[0] == 'f') return text;
  return ParseJson(text).value_or(text);
}

std::string DescribeScalar(const Value& value) {
  return value.is_string() ? Quoted(value.as_string()) : ToJson(value);
}

bool ContentPrecedes(const Value& left, const Value& right) {
  if (left.is_number() && right.is_number()) {
    return left.as_double() < right.as_double();
  }
  if (left.type() != right.type()) return left.type() < right.type();
  if (left.is_string()) return left.as_string() < right.as_string();
  if (!left.is_object()) return left.as_bool() < right.as_bool();
  return std::lexicographical_compare(
      left.members().begin(), left.members().end(), right.members().begin(),
      right.members().end(), [](const Member& a, const Member& b) {
        return a.name != b.name ? a.key() < b.key()
                                : ContentPrecedes(a.value, b.value);
      });
}

// A node's own members come first, then those further down.
void AppendPaths(const FieldSet& set, const std::string& prefix,
                 std::vector<std::string>& paths) {
  struct Child {
    Value content;
    std::string path;
    FieldSet below;
  };
  std::vector<Child> children;
  set.ForEachStep([&](const Value& step, const FieldSet& below) {
    children.push_back({StepContent(step.as_string()),
                        prefix + DescribeStep(step.as_string()), below});
  });
  std::stable_sort(children.begin(), children.end(),
                   [](const Child& left, const Child& right) {
                     return ContentPrecedes(left.content, right.content);
                   });
  for (const Child& child : children) {
    if (child.below.has_self()) paths.push_back(child.path);
  }
  for (const Child& child : children) {
    AppendPaths(child.below, child.path, paths);
  }
}

// Null for a kind of step that is not known, which is skipped; nothing for one
// that is malformed.
std::optional<Value> CanonicalStep(const Value& step) {
  const absl::string_view text = step.as_string();
  if (text.size() < 2 || text[1] != ':') return std::nullopt;
  if (text[0] == 'f') return step;
  if (text[0] != 'k' && text[0] != 'v' && text[0] != 'i') return Value();
  const absl::StatusOr<Value> content = ParseJson(text.substr(2));
  if (!content.ok() || (text[0] == 'k' && !content->is_object()) ||
      (text[0] == 'i' && !content->is_int())) {
    return std::nullopt;
  }
  return Value(absl::StrCat(text.substr(0, 2), GoJson(*content)));
}

// A node with no step that is known counts as a member.
std::optional<FieldSet> ParseNode(const Value& node) {
  if (!node.is_object() && !node.is_null()) return std::nullopt;
  FieldSet::Builder set;
  bool has_steps = false;
  for (const Member& member : node.members()) {
    if (member.key() == ".") continue;
    const std::optional<Value> step = CanonicalStep(member.name);
    if (!step) return std::nullopt;
    if (step->is_null()) continue;
    std::optional<FieldSet> below = ParseNode(member.value);
    if (!below) return std::nullopt;
    set.Add(*step, *std::move(below));
    has_steps = true;
  }
  return std::move(set).Finish(!has_steps || node.Has("."));
}

}  // namespace

Value FieldStep(absl::string_view name) {
  char step[64] = {'f', ':'};
  if (name.size() + 2 > sizeof step) return absl::StrCat("f:", name);
  std::copy(name.begin(), name.end(), step + 2);
  return Value::Name({step, name.size() + 2});
}

std::string DescribeStep(absl::string_view step) {
  const Value content = StepContent(step);
  if (step.empty() || step[0] == 'f') {
    return absl::StrCat(".", content.as_string());
  }
  if (step[0] != 'k') {
    return absl::StrCat(step[0] == 'v' ? "[=" : "[", DescribeScalar(content),
                        "]");
  }
  std::vector<std::string> keys;
  for (const Member& key : content.members()) {
    keys.push_back(absl::StrCat(key.key(), "=", DescribeScalar(key.value)));
  }
  return absl::StrCat("[", absl::StrJoin(keys, ","), "]");
}

FieldSet FieldSet::Builder::Finish(bool has_self) && {
  if (steps_.empty()) return has_self ? Self() : FieldSet();
  if (has_self) steps_.insert(steps_.begin(), {Dot(), Leaf()});
  return FieldSet(Value::TakeMembers(absl::MakeSpan(steps_)));
}

FieldSet FieldSet::Self() { return FieldSet(Leaf()); }

FieldSet FieldSet::Of(Value::Path path) {
  if (path.empty()) return Self();
  Builder set;
  set.AddField(path[0], Of(path.subspan(1)));
  return std::move(set).Finish(false);
}

FieldSet FieldSet::FromValue(const Value& fields) {
  return fields.members().empty() ? FieldSet() : FieldSet(fields);
}

std::optional<FieldSet> FieldSet::Parse(const Value& fields) {
  const std::optional<FieldSet> set = ParseNode(fields);
  return set ? std::optional(*set - Self()) : std::nullopt;
}

FieldSet FieldSet::Tidied(Value node) {
  if (node.empty()) return {};
  return node.size() == 1 && node.Has(".") ? Self() : FieldSet(std::move(node));
}

FieldSet FieldSet::WithBelow(absl::string_view step,
                             const FieldSet& below) const {
  if (below.empty()) {
    return node_.Has(step) ? Tidied(node_.Without(step)) : *this;
  }
  const Value node = has_self() ? node_.With(".", Leaf()) : node_;
  return FieldSet(node.With(step, below.node_));
}

FieldSet FieldSet::WithoutTree(absl::string_view dotted_path) const {
  const absl::string_view name = dotted_path.substr(0, dotted_path.find('.'));
  const absl::string_view rest =
      absl::ClippedSubstr(dotted_path, name.size() + 1);
  for (const Member& member : node_.members()) {
    absl::string_view step = member.key();
    if (!absl::ConsumePrefix(&step, "f:") || step != name) continue;
    return WithBelow(
        member.key(),
        rest.empty() ? FieldSet() : FieldSet(member.value).WithoutTree(rest));
  }
  return *this;
}

std::vector<std::string> FieldSet::Describe() const {
  std::vector<std::string> paths;
  AppendPaths(*this, "", paths);
  return paths;
}

FieldSet operator|(const FieldSet& left, const FieldSet& right) {
  if (left.empty()) return right;
  if (right.empty() || left.node_.SameAs(right.node_)) return left;
  if (!left.has_children() && !right.has_children()) return left;
  ObjectEdit edit(left.node_);
  if (!left.has_children() || (right.has_self() && !left.has_self())) {
    edit.Set(Dot(), Leaf());
  }
  right.ForEachStep([&](const Value& step, const FieldSet& below) {
    const FieldSet before = left.Below(step.as_string());
    FieldSet both = before | below;
    if (!both.node_.SameAs(before.node_)) edit.Set(step, std::move(both.node_));
  });
  return FieldSet(std::move(edit).Finish());
}

FieldSet operator&(const FieldSet& left, const FieldSet& right) {
  if (left.empty() || right.empty()) return {};
  FieldSet::Builder common;
  right.ForEachStep([&](const Value& step, const FieldSet& below) {
    common.Add(step, left.Below(step.as_string()) & below);
  });
  return std::move(common).Finish(left.has_self() && right.has_self());
}

FieldSet operator-(const FieldSet& left, const FieldSet& right) {
  if (left.empty() || right.empty()) return left;
  if (left.node_.SameAs(right.node_)) return {};
  if (!left.has_children()) return right.has_self() ? FieldSet() : left;
  ObjectEdit edit(left.node_);
  if (right.has_self() && left.has_self()) edit.Remove(Dot());
  right.ForEachStep([&](const Value& step, const FieldSet& below) {
    const FieldSet before = left.Below(step.as_string());
    FieldSet rest = before - below;
    if (rest.node_.SameAs(before.node_)) return;
    if (rest.empty()) {
      edit.Remove(step);
    } else {
      edit.Set(step, std::move(rest.node_));
    }
  });
  return FieldSet::Tidied(std::move(edit).Finish());
}

}  // namespace reckon
