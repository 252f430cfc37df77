#include "sim/checks/baseline.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/catalog.h"
#include "engine/kind.h"
#include "model/object.h"

namespace reckon::sim {
namespace {

// The list or the map in which a field comes and goes, or else the field.
std::string ContainerOf(const FieldChange& change) {
  if (!change.resized_list.empty()) return change.resized_list;
  KeyedPath path = change.path;
  const auto item = absl::c_find_if(
      path.steps,
      [](const KeyedPath::Step& step) { return step.index.has_value(); });
  // A status lists what there has been, where a spec has its containers.
  if (item != path.steps.end() && path.steps.front().name == "status" &&
      std::prev(item)->name != "conditions") {
    path.steps.erase(item, path.steps.end());
  }
  return path.ToShortString();
}

std::vector<StateDifference> AllDifferences(const RunView& one,
                                            const RunView& other) {
  std::vector<StateDifference> all;
  for (const Rest& rest : one.rests()) {
    const Rest* same = other.RestAfter(rest.steps);
    if (same == nullptr) continue;
    for (StateDifference& each :
         Comparison{one, rest, other, *same}.Differences())
      all.push_back(std::move(each));
  }
  return all;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Baseline>> Baseline::Create(
    const Scenario& scenario) {
  std::unique_ptr<Baseline> baseline(new Baseline(scenario));
  for (const KindTraits& kind : scenario.kinds) {
    if (kind.paused.empty()) continue;
    const absl::StatusOr<cel::Expression> rule =
        cel::Expression::Compile(kind.paused, {"object"});
    if (!rule.ok()) {
      return absl::InvalidArgumentError(absl::StrCat("kinds: what pauses a ",
                                                     kind.type.kind, ": ",
                                                     rule.status().message()));
    }
    baseline->pause_rules_.emplace_back(kind.type, *rule);
  }
  return baseline;
}

void Baseline::LearnNoise(const Trace& fault_free, const Trace& other) {
  // Objects must be paired before their fields can be compared.
  for (const bool names : {true, false}) {
    const Noise known = noise_;
    for (const StateDifference& each :
         AllDifferences(RunView(scenario_, fault_free, known, ignored_),
                        RunView(scenario_, other, known, ignored_))) {
      const FieldChange& change = each.change;
      if (each.kind != StateDifference::Kind::kField) {
        if (names) noise_.names.insert(each.key.resource);
      } else if (!names) {
        const bool in_both =
            !change.before.is_null() && !change.after.is_null();
        noise_.fields[{each.key.resource, change.resized_list.empty()
                                              ? change.field
                                              : change.resized_list}] =
            in_both ? Noise::Extent::kValue : Noise::Extent::kPresence;
      }
    }
  }
}

void Baseline::SetFaultFree(const Trace& trace, absl::Duration period) {
  for (const KindTraits& traits : scenario_.kinds) {
    const Kind* kind =
        trace.catalog->FindKind(traits.type.api_version, traits.type.kind);
    if (kind != nullptr &&
        absl::c_linear_search(traits.varies, "metadata.name"))
      noise_.names.insert(kind->storage);
  }
  fault_free_ = std::make_unique<RunView>(scenario_, trace, noise_, ignored_);
  period_ = period;
  if (period != absl::ZeroDuration()) LearnPeriodic();
  std::map<std::pair<std::string, std::string>, ObjectKey>
      first;  // By actor and resource.
  for (const ReconcileRecord& each : trace.reconciles) {
    has_competitors_ |=
        first.try_emplace({each.actor, each.key.resource}, each.key)
            .first->second != each.key;
  }
}

// What still changes in the last two cycles before a rest is the schedule's.
void Baseline::LearnPeriodic() {
  const Trace& trace = fault_free_->trace();
  for (const Rest& rest : fault_free_->rests()) {
    const absl::Time end = fault_free_->TimeOf(rest);
    const uint64_t step =
        rest.steps == 0 ? 0 : trace.steps[rest.steps - 1].sequence;
    const absl::Time start = rest.steps == 0 ? absl::InfinitePast()
                                             : trace.steps[rest.steps - 1].time;
    for (const Effect& effect : trace.effects) {
      const Change& change = effect.change;
      if (change.sequence < step || change.sequence > rest.sequence ||
          effect.time < std::max(end - 2 * period_, start + period_ / 2))
        continue;
      if (change.type != Change::Type::kModified) {
        periodic_.insert({change.key.resource, ""});
        continue;
      }
      for (const FieldChange& field : fault_free_->FieldsOf(effect))
        periodic_.insert({change.key.resource, ContainerOf(field)});
    }
  }
}

void Baseline::AddFresh(const Trace& trace) {
  if (!trace.at_rest) return;
  fresh_[trace.steps.size()] =
      std::make_unique<RunView>(scenario_, trace, noise_, ignored_);
}

void Baseline::AddHistoryDependent(const StateDifference& difference) {
  history_dependent_.insert(
      {difference.key.resource, difference.kind == StateDifference::Kind::kField
                                    ? ContainerOf(difference.change)
                                    : ""});
}

const RunView* Baseline::FreshAfter(size_t steps) const {
  // A `settle` changes nothing.
  for (; !fresh_.contains(steps); --steps) {
    if (steps == 0 || !scenario_.steps[steps - 1].only_looks()) return nullptr;
  }
  return fresh_.at(steps).get();
}

bool Baseline::Contains(const std::set<Place>& places, const Place& place) {
  return absl::c_any_of(places, [&](const Place& each) {
    return each.first == place.first &&
           (each.second.empty() ? place.second.empty()
                                : IsUnder(place.second, each.second));
  });
}

bool Baseline::IsPaused(const Value& object) const {
  for (const auto& [type, rule] : pause_rules_) {
    if (IsOfKind(object, type)) return rule.Test({object}).value_or(false);
  }
  return object["spec"]["paused"].as_bool() ||
         object["spec"]["suspend"].as_bool() ||
         absl::c_any_of(AnnotationsOf(object).members(),
                        [](const Member& annotation) {
                          return absl::EndsWith(annotation.key(), "paused") &&
                                 annotation.value != "false";
                        });
}

}  // namespace reckon::sim
