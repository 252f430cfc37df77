// Decoded JSON as Go's fmt prints it, which the API's messages quote.

#ifndef RECKON_MODEL_GO_FORMAT_H_
#define RECKON_MODEL_GO_FORMAT_H_

#include <string>

#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon {

// %v: map[a:[1 x]].
std::string GoText(const Value& value);
// %#v: map[string]interface {}{"a":[]interface {}{1, "x"}}.
std::string GoSyntax(const Value& value);
// %T: map[string]interface {}.
absl::string_view GoTypeName(const Value& value);
// As encoding/json's errors name it: "object", "number", "bool" and so on.
absl::string_view GoJsonTypeName(const Value& value);
// As encoding/json writes it, with <, > and & escaped.
std::string GoJson(const Value& value);

}  // namespace reckon

#endif  // RECKON_MODEL_GO_FORMAT_H_
