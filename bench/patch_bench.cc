// Patch throughput, with validation, field ownership and the RocksDB log on,
// beside its floor: a bare RocksDB append. Each patch is parsed from text
// within the measurement, and a run is long enough to take in flushes and
// snapshots.

#include <benchmark/benchmark.h>
#include <rocksdb/db.h>

#include "bench/workload.h"
#include "model/event.pb.h"
#include "model/json.h"

namespace reckon {

absl::string_view BenchWebsiteJson();

namespace bench {
namespace {

constexpr int64_t kPatches = 250'000;

void RawAppend(benchmark::State& state) {
  const ScratchDirectory directory;
  rocksdb::Options options;
  options.create_if_missing = true;
  rocksdb::DB* opened = nullptr;
  RECKON_CHECK(rocksdb::DB::Open(options, directory.path(), &opened).ok());
  const std::unique_ptr<rocksdb::DB> database(opened);
  const std::string record(160, 'x');
  uint64_t sequence = 0;
  for (auto _ : state) {
    const uint64_t key = __builtin_bswap64(++sequence);
    RECKON_CHECK(
        database
            ->Put({}, {reinterpret_cast<const char*>(&key), sizeof key}, record)
            .ok());
  }
  state.SetItemsProcessed(state.iterations());
}

// Patches the objects in turn. `text` has $0 for a number that is always new.
void Measure(benchmark::State& state, Cluster& cluster, Request request,
             absl::string_view text, int objects = 1) {
  const uint64_t first = cluster.log().head() + 1;
  const NumberedText numbered(text);
  int64_t patches = 0;
  for (auto _ : state) {
    if (objects > 1) request.name = ObjectName(patches % objects);
    request.body = Json(numbered.With(++patches));
    cluster.Write(request);
  }
  state.SetItemsProcessed(state.iterations());

  constexpr size_t kKeyBytes = 9;
  size_t largest = 0;
  RECKON_CHECK(cluster.log()
                   .Scan(first,
                         [&](const proto::Event& event) {
                           largest = std::max(largest,
                                              kKeyBytes + event.ByteSizeLong());
                           return true;
                         })
                   .ok());
  state.counters["largest_record"] = static_cast<double>(largest);
}

struct Size {
  int objects = 1;
  int times = 1;
};

void Patch(benchmark::State& state, PatchType type, absl::string_view text,
           Size size = {}) {
  const ScratchDirectory directory;
  Cluster cluster(directory.path());
  Request request;
  for (int index = 0; index < size.objects; ++index)
    request = cluster.Create(Deployment(index, size.times));
  request.patch_type = type;
  Measure(state, cluster, request, text, size.objects);
}

void StatusPatch(benchmark::State& state) {
  const ScratchDirectory directory;
  Cluster cluster(directory.path());
  const Value website = Json(BenchWebsiteJson());
  cluster.Create(website["definition"]);
  Request request = cluster.Create(website["object"]);
  request.subresource = "status";
  request.body = website["status"];
  cluster.Write(request);
  Measure(state, cluster, request, R"({"status":{"requestsServed":$0}})");
}

void Apply(benchmark::State& state) {
  const ScratchDirectory directory;
  Cluster cluster(directory.path());
  Request request = cluster.Create(Deployment(0));
  request.patch_type = PatchType::kApply;
  request.options = {.field_manager = "applier", .force = true};
  Measure(
      state, cluster, request,
      ToJson(Deployment(0).WithPath({"metadata", "labels", "revision"}, "$0")));
}

void Runs(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseRealTime()->Iterations(Scaled(kPatches));
}

BENCHMARK(RawAppend)->Apply(Runs);
BENCHMARK_CAPTURE(Patch, merge, PatchType::kMerge, kLabelPatch)->Apply(Runs);
BENCHMARK_CAPTURE(Patch, strategic, PatchType::kStrategic, kLabelPatch)
    ->Apply(Runs);
BENCHMARK_CAPTURE(
    Patch, json, PatchType::kJson,
    R"([{"op":"replace","path":"/metadata/labels/revision","value":"$0"}])")
    ->Apply(Runs);
BENCHMARK_CAPTURE(Patch, large, PatchType::kMerge, kLabelPatch,
                  Size{.times = 10})
    ->Apply(Runs);
BENCHMARK_CAPTURE(Patch, usual_cluster, PatchType::kMerge, kLabelPatch,
                  Size{.objects = kUsualObjects})
    ->Apply(Runs);
BENCHMARK_CAPTURE(Patch, large_cluster, PatchType::kMerge, kLabelPatch,
                  Size{.objects = 10 * kUsualObjects})
    ->Apply(Runs);
BENCHMARK(StatusPatch)->Apply(Runs);
BENCHMARK(Apply)->UseRealTime()->Iterations(Scaled(kPatches / 20));

}  // namespace
}  // namespace bench
}  // namespace reckon
