#include "sim/search/shards.h"

#include <cstdlib>
#include <fstream>

#include "absl/strings/str_cat.h"

namespace reckon::sim {
namespace {

// Bazel wants this file made by whatever splits the work.
constexpr char kStatusFile[] = "TEST_SHARD_STATUS_FILE";
constexpr char kOwnMark[] = "reckon";

bool IsSet(const char* text) { return text != nullptr && *text != '\0'; }

}  // namespace

absl::StatusOr<Shard> ShardOfJob(const char* name, const std::string& count) {
  if (const char* path = std::getenv(kStatusFile); IsSet(path))
    std::ofstream(path) << kOwnMark;
  for (const char* variable : {"TEST_SHARD_INDEX", "JOB_COMPLETION_INDEX"}) {
    if (const char* index = std::getenv(variable); IsSet(index))
      return Shard::Parse(absl::StrCat(index, "/", count));
  }
  return absl::InvalidArgumentError(
      absl::StrCat(name, " needs JOB_COMPLETION_INDEX; outside a Job, use ",
                   name[0] == '-' ? "--shard I/N" : "RECKON_SHARD=I/N"));
}

absl::StatusOr<std::optional<Shard>> ShardOfBazelTest() {
  const char* count = std::getenv("TEST_TOTAL_SHARDS");
  if (!IsSet(count)) return std::nullopt;
  if (const char* path = std::getenv(kStatusFile); IsSet(path)) {
    std::string mark;
    if (std::ifstream file(path); file && (!(file >> mark) || mark != kOwnMark))
      return std::nullopt;
  }
  return ShardOfJob("TEST_TOTAL_SHARDS", count);
}

}  // namespace reckon::sim
