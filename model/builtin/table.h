// The kinds that Kubernetes 1.34 serves by default, from the generated table.

#ifndef RECKON_MODEL_BUILTIN_TABLE_H_
#define RECKON_MODEL_BUILTIN_TABLE_H_

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "model/meta/resource.h"
#include "model/schema.h"

namespace reckon {

// In the order of discovery: by group's priority, then version's, then plural.
absl::Span<const Resource> BuiltinResources();

// The schema of a built-in kind, also of those that are only ever a request's
// body: Scale, Eviction, Binding, TokenRequest, DeleteOptions. Null if unknown.
const Schema* FindBuiltinSchema(absl::string_view api_version,
                                absl::string_view kind);

// By Schema::name. Null if unknown.
const Schema* FindBuiltinType(absl::string_view name);

const Schema& ObjectMetaSchema();

}  // namespace reckon

#endif  // RECKON_MODEL_BUILTIN_TABLE_H_
