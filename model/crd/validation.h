// Checking values against a definition's schema, in the API's own words.

#ifndef RECKON_MODEL_CRD_VALIDATION_H_
#define RECKON_MODEL_CRD_VALIDATION_H_

#include <string>

#include "absl/strings/string_view.h"
#include "model/crd/custom_schema.h"
#include "model/meta/field_error.h"
#include "model/value.h"

namespace reckon {

// Types, bounds, patterns, formats, enums, required members and combinators.
// `old` is the value's counterpart before an update, or null. What is unchanged
// since then is not held against it (ratcheting), and so is not even visited.
void ValidateValue(const Value& value, const Value* old,
                   const CustomSchema& schema, const FieldPath& path,
                   FieldErrors& errors, Release release = {});

// That sets and map lists repeat nothing, unless `old`, which may be null,
// already did somewhere.
void ValidateUniqueLists(const Value& object, const Value& old,
                         const CustomSchema& schema, FieldErrors& errors);

// The apiVersion, kind and metadata of each embedded resource.
void ValidateEmbeddedResources(const Value& value, const CustomSchema& schema,
                               const FieldPath& path, FieldErrors& errors);

// Several errors as one message.
std::string JoinErrors(const FieldErrors& errors);

// That it is a DNS label but for its case.
void ValidateKindName(absl::string_view kind, const FieldPath& path,
                      FieldErrors& errors);

}  // namespace reckon

#endif  // RECKON_MODEL_CRD_VALIDATION_H_
