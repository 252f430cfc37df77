// What a YAML scalar means to Kubernetes: YAML 1.1, as Go's library reads it.

#ifndef RECKON_MODEL_YAML_SCALAR_H_
#define RECKON_MODEL_YAML_SCALAR_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon {

// An unquoted scalar: `yes` is true, `0644` is 420. It may be infinite or NaN.
Value ResolvePlainScalar(absl::string_view text);

// A scalar with a full tag, such as "tag:yaml.org,2002:int".
absl::StatusOr<Value> ResolveTaggedScalar(absl::string_view tag,
                                          absl::string_view text);

// Whether a string, written without quotes, might be read as something else.
bool NeedsQuotes(absl::string_view text);

// A key as JSON holds it: `on` becomes "true".
absl::StatusOr<Value> KeyAsString(const Value& key);

// A double as Go's library writes it: 1.5, 1e-07, .inf.
std::string FormatYamlFloat(double number);

}  // namespace reckon

#endif  // RECKON_MODEL_YAML_SCALAR_H_
