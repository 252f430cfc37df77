// The checks on metadata that all kinds share, also where it is embedded.

#ifndef RECKON_MODEL_META_METADATA_VALIDATION_H_
#define RECKON_MODEL_META_METADATA_VALIDATION_H_

#include "absl/strings/string_view.h"
#include "model/builtin/release.h"
#include "model/meta/field_error.h"
#include "model/meta/names.h"
#include "model/value.h"

namespace reckon {

using NameCheck = Complaints (*)(absl::string_view);

// Adds one Invalid error on `text` for each of the check's complaints.
void ValidateName(absl::string_view text, NameCheck check,
                  const FieldPath& path, FieldErrors& errors);
void ValidateLabels(const Value& labels, const FieldPath& path,
                    FieldErrors& errors);
void ValidateAnnotations(const Value& annotations, const FieldPath& path,
                         FieldErrors& errors);
// A {matchLabels, matchExpressions}, or null.
void ValidateLabelSelector(const Value& selector, const FieldPath& path,
                           FieldErrors& errors);
// Adds "field is immutable" if the two differ.
void ValidateImmutable(const Value& value, const Value& old,
                       const FieldPath& path, FieldErrors& errors);

// Checks a whole `metadata`, but for the parts shared with `valid`, which has
// passed before and may be null.
void ValidateMetadata(const Value& metadata, const Value& valid,
                      bool namespaced, NameCheck name_check,
                      const FieldPath& path, FieldErrors& errors,
                      Release release = {});
// What may not change from `old`.
void ValidateMetadataUpdate(const Value& metadata, const Value& old,
                            const FieldPath& path, FieldErrors& errors);

}  // namespace reckon

#endif  // RECKON_MODEL_META_METADATA_VALIDATION_H_
