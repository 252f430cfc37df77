// A long history: writing it, the memory that takes, and replaying it beside
// its floor, a bare RocksDB scan. The log is at $RECKON_BENCH_LOG. Memory is
// the process's, so WriteHistory and HoldPods each need a process of their own.

#include <benchmark/benchmark.h>
#include <rocksdb/db.h>
#include <sys/resource.h>

#include <cstdlib>

#include "bench/workload.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon::bench {
namespace {

constexpr int64_t kEvents = 10'000'000;
constexpr int64_t kPods = 100'000;

std::string HistoryPath() {
  const char* const path = std::getenv("RECKON_BENCH_LOG");
  RECKON_CHECK(path != nullptr);
  return path;
}

double PeakBytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

void WriteHistory(benchmark::State& state) {
  Cluster cluster(HistoryPath());
  Request request;
  for (int index = 0; index < kUsualObjects; ++index)
    request = cluster.Create(Deployment(index));
  const NumberedText patch(kLabelPatch);
  int64_t patches = 0;
  for (auto _ : state) {
    request.name = ObjectName(patches % kUsualObjects);
    request.body = Json(patch.With(++patches));
    cluster.Write(request);
    if (patches == state.max_iterations / 10)
      state.counters["peak_at_a_tenth"] = PeakBytes();
  }
  state.counters["peak"] = PeakBytes();
  state.SetItemsProcessed(state.iterations());
  // The last event before a snapshot is the furthest from one.
  state.counters["last_snapshot"] = static_cast<double>(
      cluster.log().ListSnapshots().value().back().sequence);
  state.counters["events"] = static_cast<double>(cluster.log().head());
}

// Reads the events' bytes and nothing else.
void RawScan(benchmark::State& state) {
  rocksdb::DB* opened = nullptr;
  RECKON_CHECK(
      rocksdb::DB::OpenForReadOnly({}, HistoryPath() + "/events", &opened)
          .ok());
  const std::unique_ptr<rocksdb::DB> database(opened);
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  int64_t events = 0;
  for (auto _ : state) {
    const std::unique_ptr<rocksdb::Iterator> cursor(
        database->NewIterator(options));
    for (cursor->Seek("e"); cursor->Valid() && cursor->key().starts_with("e");
         cursor->Next()) {
      benchmark::DoNotOptimize(cursor->value());
      ++events;
    }
    RECKON_CHECK(cursor->status().ok());
  }
  state.SetItemsProcessed(events);
}

// From nothing, with no snapshot.
void FullReplay(benchmark::State& state) {
  const std::unique_ptr<RocksLog> log =
      RocksLog::OpenReadOnly(HistoryPath()).value();
  for (auto _ : state) {
    Moment moment;
    RECKON_CHECK(FastForward(*log, moment, {UINT64_MAX, UINT64_MAX}).ok());
    RECKON_CHECK(moment.sequence == log->head());
  }
  state.SetItemsProcessed(state.iterations() *
                          static_cast<int64_t>(log->head()));
}

// The Deployment's Pods, each parsed anew so that they share nothing by luck.
void HoldPods(benchmark::State& state) {
  const ScratchDirectory directory;
  Cluster cluster(directory.path());
  const Value pod = Deployment(0)["spec"]["template"]
                        .With("apiVersion", "v1")
                        .With("kind", "Pod");
  const double before = PeakBytes();
  int64_t pods = 0;
  for (auto _ : state)
    cluster.Create(Json(ToJson(WithMetadata(pod, "name", ObjectName(pods++)))));
  state.SetItemsProcessed(pods);
  state.counters["pods"] = static_cast<double>(pods);
  state.counters["bytes_each"] =
      (PeakBytes() - before) / static_cast<double>(pods);
  state.counters["json_each"] = static_cast<double>(
      ToJson(cluster.engine().state().Get({"pods", "default", ObjectName(0)}))
          .size());
}

BENCHMARK(WriteHistory)->UseRealTime()->Iterations(Scaled(kEvents));
BENCHMARK(RawScan)->UseRealTime()->Iterations(1);
BENCHMARK(FullReplay)->UseRealTime()->Iterations(1);
BENCHMARK(HoldPods)->UseRealTime()->Iterations(Scaled(kPods));

}  // namespace
}  // namespace reckon::bench
