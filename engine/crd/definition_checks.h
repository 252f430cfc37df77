// Whether a CustomResourceDefinition is well formed.

#ifndef RECKON_ENGINE_CRD_DEFINITION_CHECKS_H_
#define RECKON_ENGINE_CRD_DEFINITION_CHECKS_H_

#include "model/builtin/release.h"
#include "model/meta/field_error.h"
#include "model/value.h"

namespace reckon {

// `old` is null for a create.
void CheckDefinition(const Value& definition, const Value& old, Release release,
                     FieldErrors& errors);

// All that a write to /status is checked for.
void CheckDefinitionStatus(const Value& definition, FieldErrors& errors);

// The part of CheckDefinition that concerns spec.versions.
void CheckVersions(const Value& versions, Release release, FieldErrors& errors);

}  // namespace reckon

#endif  // RECKON_ENGINE_CRD_DEFINITION_CHECKS_H_
