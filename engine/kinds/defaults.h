// The defaults of built-in types, wherever in an object they occur.

#ifndef RECKON_ENGINE_KINDS_DEFAULTS_H_
#define RECKON_ENGINE_KINDS_DEFAULTS_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "model/builtin/release.h"
#include "model/schema.h"
#include "model/value.h"

namespace reckon {

class Defaults {
 public:
  static const Defaults& Of(Release release);

  // Fills in defaults from the outside in. Skips what is shared with
  // `canonical`.
  Value Apply(const Value& value, const Schema& schema,
              const Value& canonical) const {
    return Walk(Edit::kDefault, value, schema, canonical);
  }
  // Drops the fields of features that are off. That comes after field ownership
  // and mutating admission, which see them.
  Value DropDisabled(const Value& value, const Schema& schema,
                     const Value& canonical) const {
    return Walk(Edit::kDrop, value, schema, canonical);
  }

 private:
  enum class Edit { kDefault, kDrop };

  struct OfType {
    Value (*compute)(const Value&) = nullptr;
    Value (*compute_by_release)(const Value&, Release) = nullptr;
    // The members that are set if absent. A null one is dropped instead.
    Value constants;
    std::vector<std::string> disabled;
    Value (*drop)(const Value&, Release) = nullptr;
  };

  explicit Defaults(Release release);

  Value Walk(Edit edit, const Value& value, const Schema& schema,
             const Value& canonical) const;
  Value EditOwn(Edit edit, const Value& sent, const Schema& schema) const;

  Release release_;
  // By Schema::name.
  absl::flat_hash_map<std::string, OfType> types_;
};

// Edits that return the very object if they change nothing.

// Sets a member that is absent or null.
Value WithDefault(const Value& object, absl::string_view key, Value value);
// Does so for each member of `defaults`.
Value WithDefaultMembers(const Value& object, const Value& defaults);
// Sets a member, or removes it if `value` is null, "", [] or {}.
Value WithUnlessEmpty(const Value& object, absl::string_view key, Value value);
// Replaces each item of a list member.
Value WithEachItem(const Value& object, absl::string_view key,
                   absl::FunctionRef<Value(const Value&)> edit);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_DEFAULTS_H_
