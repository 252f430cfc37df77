#include "ui/run_index.h"

#include <algorithm>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/history/cluster_setup.h"
#include "inspect/describe.h"
#include "inspect/event_filter.h"
#include "model/base/check.h"
#include "model/event.pb.h"
#include "model/event_key.h"

namespace reckon::ui {
namespace {

// Closer ones would keep most versions of every object in memory.
constexpr uint64_t kEventsPerCheckpoint = 4096;

std::string PlanOf(const proto::RunStart& start) {
  std::set<std::string> kinds;
  for (const proto::Choice& choice : start.choices())
    kinds.insert(choice.kind());
  if (kinds.empty()) return "no fault";
  return absl::StrCat("seed ", start.seed(), ": ", absl::StrJoin(kinds, ", "));
}

class Indexer {
 public:
  explicit Indexer(RunIndex& index) : index_(index) {}

  // `place` is just after the event.
  void Add(const proto::Event& event, const Change* change, Checkpoint& place) {
    const uint64_t at = event.sequence();
    const State& state = place.moment.state;
    const uint32_t lane = LaneOf(event.actor());
    Mark mark = MarkOf(event, change);
    index_.spans.Add(event, mark, lane);
    const size_t arrows = index_.arrows.arrows().size();
    index_.arrows.Add(event, change, state);
    if (event.has_read() && index_.arrows.arrows().size() > arrows) {
      mark = Mark::kStale;
    }
    const ObjectKey key = ToObjectKey(event.key());
    const auto [id, is_new] =
        index_.key_numbers.try_emplace(IdOf(key), index_.keys.size());
    if (is_new) index_.keys.push_back(key);
    index_.entries.push_back(
        {state.resource_version(), lane, id->second, mark, IsRefused(event)});
    if (change != nullptr) {
      index_.objects[id->first].Add(event, *change, place.catalogs.For(state));
      if (change->type == Change::Type::kAdded) ++objects_;
      if (change->type == Change::Type::kDeleted) --objects_;
      index_.most_objects = std::max(index_.most_objects, objects_);
    }
    if (index_.events.first == 0 && !IsBootstrap(event))
      index_.events.first = at;
    if (IsBootstrap(event) && index_.events.first == 0) {
      index_.bootstrap_version = state.resource_version();
    }
    if (event.has_run_start()) {
      index_.events.first = at;
      index_.plan = PlanOf(event.run_start());
    }
    if (event.step().kind() == proto::Step::AT_REST) at_rest_ = at;
    if (event.has_finding()) AddFinding(event);
    if (at % kEventsPerCheckpoint == 0) index_.checkpoints.push_back(place);
  }

 private:
  uint32_t LaneOf(const std::string& actor) {
    const auto [known, is_new] = lanes_.try_emplace(actor, lanes_.size());
    if (is_new) index_.actors.push_back(actor);
    return known->second;
  }

  // A finding that names no event is about the state in which the run settled.
  void AddFinding(const proto::Event& event) {
    const proto::Finding& finding = event.finding();
    uint64_t at = finding.event() != 0 ? finding.event() : at_rest_;
    if (at < index_.events.first || at > event.sequence())
      at = event.sequence();
    index_.findings.push_back({event.sequence(), at});
  }

  RunIndex& index_;
  absl::flat_hash_map<std::string, uint32_t> lanes_;
  uint64_t at_rest_ = 0;
  uint64_t objects_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<RunIndex>> RunIndex::Of(const EventLog& log) {
  if (log.head() == 0)
    return absl::InvalidArgumentError("the log has no events");
  auto index = std::make_unique<RunIndex>(RunIndex{log});
  Checkpoint place = {.catalogs = CatalogCache(ReleaseToRead(log))};
  place.catalog();
  index->checkpoints.push_back(place);
  Indexer indexer(*index);
  RECKON_RETURN_IF_ERROR(index->Advance(
      place, log.head(), [&](const proto::Event& event, const Change* change) {
        indexer.Add(event, change, place);
      }));
  if (index->events.first == 0) {
    index->events.first = 1;
    index->bootstrap_version = 0;
  }
  index->events.last = log.head();
  RECKON_RETURN_IF_ERROR(index->survey.CatchUp(log));
  return index;
}

absl::StatusOr<proto::Event> RunIndex::EventAt(uint64_t at) const {
  proto::Event found;
  if (IsLoaded(at)) {
    RECKON_CHECK(found.ParseFromString(loaded[at - first_loaded]));
    return found;
  }
  RECKON_RETURN_IF_ERROR(log.Scan(at, [&](const proto::Event& event) {
    found = event;
    return false;
  }));
  return found;
}

absl::Status RunIndex::Load(Range range) {
  first_loaded = range.first;
  loaded.clear();
  return log.Scan(range.first, [&](const proto::Event& event) {
    loaded.push_back(event.SerializeAsString());
    return event.sequence() < range.last;
  });
}

absl::StatusOr<Checkpoint> RunIndex::Before(uint64_t at) const {
  Checkpoint place = checkpoints[(at - 1) / kEventsPerCheckpoint];
  RECKON_RETURN_IF_ERROR(
      Advance(place, at - 1, [](const proto::Event&, const Change*) {}));
  return place;
}

absl::Status RunIndex::Advance(
    Checkpoint& place, uint64_t last,
    absl::FunctionRef<void(const proto::Event&, const Change*)> visit) const {
  if (place.moment.sequence >= last) return absl::OkStatus();
  return Replay(log, place.moment,
                [&](const proto::Event& event, const Change* change) {
                  place.time_micros = event.time_micros();
                  visit(event, change);
                  return event.sequence() < last;
                });
}

}  // namespace reckon::ui
