// Patch throughput, with validation, field ownership and the RocksDB log on,
// beside its floor: a bare RocksDB append.

#include <benchmark/benchmark.h>
#include <rocksdb/db.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <map>

#include "absl/strings/str_format.h"
#include "absl/strings/substitute.h"
#include "engine/engine.h"
#include "log/rocks_log.h"
#include "model/json.h"

namespace reckon {

absl::string_view BenchDeploymentJson();

namespace {

constexpr char kFloor[] = "RawAppend";

class ScratchDirectory {
 public:
  ScratchDirectory()
      : path_(std::filesystem::temp_directory_path() / "reckon-bench-XXXXXX") {
    RECKON_CHECK(mkdtemp(path_.data()) != nullptr);
  }
  ~ScratchDirectory() { std::filesystem::remove_all(path_); }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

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

// Sets one label to a new value each time. `text` has $0 for the value, and is
// parsed within the measurement.
void Patch(benchmark::State& state, PatchType type, absl::string_view text) {
  const ScratchDirectory directory;
  const std::unique_ptr<RocksLog> log =
      RocksLog::Create(directory.path()).value();
  const std::unique_ptr<Engine> engine =
      Engine::Open(*log, RealEnvironment()).value();
  Request request{.verb = Verb::kCreate,
                  .group = "apps",
                  .version = "v1",
                  .resource = "deployments",
                  .ns = "default",
                  .body = Json(BenchDeploymentJson()),
                  .caller = {.actor = "bench"}};
  RECKON_CHECK(engine->Handle(request).value().ok());

  request.verb = Verb::kPatch;
  request.name = "web";
  request.patch_type = type;
  const uint64_t first = engine->state().resource_version();
  uint64_t patches = 0;
  for (auto _ : state) {
    request.body = Json(absl::Substitute(text, ++patches));
    benchmark::DoNotOptimize(engine->Handle(request));
  }
  RECKON_CHECK(engine->state().resource_version() == first + patches);
  state.SetItemsProcessed(state.iterations());
}

constexpr char kLabelPatch[] = R"({"metadata":{"labels":{"revision":"$0"}}})";

BENCHMARK(RawAppend)->UseRealTime();
BENCHMARK_CAPTURE(Patch, merge, PatchType::kMerge, kLabelPatch)->UseRealTime();
BENCHMARK_CAPTURE(Patch, strategic, PatchType::kStrategic, kLabelPatch)
    ->UseRealTime();
BENCHMARK_CAPTURE(
    Patch, json, PatchType::kJson,
    R"([{"op":"replace","path":"/metadata/labels/revision","value":"$0"}])")
    ->UseRealTime();

// Adds each rate's ratio to the floor's, as measured in this run.
class RatioReporter final : public benchmark::ConsoleReporter {
 public:
  RatioReporter() : ConsoleReporter(OO_Tabular) {}

  void ReportRuns(const std::vector<Run>& runs) override {
    ConsoleReporter::ReportRuns(runs);
    for (const Run& run : runs) {
      if (run.run_type == Run::RT_Iteration || run.aggregate_name == "median") {
        seconds_[run.run_name.function_name] = run.GetAdjustedRealTime();
      }
    }
  }

  void Finalize() override {
    if (!seconds_.contains(kFloor)) return;
    for (const auto& [name, seconds] : seconds_) {
      if (name != kFloor)
        std::cout << absl::StrFormat("%s: %.2f of the rate of %s\n", name,
                                     seconds_[kFloor] / seconds, kFloor);
    }
  }

 private:
  std::map<std::string, double> seconds_;  // For one operation.
};

}  // namespace
}  // namespace reckon

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  reckon::RatioReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
}
