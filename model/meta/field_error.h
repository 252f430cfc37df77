// What is wrong with one field, in the API's own words.

#ifndef RECKON_MODEL_META_FIELD_ERROR_H_
#define RECKON_MODEL_META_FIELD_ERROR_H_

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "model/value.h"

namespace reckon {

// A path as errors print it: spec.containers[0].resources.limits[cpu].
class FieldPath {
 public:
  FieldPath() = default;
  FieldPath(const char* text) : text_(text) {}
  explicit FieldPath(absl::string_view text) : text_(text) {}

  FieldPath Child(absl::string_view name) const;
  FieldPath Index(size_t index) const;
  FieldPath Key(absl::string_view key) const;
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

struct FieldError {
  enum class Type {
    kRequired,
    kInvalid,
    kTypeInvalid,
    kNotSupported,
    kNotFound,
    kDuplicate,
    kForbidden,
    kTooLong,
    kTooMany,
    kInternal,
  };

  static FieldError Required(const FieldPath& path,
                             absl::string_view detail = "");
  static FieldError Invalid(const FieldPath& path, const Value& value,
                            absl::string_view detail);
  static FieldError TypeInvalid(const FieldPath& path, const Value& value,
                                absl::string_view detail);
  static FieldError NotSupported(const FieldPath& path, const Value& value,
                                 absl::Span<const absl::string_view> supported);
  static FieldError NotFound(const FieldPath& path, const Value& value);
  static FieldError Duplicate(const FieldPath& path, const Value& value);
  static FieldError Forbidden(const FieldPath& path, absl::string_view detail);
  static FieldError TooLong(const FieldPath& path, int64_t max_bytes);
  static FieldError TooMany(const FieldPath& path, int64_t actual, int64_t max);

  // The cause's reason, such as "FieldValueInvalid".
  absl::string_view reason() const;
  // `Invalid value: "x": detail`.
  std::string Body() const;
  // `path: Invalid value: "x": detail`.
  std::string ToString() const;

  Type type;
  std::string path;  // Empty prints as "<nil>".
  // The offending value as printed; absent where the message leaves it out.
  std::optional<std::string> value;
  std::string detail;
};

using FieldErrors = std::vector<FieldError>;

// Text in double quotes, escaped as Go's %q does.
std::string Quoted(absl::string_view text);

// One message as it is; several distinct ones as "[a, b]".
std::string JoinMessages(absl::Span<const std::string> messages);

}  // namespace reckon

#endif  // RECKON_MODEL_META_FIELD_ERROR_H_
