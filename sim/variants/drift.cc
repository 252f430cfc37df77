#include "sim/variants/drift.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "model/diff/field_path.h"
#include "model/object.h"
#include "sim/checks/history.h"
#include "sim/variants/sample_values.h"

namespace reckon::sim {
namespace {

constexpr int kMostOfOneResource = 2;

Value Remove(const std::string& pointer) {
  return Value::Object({{"op", "remove"}, {"path", pointer}});
}

Value Replace(const std::string& pointer, const Value& value) {
  return Value::Object(
      {{"op", "replace"}, {"path", pointer}, {"value", value}});
}

// The first scalar under the value, changed; null if there is none.
Value ChangeFirst(const Value& value, const std::string& pointer) {
  for (const Member& member : value.members()) {
    const std::string inner = pointer + PointerStep(member.key());
    const Value& old = member.value;
    const Value change = old.is_string()
                             ? Replace(inner, OtherText(old.as_string()))
                         : old.is_int()  ? Replace(inner, old.as_int() + 1)
                         : old.is_bool() ? Replace(inner, !old.as_bool())
                                         : ChangeFirst(old, inner);
    if (!change.is_null()) return change;
  }
  return nullptr;
}

// Operations on the fields that say what the object is for.
std::vector<Value> FieldChanges(const Trace& trace, const ObjectKey& key,
                                const Value& child) {
  const Value& spec = child["spec"];
  const Value& data = child["data"];
  std::vector<Value> changes;
  if (spec["replicas"].is_int())
    changes.push_back(Replace("/spec/replicas", spec["replicas"].as_int() + 1));
  const Value& image = spec["template"]["spec"]["containers"].item(0)["image"];
  if (image.is_string() && RunsPods(key.resource)) {
    changes.push_back(Replace("/spec/template/spec/containers/0/image",
                              OtherImage(image.as_string())));
  }
  if (key.resource == "services" && !spec["selector"].empty())
    changes.push_back(ChangeFirst(spec["selector"], "/spec/selector"));
  if (key.resource == "configmaps")
    changes.push_back(ChangeFirst(data, "/data"));
  if (!data.members().empty())
    changes.push_back(Remove("/data" + PointerStep(data.members()[0].key())));
  if (!child["rules"].empty()) changes.push_back(Remove("/rules/0"));
  if (!child["subjects"].empty()) changes.push_back(Remove("/subjects/0"));
  if (changes.empty() && IsCustom(trace, key))
    changes.push_back(ChangeFirst(spec, "/spec"));
  std::erase(changes, Value());
  return changes;
}

std::vector<Value> MetadataChanges(const Value& child) {
  std::vector<Value> changes;
  const absl::Span<const Member> labels = LabelsOf(child).members();
  if (!labels.empty()) changes.push_back(Remove("/metadata/labels"));
  if (!OwnerReferencesOf(child).empty())
    changes.push_back(Remove("/metadata/ownerReferences"));
  if (!labels.empty()) {
    changes.push_back(Replace(
        "/metadata/labels" + PointerStep(labels.back().key()), "other"));
  }
  return changes;
}

// A step that finds the child in any run; nothing if none can.
std::optional<Step> StepFor(const RunView& run, const ObjectKey& key,
                            const Value& child) {
  Step step = Step::Delete(Reference(child));
  if (run.aliases().IdentityOf(key) == key) return step;
  std::vector<std::string> labels;
  for (const Member& label : LabelsOf(child).members())
    labels.push_back(absl::StrCat(label.key(), "=", label.value.as_string()));
  if (labels.empty()) return std::nullopt;
  step.object = Type::Of(child).New({key.ns, ""});
  step.selector = absl::StrJoin(labels, ",");
  step.limit = 1;
  return step;
}

}  // namespace

std::vector<Variant> DriftVariants(const Baseline& baseline,
                                   const Parent& parent) {
  const RunView& run = baseline.fault_free();
  std::map<std::string, int> counts;  // By resource.
  std::vector<std::pair<size_t, Variant>> ranked;
  for (const ObjectKey& key : parent.children) {
    const Value& child = parent.rest->state->Get(key);
    // Work that has run to its end is not kept in repair.
    if (key.resource == "jobs.batch" ||
        (key.resource == "pods" && HasEnded(child)) ||
        baseline.IsPeriodic({key.resource, ""}))
      continue;
    const std::optional<Step> deletion = StepFor(run, key, child);
    const int count = deletion ? ++counts[key.resource] : 0;
    if (!deletion || count > kMostOfOneResource) continue;
    std::vector<Step> drifts;
    if (!HoldsData(key.resource)) drifts.push_back(*deletion);
    for (const auto& changes :
         {FieldChanges(run.trace(), key, child), MetadataChanges(child)}) {
      for (const Value& change : changes) {
        Step& patch = drifts.emplace_back(*deletion);
        patch.kind = Step::Kind::kPatch;
        patch.json_patch = Value::Array({change});
      }
    }
    for (size_t index = 0; index < drifts.size(); ++index) {
      std::vector<Step> added =
          DeleteFamily(parent, Step::Delete(Reference(parent.manifest())));
      added.insert(added.begin(), drifts[index]);
      ranked.emplace_back(
          index + (count - 1) * drifts.size(),
          Variant::Of(VariantKind::kDrift, parent.steps, added));
    }
  }
  std::stable_sort(
      ranked.begin(), ranked.end(),
      [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<Variant> variants;
  variants.reserve(ranked.size());
  for (auto& [rank, variant] : ranked) variants.push_back(std::move(variant));
  return variants;
}

}  // namespace reckon::sim
