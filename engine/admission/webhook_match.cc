#include "engine/admission/webhook_match.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/catalog.h"
#include "model/cel/expression.h"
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
         CoversResource(rule["resources"], kind.plural, admission.subresource);
}

const Kind* MatchRules(const Value& webhook, const Admission& admission) {
  for (const Value& rule : webhook["rules"].items()) {
    if (RuleMatches(rule, admission.kind, admission)) return &admission.kind;
  }
  if (webhook["matchPolicy"].as_string() == "Exact") return nullptr;
  for (const Value& rule : webhook["rules"].items()) {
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

absl::StatusOr<cel::Expression> CompiledCondition(const std::string& text) {
  constexpr size_t kRemembered = 1024;
  static std::mutex mutex;
  static auto& compiled =
      *new std::map<std::string, absl::StatusOr<cel::Expression>>;
  const std::lock_guard lock(mutex);
  if (const auto found = compiled.find(text); found != compiled.end()) {
    return found->second;
  }
  if (compiled.size() == kRemembered) compiled.clear();
  return compiled[text] =
             cel::Expression::Compile(text, {"object", "oldObject", "request"});
}

}  // namespace

ApiStatusOr<const Kind*> MatchWebhook(const Value& webhook,
                                      const Admission& admission) {
  const Kind* const none = nullptr;
  const Kind* kind = MatchRules(webhook, admission);
  if (kind == nullptr) return none;
  RECKON_ASSIGN_OR_RETURN(
      bool selected,
      Selects(webhook["objectSelector"], {admission.object, admission.old}));
  if (!selected) return none;
  RECKON_ASSIGN_OR_RETURN(
      selected, SelectsNamespace(webhook["namespaceSelector"], admission));
  return selected ? kind : none;
}

ApiStatusOr<bool> MeetsConditions(const Value& webhook,
                                  const WebhookView& view) {
  if (webhook["matchConditions"].empty()) return true;
  const Value variables[] = {view.object, view.old, DescribeRequest(view)};
  std::vector<std::string> failures;
  for (const Value& condition : webhook["matchConditions"].items()) {
    const std::string text = condition["expression"].copy_string();
    const absl::StatusOr<cel::Expression> expression = CompiledCondition(text);
    const absl::StatusOr<bool> holds =
        expression.ok() ? expression->Test(variables) : expression.status();
    if (holds.ok() && !*holds) return false;
    if (holds.ok()) continue;
    failures.push_back(
        absl::StrCat("expression '", text,
                     "' resulted in error: ", holds.status().message()));
  }
  if (failures.empty()) return true;
  const Admission& admission = view.admission;
  const bool ignored = IgnoresFailures(webhook);
  const std::string message = JoinMessages(failures);
  admission.context.webhook_effects.push_back(
      {.name = webhook["name"].copy_string(),
       .message = message,
       .refused = !ignored});
  if (ignored) return false;
  return ApiStatus::Forbidden(admission.kind.AsResource(admission.name),
                              message);
}

}  // namespace reckon
