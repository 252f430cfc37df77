#include "model/diff/delta.h"

#include <algorithm>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "model/base/check.h"
#include "model/event.pb.h"

namespace reckon {
namespace {

using proto::Edit;

// Applying an edit copies its container, and storing it copies its pointer.
// Past this much of both, the container is stored whole.
constexpr size_t kMaxEditWork = 1 << 20;

class Differ {
 public:
  explicit Differ(proto::Write& write) : write_(write) { pointer_.reserve(64); }

  void Diff(const Value& from, const Value& to) {
    if (from.SameAs(to)) return;
    if (from.type() != to.type() || !(to.is_object() || to.is_array())) {
      if (from != to) Add(Edit::SET, to);
      return;
    }
    const int before = write_.edits_size();
    const size_t work = std::max(from.size(), to.size()) + pointer_.size() + 1;
    const int most = before + 1 + static_cast<int>(kMaxEditWork / work);
    if (to.is_object()) DiffMembers(from.members(), to.members(), most);
    if (to.is_array()) DiffItems(from.items(), to.items(), most);
    if (write_.edits_size() <= most) return;
    write_.mutable_edits()->DeleteSubrange(before,
                                           write_.edits_size() - before);
    Add(Edit::SET, to);
  }

 private:
  // Extends the pointer by one step while it lasts.
  class Step {
   public:
    Step(std::string& pointer, size_t index) : pointer_(pointer) {
      absl::StrAppend(&pointer, "/", index);
    }
    Step(std::string& pointer, absl::string_view key) : pointer_(pointer) {
      pointer += '/';
      if (std::none_of(key.begin(), key.end(),
                       [](char c) { return c == '~' || c == '/'; })) {
        pointer.append(key.data(), key.size());
        return;
      }
      for (const char c : key) {
        if (c == '~' || c == '/') pointer += '~';
        pointer += c == '~' ? '0' : c == '/' ? '1' : c;
      }
    }
    ~Step() { pointer_.resize(length_); }

   private:
    std::string& pointer_;
    const size_t length_ = pointer_.size();
  };

  void Add(Edit::Operation operation, const Value& value) {
    Edit& edit = *write_.add_edits();
    edit.set_operation(operation);
    edit.set_pointer(pointer_);
    if (operation != Edit::REMOVE) AppendJson(value, *edit.mutable_json());
  }

  // These give up once the write has more than `most` edits.

  void DiffMembers(absl::Span<const Member> from, absl::Span<const Member> to,
                   int most) {
    while ((!from.empty() || !to.empty()) && write_.edits_size() <= most) {
      const int order = from.empty() ? 1
                        : to.empty() ? -1
                        : from[0].name.SameAs(to[0].name)
                            ? 0
                            : from[0].key().compare(to[0].key());
      if (order != 0 || !from[0].value.SameAs(to[0].value)) {
        const Step step(pointer_, order < 0 ? from[0].key() : to[0].key());
        if (order == 0) Diff(from[0].value, to[0].value);
        if (order < 0) Add(Edit::REMOVE, nullptr);
        if (order > 0) Add(Edit::SET, to[0].value);
      }
      if (order <= 0) from.remove_prefix(1);
      if (order >= 0) to.remove_prefix(1);
    }
  }

  void DiffItems(absl::Span<const Value> from, absl::Span<const Value> to,
                 int most) {
    size_t first = 0;
    if (from.size() != to.size()) {
      // What both start and end with stays, so an insertion is one edit.
      for (; !from.empty() && !to.empty() && from.front() == to.front();
           ++first) {
        from.remove_prefix(1);
        to.remove_prefix(1);
      }
      while (!from.empty() && !to.empty() && from.back() == to.back()) {
        from.remove_suffix(1);
        to.remove_suffix(1);
      }
    }
    for (size_t i = 0; i < std::max(from.size(), to.size()); ++i) {
      if (write_.edits_size() > most) return;
      const Step step(pointer_, first + std::min(i, to.size()));
      if (i >= to.size()) {
        Add(Edit::REMOVE, nullptr);
      } else if (i >= from.size()) {
        Add(Edit::INSERT, to[i]);
      } else {
        Diff(from[i], to[i]);
      }
    }
  }

  proto::Write& write_;
  std::string pointer_;
};

absl::Status Misfit(const Edit& edit) {
  return absl::DataLossError(absl::StrCat("an edit of \"", edit.pointer(),
                                          "\" does not fit the object"));
}

// These say whether the edit fits.
bool EditMember(Value& object, absl::string_view key, Edit::Operation operation,
                Value operand) {
  if (operation == Edit::INSERT) return false;
  if (operation == Edit::REMOVE) {
    if (!object.Has(key)) return false;
    object = object.Without(key);
  } else if (Value* member = object.MemberToEdit(key)) {
    *member = std::move(operand);
  } else {
    object = object.With(key, std::move(operand));
  }
  return true;
}

bool EditItem(Value& array, size_t index, Edit::Operation operation,
              Value operand) {
  if (index >= array.size() + (operation == Edit::INSERT)) return false;
  if (operation == Edit::SET) {
    *array.ItemToEdit(index) = std::move(operand);
  } else {
    array = operation == Edit::REMOVE
                ? array.WithoutItem(index)
                : array.WithInserted(index, std::move(operand));
  }
  return true;
}

bool Apply(Value& root, const Edit& edit, Value operand) {
  absl::string_view rest = edit.pointer();
  if (rest.empty()) {
    root = std::move(operand);
    return true;
  }
  const bool has_escapes = absl::StrContains(rest, '~');
  std::string unescaped;
  for (Value* parent = &root; parent != nullptr;) {
    const size_t end =
        std::find(rest.begin() + 1, rest.end(), '/') - rest.begin();
    absl::string_view token = rest.substr(1, end - 1);
    rest.remove_prefix(end);
    if (parent->is_object()) {
      if (has_escapes && absl::StrContains(token, '~')) {
        token = unescaped =
            absl::StrReplaceAll(token, {{"~1", "/"}, {"~0", "~"}});
      }
      if (rest.empty())
        return EditMember(*parent, token, edit.operation(), std::move(operand));
      parent = parent->MemberToEdit(token);
      continue;
    }
    size_t index = 0;
    if (!parent->is_array() || !absl::SimpleAtoi(token, &index)) return false;
    if (rest.empty())
      return EditItem(*parent, index, edit.operation(), std::move(operand));
    parent = parent->ItemToEdit(index);
  }
  return false;
}

}  // namespace

void AddDelta(const Value& from, const Value& to, proto::Write& write) {
  Differ(write).Diff(from, to);
}

absl::StatusOr<Value> ApplyDelta(Value value, const proto::Write& write) {
  for (const Edit& edit : write.edits()) {
    const std::string& pointer = edit.pointer();
    if (!Edit::Operation_IsValid(edit.operation()) ||
        (pointer.empty() ? edit.operation() != Edit::SET : pointer[0] != '/')) {
      return Misfit(edit);
    }
    Value operand;
    if (edit.operation() != Edit::REMOVE) {
      const auto depth = std::count(pointer.begin(), pointer.end(), '/');
      RECKON_ASSIGN_OR_RETURN(
          operand, ParseJson(edit.json(), nullptr,
                             {.max_nesting = static_cast<int>(std::max<int64_t>(
                                  kMaxStoredNesting - depth, 0))}));
    }
    if (!Apply(value, edit, std::move(operand))) return Misfit(edit);
  }
  return value;
}

}  // namespace reckon
