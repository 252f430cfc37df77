// The mark on an imported object whose state was not recorded. It is part of
// the object, so that no output shows a stale state as the true one.

#ifndef RECKON_ENGINE_HISTORY_UNKNOWN_H_
#define RECKON_ENGINE_HISTORY_UNKNOWN_H_

#include "absl/strings/string_view.h"
#include "model/object.h"
#include "model/value.h"

namespace reckon {

inline constexpr absl::string_view kUnknownAnnotation = "reckon/unknown";

// Its values, from the least that is unknown to the most.
inline constexpr absl::string_view kServerFieldsUnknown =
    "the server has set fields that were not recorded";
inline constexpr absl::string_view kChangesUnknown =
    "it was written after this state, and the result was not recorded";
inline constexpr absl::string_view kContentUnknown =
    "only its name was recorded";
inline constexpr absl::string_view kExistenceUnknown =
    "it was deleted, and whether it has gone was not recorded";

// One of those, or empty if all is known.
inline absl::string_view UnknownOf(const Value& object) {
  return AnnotationsOf(object)[kUnknownAnnotation].as_string();
}

// Whether what the object says can be relied on, though it may lack something.
inline bool IsContentKnown(const Value& object) {
  return UnknownOf(object).empty() || UnknownOf(object) == kServerFieldsUnknown;
}

// A mark that says more is kept.
inline Value MarkedUnknown(const Value& object, absl::string_view mark) {
  for (const absl::string_view each :
       {kExistenceUnknown, kContentUnknown, kChangesUnknown}) {
    if (UnknownOf(object) == each) return object;
    if (mark == each) break;
  }
  return WithAnnotation(object, kUnknownAnnotation, mark);
}

}  // namespace reckon

#endif  // RECKON_ENGINE_HISTORY_UNKNOWN_H_
