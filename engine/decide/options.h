// The checks on a request's options.

#ifndef RECKON_ENGINE_DECIDE_OPTIONS_H_
#define RECKON_ENGINE_DECIDE_OPTIONS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "engine/request.h"
#include "model/api_status.h"
#include "model/builtin/release.h"

namespace reckon {

// Of a create, update or patch.
ApiStatus ValidateWriteOptions(const Request& request);

// Of a list, a watch or the deletion of a collection.
ApiStatus ValidateListOptions(const Request& request);

// The request's DeleteOptions in canonical form, dryRun included.
ApiStatusOr<Value> DecodeDeleteOptions(const Request& request, Release release);
// The refusal of options that cannot be decoded.
ApiStatus UndecodableDeleteOptions(absl::string_view why, Release release);
ApiStatus ValidateDeleteOptions(const Value& options);

// The resourceVersion that a read asks for; 0 for none.
ApiStatusOr<uint64_t> RequestedVersion(const Request& request);

// The refusal of a read from the future, if `wanted` is past `current`.
ApiStatus CheckVersionReached(uint64_t wanted, uint64_t current);

// Parses a resourceVersion as Go does: digits only. Empty is 0.
absl::StatusOr<uint64_t> ParseResourceVersion(absl::string_view text);

}  // namespace reckon

#endif  // RECKON_ENGINE_DECIDE_OPTIONS_H_
