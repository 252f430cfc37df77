// Whether a definition may have a schema.

#ifndef RECKON_MODEL_CRD_SCHEMA_CHECKS_H_
#define RECKON_MODEL_CRD_SCHEMA_CHECKS_H_

#include <string>
#include <vector>

#include "model/builtin/release.h"
#include "model/cel/rules.h"
#include "model/crd/custom_schema.h"
#include "model/meta/field_error.h"
#include "model/value.h"

namespace reckon {

// Checks a whole openAPIV3Schema, whose path is `path`. With a status
// subresource, fewer keywords are allowed at its root. Gives the instructions
// of its patterns, for the limit on a whole definition.
size_t CheckSchema(const Value& open_api, bool has_status,
                   const FieldPath& path, FieldErrors& errors,
                   Release release = {});

// What the schema asks for in vain, such as a format that nothing checks.
std::vector<std::string> SchemaWarnings(const Value& open_api, Release release);

// Two stages of CheckSchema. Defaults are checked only in a structural schema.
void CheckStructural(const CustomSchema& root, const FieldPath& path,
                     FieldErrors& errors);
void CheckDefaults(const CustomSchema& root, const cel::Rules& rules,
                   const FieldPath& path, FieldErrors& errors);

}  // namespace reckon

#endif  // RECKON_MODEL_CRD_SCHEMA_CHECKS_H_
