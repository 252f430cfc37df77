// The checks of affinities, tolerations and spread constraints.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/kinds/pod_spec.h"

namespace reckon {
namespace {

constexpr char kRequired[] = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr char kPreferred[] = "preferredDuringSchedulingIgnoredDuringExecution";

void ValidateNodeExpression(Field expression, bool check_values) {
  const Field op = expression["operator"];
  const Field values = expression["values"];
  if (op == "In" || op == "NotIn") {
    values.Require("must be specified when `operator` is 'In' or 'NotIn'");
  } else if (op == "Exists" || op == "DoesNotExist") {
    values.Forbid(
        "may not be specified when `operator` is 'Exists' or 'DoesNotExist'");
  } else if (op != "Gt" && op != "Lt") {
    op.Invalid("not a valid selector operator");
  } else if (values.size() != 1) {
    values.Required(
        "must be specified single value when `operator` is 'Lt' or 'Gt'");
  }
  expression["key"].Must(CheckQualifiedName);
  if (!check_values) return;
  for (const Field value : values.items()) value.Must(CheckLabelValue);
}

void ValidateNodeTerm(Field term, bool check_values) {
  for (const Field expression : term["matchExpressions"].items()) {
    ValidateNodeExpression(expression, check_values);
  }
  for (const Field match : term["matchFields"].items()) {
    const Field values = match["values"];
    if (match["operator"] != "In" && match["operator"] != "NotIn") {
      match["operator"].Invalid("not a valid selector operator");
    } else if (values.size() != 1) {
      values.Required(
          "must be only one value when `operator` is 'In' or 'NotIn' for node "
          "field selector");
    }
    if (match["key"] != "metadata.name") {
      match["key"].Invalid("not a valid field selector key");
      continue;
    }
    for (const Field value : values.items()) value.Must(CheckDnsSubdomain);
  }
}

void ValidateWeight(Field weight) {
  if (weight.number() < 1 || weight.number() > 100) {
    weight.Invalid("must be in the range 1-100");
  }
}

// Of an affinity term or a spread constraint.
void ValidateLabelKeys(Field term) {
  const Field selector = term["labelSelector"];
  const Field matched = term["matchLabelKeys"];
  for (const Field keys : {matched, term["mismatchLabelKeys"]}) {
    if (keys && !selector) {
      keys.Forbidden("must not be specified when labelSelector is not set");
      continue;
    }
    for (const Field key : keys.items()) key.Must(CheckQualifiedName);
  }
  if (!matched) return;
  // A Pod's own labels have been merged in, so a key is there once by right.
  TextSet used, repeated;
  for (const Member& label : selector.value()["matchLabels"].members())
    used.insert(label.key());
  for (const Value& expression : selector.value()["matchExpressions"].items()) {
    const absl::string_view key = expression["key"].as_string();
    if (!used.insert(key).second) repeated.insert(key);
  }
  for (const Field key : matched.items()) {
    if (repeated.contains(key.text())) {
      term.Item(key.index())
          .Invalid(key.value(),
                   "exists in both matchLabelKeys and labelSelector");
    }
    if (term.value()["mismatchLabelKeys"].Contains(key.value()))
      key.Invalid("exists in both matchLabelKeys and mismatchLabelKeys");
  }
}

bool BeginsWith(const Value& list, const Value& start) {
  return list.size() >= start.size() &&
         std::equal(start.items().begin(), start.items().end(),
                    list.items().begin());
}

void ValidatePodTerm(Field term) {
  term["labelSelector"].Selector();
  term["namespaceSelector"].Selector();
  for (const Value& name : term.value()["namespaces"].items()) {
    term["namespace"].Holding(name).Must(CheckDnsLabel);
  }
  ValidateLabelKeys(term);
  term["topologyKey"].Require("can not be empty");
  term["topologyKey"].Must(CheckQualifiedName);
}

}  // namespace

void ValidateNodeSelector(Field selector) {
  const Field terms = selector["nodeSelectorTerms"];
  terms.Require("must have at least one node selector term");
  for (const Field term : terms.items()) ValidateNodeTerm(term, true);
}

void ValidateAffinity(Field affinity) {
  if (affinity.empty()) return;
  const Field nodes = affinity["nodeAffinity"];
  if (nodes[kRequired]) ValidateNodeSelector(nodes[kRequired]);
  for (const Field term : nodes[kPreferred].items()) {
    ValidateWeight(term["weight"]);
    ValidateNodeTerm(term["preference"], false);
  }
  for (const Field pods :
       {affinity["podAffinity"], affinity["podAntiAffinity"]}) {
    for (const Field term : pods[kRequired].items()) ValidatePodTerm(term);
    for (const Field term : pods[kPreferred].items()) {
      ValidateWeight(term["weight"]);
      ValidatePodTerm(term["podAffinityTerm"]);
    }
  }
}

void ValidateNodeAffinityUpdate(Field node_affinity) {
  const Field terms = node_affinity[kRequired]["nodeSelectorTerms"];
  if (terms.old().empty()) return;
  if (terms.size() != terms.old().size()) {
    return terms.Invalid(
        "no additions/deletions to non-empty NodeSelectorTerms list are "
        "allowed");
  }
  for (const Field term : terms.items()) {
    const Value& now = term.value();
    const Value& old = term.old();
    // An empty term matches no node, so anything added to it would widen it.
    if (old.empty()
            ? now.empty()
            : BeginsWith(now["matchExpressions"], old["matchExpressions"]) &&
                  BeginsWith(now["matchFields"], old["matchFields"])) {
      continue;
    }
    term.Invalid("only additions are allowed (no mutations or deletions)");
  }
}

void ValidateTaintEffect(Field effect) {
  effect.RequireOneOf({"NoSchedule", "PreferNoSchedule", "NoExecute"});
}

void ValidateTolerations(Field tolerations) {
  for (const Field toleration : tolerations.items()) {
    const Field op = toleration["operator"];
    const Field effect = toleration["effect"];
    toleration["key"].Check(CheckQualifiedName);
    if (!toleration["key"] && op != "Exists") {
      op.Invalid(
          "operator must be Exists when `key` is empty, which means \"match "
          "all values and all keys\"");
    }
    if (toleration["tolerationSeconds"] && effect != "NoExecute") {
      effect.Invalid(
          "effect must be 'NoExecute' when `tolerationSeconds` is set");
    }
    const Field value = op.Holding(toleration.value()["value"]);
    if (!op || op == "Equal") {
      value.Check(CheckLabelValue);
    } else if ((op == "Lt" || op == "Gt") && op.release().Since(35)) {
      op.NotSupported({"Equal", "Exists", "Lt", "Gt"});
    } else if (op != "Exists") {
      op.NotSupported({"Equal", "Exists"});
    } else if (value) {
      value.Invalid("value must be empty when `operator` is 'Exists'");
    }
    if (effect) ValidateTaintEffect(effect);
  }
}

void ValidateTopologySpread(Field constraints) {
  std::map<std::pair<absl::string_view, absl::string_view>, int> to_come;
  for (const Value& item : constraints.value().items()) {
    ++to_come[{item["topologyKey"].as_string(),
               item["whenUnsatisfiable"].as_string()}];
  }
  for (const Field constraint : constraints.items()) {
    const Field key = constraint["topologyKey"];
    const Field action = constraint["whenUnsatisfiable"];
    if (constraint["maxSkew"].number() <= 0) {
      constraint["maxSkew"].Invalid("must be greater than zero");
    }
    key.Require("can not be empty");
    action.OneOf({"DoNotSchedule", "ScheduleAnyway"});
    if (--to_come[{key.text(), action.text()}] > 0) {
      constraint["{topologyKey, whenUnsatisfiable}"].Duplicate(
          absl::StrCat("{", key.text(), ", ", action.text(), "}"));
    }
    if (const Field domains = constraint["minDomains"]) {
      if (domains.number() <= 0) domains.Invalid("must be greater than zero");
      if (action != "DoNotSchedule") {
        domains.Invalid(absl::StrCat(
            "can only use minDomains if whenUnsatisfiable=DoNotSchedule, not ",
            action.text()));
      }
    }
    constraint["nodeAffinityPolicy"].OneOf({"Honor", "Ignore"});
    constraint["nodeTaintsPolicy"].OneOf({"Honor", "Ignore"});
    ValidateLabelKeys(constraint);
    constraint["labelSelector"].Selector();
  }
}

}  // namespace reckon
