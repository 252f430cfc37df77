#include "sim/variants/parents.h"

#include <set>

#include "absl/algorithm/container.h"
#include "engine/catalog.h"
#include "engine/manifests/manifest.h"
#include "model/json.h"
#include "model/object.h"
#include "model/patch/json_patch.h"
#include "model/patch/merge_patch.h"
#include "sim/checks/history.h"
#include "sim/client/outside.h"

namespace reckon::sim {
namespace {

constexpr size_t kMostParents = 12;
constexpr size_t kMostInputs = 3;
constexpr size_t kMostOthers = 30;

using Objects = std::map<ObjectKey, Value>;

Value AsWritten(const Value& object, const ObjectKey& key) {
  Value written = Type::Of(object).New({key.ns, key.name});
  written = WithMetadata(written, "labels", LabelsOf(object));
  written = WithMetadata(written, "annotations", AnnotationsOf(object));
  return WithoutNullMembers(
      object.Without("status").With("metadata", written["metadata"]));
}

void Take(const Catalog& catalog, const Step& step, const Value& object,
          Objects& written) {
  const Kind* kind = catalog.FindKind(object["apiVersion"].as_string(),
                                      object["kind"].as_string());
  if (kind == nullptr || NameOf(object).empty()) return;
  const ObjectKey key =
      kind->KeyOf(!kind->namespaced             ? ""
                  : NamespaceOf(object).empty() ? "default"
                                                : NamespaceOf(object),
                  NameOf(object));
  const auto known = written.find(key);
  if (step.kind == Step::Kind::kApply) {
    // What has a controller is some parent's child, even if it is from a dump.
    if (ControllerOf(object).is_null()) written[key] = AsWritten(object, key);
  } else if (known == written.end()) {
    return;
  } else if (step.kind == Step::Kind::kDelete) {
    written.erase(known);
  } else if (!step.json_patch.is_null()) {
    const auto patched = ApplyJsonPatch(known->second, step.json_patch);
    if (patched.ok()) known->second = AsWritten(*patched, key);
  } else if (object["apiVersion"] == known->second["apiVersion"]) {
    known->second = AsWritten(ApplyMergePatch(known->second, object), key);
  }
}

Objects WrittenBy(const Baseline& baseline, const Rest& rest) {
  const Catalog& catalog = *baseline.fault_free().trace().catalog;
  const Scenario& scenario = baseline.scenario();
  Objects written;
  for (const Value& object : scenario.objects)
    Take(catalog, Step::Apply(object), object, written);
  for (size_t index = 0; index < rest.steps; ++index) {
    const Step& step = scenario.steps[index];
    if (step.refusal) continue;
    for (const Value& object : step.objects())
      Take(catalog, step, object, written);
  }
  std::erase_if(written, [&](const auto& entry) {
    const Value& stored = rest.state->Get(entry.first);
    return stored.is_null() || IsDeleting(stored) ||
           IsDefinition(entry.second) || IsWebhookConfiguration(entry.second);
  });
  return written;
}

// Those that the controller does something for. Failing that, the custom
// objects that it reconciles or, if its driver marks no reconciles, watches.
std::set<ObjectKey> Reconciled(const Trace& trace, const Objects& written) {
  std::set<ObjectKey> keys;
  const auto add = [&](const ObjectKey& key) {
    if (written.contains(key)) keys.insert(key);
  };
  for (const Effect& effect : trace.effects) {
    const ObjectKey* parent = ParentOf(trace, effect);
    if (parent != nullptr && effect.author.is_controller() && effect.material)
      add(*parent);
  }
  if (!keys.empty()) return keys;
  for (const ReconcileRecord& each : trace.reconciles) {
    if (!each.trusted && IsCustom(trace, each.key)) add(each.key);
  }
  if (!keys.empty()) return keys;
  for (const auto& [key, object] : written) {
    if (IsCustom(trace, key) && trace.resources_read.contains(key.resource))
      keys.insert(key);
  }
  return keys;
}

bool IsInput(const Trace& trace, const Parent& parent, const ObjectKey& key) {
  if (key.resource != "secrets" && key.resource != "configmaps") return false;
  const bool is_named =
      AnyText(parent.manifest().Without("metadata"),
              [&](absl::string_view text) { return text == key.name; });
  return is_named ||
         absl::c_any_of(trace.reconciles, [&](const ReconcileRecord& each) {
           return each.key == parent.key &&
                  absl::c_any_of(each.reads, [&](const auto& read) {
                    return read.key == key;
                  });
         });
}

bool IsChild(const Baseline& baseline, const Parent& parent,
             const ObjectKey& key, const Value& object) {
  const RunView& run = baseline.fault_free();
  if (IsBookkeeping(key.resource) || key.resource == kOutsideStorage ||
      IsDeleting(object) || run.IsModelled(key) || parent.written.contains(key))
    return false;
  if (ControllerOf(object)["uid"] == UidOf(parent.rest->state->Get(parent.key)))
    return true;
  const Effect* creation = run.CreationOf(key);
  // An object that nothing is known to be made for counts for any parent.
  return creation != nullptr && creation->author.is_controller() &&
         (run.BelongsTo(key, parent.key) || run.AncestorsOf(key).empty());
}

void FindRelatives(const Baseline& baseline, Parent& parent) {
  const Trace& trace = baseline.fault_free().trace();
  for (const auto& [key, object] : parent.written) {
    if (key == parent.key) continue;
    if (IsCustom(trace, key)) {
      if (parent.others.size() < kMostOthers) parent.others.push_back(key);
    } else if (parent.inputs.size() < kMostInputs &&
               IsInput(trace, parent, key)) {
      parent.inputs.push_back(key);
    }
  }
  parent.rest->state->ForAll([&](const ObjectKey& key, const Value& object) {
    if (IsChild(baseline, parent, key, object)) parent.children.push_back(key);
  });
}

}  // namespace

std::vector<Parent> FindParents(const Baseline& baseline) {
  const RunView& run = baseline.fault_free();
  const std::vector<Step>& steps = baseline.scenario().steps;
  std::vector<Parent> parents;
  std::set<std::string> resources;
  // A paused parent shows little, so it is taken only if it is never otherwise.
  for (const bool takes_paused : {false, true}) {
    for (auto rest = run.rests().rbegin(); rest != run.rests().rend(); ++rest) {
      const Objects written = WrittenBy(baseline, *rest);
      for (const ObjectKey& key : Reconciled(run.trace(), written)) {
        if (parents.size() == kMostParents ||
            (!takes_paused && baseline.IsPaused(rest->state->Get(key))) ||
            !resources.insert(key.resource).second)
          continue;
        parents.push_back({key,
                           &*rest,
                           {steps.begin(), steps.begin() + rest->steps},
                           written});
        FindRelatives(baseline, parents.back());
      }
    }
  }
  return parents;
}

Value Reference(const Value& object) {
  return Type::Of(object).New(NamespacedName::Of(object));
}

std::vector<Step> DeleteFamily(const Parent& parent, Step first) {
  std::vector<Step> steps = {std::move(first)};
  for (const ObjectKey& key : parent.others) {
    const Value other = Reference(parent.written.at(key));
    if (steps.size() == 1) {
      steps.push_back(Step::Delete(other));
    } else {
      steps.back().others.push_back(other);
    }
  }
  return steps;
}

}  // namespace reckon::sim
