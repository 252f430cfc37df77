// Learning from Bazel or Kubernetes which shard of a search this process is.

#ifndef RECKON_SIM_SEARCH_SHARDS_H_
#define RECKON_SIM_SEARCH_SHARDS_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "sim/search/search.h"

namespace reckon::sim {

// Of that many, with its index from Bazel or from an Indexed Job. `name` is
// what gave the number.
absl::StatusOr<Shard> ShardOfJob(const char* name, const std::string& count);

// For a Go or Python test that Bazel has sharded. Nothing if its runner deals
// whole tests to the shards, as rules_go does.
absl::StatusOr<std::optional<Shard>> ShardOfBazelTest();

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_SHARDS_H_
