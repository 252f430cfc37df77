#include "engine/actors/workloads/pod_affinity.h"

#include "absl/algorithm/container.h"
#include "model/object.h"

namespace reckon {
namespace {

using Domains = std::set<std::pair<std::string, std::string>>;

absl::Span<const Value> TermsOf(const Value& pod, absl::string_view type) {
  return pod["spec"]["affinity"][type][kRequired].items();
}

// `owner` is the Pod that has the term.
bool Reaches(const Value& term, const Value& owner, absl::string_view ns,
             const Look& look) {
  if (term["namespaces"].empty() && !term.Has("namespaceSelector"))
    return ns == NamespaceOf(owner);
  return term["namespaces"].Contains(ns) ||
         Selects(term["namespaceSelector"],
                 LabelsOf(look.state.Get({kNamespaces, "", std::string(ns)})));
}

bool Matches(const Value& term, const Value& owner, const Value& pod,
             const Look& look) {
  return Reaches(term, owner, NamespaceOf(pod), look) &&
         Selects(term["labelSelector"], LabelsOf(pod));
}

void AddDomain(const Value& term, const Value& pod, const Look& look,
               Domains& domains) {
  const absl::string_view label = term["topologyKey"].as_string();
  const Value& value = LabelsOf(look.state.Get(
      {kNodes, "", pod["spec"]["nodeName"].copy_string()}))[label];
  if (!value.is_null() && !HasEnded(pod))
    domains.emplace(label, value.as_string());
}

// Where the Pods are that match one of the owner's terms.
Domains DomainsOf(const Value& term, const Value& owner, const Look& look) {
  Domains domains;
  look.state.ForEach(kNamespaces, "", [&](const Value& ns) {
    if (!Reaches(term, owner, NameOf(ns), look)) return;
    for (const Value& pod :
         PodsSelectedBy(NameOf(ns), term["labelSelector"], look))
      AddDomain(term, pod, look, domains);
  });
  return domains;
}

}  // namespace

PodAffinity::PodAffinity(const Value& pod, const Look& look) {
  for (const Value& term : TermsOf(pod, "podAffinity")) {
    Domains domains = DomainsOf(term, pod, look);
    required_.push_back({term["topologyKey"].copy_string()});
    if (!domains.empty() || !Matches(term, pod, pod, look))
      required_.back().domains = std::move(domains);
  }
  for (const Value& term : TermsOf(pod, "podAntiAffinity"))
    forbidden_.merge(DomainsOf(term, pod, look));
  for (const Index::Item& item : look.index.PodsWithAntiAffinity()) {
    const Value& other = look.state.Get(item.key);
    for (const Value& term : TermsOf(other, "podAntiAffinity")) {
      if (Matches(term, other, pod, look))
        AddDomain(term, other, look, forbidden_);
    }
  }
}

bool PodAffinity::Allows(const Value& node) const {
  const Value& labels = LabelsOf(node);
  const auto is_met = [&](const Requirement& each) {
    return labels.Has(each.label) &&
           (!each.domains.has_value() ||
            each.domains->contains(
                {each.label, labels[each.label].copy_string()}));
  };
  return absl::c_all_of(required_, is_met) &&
         absl::c_none_of(labels.members(), [&](const Member& label) {
           return forbidden_.contains(
               {std::string(label.key()), label.value.copy_string()});
         });
}

}  // namespace reckon
