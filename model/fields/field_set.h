// Sets of paths into an object, held as the FieldsV1 values that managedFields
// show, so that a write decodes and encodes nothing.

#ifndef RECKON_MODEL_FIELDS_FIELD_SET_H_
#define RECKON_MODEL_FIELDS_FIELD_SET_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon {

// A path's steps are "f:name" for a member, `k:{"port":80}` for a keyed item
// and `v:"text"` for an item of a set.
Value FieldStep(absl::string_view name);
// As messages print it: .name, [port=80] or [="text"].
std::string DescribeStep(absl::string_view step);

// Immutable. A result shares with its left operand all that did not change.
class FieldSet {
 public:
  // Gathers the sets beneath one node.
  class Builder {
   public:
    // Each step at most once. An empty set adds nothing.
    void Add(const Value& step, FieldSet below) {
      if (!below.empty()) steps_.push_back({step, std::move(below.node_)});
    }
    // As Add(FieldStep(name), below), which it spares for an empty set.
    void AddField(absl::string_view name, FieldSet below) {
      if (!below.empty()) Add(FieldStep(name), std::move(below));
    }
    FieldSet Finish(bool has_self) &&;

   private:
    absl::InlinedVector<Member, 4> steps_;
  };

  FieldSet() = default;
  // The set of the empty path alone.
  static FieldSet Self();
  // The set of one path of member names.
  static FieldSet Of(Value::Path path);
  // From a fieldsV1 that ToValue gave.
  static FieldSet FromValue(const Value& fields);
  // From a client's fieldsV1; nothing if it is malformed.
  static std::optional<FieldSet> Parse(const Value& fields);
  Value ToValue() const { return empty() ? Value::Object() : node_; }

  bool empty() const { return node_.is_null(); }
  bool has_self() const {
    return !empty() && (node_.empty() || node_.Has("."));
  }
  bool has_children() const { return !node_.empty(); }
  // What follows `step` in the paths that begin with it.
  FieldSet Below(absl::string_view step) const { return FieldSet(node_[step]); }
  // Calls visit(step, Below(step)) for each first step.
  template <typename Visit>
  void ForEachStep(Visit visit) const {
    for (const Member& member : node_.members()) {
      if (member.key() != ".") visit(member.name, FieldSet(member.value));
    }
  }
  // With the paths that begin with `step` replaced.
  FieldSet WithBelow(absl::string_view step, const FieldSet& below) const;
  // Without a dotted path of member names, or anything beneath it.
  FieldSet WithoutTree(absl::string_view dotted_path) const;

  // Each path as messages print it, in Kubernetes' order.
  std::vector<std::string> Describe() const;

  friend FieldSet operator|(const FieldSet& left, const FieldSet& right);
  friend FieldSet operator&(const FieldSet& left, const FieldSet& right);
  friend FieldSet operator-(const FieldSet& left, const FieldSet& right);
  friend bool operator==(const FieldSet&, const FieldSet&) = default;

 private:
  explicit FieldSet(Value node) : node_(std::move(node)) {}
  // From edited steps, which may be none or "." alone.
  static FieldSet Tidied(Value node);

  // Null for the empty set and {} for Self. Otherwise it has a member for each
  // first step, and "." as well if the empty path is in the set.
  Value node_;
};

}  // namespace reckon

#endif  // RECKON_MODEL_FIELDS_FIELD_SET_H_
