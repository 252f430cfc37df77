// The plugin ResourceQuota. It goes by a quota's status alone, which a
// controller fills in.

#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/admission/plugin_names.h"
#include "engine/admission/plugins.h"
#include "engine/kinds/field.h"
#include "model/meta/quantity.h"
#include "model/object.h"
#include "model/quota/amounts.h"
#include "model/quota/usage.h"

namespace reckon {
namespace {

using Names = std::vector<absl::string_view>;

// Whether the write can make an object use more.
bool IsCharged(const Admission& admission) {
  const absl::string_view resource = admission.kind.storage;
  const absl::string_view part = admission.subresource;
  if (admission.old.is_null()) return part.empty() && resource != "events";
  if (resource == "pods") {
    // A deadline moves a Pod into the scope Terminating.
    return part == "resize" ||
           admission.object["spec"].Has("activeDeadlineSeconds") !=
               admission.old["spec"].Has("activeDeadlineSeconds");
  }
  return resource == "persistentvolumeclaims" ||
         (resource == "services" && part.empty());
}

// Under a quota on CPU or memory, each container must say what it needs.
std::string MissingAmounts(const Names& limited, const Value& pod_spec) {
  if (pod_spec["resources"].Has("requests") ||
      pod_spec["resources"].Has("limits")) {
    return "";
  }
  std::vector<std::string> complaints;
  for (absl::string_view name : limited) {
    if (!IsOneOf(name, {"cpu", "memory", "requests.cpu", "requests.memory",
                        "limits.cpu", "limits.memory"})) {
      continue;
    }
    std::set<absl::string_view> lacking;
    for (absl::string_view list : {"containers", "initContainers"}) {
      for (const Value& container : pod_spec[list].items()) {
        if (!QuotaUsageOfResources(container["resources"]).Has(name))
          lacking.insert(container["name"].as_string());
      }
    }
    if (!lacking.empty()) {
      complaints.push_back(
          absl::StrCat(name, " for: ", absl::StrJoin(lacking, ",")));
    }
  }
  return absl::StrJoin(complaints, "; ");
}

// "cpu=1,pods=2".
std::string Listed(const Names& names, const Value& amounts) {
  return absl::StrJoin(
      names, ",", [&](std::string* out, absl::string_view name) {
        absl::StrAppend(out, name, "=", amounts[name].as_string());
      });
}

// What the write adds to the entries that are `limited`.
Value Increase(const Value& quota, const Names& limited,
               const Admission& admission) {
  const absl::string_view resource = admission.kind.storage;
  const Value after = QuotaUsageOf(resource, admission.object);
  const Value before = !admission.old.is_null() &&
                               IsInQuotaScopes(quota, resource, admission.old)
                           ? QuotaUsageOf(resource, admission.old)
                           : Value();
  Value increase;
  for (absl::string_view name : limited) {
    const Quantity more =
        Quantity::Of(after[name]) - Quantity::Of(before[name]);
    if (more.sign() > 0) increase = increase.With(name, more.ToString());
  }
  return increase;
}

// Null if the write leaves the quota as it is.
ApiStatusOr<Value> Charge(const Value& quota, const Admission& admission) {
  const absl::string_view resource = admission.kind.storage;
  const Value& hard = quota["status"]["hard"];
  const Value& used = quota["status"]["used"];
  Names limited;
  bool is_known = true;
  for (const Member& entry : hard.members()) {
    if (ResourceCountedBy(entry.key()) != resource) continue;
    limited.push_back(entry.key());
    is_known &= used.Has(entry.key());
  }
  if (limited.empty() || !IsInQuotaScopes(quota, resource, admission.object))
    return Value();
  if (const std::string missing =
          resource == "pods" ? MissingAmounts(limited, admission.object["spec"])
                             : "";
      !missing.empty()) {
    return Refuse(admission, absl::StrCat("failed quota: ", NameOf(quota),
                                          ": must specify ", missing));
  }
  if (!is_known) {
    return Refuse(admission,
                  absl::StrCat("status unknown for quota: ", NameOf(quota),
                               ", resources: ", absl::StrJoin(limited, ",")));
  }
  const Value increase = Increase(quota, limited, admission);
  if (increase.empty()) return Value();
  const Value total = SumOfAmounts(used, increase);
  Names exceeded;
  for (const Member& entry : increase.members()) {
    if (Quantity::Of(total[entry.key()]) > Quantity::Of(hard[entry.key()]))
      exceeded.push_back(entry.key());
  }
  // A status tells of what has happened already.
  if (exceeded.empty() || admission.subresource == "status")
    return quota.WithPath({"status", "used"}, total);
  return Refuse(admission,
                absl::StrCat("exceeded quota: ", NameOf(quota),
                             ", requested: ", Listed(exceeded, increase),
                             ", used: ", Listed(exceeded, used),
                             ", limited: ", Listed(exceeded, hard)));
}

}  // namespace

ApiStatusOr<std::vector<Value>> ChargeQuotas(const Admission& admission) {
  std::vector<Value> charged;
  if (admission.ns.empty() || !IsCharged(admission) ||
      !IsOn(admission, kQuotaPlugin)) {
    return charged;
  }
  ApiStatus refusal;
  admission.context.state.ForEach(
      "resourcequotas", admission.ns, [&](const Value& quota) {
        if (!refusal.ok()) return;
        const ApiStatusOr<Value> next = Charge(quota, admission);
        refusal = next.status();
        if (next.ok() && !next->is_null()) charged.push_back(*next);
      });
  if (!refusal.ok()) return refusal;
  return charged;
}

}  // namespace reckon
