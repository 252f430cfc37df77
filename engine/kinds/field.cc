#include "engine/kinds/field.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/kinds/go_form.h"
#include "model/base/complaint_limits.h"
#include "model/meta/quantity.h"

namespace reckon {
namespace {

using StepType = Findings::Step::Type;

const Schema* ChildSchema(const Schema* parent, absl::string_view key) {
  return parent == nullptr ? nullptr : parent->MemberSchema(key);
}

bool MembersMatch(const Value& left, const Value& right, const Schema* schema) {
  for (const Member& member : left.members()) {
    if (!SemanticallyEqual(member.value, right[member.key()],
                           ChildSchema(schema, member.key()))) {
      return false;
    }
  }
  for (const Member& member : right.members()) {
    if (!left.Has(member.key()) &&
        !SemanticallyEqual(nullptr, member.value, nullptr)) {
      return false;
    }
  }
  return true;
}

}  // namespace

bool IsOneOf(absl::string_view text, Choices choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

bool AnyHas(const Value& list, absl::string_view key, const Value& value) {
  return std::any_of(list.items().begin(), list.items().end(),
                     [&](const Value& item) { return item[key] == value; });
}

bool SemanticallyEqual(const Value& left, const Value& right,
                       const Schema* schema) {
  if (left.SameAs(right)) return true;
  if (left.is_object() && right.is_object()) {
    return MembersMatch(left, right, schema);
  }
  if (left.is_array() || right.is_array()) {
    if (left.size() != right.size()) return false;
    for (size_t i = 0; i < left.size(); ++i) {
      if (!SemanticallyEqual(left.item(i), right.item(i),
                             schema == nullptr ? nullptr : schema->items)) {
        return false;
      }
    }
    return true;
  }
  return left == right ||
         (left.is_string() && right.is_string() && schema != nullptr &&
          absl::EndsWith(schema->name, ".Quantity") &&
          Quantity::Of(left) == Quantity::Of(right));
}

Field::Field(Findings& findings)
    : findings_(&findings),
      value_(&findings.mutation.object),
      old_(&findings.mutation.old) {}

Field Field::Follow(Findings::Step step, const Value& value,
                    const Value& old) const {
  Field next = *this;
  next.value_ = &value;
  next.old_ = &old;
  next.step_ = static_cast<int>(findings_->steps.size());
  findings_->steps.push_back(step);
  return next;
}

Field Field::operator[](absl::string_view name) const {
  return Follow({step_, StepType::kMember, name}, value()[name], old()[name]);
}

Field Field::Key(absl::string_view key) const {
  return Follow({step_, StepType::kKey, key}, value()[key], old()[key]);
}

Field Field::Item(size_t index) const {
  return Follow({step_, StepType::kIndex, "", index}, value().item(index),
                old().item(index));
}

std::vector<Field> Field::items() const {
  std::vector<Field> all;
  for (size_t i = 0; i < value().items().size(); ++i) all.push_back(Item(i));
  return all;
}

std::vector<Field> Field::entries() const {
  std::vector<Field> all;
  for (const Member& member : value().members()) {
    all.push_back(Key(member.key()));
  }
  return all;
}

Field Field::Holding(const Value& value) const {
  Field other = *this;
  other.value_ = &value;
  return other;
}

FieldPath Field::path() const {
  if (step_ < 0) return {};
  const Findings::Step& step = findings_->steps[step_];
  Field parent = *this;
  parent.step_ = step.parent;
  if (step.type == StepType::kIndex) return parent.path().Index(step.index);
  return step.type == StepType::kKey ? parent.path().Key(step.name)
                                     : parent.path().Child(step.name);
}

const Schema* Field::SchemaAt(int step) const {
  if (step < 0) return mutation().kind.schema;
  const Findings::Step& last = findings_->steps[step];
  const Schema* parent = SchemaAt(last.parent);
  if (parent != nullptr && last.type == StepType::kIndex) return parent->items;
  return ChildSchema(parent, last.name);
}

const Schema* Field::schema() const { return SchemaAt(step_); }

bool Field::changed() const {
  return updating() && !untouched() &&
         !SemanticallyEqual(value(), old(), schema());
}

// An error that shows the value as the server's Go code holds it.
void Field::Add(FieldError::Type type, absl::string_view detail) const {
  if (errors().size() > kMaxComplaints) return;
  std::string shown = "\"\"";
  if (value().is_string()) {
    shown = Quoted(text());
  } else if (*this) {
    shown = GoStruct(value(), schema(), release());
  } else if (const Schema* parent = SchemaAt(findings_->steps[step_].parent)) {
    if (const Schema::Field* declared = parent->FindField(key())) {
      shown = declared->pointer
                  ? "null"
                  : GoStruct(nullptr, declared->schema, release());
    }
  }
  errors().push_back({type, path().text(), shown, std::string(detail)});
}

void Field::Required(absl::string_view detail) const {
  if (errors().size() > kMaxComplaints) return;
  errors().push_back(FieldError::Required(path(), detail));
}

void Field::Invalid(absl::string_view detail) const {
  Add(FieldError::Type::kInvalid, detail);
}

void Field::Invalid(const Value& shown, absl::string_view detail) const {
  errors().push_back(FieldError::Invalid(path(), shown, detail));
}

void Field::InvalidUnshown(absl::string_view detail) const {
  Invalid(nullptr, detail);
  errors().back().value.reset();
}

void Field::Forbidden(absl::string_view detail) const {
  errors().push_back(FieldError::Forbidden(path(), detail));
}

void Field::Duplicate() const { Add(FieldError::Type::kDuplicate, ""); }

void Field::Duplicate(const Value& shown) const {
  errors().push_back(FieldError::Duplicate(path(), shown));
}

void Field::NotFound() const { Add(FieldError::Type::kNotFound, ""); }

void Field::NotSupported(Choices supported) const {
  Add(FieldError::Type::kNotSupported,
      FieldError::NotSupported("", nullptr, supported).detail);
}

void Field::Warn(absl::string_view text) const {
  WarnPlainly(absl::StrCat(path().text(), ": ", text));
}

void Field::WarnPlainly(absl::string_view text) const {
  findings_->warnings.emplace_back(text);
}

bool Field::Require(absl::string_view detail) const {
  const bool missing =
      !*this || ((value().is_string() || value().is_array()) && empty());
  if (missing) Required(detail);
  return !missing;
}

bool Field::Require(NameCheck check) const {
  if (!Require()) return false;
  Must(check);
  return true;
}

bool Field::RequireOneOf(Choices supported) const {
  if (!Require()) return false;
  OneOf(supported);
  return true;
}

void Field::Must(NameCheck check) const {
  for (const std::string& complaint : check(text())) Invalid(text(), complaint);
}

void Field::Check(NameCheck check) const {
  if (*this) Must(check);
}

void Field::OneOf(Choices supported) const {
  if (*this && !IsOneOf(text(), supported)) NotSupported(supported);
}

void Field::Forbid(absl::string_view detail) const {
  if (*this) Forbidden(detail);
}

void Field::NonNegative() const {
  if (value().is_string() ? Quantity::Of(value()).sign() < 0 : number() < 0) {
    Invalid("must be greater than or equal to 0");
  }
}

void Field::Between(int64_t low, int64_t high) const {
  if (*this && (number() < low || number() > high)) {
    Invalid(
        absl::StrCat("must be between ", low, " and ", high, ", inclusive"));
  }
}

void Field::MaxBytes(size_t max) const {
  if (size() > max) errors().push_back(FieldError::TooLong(path(), max));
}

void Field::MaxItems(size_t max) const {
  if (size() > max)
    errors().push_back(FieldError::TooMany(path(), size(), max));
}

void Field::Labels() const {
  if (!empty()) ValidateLabels(value(), path(), errors());
}

void Field::Annotations() const {
  if (!empty()) ValidateAnnotations(value(), path(), errors());
}

void Field::Selector() const {
  if (!empty()) ValidateLabelSelector(value(), path(), errors());
}

bool Field::Unique(TextSet& seen) const {
  const bool fresh = seen.insert(text()).second;
  if (!fresh) Duplicate();
  return fresh;
}

void Field::Immutable() const {
  if (changed()) Invalid("field is immutable");
}

}  // namespace reckon
