// Objects as the rows that `kubectl get` prints.

#ifndef RECKON_ENGINE_VIEWS_TABLE_H_
#define RECKON_ENGINE_VIEWS_TABLE_H_

#include <optional>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "engine/kind.h"
#include "model/value.h"

namespace reckon {

// What each row carries besides its cells.
enum class IncludeObject { kNone, kMetadata, kObject };

// Reads the includeObject parameter, where empty means Metadata.
std::optional<IncludeObject> ParseIncludeObject(absl::string_view text);

// The meta.k8s.io/v1 Table of a served object of `kind`, of its Scale, or of a
// list of them (told by its `kind` field). Ages are counted up to `now`.
Value ToTable(const Kind& kind, const Value& object_or_list,
              IncludeObject include_object, absl::Time now);

}  // namespace reckon

#endif  // RECKON_ENGINE_VIEWS_TABLE_H_
