// Says what is wrong with JSON text in the words of Go's decoder.

#ifndef RECKON_SERVER_API_JSON_COMPLAINT_H_
#define RECKON_SERVER_API_JSON_COMPLAINT_H_

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon {

// For text that ParseJson refused at `offset`: "invalid character '}' after
// array element". Empty if the fault is not one of syntax, such as its depth.
std::string JsonSyntaxComplaint(absl::string_view text, size_t offset);

// "json: cannot unmarshal array into Go " and then `target`.
std::string JsonTypeComplaint(const Value& value, absl::string_view target);

}  // namespace reckon

#endif  // RECKON_SERVER_API_JSON_COMPLAINT_H_
