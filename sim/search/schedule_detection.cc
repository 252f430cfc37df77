#include "sim/search/schedule_detection.h"

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "model/json.h"
#include "sim/run/field_changes.h"

namespace reckon::sim {
namespace {

constexpr size_t kLastChanges = 12;

// Each object's last changes in the second half of the run, latest first.
std::map<ObjectKey, std::vector<const Effect*>> LastChanges(
    const Trace& trace) {
  std::map<ObjectKey, std::vector<const Effect*>> changes;
  for (size_t index = trace.effects.size();
       index-- > trace.effects.size() / 2;) {
    const Effect& effect = trace.effects[index];
    if (!effect.material || !effect.author.is_controller() ||
        effect.change.type != Change::Type::kModified)
      continue;
    std::vector<const Effect*>& of_object = changes[effect.change.key];
    if (of_object.size() < kLastChanges) of_object.push_back(&effect);
  }
  return changes;
}

size_t SizeOf(const Value& object) {
  return ToJson(WithoutBookkeeping(object)).size();
}

}  // namespace

bool KeepsGrowing(const Trace& trace) {
  return absl::c_any_of(LastChanges(trace), [](const auto& entry) {
    // A counter gains a digit now and then, but not at every other change.
    const auto grew = absl::c_count_if(entry.second, [](const Effect* each) {
      return SizeOf(each->change.object) > SizeOf(each->change.previous);
    });
    return entry.second.size() == kLastChanges && grew >= 4 &&
           SizeOf(entry.second.front()->change.object) >=
               SizeOf(entry.second.back()->change.previous) + grew &&
           absl::c_none_of(entry.second, [](const Effect* each) {
             return SizeOf(each->change.object) < SizeOf(each->change.previous);
           });
  });
}

bool KeepsFighting(const Trace& trace) {
  for (const auto& [key, effects] : LastChanges(trace)) {
    if (effects.size() < kLastChanges) continue;
    std::map<std::string, std::set<std::string>> actors;  // By field.
    for (const Effect* effect : effects) {
      for (const FieldChange& field :
           ChangedFields(effect->change.previous, effect->change.object)) {
        if (IsTimestamp(field.after)) continue;
        actors[field.field].insert(effect->author.actor);
        if (actors[field.field].size() > 1) return true;
      }
    }
  }
  return false;
}

}  // namespace reckon::sim
