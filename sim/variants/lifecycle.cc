#include "sim/variants/lifecycle.h"

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "model/meta/propagation.h"
#include "model/object.h"
#include "sim/checks/history.h"

namespace reckon::sim {
namespace {

constexpr char kSecondSuffix[] = "-second";
constexpr char kOtherNamespace[] = "short-lived";

void AddDeletes(const Parent& parent, std::vector<Variant>& variants) {
  const Value itself = Reference(parent.manifest());
  for (const Propagation policy :
       {Propagation::kBackground, Propagation::kForeground,
        Propagation::kOrphan}) {
    variants.push_back(Variant::Of(
        VariantKind::kDelete, parent.steps,
        DeleteFamily(
            parent,
            Step::Delete(itself, std::string(kPropagationNames[policy])))));
  }
  variants.push_back(
      Variant::Of(VariantKind::kRecreate, parent.steps,
                  {Step::Delete(itself), Step::Apply(parent.manifest())}));
}

void AddInputDeletes(const Parent& parent, std::vector<Variant>& variants) {
  const Step itself = Step::Delete(Reference(parent.manifest()));
  for (const ObjectKey& key : parent.inputs) {
    const Step input = Step::Delete(Reference(parent.written.at(key)));
    std::vector<Step> before = DeleteFamily(parent, itself);
    before.insert(before.begin(), input);
    Step both = input;
    both.others = {itself.object};
    std::vector<Step> after = DeleteFamily(parent, itself);
    after.push_back(input);
    for (const auto& added : {before, DeleteFamily(parent, both), after})
      variants.push_back(Variant::Of(VariantKind::kInput, parent.steps, added));
  }
}

// Not if the cluster keeps it, or the operator's own rights may go with it.
bool MayDeleteNamespace(const Parent& parent) {
  const std::string& ns = parent.key.ns;
  return ns != "default" && !absl::StartsWith(ns, "kube-") &&
         absl::c_none_of(parent.written, [&](const auto& entry) {
           return entry.first.ns == ns && entry.second["kind"] == "RoleBinding";
         });
}

void AddNamespaceDelete(const Parent& parent, std::vector<Variant>& variants) {
  if (parent.key.ns.empty()) return;
  std::vector<Step> added;
  Value ns = kNamespace.New({"", parent.key.ns});
  if (!MayDeleteNamespace(parent)) {
    ns = kNamespace.New({"", kOtherNamespace});
    Step copies = Step::Apply(ns);
    const auto copy = [&](const ObjectKey& key) {
      if (key.ns == parent.key.ns)
        copies.others.push_back(
            WithMetadata(parent.written.at(key), "namespace", kOtherNamespace));
    };
    absl::c_for_each(parent.inputs, copy);
    absl::c_for_each(parent.others, copy);
    copy(parent.key);
    added.push_back(std::move(copies));
  }
  added.push_back(Step::Delete(ns));
  variants.push_back(Variant::Of(VariantKind::kNamespace, parent.steps, added));
}

// Whether a child has its name from this text of the parent's.
bool NamesChild(const Parent& parent, absl::string_view text) {
  constexpr size_t kShortest = 3;
  const bool names_input =
      absl::c_any_of(parent.written, [&](const auto& entry) {
        return entry.first != parent.key && entry.first.name == text;
      });
  return !names_input && text != parent.key.ns &&
         absl::c_any_of(parent.children, [&](const ObjectKey& child) {
           return child.name == text ||
                  (text.size() >= kShortest &&
                   !absl::StrContains(child.name, parent.key.name) &&
                   absl::StartsWith(child.name, text));
         });
}

// Two parents that ask for the same child would be the user's mistake.
Value WithOwnChildren(const Parent& parent, const Value& value) {
  if (value.is_string()) {
    return NamesChild(parent, value.as_string())
               ? Value(absl::StrCat(value.as_string(), kSecondSuffix))
               : value;
  }
  Value copy = value;
  for (const Member& member : value.members())
    copy = copy.With(member.key(), WithOwnChildren(parent, member.value));
  for (size_t index = 0; index < value.items().size(); ++index)
    copy = copy.WithItem(index, WithOwnChildren(parent, value.item(index)));
  return copy;
}

void AddSecondParent(const Parent& parent, std::vector<Variant>& variants) {
  const Value& first = parent.manifest();
  const Value second =
      WithOwnChildren(parent, first)
          .With("metadata", first["metadata"].With(
                                "name", parent.key.name + kSecondSuffix));
  // An input that is found by the parent's name must be there for both.
  Step apply = Step::Apply(second);
  for (const ObjectKey& key : parent.inputs) {
    const bool is_named =
        AnyText(first.Without("metadata"),
                [&](absl::string_view text) { return text == key.name; });
    if (is_named || !absl::StrContains(key.name, parent.key.name)) continue;
    std::string name = key.name;
    name.insert(name.find(parent.key.name) + parent.key.name.size(),
                kSecondSuffix);
    apply.others.push_back(WithMetadata(parent.written.at(key), "name", name));
  }
  variants.push_back(Variant::Of(VariantKind::kSecondParent, parent.steps,
                                 {apply, Step::Delete(Reference(second))}));
}

}  // namespace

std::vector<Variant> LifecycleVariants(const Parent& parent) {
  std::vector<Variant> variants;
  AddDeletes(parent, variants);
  AddNamespaceDelete(parent, variants);
  AddInputDeletes(parent, variants);
  AddSecondParent(parent, variants);
  return variants;
}

}  // namespace reckon::sim
