#include "ui/event_page.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "engine/secrets/marker.h"
#include "inspect/describe.h"
#include "inspect/event_json.h"
#include "model/base/check.h"
#include "model/base/enum_table.h"
#include "model/base/timestamp.h"
#include "model/event.pb.h"
#include "model/event_key.h"
#include "ui/readable_yaml.h"

namespace reckon::ui {
namespace {

bool HasRequest(const proto::Event& event) {
  return !event.ask().body().empty() || !event.ask().webhooks().empty();
}

std::string LabelOf(const proto::Step& step) {
  switch (step.kind()) {
    case proto::Step::AT_REST:
      return "at rest";
    case proto::Step::RESYNC:
      return "resync";
    case proto::Step::RESTART:
      return "restart";
    default:
      return absl::StrCat("step ", step.number());
  }
}

Value EventJson(const ShownRun& run, const proto::Event& event,
                const Change* change, const Catalog& catalog) {
  const uint64_t at = event.sequence();
  const RunIndex::Entry& entry = run.index->entry(at);
  std::vector<Member> fields = {
      {"at", at},
      {"version", entry.resource_version},
      {"time", FormatMicroTimestamp(absl::FromUnixMicros(event.time_micros()))},
      {"lane", run.LaneAt(at)},
      {"mark", MarkName(entry.mark)},
      {"text", DescribeEvent(event, change, catalog)}};
  if (event.has_step()) fields.push_back({"label", LabelOf(event.step())});
  if (!event.key().name().empty())
    fields.push_back({"object", IdOf(ToObjectKey(event.key()))});
  if (event.reconcile() != 0) {
    fields.push_back({"reconcile", event.reconcile()});
    fields.push_back(
        {"began", run.index->spans.BeginningOf(event.reconcile())});
  }
  if (run.alignment) {
    fields.push_back({"like", run.alignment->likes[at]});
    if (run.alignment->twins[at] == 0) fields.push_back({"onlyHere", true});
  }
  if (HasRequest(event)) fields.push_back({"hasRequest", true});
  return Value::Object(std::move(fields));
}

Value SpansJson(const ShownRun& run, Range page) {
  static constexpr auto kKinds =
      MakeEnumTable<Span::Kind>({{Span::Kind::kReconcile, "reconcile"},
                                 {Span::Kind::kFailedReconcile, "failed"},
                                 {Span::Kind::kLag, "lag"},
                                 {Span::Kind::kDown, "down"}});
  std::vector<Value> spans;
  for (const Span& span : run.index->spans.spans()) {
    const int lane = run.lanes[span.lane];
    if (span.from > page.last || span.to < page.first || lane < 0) continue;
    const Value json =
        Value::Object({{"kind", kKinds[span.kind]},
                       {"from", span.from},
                       {"to", std::min(span.to, run.index->events.last)},
                       {"lane", lane}});
    spans.push_back(
        span.reconcile == 0 ? json : json.With("reconcile", span.reconcile));
  }
  return Value::Array(std::move(spans));
}

Value ArrowsJson(const ShownRun& run, Range page) {
  static constexpr auto kKinds =
      MakeEnumTable<Arrow::Kind>({{Arrow::Kind::kWoke, "woke"},
                                  {Arrow::Kind::kMissed, "missed"},
                                  {Arrow::Kind::kInferred, "inferred"}});
  std::vector<Value> arrows;
  for (const Arrow& arrow : run.index->arrows.arrows()) {
    if (!page.Holds(arrow.from) && !page.Holds(arrow.to)) continue;
    if (!run.range.Holds(arrow.from) || !run.range.Holds(arrow.to)) continue;
    arrows.push_back(Value::Object({{"kind", kKinds[arrow.kind]},
                                    {"from", arrow.from},
                                    {"to", arrow.to},
                                    {"fromLane", run.LaneAt(arrow.from)},
                                    {"toLane", run.LaneAt(arrow.to)}}));
  }
  return Value::Array(std::move(arrows));
}

// The page's events of one sort, and the nearest on either side of it.
Value Landmarks(const ShownRun& run, Range page, bool (*is_wanted)(Mark)) {
  const auto wanted = [&](uint64_t at) {
    return is_wanted(run.index->entry(at).mark);
  };
  uint64_t at = page.first;
  while (at > run.range.first && !wanted(--at)) {
  }
  std::vector<Value> found;
  for (; at <= run.range.last; ++at) {
    if (!wanted(at)) continue;
    found.emplace_back(at);
    if (at > page.last) break;
  }
  return Value::Array(std::move(found));
}

}  // namespace

absl::StatusOr<Value> EventPage(const ShownRun& run, uint64_t page) {
  const Range range = run.Page(page);
  RECKON_ASSIGN_OR_RETURN(Checkpoint place, run.index->Before(range.first));
  std::vector<Value> events;
  RECKON_RETURN_IF_ERROR(run.index->Advance(
      place, range.last, [&](const proto::Event& event, const Change* change) {
        events.push_back(EventJson(run, event, change, place.catalog()));
      }));
  return Value::Object(
      {{"events", Value::Array(std::move(events))},
       {"spans", SpansJson(run, range)},
       {"arrows", ArrowsJson(run, range)},
       {"landmarks",
        Value::Object({{"write", Landmarks(run, range, IsWrite)},
                       {"problem", Landmarks(run, range, IsProblem)}})}});
}

absl::StatusOr<Value> RequestAt(const ShownRun& run, uint64_t at) {
  RECKON_ASSIGN_OR_RETURN(const proto::Event event, run.index->EventAt(at));
  if (!HasRequest(event)) return Value();
  std::string yaml;
  for (const ReadableLine& line :
       ReadableYaml(EventAsJson(event, nullptr)["ask"]))
    absl::StrAppend(&yaml, line.text, "\n");
  return Value(WithoutMarkerNumbers(yaml));
}

}  // namespace reckon::ui
