#include "sim/search/executor.h"

#include <deque>
#include <utility>

#include "absl/strings/str_cat.h"
#include "model/base/check.h"

namespace reckon::sim {
namespace {

class InlineExecutor final : public Executor {
 public:
  InlineExecutor(std::function<bool()> stop, Runner runner)
      : stop_(std::move(stop)), runner_(std::move(runner)) {}

  size_t capacity() const override { return 1; }

  absl::Status Submit(const RunSpec& spec, uint64_t) override {
    pending_.push_back(spec);
    return absl::OkStatus();
  }

  std::optional<RunSummary> Next() override {
    const RunSpec spec = std::move(pending_.front());
    pending_.pop_front();
    if (stop_ && stop_()) return std::nullopt;
    return runner_(spec, [](uint64_t) {});
  }

 private:
  const std::function<bool()> stop_;
  const Runner runner_;
  std::deque<RunSpec> pending_;
};

class ForkExecutor final : public Executor {
 public:
  ForkExecutor(WorkerOptions options, Runner runner)
      : workers_(options.workers),
        pool_(std::move(options),
              [runner = std::move(runner)](const std::string& spec,
                                           const ProgressCallback& progress) {
                return runner(RunSpec::Parse(spec), progress).Serialize();
              }) {}

  // Runs differ in length, so some workers get ahead of others.
  size_t capacity() const override { return 32 * workers_; }

  absl::Status Submit(const RunSpec& spec, uint64_t group) override {
    return pool_.Submit(spec.Serialize(), group);
  }

  std::optional<RunSummary> Next() override {
    const WorkerPool::Result result = pool_.Next();
    if (result.bytes) return RunSummary::Parse(*result.bytes);
    if (!result.failure) return std::nullopt;
    const auto& [turn, what] = *result.failure;
    if (turn != 0)
      return RunSummary{.worker_died = true, .fatal = FatalTurn{turn, what}};
    return RunSummary{
        .error = absl::StrCat("a worker ", what,
                              ", in a C++ assertion or in reckon itself"),
        .worker_died = true};
  }

 private:
  const size_t workers_;
  WorkerPool pool_;
};

}  // namespace

absl::StatusOr<std::optional<RunSummary>> Executor::Execute(
    const RunSpec& spec) {
  RECKON_RETURN_IF_ERROR(Submit(spec, 0));
  return Next();
}

std::unique_ptr<Executor> NewInlineExecutor(std::function<bool()> stop,
                                            Runner runner) {
  return std::make_unique<InlineExecutor>(std::move(stop), std::move(runner));
}

std::unique_ptr<Executor> NewForkExecutor(WorkerOptions options,
                                          Runner runner) {
  return std::make_unique<ForkExecutor>(std::move(options), std::move(runner));
}

}  // namespace reckon::sim
