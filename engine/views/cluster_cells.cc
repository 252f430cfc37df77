#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "engine/views/cells.h"
#include "model/object.h"

namespace reckon::cells {
namespace {

// The first of two spellings that is set.
const Value& Either(const Value& object, absl::string_view field,
                    absl::string_view other) {
  return object[field].is_null() || object[field] == "" ? object[other]
                                                        : object[field];
}

std::string Amount(const Value& quantity) {
  return quantity.is_null() ? "0" : TextOf(quantity);
}

std::string QuotaUsage(const Value& status, bool limits) {
  std::vector<std::string> usage;
  for (const Member& hard : status["hard"].members()) {
    if (absl::StartsWith(hard.key(), "limits.") != limits) continue;
    usage.push_back(absl::StrCat(hard.key(), ": ",
                                 Amount(status["used"][hard.key()]), "/",
                                 Amount(hard.value)));
  }
  return absl::StrJoin(usage, ", ");
}

Value AddressOfType(const Value& addresses, absl::string_view type) {
  for (const Value& address : addresses.items()) {
    if (address["type"].as_string() == type) return Text(address["address"]);
  }
  return "<none>";
}

std::string SubjectsOfKind(const Value& subjects, absl::string_view kind) {
  std::vector<std::string> names;
  for (const Value& subject : subjects.items()) {
    if (subject["kind"].as_string() != kind) continue;
    names.push_back(TextOf(kind == "ServiceAccount" ? NamespaceAndName(subject)
                                                    : subject["name"]));
  }
  return absl::StrJoin(names, ", ");
}

}  // namespace

Value ConfigMapSize(const Value& config_map) {
  return config_map["data"].size() + config_map["binaryData"].size();
}

Value QuotaRequests(const Value& status) { return QuotaUsage(status, false); }
Value QuotaLimits(const Value& status) { return QuotaUsage(status, true); }

Value NodeStatus(const Value& node) {
  const char* readiness = ConditionHolds(node, "Ready") ? "Ready" : "NotReady";
  return absl::StrCat(
      ConditionOf(node, "Ready").is_null() ? "Unknown" : readiness,
      node["spec"]["unschedulable"].as_bool() ? ",SchedulingDisabled" : "");
}

Value NodeRoles(const Value& labels) {
  std::set<absl::string_view> roles = {
      labels["kubernetes.io/role"].as_string()};
  for (const Member& label : labels.members()) {
    absl::string_view role = label.key();
    if (absl::ConsumePrefix(&role, "node-role.kubernetes.io/")) {
      roles.insert(role);
    }
  }
  roles.erase("");
  return absl::StrJoin(roles, ",");
}

Value NodeInternalIp(const Value& addresses) {
  return AddressOfType(addresses, "InternalIP");
}

Value NodeExternalIp(const Value& addresses) {
  return AddressOfType(addresses, "ExternalIP");
}

// Events come in the core group's spelling or in that of events.k8s.io.

Value EventFirstSeen(const Value& event, absl::Time now) {
  const Value& first =
      Either(event, "firstTimestamp", "deprecatedFirstTimestamp");
  return Age(first.is_null() ? event["eventTime"] : first, now);
}

Value EventLastSeen(const Value& event, absl::Time now) {
  if (event.Has("series")) return Age(event["series"]["lastObservedTime"], now);
  const Value& last = Either(event, "lastTimestamp", "deprecatedLastTimestamp");
  return last.is_null() ? EventFirstSeen(event, now) : Age(last, now);
}

Value EventObject(const Value& event) {
  const Value& object = Either(event, "involvedObject", "regarding");
  return absl::StrCat(absl::AsciiStrToLower(object["kind"].as_string()),
                      object.Has("name") ? "/" : "", TextOf(object["name"]));
}

Value EventSubobject(const Value& event) {
  return Text(Either(event, "involvedObject", "regarding")["fieldPath"]);
}

Value EventSource(const Value& event) {
  const Value& source = Either(event, "source", "deprecatedSource");
  const Value& component =
      source.Has("component")
          ? source["component"]
          : Either(event, "reportingComponent", "reportingController");
  const Value& instance =
      source.Has("host") ? source["host"] : event["reportingInstance"];
  return absl::StrCat(component.as_string(), instance.empty() ? "" : ", ",
                      instance.as_string());
}

Value EventMessage(const Value& event) {
  return absl::StripAsciiWhitespace(
      Either(event, "message", "note").as_string());
}

Value EventCount(const Value& event) {
  if (event.Has("series")) return Integer(event["series"]["count"]);
  return Either(event, "count", "deprecatedCount").as_int(1);
}

Value AccessModes(const Value& modes) {
  constexpr std::pair<const char*, const char*> kAbbreviations[] = {
      {"ReadWriteOnce", "RWO"},
      {"ReadOnlyMany", "ROX"},
      {"ReadWriteMany", "RWX"},
      {"ReadWriteOncePod", "RWOP"}};
  std::vector<absl::string_view> shown;
  for (const auto& [mode, abbreviation] : kAbbreviations) {
    if (modes.Contains(mode)) shown.emplace_back(abbreviation);
  }
  return absl::StrJoin(shown, ",");
}

Value VolumePhase(const Value& volume_or_claim) {
  return IsDeleting(volume_or_claim) ? "Terminating"
                                     : Text(volume_or_claim["status"]["phase"]);
}

Value VolumeClass(const Value& volume_or_claim) {
  const Value* annotated = AnnotationsOf(volume_or_claim)
                               .Find("volume.beta.kubernetes.io/storage-class");
  return Text(annotated != nullptr
                  ? *annotated
                  : volume_or_claim["spec"]["storageClassName"]);
}

Value ClaimCapacity(const Value& claim) {
  if (!claim["spec"].Has("volumeName")) return "";
  return Amount(claim["status"]["capacity"]["storage"]);
}

Value ClaimAccessModes(const Value& claim) {
  if (!claim["spec"].Has("volumeName")) return "";
  return AccessModes(claim["status"]["accessModes"]);
}

Value NodeKernel(const Value& node) {
  const Value& info = node["status"]["nodeInfo"];
  const std::string kernel = info["kernelVersion"].empty()
                                 ? "<unknown>"
                                 : TextOf(info["kernelVersion"]);
  return info["architecture"].empty()
             ? kernel
             : absl::StrCat(kernel, " (", TextOf(info["architecture"]), ")");
}

Value MigratedResource(const Value& resource) {
  return absl::StrCat(TextOf(resource["resource"]),
                      resource["group"].empty() ? "" : ".",
                      TextOf(resource["group"]));
}

Value MigrationState(const Value& migration) {
  Value state = "Unknown";
  for (const Value& condition : migration["status"]["conditions"].items()) {
    const Value& type = condition["type"];
    if (condition["status"] == "True" &&
        (type == "Running" || type == "Failed" || type == "Succeeded"))
      state = type;
  }
  return state;
}

Value StorageClassName(const Value& storage_class) {
  const Value& notes = AnnotationsOf(storage_class);
  const bool is_default =
      notes["storageclass.kubernetes.io/is-default-class"] == "true" ||
      notes["storageclass.beta.kubernetes.io/is-default-class"] == "true";
  return absl::StrCat(NameOf(storage_class), is_default ? " (default)" : "");
}

Value Audiences(const Value& token_requests) {
  if (token_requests.empty()) return "<unset>";
  return absl::StrJoin(Pluck(token_requests, "audience"), ",");
}

Value Users(const Value& subjects) { return SubjectsOfKind(subjects, "User"); }
Value Groups(const Value& subjects) {
  return SubjectsOfKind(subjects, "Group");
}
Value ServiceAccounts(const Value& subjects) {
  return SubjectsOfKind(subjects, "ServiceAccount");
}

Value SigningRequestState(const Value& request) {
  const char* undenied =
      ConditionHolds(request, "Approved") ? "Approved" : "Pending";
  return absl::StrCat(ConditionHolds(request, "Denied") ? "Denied" : undenied,
                      ConditionHolds(request, "Failed") ? ",Failed" : "",
                      request["status"].Has("certificate") ? ",Issued" : "");
}

Value PolicyParamKind(const Value& param_kind) {
  if (param_kind.is_null()) return "<unset>";
  return absl::StrCat(param_kind["apiVersion"].as_string(), "/",
                      param_kind["kind"].as_string());
}

Value BindingParamRef(const Value& param_ref) {
  if (param_ref.is_null()) return "<unset>";
  if (!param_ref.Has("name")) return Selector(param_ref["selector"]);
  return NamespaceAndName(param_ref.Has("namespace")
                              ? param_ref
                              : param_ref.With("namespace", "*"));
}

Value ApiServiceAvailable(const Value& api_service) {
  const Value& condition = ConditionOf(api_service, "Available");
  if (condition["status"] == "True" || !condition.Has("reason")) {
    return Text(condition["status"]);
  }
  return absl::StrCat(condition["status"].as_string(), " (",
                      condition["reason"].as_string(), ")");
}

Value FlowSchemaDangling(const Value& flow_schema) {
  return Text(ConditionOf(flow_schema, "Dangling")["status"]);
}

}  // namespace reckon::cells
