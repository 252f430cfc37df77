#include "sim/checks/history.h"

#include <optional>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "engine/actor_names.h"
#include "engine/catalog.h"
#include "engine/owners.h"
#include "model/object.h"

namespace reckon::sim {

std::string NameIn(const Trace& trace, const ObjectKey& key) {
  const Kind* kind = trace.catalog->FindStorage(key.resource);
  ObjectKey named = key;
  if (kind != nullptr)
    named.resource = key.name.empty() ? kind->plural : kind->kind;
  return named.ToString();
}

const Schema* SchemaIn(const Trace& trace, const ObjectKey& key) {
  const Kind* kind = trace.catalog->FindStorage(key.resource);
  return kind != nullptr ? kind->schema : nullptr;
}

bool IsCustom(const Trace& trace, const ObjectKey& key) {
  const Kind* kind = trace.catalog->FindStorage(key.resource);
  return kind != nullptr && kind->is_custom();
}

bool AnyText(const Value& value,
             absl::FunctionRef<bool(absl::string_view)> test) {
  return (value.is_string() && test(value.as_string())) ||
         absl::c_any_of(
             value.members(),
             [&](const Member& each) { return AnyText(each.value, test); }) ||
         absl::c_any_of(value.items(),
                        [&](const Value& each) { return AnyText(each, test); });
}

const Value& OwnerIn(const State& state, const Trace& trace,
                     const ObjectKey& dependent, const Value& reference) {
  static const Value none = nullptr;
  const std::optional<ObjectKey> key =
      OwnerKey(reference, dependent, *trace.catalog);
  if (!key) return none;
  const Value& owner = state.Get(*key);
  return reference["uid"] == UidOf(owner) ? owner : none;
}

const ObjectKey* ParentOf(const Trace& trace, const Effect& effect) {
  const ReconcileRecord* reconcile =
      trace.FindReconcile(effect.author.reconcile);
  return reconcile == nullptr || reconcile->key.resource.empty()
             ? nullptr
             : &reconcile->key;
}

uint64_t LastWrite(const Trace& trace, const ObjectKey& key, uint64_t before) {
  uint64_t sequence = 0;
  for (const Effect& effect : trace.effects) {
    if (effect.change.sequence < before && effect.change.key == key) {
      sequence = effect.change.sequence;
    }
  }
  return sequence;
}

std::vector<const Exchange*> ExchangesOfStep(const Trace& trace, size_t index) {
  std::vector<const Exchange*> found;
  for (const Exchange& each : trace.exchanges) {
    if (each.author.actor == kUserActor &&
        each.sequence > trace.steps[index].sequence &&
        each.sequence < EndOfStep(trace, index))
      found.push_back(&each);
  }
  return found;
}

uint64_t EndOfStep(const Trace& trace, size_t index) {
  if (index + 1 < trace.steps.size()) return trace.steps[index + 1].sequence;
  return trace.at_rest ? trace.rest_sequence : UINT64_MAX;
}

bool BeginsDeletion(const Change& change) {
  return change.type != Change::Type::kAdded && !IsDeleting(change.previous) &&
         (change.type == Change::Type::kDeleted || IsDeleting(change.object));
}

bool Suffered(const Trace& trace, ChoiceKind kind, uint64_t before) {
  return absl::c_any_of(trace.departures, [&](const Departure& each) {
    return each.kind == kind && each.sequence < before;
  });
}

std::vector<const Effect*> EffectsInLoop(const Trace& trace, const Loop& loop) {
  constexpr uint64_t kLastEvents = 200;
  std::vector<const Effect*> effects;
  for (const Effect& effect : trace.effects) {
    const uint64_t sequence = effect.change.sequence;
    if (sequence < loop.sequence && sequence + kLastEvents >= loop.sequence &&
        !IsBookkeeping(effect.change.key.resource))
      effects.push_back(&effect);
  }
  return effects;
}

std::string WithoutDigits(const Value& value) {
  std::string text = value.copy_string();
  std::erase_if(text, absl::ascii_isdigit);
  return text;
}

bool IsLateCreate(const Trace& trace, const Change& change) {
  return change.type == Change::Type::kAdded &&
         absl::c_any_of(trace.departures, [&](const Departure& each) {
           return each.kind == ChoiceKind::kLateWrite &&
                  each.sequence + 1 == change.sequence;
         });
}

bool LostPods(const Trace& trace, uint64_t before) {
  return Suffered(trace, ChoiceKind::kEvict, before) ||
         Suffered(trace, ChoiceKind::kLoseNode, before);
}

bool RunsPods(absl::string_view resource) {
  return resource == "pods" || resource == "deployments.apps" ||
         resource == "statefulsets.apps" || resource == "daemonsets.apps";
}

bool HoldsData(absl::string_view resource) {
  return resource == "persistentvolumeclaims" ||
         resource == "persistentvolumes" ||
         absl::EndsWith(resource, ".snapshot.storage.k8s.io");
}

bool IsResultOfHandler(const Trace& trace, const KeyedPath& path) {
  return path.steps.size() > 1 && path.steps[0].name == "status" &&
         absl::c_any_of(trace.reconciles, [&](const ReconcileRecord& each) {
           return each.actor == path.steps[1].name;
         });
}

}  // namespace reckon::sim
