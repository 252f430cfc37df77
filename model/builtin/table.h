// The kinds that each release of Kubernetes can serve, from the generated
// table.

#ifndef RECKON_MODEL_BUILTIN_TABLE_H_
#define RECKON_MODEL_BUILTIN_TABLE_H_

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "model/builtin/release.h"
#include "model/meta/resource.h"
#include "model/schema.h"

namespace reckon {

// In the order of discovery: by group's priority, then version's, then plural.
// Release::Serves says which of them are on.
absl::Span<const Resource> BuiltinResources(Release release = {});

// The schema of a built-in kind, also of those that are only ever a request's
// body: Scale, Eviction, Binding, TokenRequest, DeleteOptions. Null if unknown.
const Schema* FindBuiltinSchema(absl::string_view api_version,
                                absl::string_view kind, Release release = {});

// By Schema::name. Null if unknown.
const Schema* FindBuiltinType(absl::string_view name, Release release = {});

const Schema& ObjectMetaSchema();

}  // namespace reckon

#endif  // RECKON_MODEL_BUILTIN_TABLE_H_
