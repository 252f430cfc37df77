#include "model/fields/shape.h"

#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "model/base/complaint_limits.h"
#include "model/base/go_format.h"
#include "model/base/object_edit.h"
#include "model/fields/field_set.h"
#include "model/meta/field_error.h"

namespace reckon {
namespace {

using Type = Schema::Type;

std::string Expected(absl::string_view what, const Value& value) {
  return absl::StrCat("expected ", what, ", got &{", GoText(value), "}");
}

bool IsPlain(absl::string_view text) {
  for (const char c : text) {
    if (!absl::ascii_isalnum(c) && c != '-' && c != '_' && c != '.' && c != '/')
      return false;
  }
  return true;
}

// Why a value that is not null is of the wrong type; empty if it is not.
std::string TypeMisfit(const Schema& schema, const Value& value) {
  const bool scalar = !value.is_object() && !value.is_array();
  switch (schema.type) {
    case Type::kAny:
    case Type::kIntOrString:
      if (scalar || schema.format != "quantity") return "";
      return Expected("any scalar", value);
    case Type::kObject:
      return value.is_object() ? "" : Expected("map", value);
    case Type::kArray:
      return value.is_array() ? "" : Expected("list", value);
    case Type::kBoolean:
      return value.is_bool() ? "" : Expected("boolean", value);
    case Type::kInteger:
    case Type::kNumber:
      if (value.is_number()) return "";
      return absl::StrCat("expected numeric (int or float), got ",
                          GoTypeName(value));
    case Type::kString:
      if (value.is_string()) return "";
      if (!schema.format.empty() && schema.format != "byte") {
        return scalar ? "" : Expected("any scalar", value);
      }
      return absl::StrCat(
          "expected string, got &value.valueUnstructured{Value:",
          GoSyntax(value), "}");
  }
  return "";
}

}  // namespace

class Shape::Checker {
 public:
  explicit Checker(bool allow_duplicates)
      : allow_duplicates_(allow_duplicates) {}

  void Check(const Shape& shape, const Value& value, const Value& checked) {
    if (shape.schema_ == nullptr || value.is_null() ||
        misfits_.size() >= kMaxComplaints)
      return;
    if (std::string why = TypeMisfit(*shape.schema_, value); !why.empty()) {
      misfits_.push_back({"", std::move(why)});
    } else if (value.is_object()) {
      CheckMembers(shape, value, checked);
    } else if (value.is_array()) {
      CheckItems(shape, value, checked);
    }
  }

  std::string Message() const {
    std::vector<std::string> lines;
    if (misfits_.size() > 1) lines.push_back("errors:");
    for (const auto& [path, why] : misfits_) {
      lines.push_back(absl::StrCat(path, path.empty() ? "" : ": ", why));
    }
    return absl::StrJoin(lines, "\n  ");
  }

 private:
  // Paths are built on the way out, so a value that fits costs no text.
  void Prefix(size_t first, const std::string& step) {
    for (size_t i = first; i < misfits_.size(); ++i) {
      misfits_[i].first = ClippedPath(ClippedPath(step) + misfits_[i].first);
    }
  }

  void CheckMembers(const Shape& shape, const Value& object,
                    const Value& checked) {
    const Schema& schema = *shape.schema_;
    const bool closed =
        !shape.open_ && schema.additional == nullptr && !schema.fields.empty();
    bool stopped = false;
    ZipMembers(checked, object,
               [&](const Value& name, const Value* old, const Value* value) {
                 if (stopped || value == nullptr) return;
                 if (old != nullptr && old->SameAs(*value)) return;
                 const absl::string_view key = name.as_string();
                 const size_t first = misfits_.size();
                 const Shape member = shape.Member(key);
                 stopped = closed && member.schema_ == nullptr &&
                           !shape.Declares(key);
                 if (stopped) {
                   misfits_.push_back({"", "field not declared in schema"});
                 } else {
                   Check(member, *value, old != nullptr ? *old : none_);
                 }
                 if (misfits_.size() > first)
                   Prefix(first, absl::StrCat(".", key));
               });
  }

  static std::string WhyNoIdentity(const Shape& list, const Value& item) {
    if (list.schema_->list_type == Schema::ListType::kSet) {
      if (item.is_array()) {
        return "not supported: associative list with lists as elements";
      }
      if (!item.is_object() && !item.is_null()) return "";
      return absl::StrCat(
          "associative list without keys has an element that's ",
          item.is_null() ? "an explicit null" : "a map type");
    }
    if (!item.is_object()) {
      return absl::StrCat(
          "associative list with keys may not have ",
          item.is_null() ? "a null element" : "non-map elements");
    }
    for (const std::string& key : list.schema_->list_map_keys) {
      if (item.Has(key)) return "";
    }
    if (!list.KeysOf(item).empty()) return "";
    std::vector<std::string> keys;
    for (const std::string& key : list.schema_->list_map_keys) {
      keys.push_back(Quoted(key));
    }
    return absl::StrCat(
        "associative list with keys has an element that omits all key fields [",
        absl::StrJoin(keys, " "),
        "] (and doesn't have default values for any key fields)");
  }

  void CheckItems(const Shape& shape, const Value& list, const Value& checked) {
    const bool keyed = shape.FormOf(list) == Form::kItems;
    absl::flat_hash_set<std::string> seen;
    for (size_t i = 0; i < list.size(); ++i) {
      if (misfits_.size() >= kMaxComplaints) return;
      const Value& item = list.item(i);
      if (keyed) {
        if (const std::string why = WhyNoIdentity(shape, item); !why.empty()) {
          misfits_.push_back({"", absl::StrCat("element ", i, ": ", why)});
          return;
        }
      }
      const auto step = [&] {
        return keyed ? DescribeStep(shape.StepTo(item).as_string())
                     : absl::StrCat("[", i, "]");
      };
      if (keyed && !allow_duplicates_ && list.size() > 1 &&
          !seen.insert(shape.StepTo(item).copy_string()).second) {
        misfits_.push_back({"", "duplicate entries for key " + step()});
      }
      if (item.SameAs(checked.item(i))) continue;
      const size_t first = misfits_.size();
      Check(shape.Item(), item, checked.item(i));
      if (misfits_.size() > first) Prefix(first, step());
    }
  }

  const Value none_ = nullptr;
  const bool allow_duplicates_;
  std::vector<std::pair<std::string, std::string>> misfits_;  // Path and why.
};

Shape::Shape(const Schema* schema, bool open)
    : schema_(schema),
      open_(schema == nullptr || schema->preserve_unknown_fields ||
            (open && schema->name.empty())) {}

Shape::Form Shape::FormOf(const Value& value) const {
  if (IsDeclaredAtomic()) return Form::kLeaf;
  switch (type()) {
    case Type::kObject:
      return Form::kMembers;
    case Type::kArray:
      return Form::kItems;
    case Type::kAny:
    case Type::kIntOrString:
      return value.is_object() || value.is_null() ? Form::kMembers
                                                  : Form::kLeaf;
    default:
      return Form::kLeaf;
  }
}

bool Shape::IsDeclaredAtomic() const {
  if (schema_ == nullptr) return false;
  return type() == Type::kArray
             ? schema_->list_type == Schema::ListType::kAtomic
             : schema_->atomic_map ||
                   (type() == Type::kAny && schema_->format == "raw");
}

bool Shape::Declares(absl::string_view key) const {
  return schema_ != nullptr && schema_->FindField(key) != nullptr;
}

Shape Shape::Member(absl::string_view key) const {
  return {schema_ == nullptr ? nullptr : schema_->MemberSchema(key), open_};
}

Shape Shape::Item() const {
  return {schema_ == nullptr ? nullptr : schema_->items, open_};
}

Shape Shape::AfterStep(absl::string_view step) const {
  return absl::ConsumePrefix(&step, "f:") ? Member(step) : Item();
}

Value Shape::KeysOf(const Value& item) const {
  std::vector<reckon::Member> keys;
  for (const std::string& key : schema_->list_map_keys) {
    if (const Value* value = item.Find(key)) {
      keys.push_back({key, *value});
    } else if (const Schema* field = Item().Member(key).schema_;
               field != nullptr && !field->default_value.is_null()) {
      keys.push_back({key, field->default_value});
    }
  }
  return Value::Object(std::move(keys));
}

Value Shape::StepTo(const Value& item) const {
  if (schema_->list_type == Schema::ListType::kSet)
    return absl::StrCat("v:", GoJson(item));
  // Most lists are keyed by one name, which JSON writes as it is.
  if (const std::vector<std::string>& keys = schema_->list_map_keys;
      keys.size() == 1) {
    const Value& name = item[keys[0]];
    if (name.is_string() && IsPlain(keys[0]) && IsPlain(name.as_string()))
      return Value(
          absl::StrCat("k:{\"", keys[0], "\":\"", name.as_string(), "\"}"));
  }
  return absl::StrCat("k:", GoJson(KeysOf(item)));
}

std::string Shape::Misfits(const Value& value, const Value& checked,
                           bool allow_duplicates) const {
  Checker checker(allow_duplicates);
  checker.Check(*this, value, checked);
  return checker.Message();
}

}  // namespace reckon
