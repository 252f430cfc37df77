// The types that the checker gives to expressions.

#ifndef RECKON_MODEL_CEL_TYPE_H_
#define RECKON_MODEL_CEL_TYPE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace reckon::cel {

struct Shape;

// Of a type, and of a value at run time.
// Code tests ranges of these, such as kInt to kDouble. The table of their names
// holds them to this order.
enum class Kind : uint8_t {
  kNull,
  kBool,
  kInt,
  kUint,
  kDouble,
  kString,
  kBytes,
  kDuration,
  kTimestamp,
  kList,
  kMap,
  kOptional,
  kType,
  kUrl,
  kQuantity,
  kSemver,
  kAuthorizer,
  kPathCheck,
  kGroupCheck,
  kResourceCheck,
  kDecision,
  kFormat,
  kIp,
  kCidr,
  kError,
  // As a value: what a schema preserves without describing it.
  kDyn,
  // Types only. At run time an object is a map.
  kObject,
  kVariable,
};

// What `type(x)` is called: "int", "google.protobuf.Duration".
absl::string_view KindName(Kind kind);

struct Type {
  Type() = default;
  Type(Kind kind, std::vector<Type> parameters = {})
      : kind(kind), parameters(std::move(parameters)) {}

  bool is_dyn_or_error() const {
    return kind == Kind::kDyn || kind == Kind::kError;
  }
  // As the checker's messages print it: "map(string, duration)".
  std::string ToString() const;
  friend bool operator==(const Type& left, const Type& right);

  Kind kind = Kind::kDyn;
  std::vector<Type> parameters;
  const Shape* shape = nullptr;  // Of an object.
  size_t variable = 0;           // Which one.
};

// Infers type variables from the uses that are made of them.
class Unifier {
 public:
  Type NewVariable();
  // Renames a signature's variables, 0 and 1, to ones not used before.
  std::vector<Type> Instantiate(absl::Span<const Type> signature);

  // Whether each of `left` fits its partner. Binds variables only if all do.
  bool Unify(absl::Span<const Type> left, absl::Span<const Type> right);
  bool Unify(const Type& left, const Type& right) {
    return Unify({&left, 1}, {&right, 1});
  }

  // With bound variables replaced, and if `finish` the others by dyn.
  Type Resolve(const Type& type, bool finish = false);

  // Whether some type grew beyond reason, as repeated `{x: x}` makes one.
  bool overflowed() const { return overflowed_; }

 private:
  enum class Binding { kBound, kConflicts, kRecursive };

  bool Fits(const Type& left, const Type& right);
  Binding Bind(const Type& variable, const Type& type);
  bool Mentions(const Type& type, size_t variable) const;
  Type Resolve(const Type& type, bool finish, int& allowance);

  std::vector<std::optional<Type>> bindings_;
  // Earlier bindings, to undo a failed attempt.
  std::vector<std::pair<size_t, std::optional<Type>>> trail_;
  bool overflowed_ = false;
};

// Of two types that fit each other, the one that says less.
const Type& MoreGeneral(const Type& left, const Type& right);

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_TYPE_H_
