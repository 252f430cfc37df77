// Decoded JSON as Go's fmt prints it, which the API's messages quote.

#ifndef RECKON_MODEL_BASE_GO_FORMAT_H_
#define RECKON_MODEL_BASE_GO_FORMAT_H_

#include <charconv>
#include <cmath>
#include <concepts>
#include <string>

#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon {

// %v: map[a:[1 x]].
std::string GoText(const Value& value);
// %v of a finite number: the shortest text that reads back, "0.5" or "1e+21".
template <std::floating_point Float>
std::string GoFloat(Float number) {
  const Float size = std::abs(number);
  const bool plain = size == 0 || (size >= Float{1} / 10000 && size < 1e6);
  char text[32];
  return {text, std::to_chars(text, std::end(text), number,
                              plain ? std::chars_format::fixed
                                    : std::chars_format::scientific)
                    .ptr};
}
// %#v: map[string]interface {}{"a":[]interface {}{1, "x"}}.
std::string GoSyntax(const Value& value);
// %T: map[string]interface {}.
absl::string_view GoTypeName(const Value& value);
// As encoding/json's errors name it: "object", "number", "bool" and so on.
absl::string_view GoJsonTypeName(const Value& value);
// As encoding/json writes it, with <, > and & escaped.
std::string GoJson(const Value& value);

}  // namespace reckon

#endif  // RECKON_MODEL_BASE_GO_FORMAT_H_
