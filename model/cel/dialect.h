// The parts of the language that only some expressions have.

#ifndef RECKON_MODEL_CEL_DIALECT_H_
#define RECKON_MODEL_CEL_DIALECT_H_

#include "model/builtin/release.h"

namespace reckon::cel {

struct Dialect {
  // A few overloads changed after 1.34. An expression of kAny has the later
  // ones.
  enum class Library { kAny, kFirst, kLater };

  // A server lets a new expression use only what the release before it has, so
  // that it can be rolled back.
  static Dialect Of(Release release) {
    return {.lists = release.Since(35),
            .library = release.Since(35) ? Library::kLater : Library::kFirst};
  }

  bool Includes(Dialect other) const {
    return (lists || !other.lists) && (bind || !other.bind) &&
           (patches || !other.patches) &&
           (other.library == Library::kAny ||
            (library == Library::kFirst) == (other.library == Library::kFirst));
  }
  friend bool operator==(Dialect, Dialect) = default;

  bool lists = false;    // The lists extension.
  bool bind = false;     // cel.bind, for device selectors.
  bool patches = false;  // Object{...} and JSONPatch{...}, for mutations.
  Library library = Library::kAny;
};

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_DIALECT_H_
