// Values to and from JSON text.

#ifndef RECKON_MODEL_JSON_H_
#define RECKON_MODEL_JSON_H_

#include <cstddef>
#include <iosfwd>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon {

// How deep any document that reckon reads may nest.
inline constexpr int kMaxNesting = 256;

// What a parse noticed besides the value.
struct JsonNotes {
  // Paths such as "spec.ports[0].name". The last of equal keys is kept.
  std::vector<std::string> duplicate_fields;
  // Where a failed parse stopped.
  size_t error_offset = 0;
};

struct JsonOptions {
  int max_nesting = kMaxNesting;
  // Whether objects under one repeated key merge, as when Go decodes a built-in
  // kind.
  bool merge_repeated_objects = false;
};

// Parses one whole document. As in Go, an integer beyond 64 signed bits becomes
// a double, and half a surrogate pair becomes U+FFFD.
absl::StatusOr<Value> ParseJson(absl::string_view text,
                                JsonNotes* notes = nullptr,
                                const JsonOptions& options = {});

// Parses a literal in the program's own source; aborts if it is malformed.
Value Json(absl::string_view literal);

// Compact and canonical: equal values give equal text, with keys in order and
// numbers as Go prints them. Bytes that are not UTF-8 become U+FFFD.
std::string ToJson(const Value& value);
void AppendJson(const Value& value, std::string& out);
void AppendJsonString(absl::string_view text, std::string& out);

// One member or item a line, without a closing newline.
std::string ToIndentedJson(const Value& value, int indent = 2);

std::ostream& operator<<(std::ostream& out, const Value& value);

}  // namespace reckon

#endif  // RECKON_MODEL_JSON_H_
