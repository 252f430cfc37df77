// A schema as field ownership reads it.

#ifndef RECKON_MODEL_FIELDS_SHAPE_H_
#define RECKON_MODEL_FIELDS_SHAPE_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "model/schema.h"
#include "model/value.h"

namespace reckon {

// Where there is no schema the shape is deduced from the value: an object's
// members have owners of their own, and a list has one owner.
class Shape {
 public:
  enum class Form {
    kLeaf,  // Owned whole.
    kMembers,
    kItems,
  };

  explicit Shape(const Schema* schema) : Shape(schema, false) {}

  Form FormOf(const Value& value) const;
  // Whether the schema makes an object or a list a leaf.
  bool IsDeclaredAtomic() const;
  // Whether `key` is a field of a struct, as opposed to a key of a map.
  bool Declares(absl::string_view key) const;
  Shape Member(absl::string_view key) const;
  Shape Item() const;
  // For the steps of a FieldSet.
  Shape AfterStep(absl::string_view step) const;
  // The step to an item of a kItems list, completed by its keys' defaults.
  Value StepTo(const Value& item) const;

  // Where `value` does not fit, in the API's words; empty if it does. What it
  // shares with `checked` is taken to fit.
  std::string Misfits(const Value& value, const Value& checked,
                      bool allow_duplicates) const;

 private:
  class Checker;

  Shape(const Schema* schema, bool open);
  Schema::Type type() const {
    return schema_ == nullptr ? Schema::Type::kAny : schema_->type;
  }
  Value KeysOf(const Value& item) const;

  const Schema* schema_;
  // Whether this or a custom schema around it preserves unknown fields.
  bool open_;
};

}  // namespace reckon

#endif  // RECKON_MODEL_FIELDS_SHAPE_H_
