// An input is a file of manifests, and also an entry of a scenario's `files`.

#include <vector>

#include "engine/manifests/apply.h"
#include "engine/manifests/source.h"
#include "engine/testing/test_cluster.h"
#include "tests/fuzz/target.h"

namespace reckon::fuzz {

bool Try(absl::string_view input) {
  const absl::StatusOr<Source> source = ParseSource(input, "directory");
  RECKON_CHECK(!source.ok() || !source->path.empty());
  const std::vector<Manifest> manifests = ParseManifests(input, "file");
  const bool holds_objects = HoldsObjects(input);
  TestCluster cluster;
  const uint64_t before = cluster.engine->state().resource_version();
  const std::vector<Applied> results =
      ApplyManifests(*cluster.engine, manifests).value();
  RECKON_CHECK(results.empty() == manifests.empty());
  bool loaded = false;
  for (const Applied& result : results) {
    RECKON_CHECK(result.ok() == result.error.empty());
    loaded |= result.ok() && !result.skipped();
  }
  // So a directory skips no file that could have been applied.
  RECKON_CHECK(holds_objects || !loaded);
  RECKON_CHECK(loaded || cluster.engine->state().resource_version() == before);
  return loaded || (source.ok() && source->is_chart);
}

}  // namespace reckon::fuzz
