#include "sim/checks/run_view.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "engine/owners.h"
#include "model/object.h"
#include "sim/checks/history.h"

namespace reckon::sim {

RunView::RunView(const Scenario& scenario, const Trace& trace,
                 const Noise& noise, const IgnoredFields& ignored)
    : scenario_(scenario),
      trace_(trace),
      aliases_(trace, noise.names),
      normal_form_(trace, aliases_, noise, ignored) {
  FindRests();
  for (const Effect& effect : trace.effects) {
    const Change& change = effect.change;
    if (IsBookkeeping(change.key.resource)) continue;
    touched_.insert(change.key);
    std::vector<ObjectKey>& parents = parents_[change.key];
    const auto add = [&](const ObjectKey& parent) {
      if (parent != change.key && !absl::c_linear_search(parents, parent))
        parents.push_back(parent);
    };
    if (change.type == Change::Type::kAdded &&
        effect.phase == Phase::kScenario) {
      creations_[change.key] = &effect;
      if (const ObjectKey* parent = ParentOf(trace, effect)) add(*parent);
    }
    for (const Value& reference : OwnerReferencesOf(change.object).items()) {
      if (const auto owner = OwnerKey(reference, change.key, *trace.catalog))
        add(*owner);
    }
  }
}

// A wait ends by the clock, whatever the system is doing.
bool RunView::IsQuietBefore(const StepRecord& step) const {
  const absl::Time since =
      step.time - std::min(scenario_.quiet, absl::Minutes(10));
  return absl::c_none_of(trace_.effects,
                         [&](const Effect& each) {
                           return each.material &&
                                  each.change.sequence < step.sequence &&
                                  each.time > since;
                         }) &&
         absl::c_none_of(trace_.departures, [&](const Departure& each) {
           return each.sequence < step.sequence && each.time > since;
         });
}

void RunView::FindRests() {
  const std::vector<Step>& steps = scenario_.steps;
  for (size_t index = 0; index < std::min(trace_.steps.size(), steps.size());
       ++index) {
    const StepRecord& step = trace_.steps[index];
    const bool ends_wait =
        steps[index].kind == Step::Kind::kWait ||
        (index > 0 && steps[index - 1].kind == Step::Kind::kWait &&
         steps[index].is_request());
    if (step.early || step.after_loop || (ends_wait && !IsQuietBefore(step)))
      continue;
    rests_.push_back({index, &step.before, step.sequence, &step.running});
  }
  if (trace_.at_rest)
    rests_.push_back({trace_.steps.size(), &*trace_.at_rest,
                      trace_.rest_sequence, &trace_.running});
}

const Rest* RunView::RestAfter(size_t steps) const {
  const auto found = absl::c_find_if(
      rests_, [&](const Rest& rest) { return rest.steps == steps; });
  return found == rests_.end() ? nullptr : &*found;
}

bool RunView::MayMissSpecs(const Rest& rest) const {
  for (size_t index = 0; index < std::min(rest.steps, scenario_.steps.size());
       ++index) {
    if (scenario_.steps[index].is_request() && RestAfter(index) == nullptr)
      return true;
  }
  return false;
}

std::string RunView::When(const Rest& rest) const {
  if (rest.steps >= scenario_.steps.size()) return "at the end";
  return rest.steps == 0 ? "before the first step"
                         : absl::StrCat("after step ", rest.steps);
}

absl::Time RunView::TimeOf(const Rest& rest) const {
  return rest.steps < trace_.steps.size() ? trace_.steps[rest.steps].time
                                          : trace_.rested;
}

const Effect* RunView::CreationOf(const ObjectKey& key) const {
  const auto found = creations_.find(key);
  return found == creations_.end() ? nullptr : found->second;
}

bool RunView::IsModelled(const ObjectKey& key) const {
  const Effect* creation = CreationOf(key);
  return creation != nullptr && creation->author.origin.role == Role::kBuiltIn;
}

std::vector<ObjectKey> RunView::AncestorsOf(const ObjectKey& key) const {
  std::vector<ObjectKey> line = {key};
  for (size_t next = 0; next < line.size(); ++next) {
    const auto parents = parents_.find(line[next]);
    if (parents == parents_.end()) continue;
    for (const ObjectKey& parent : parents->second) {
      if (!absl::c_linear_search(line, parent)) line.push_back(parent);
    }
  }
  line.erase(line.begin());
  return line;
}

bool RunView::BelongsTo(const ObjectKey& key, const ObjectKey& ancestor) const {
  return absl::c_linear_search(AncestorsOf(key), ancestor);
}

const Value& RunView::NormalFormOf(const ObjectKey& key,
                                   const Rest& rest) const {
  Value& form = normal_forms_[{rest.state->resource_version(), key}];
  if (form.is_null()) form = normal_form_.Of(key, *rest.state);
  return form;
}

const std::vector<FieldChange>& RunView::FieldsOf(const Effect& effect) const {
  const auto [entry, is_new] = fields_.try_emplace(&effect);
  const Change& change = effect.change;
  if (is_new)
    entry->second = ChangedFields(change.previous, change.object,
                                  SchemaIn(trace_, change.key));
  return entry->second;
}

int RunView::CountLike(const State& state, const ObjectKey& identity) const {
  int count = 0;
  state.ForEach(identity.resource, "", [&](const Value& each) {
    count +=
        aliases().IdentityOf({identity.resource, std::string(NamespaceOf(each)),
                              std::string(NameOf(each))}) == identity;
  });
  return count;
}

}  // namespace reckon::sim
