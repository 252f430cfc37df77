// Reads a trace from a log. A running simulation feeds its events to the same
// reader as it logs them, so a check can know nothing that the log does not.

#ifndef RECKON_SIM_RUN_TRACE_BUILDER_H_
#define RECKON_SIM_RUN_TRACE_BUILDER_H_

#include <cstddef>
#include <set>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/catalog_cache.h"
#include "log/event_log.h"
#include "sim/run/ignored_fields.h"
#include "sim/run/trace.h"

namespace reckon::sim {

class TraceBuilder {
 public:
  // `start` is the cluster before the first event. `catalogs` may have compiled
  // its CRDs already. Changes under `ignored_fields` are not material.
  TraceBuilder(State start, CatalogCache catalogs,
               IgnoredFields ignored_fields);

  // An error is a write that does not fit the state.
  absl::Status Add(const proto::Event& event);

  const Trace& trace() const { return trace_; }
  // Between two requests, lets the reader of a long log drop what it has
  // judged.
  void Edit(absl::FunctionRef<void(Trace&)> edit) {
    edit(trace_);
    first_effect_ = trace_.effects.size();
  }

 private:
  Caller AuthorOf(const proto::Event& event) const;
  void AddExchange(const proto::Event& event, const Caller& author);
  absl::Status AddWrite(const proto::Event& event, const Caller& author);
  void AddStep(const proto::Event& event);
  void AddLifecycle(const proto::Event& event);
  void AddFault(const proto::Event& event);
  void AddToReconcile(const proto::Event& event, const Caller& author);
  void UpdateStep();

  Trace trace_;
  State state_;
  CatalogCache catalogs_;
  IgnoredFields ignored_fields_;
  Phase phase_ = Phase::kScenario;
  std::set<std::string> processes_;
  // Where the latest request's effects begin.
  size_t first_effect_ = 0;
};

// The trace of the log's simulated run, or of the whole log if it holds none.
absl::StatusOr<Trace> TraceFromLog(const EventLog& log,
                                   IgnoredFields ignored_fields = {});

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_TRACE_BUILDER_H_
