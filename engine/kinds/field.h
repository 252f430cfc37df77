// A cursor over an object under validation, and the checks that kinds share.

#ifndef RECKON_ENGINE_KINDS_FIELD_H_
#define RECKON_ENGINE_KINDS_FIELD_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/kind.h"
#include "model/base/text_set.h"

namespace reckon {

using Choices = absl::Span<const absl::string_view>;

bool IsOneOf(absl::string_view text, Choices choices);

// Whether an item of the list has that member.
bool AnyHas(const Value& list, absl::string_view key, const Value& value);

// Equality as the API server judges a change: quantities by amount, and an
// empty list as none. `schema` may be null.
bool SemanticallyEqual(const Value& left, const Value& right,
                       const Schema* schema);

// What validating one mutation finds.
struct Findings {
  // One link of a path. Paths are spelled out only for what is reported.
  struct Step {
    enum class Type { kMember, kKey, kIndex };

    int parent;
    Type type;
    absl::string_view name;
    size_t index;
  };

  const Mutation& mutation;
  FieldErrors& errors;
  std::vector<std::string> warnings;
  std::vector<Step> steps;
};

// A place in the new object, with what the old one held there. Cheap to copy.
// The names and values that it is given must outlive it.
class Field {
 public:
  // The whole object.
  explicit Field(Findings& findings);

  Field operator[](absl::string_view name) const;
  Field Key(absl::string_view key) const;
  Field Item(size_t index) const;
  std::vector<Field> items() const;
  // A map's values, as path[key].
  std::vector<Field> entries() const;
  // This path with another value, where the API reports under an odd path.
  Field Holding(const Value& value) const;

  const Value& value() const { return *value_; }
  const Value& old() const { return *old_; }
  explicit operator bool() const { return !value_->is_null(); }
  absl::string_view text() const { return value_->as_string(); }
  int64_t number() const { return value_->as_int(); }
  bool flag() const { return value_->as_bool(); }
  size_t size() const { return value_->size(); }
  bool empty() const { return value_->empty(); }
  bool operator==(absl::string_view other) const { return text() == other; }
  // The last step of the path.
  absl::string_view key() const { return findings_->steps[step_].name; }
  size_t index() const { return findings_->steps[step_].index; }
  FieldPath path() const;
  // Null where the path leaves the kind's schema.
  const Schema* schema() const;

  const Mutation& mutation() const { return findings_->mutation; }
  Release release() const { return mutation().context.settings.release; }
  FieldErrors& errors() const { return findings_->errors; }
  bool updating() const { return !mutation().is_create(); }
  // Whether this is an update that alters the value.
  bool changed() const;
  // Whether the value is the old one itself, which has passed before.
  bool untouched() const { return updating() && value_->SameAs(*old_); }

  // Each adds one error.
  void Required(absl::string_view detail = "") const;
  void Invalid(absl::string_view detail) const;
  void Invalid(const Value& shown, absl::string_view detail) const;
  void InvalidUnshown(absl::string_view detail) const;
  void Forbidden(absl::string_view detail) const;
  void Duplicate() const;
  void Duplicate(const Value& shown) const;
  void NotFound() const;
  void NotSupported(Choices supported) const;
  // "path: text". Warnings are sent only if nothing is invalid.
  void Warn(absl::string_view text) const;
  void WarnPlainly(absl::string_view text) const;

  // These refuse what is absent or empty, and say whether it is there.
  bool Require(absl::string_view detail = "") const;
  bool Require(NameCheck check) const;
  bool RequireOneOf(Choices supported) const;
  // Checks an absent string as an empty one.
  void Must(NameCheck check) const;

  // These pass what is absent.
  void Check(NameCheck check) const;
  void OneOf(Choices supported) const;
  void Forbid(absl::string_view detail) const;
  void NonNegative() const;
  void Between(int64_t low, int64_t high) const;
  void MaxBytes(size_t max) const;
  void MaxItems(size_t max) const;
  void Labels() const;
  void Annotations() const;
  void Selector() const;

  // Says whether the text is new to `seen`, and is a duplicate if not.
  bool Unique(TextSet& seen) const;
  void Immutable() const;

 private:
  Field Follow(Findings::Step step, const Value& value, const Value& old) const;
  const Schema* SchemaAt(int step) const;
  void Add(FieldError::Type type, absl::string_view detail) const;

  Findings* findings_;
  const Value* value_;
  const Value* old_;
  int step_ = -1;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_FIELD_H_
