#include "ui/summary.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "model/base/check.h"
#include "model/base/printable.h"
#include "model/event.pb.h"
#include "model/event_key.h"

namespace reckon::ui {
namespace {

constexpr uint64_t kMostBins = 240;

Value Bins(const ShownRun& run) {
  const uint64_t count = std::min(kMostBins, run.range.size());
  std::vector<std::pair<int, int>> tallies(count);
  for (uint64_t i = 0; i < run.range.size(); ++i) {
    const Mark mark = run.index->entry(run.range.first + i).mark;
    auto& [writes, problems] = tallies[i * count / run.range.size()];
    writes += IsWrite(mark);
    problems += IsProblem(mark);
  }
  std::vector<Value> bins;
  for (const auto& [writes, problems] : tallies) {
    bins.push_back(Value::Object({{"writes", writes}, {"problems", problems}}));
  }
  return Value::Array(std::move(bins));
}

Value Versions(const ShownRun& run) {
  std::vector<Value> versions = {0};
  for (uint64_t at = kPageSize; at < run.range.last; at += kPageSize) {
    versions.emplace_back(run.index->entry(at).resource_version);
  }
  return Value::Array(std::move(versions));
}

absl::StatusOr<Value> Findings(const ShownRun& run) {
  std::vector<Value> findings;
  for (const RunIndex::Finding& each : run.index->findings) {
    if (!run.range.Holds(each.at)) continue;
    RECKON_ASSIGN_OR_RETURN(const proto::Event event,
                            run.index->EventAt(each.event));
    const Value json =
        Value::Object({{"name", Printable(event.finding().name())},
                       {"message", Printable(event.finding().message())},
                       {"at", each.at}});
    findings.push_back(
        event.key().name().empty()
            ? json
            : json.With("object", IdOf(ToObjectKey(event.key()))));
  }
  return Value::Array(std::move(findings));
}

std::string NoteOn(const ShownRun& run) {
  const std::string plan = Printable(run.index->plan);
  if (run.range.size() == run.index->events.size()) return plan;
  return absl::StrCat(plan, plan.empty() ? "" : "; ", "only @", run.range.first,
                      " to @", run.range.last, " of ", run.index->events.last);
}

}  // namespace

absl::StatusOr<Value> RunSummary(const ShownRun& run) {
  RECKON_ASSIGN_OR_RETURN(const Value findings, Findings(run));
  const uint64_t difference =
      run.alignment ? run.alignment->first_difference : 0;
  return Value::Object(
      {{"firstDifference", difference},
       {"isWhole", run.range.size() == run.index->events.size()},
       {"title", Printable(run.title)},
       {"note", NoteOn(run)},
       {"first", run.range.first},
       {"last", run.range.last},
       {"pageSize", kPageSize},
       {"objectPageSize", run.ObjectPageSize()},
       {"versions", Versions(run)},
       {"lanes", Value::Strings(run.actors)},
       {"bins", Bins(run)},
       {"findings", findings}});
}

}  // namespace reckon::ui
