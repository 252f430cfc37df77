#include "engine/admission/webhook_match.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/str_split.h"
#include "engine/catalog.h"
#include "engine/crd/conversion.h"
#include "model/meta/selector.h"
#include "model/object.h"

namespace reckon {
namespace {

bool Covers(const Value& list, absl::string_view name) {
  return std::any_of(
      list.items().begin(), list.items().end(), [&](const Value& item) {
        return item.as_string() == "*" || item.as_string() == name;
      });
}

// "*" is every resource and no subresource; "pods/*" takes in pods themselves.
bool CoversResource(const Value& patterns, absl::string_view resource,
                    absl::string_view subresource) {
  for (const Value& pattern : patterns.items()) {
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(pattern.as_string(), absl::MaxSplits('/', 1));
    if ((parts.first == "*" || parts.first == resource) &&
        (parts.second == "*" || parts.second == subresource)) {
      return true;
    }
  }
  return false;
}

bool RuleMatches(const Value& rule, const Kind& kind,
                 const Admission& admission) {
  return rule["scope"].as_string() !=
             (kind.namespaced ? "Cluster" : "Namespaced") &&
         Covers(rule["operations"], OperationName(admission.operation)) &&
         Covers(rule["apiGroups"], kind.group) &&
         Covers(rule["apiVersions"], kind.version) &&
         CoversResource(rule["resources"], kind.plural,
                        admission.subresource) &&
         (rule["resourceNames"].empty() ||
          rule["resourceNames"].Contains(admission.name));
}

// `criteria` holds the rules in `list`, and the matchPolicy.
const Kind* MatchRules(const Value& criteria, absl::string_view list,
                       const Admission& admission) {
  for (const Value& rule : criteria[list].items()) {
    if (RuleMatches(rule, admission.kind, admission)) return &admission.kind;
  }
  if (criteria["matchPolicy"].as_string() == "Exact") return nullptr;
  for (const Value& rule : criteria[list].items()) {
    // Versions of one resource have the same plural.
    if (!CoversResource(rule["resources"], admission.kind.plural,
                        admission.subresource)) {
      continue;
    }
    for (const auto& other : admission.context.catalog.kinds()) {
      if (other->storage == admission.kind.storage &&
          (admission.subresource.empty() ||
           other->FindSubresource(admission.subresource) != nullptr) &&
          RuleMatches(rule, *other, admission)) {
        return other.get();
      }
    }
  }
  return nullptr;
}

// Whether any of the objects that are not null has the labels.
ApiStatusOr<bool> Selects(const Value& selector,
                          absl::Span<const Value> objects) {
  if (selector.empty()) return true;
  const absl::StatusOr<LabelSelector> parsed =
      LabelSelector::FromValue(selector);
  if (!parsed.ok()) return ApiStatus::Internal(parsed.status().message());
  return std::any_of(objects.begin(), objects.end(), [&](const Value& object) {
    return !object.is_null() && parsed->Matches(LabelsOf(object));
  });
}

ApiStatusOr<bool> SelectsNamespace(const Value& selector,
                                   const Admission& admission) {
  const bool is_namespace = admission.kind.storage == "namespaces";
  if (selector.empty() || (!admission.kind.namespaced && !is_namespace)) {
    return true;
  }
  if (is_namespace && admission.subresource.empty() &&
      !admission.object.is_null()) {
    return Selects(selector, {admission.object});
  }
  const absl::string_view name = is_namespace ? admission.name : admission.ns;
  const Value& ns =
      admission.context.state.Get({"namespaces", "", std::string(name)});
  if (ns.is_null()) return ApiStatus::NotFound({"", "namespaces", name});
  return Selects(selector, {ns});
}

// `kind` if both of the selectors in `criteria` agree; else null.
ApiStatusOr<const Kind*> IfSelected(const Kind* kind, const Value& criteria,
                                    const Admission& admission) {
  const Kind* const none = nullptr;
  if (kind == nullptr) return none;
  RECKON_ASSIGN_OR_RETURN(
      bool selected,
      Selects(criteria["objectSelector"], {admission.object, admission.old}));
  if (!selected) return none;
  RECKON_ASSIGN_OR_RETURN(
      selected, SelectsNamespace(criteria["namespaceSelector"], admission));
  return selected ? kind : none;
}

}  // namespace

ApiStatusOr<const Kind*> MatchWebhook(const Value& webhook,
                                      const Admission& admission) {
  return IfSelected(MatchRules(webhook, "rules", admission), webhook,
                    admission);
}

ApiStatusOr<const Kind*> MatchResources(const Value& criteria,
                                        const Admission& admission) {
  const Kind* kind = criteria["resourceRules"].empty()
                         ? &admission.kind
                         : MatchRules(criteria, "resourceRules", admission);
  if (MatchRules(criteria, "excludeResourceRules", admission) != nullptr)
    kind = nullptr;
  return IfSelected(kind, criteria, admission);
}

ApiStatusOr<WebhookView> ViewIn(const Kind& kind, const Admission& admission) {
  WebhookView view{admission, kind};
  RECKON_ASSIGN_OR_RETURN(
      view.object, ConvertForAdmission(admission.object, admission.kind, kind,
                                       admission.context));
  RECKON_ASSIGN_OR_RETURN(
      view.old, ConvertForAdmission(admission.old, admission.kind, kind,
                                    admission.context));
  return view;
}

ApiStatusOr<Value> ConvertForAdmission(const Value& object, const Kind& from,
                                       const Kind& to, Context& context) {
  if (&from == &to || !IsOfKind(object, from)) return object;
  // Not by way of storage, whose schema would prune it.
  ApiStatusOr<Value> converted =
      from.is_custom() ? ConvertCustomObject(object, to.api_version,
                                             from.definition, context)
                       : from.rules->ToStored(from, object, context);
  if (converted.ok() && !from.is_custom()) {
    converted = to.Serve(*converted, context);
  }
  if (converted.ok()) return converted;
  return ApiStatus::Internal(converted.status().message());
}

bool IsOfKind(const Value& object, const Kind& kind) {
  return object["apiVersion"].as_string() == kind.api_version &&
         object["kind"].as_string() == kind.kind;
}

}  // namespace reckon
