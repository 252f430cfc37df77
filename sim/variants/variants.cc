#include "sim/variants/variants.h"

#include <deque>
#include <map>

#include "engine/catalog.h"
#include "model/object.h"
#include "model/patch/merge_patch.h"
#include "sim/checks/history.h"
#include "sim/variants/drift.h"
#include "sim/variants/lifecycle.h"
#include "sim/variants/parents.h"
#include "sim/variants/schema_edits.h"

namespace reckon::sim {
namespace {

// For each parent.
constexpr size_t kMostReverts = 6;
constexpr size_t kMostOwnReverts = 2;
// Edits are many, so each round has this many more of them than the last.
constexpr int kMoreEditsInARound = 2;

std::vector<Step> EditAndRevert(const Value& object, const Value& patch,
                                const Value& revert) {
  const auto step = [&](const Value& change) {
    Value named = change;
    const Value reference = Reference(object);
    for (const Member& member : reference.members())
      named = named.With(member.key(), member.value);
    return Step::Patch(named);
  };
  return {step(patch), step(revert)};
}

Value Content(const Value& object) {
  return object.Without("metadata").Without("status");
}

// The scenario's own last edits of the parent.
std::vector<Variant> OwnReverts(const Baseline& baseline,
                                const Parent& parent) {
  const RunView& run = baseline.fault_free();
  std::vector<Variant> variants;
  for (size_t index = parent.rest->steps;
       index-- > 0 && variants.size() < kMostOwnReverts;) {
    const StepRecord& step = run.trace().steps[index];
    const Value& before = step.before.Get(parent.key);
    if (step.key != parent.key || before.is_null() || IsDeleting(before) ||
        step.result.is_null() || Content(before) == Content(step.result) ||
        run.RestAfter(index) == nullptr)
      continue;
    variants.push_back(Variant::Of(
        VariantKind::kRevert,
        {parent.steps.begin(), parent.steps.begin() + index},
        EditAndRevert(
            before, CreateMergePatch(Content(before), Content(step.result)),
            CreateMergePatch(Content(step.result), Content(before)))));
  }
  return variants;
}

void AddEdits(const Baseline& baseline, const Parent& parent,
              std::vector<Variant>& variants, std::vector<SpecField>& fields) {
  const Catalog& catalog = *baseline.fault_free().trace().catalog;
  const Value& written = parent.manifest();
  const Kind* kind = catalog.FindKind(written["apiVersion"].as_string(),
                                      written["kind"].as_string());
  if (kind == nullptr || !kind->is_custom()) return;
  // The stored object has what webhooks have added, but may be of another
  // version.
  const Value& stored = parent.rest->state->Get(parent.key);
  const SchemaEdits found = EditsOf(
      *kind, stored["apiVersion"] == written["apiVersion"] ? stored : written,
      catalog);
  size_t reverts = 0;
  for (const SchemaEdit& edit : found.edits) {
    const std::vector<Step> added =
        EditAndRevert(written, edit.patch, edit.revert);
    variants.push_back(Variant::Of(VariantKind::kEdit, parent.steps, added));
    if (edit.field) variants.back().field = fields.size() + *edit.field;
    if (edit.is_plain && ++reverts <= kMostReverts)
      variants.push_back(
          Variant::Of(VariantKind::kRevert, parent.steps, added));
  }
  if (!baseline.scenario().Allows(VariantKind::kEdit)) return;
  for (const std::string& path : found.fields)
    fields.push_back({kind->kind, path});
}

}  // namespace

Variants DeriveVariants(const Baseline& baseline) {
  const Scenario& scenario = baseline.scenario();
  Variants derived;
  if (scenario.is_derived() ||
      (scenario.variants && scenario.variants->empty()))
    return derived;
  // By the parent's place.
  std::map<std::pair<VariantKind, size_t>, std::deque<Variant>> queues;
  const std::vector<Parent> parents = FindParents(baseline);
  for (size_t index = 0; index < parents.size(); ++index) {
    const Parent& parent = parents[index];
    std::vector<Variant> edits = OwnReverts(baseline, parent);
    AddEdits(baseline, parent, edits, derived.fields);
    for (std::vector<Variant> group :
         {LifecycleVariants(parent), DriftVariants(baseline, parent), edits}) {
      for (Variant& variant : group) {
        if (scenario.Allows(variant.kind) &&
            (variant.kind != VariantKind::kRevert ||
             scenario.Allows(ChoiceKind::kEarlyStep)))
          queues[{variant.kind, index}].push_back(std::move(variant));
      }
    }
  }
  for (int round = 1; !queues.empty(); ++round) {
    for (auto& [key, queue] : queues) {
      for (int turns =
               key.first == VariantKind::kEdit ? round * kMoreEditsInARound : 1;
           turns > 0 && !queue.empty(); --turns) {
        derived.all.push_back(std::move(queue.front()));
        queue.pop_front();
      }
    }
    std::erase_if(queues,
                  [](const auto& entry) { return entry.second.empty(); });
  }
  return derived;
}

}  // namespace reckon::sim
