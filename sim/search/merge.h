// Makes one report of those of a search's shards. All are as ReportJson gives
// them.

#ifndef RECKON_SIM_SEARCH_MERGE_H_
#define RECKON_SIM_SEARCH_MERGE_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "model/value.h"

namespace reckon::sim {

// Gives one for each search among them, in order of name. A search that lacks a
// shard counts as interrupted, and so does not pass. It is an error if two
// shards overlap.
absl::StatusOr<std::vector<Value>> MergeReports(
    absl::Span<const Value> reports);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_MERGE_H_
