// Values as the API server's messages print them: its internal Go structs.

#ifndef RECKON_ENGINE_KINDS_GO_FORM_H_
#define RECKON_ENGINE_KINDS_GO_FORM_H_

#include <string>

#include "model/builtin/release.h"
#include "model/schema.h"
#include "model/value.h"

namespace reckon {

// Compact JSON with Go's field names, order and zero values. A null value is
// its type's zero. Without a schema, plain JSON.
std::string GoStruct(const Value& value, const Schema* schema,
                     Release release = {});

// A unified diff of the two in that form, indented.
std::string GoDiff(const Value& before, const Value& after,
                   const Schema* schema, Release release = {});

// As JSON, with its fields in the order of the Go struct.
std::string GoJsonOf(const Value& value, const Schema* schema);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_GO_FORM_H_
