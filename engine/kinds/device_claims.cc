// ResourceClaims and their templates.

#include <re2/re2.h>

#include <set>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/kinds/addresses.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/device_checks.h"
#include "engine/kinds/go_form.h"
#include "engine/kinds/pod_spec.h"
#include "engine/kinds/rules.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

// "request" and "request/subrequest".
using RequestNames = std::set<std::string, std::less<>>;

RequestNames RequestNamesOf(const Value& claim_spec) {
  RequestNames names;
  for (const Value& request : claim_spec["devices"]["requests"].items()) {
    const absl::string_view name = request["name"].as_string();
    names.emplace(name);
    for (const Value& choice : request["firstAvailable"].items())
      names.insert(absl::StrCat(name, "/", choice["name"].as_string()));
  }
  return names;
}

void ValidateRequestReference(Field name, const RequestNames& known) {
  const std::vector<absl::string_view> parts = absl::StrSplit(name.text(), '/');
  for (absl::string_view part : parts) {
    if (parts.size() > 2) break;
    for (const std::string& complaint : CheckDnsLabel(part))
      name.Invalid(part, complaint);
  }
  if (known.contains(name.text())) return;
  name.Invalid(
      "must be the name of a request in the claim or the name of a request and "
      "a subrequest separated by '/'");
}

void ValidateRequestReferences(Field names, const RequestNames& known) {
  names.MaxItems(32);
  TextSet seen;
  for (const Field name : names.items()) {
    ValidateRequestReference(name, known);
    name.Unique(seen);
  }
}

// Of `exactly`, or of one of `firstAvailable`.
void ValidateWantedDevices(Field wanted) {
  wanted["deviceClassName"].Require(CheckDnsSubdomain);
  ValidateDeviceSelectors(wanted["selectors"]);
  const Field mode = wanted["allocationMode"];
  const Field count = wanted["count"];
  mode.OneOf({"All", "ExactCount"});
  if (mode == "All" && count)
    count.Invalid("must not be specified when allocationMode is 'All'");
  if (mode == "ExactCount" && count.number() <= 0)
    count.Invalid("must be greater than zero");
  for (const Field toleration : wanted["tolerations"].items()) {
    toleration["key"].Check(CheckQualifiedName);
    toleration["operator"].OneOf({"Equal", "Exists"});
    if (toleration["operator"] == "Exists" && toleration["value"])
      toleration["value"].Invalid("must be empty for operator `Exists`");
    if (toleration["operator"] == "Equal")
      toleration["value"].Check(CheckLabelValue);
    ValidateDeviceEffect(toleration["effect"]);
  }
}

void ValidateRequest(Field request) {
  constexpr char kRule[] =
      "exactly one of `exactly` or `firstAvailable` is required";
  request["name"].Must(CheckDnsLabel);
  const Field exactly = request["exactly"];
  const Field choices = request["firstAvailable"];
  if (exactly && choices) {
    return request.Invalid(
        nullptr, absl::StrCat(kRule, ", but multiple fields are set"));
  }
  if (exactly) return ValidateWantedDevices(exactly);
  if (!choices) return request.Required(kRule);
  choices.MaxItems(8);
  if (choices.size() > 8 && choices.release().Since(35)) return;
  TextSet names;
  for (const Field choice : choices.items()) {
    choice["name"].Must(CheckDnsLabel);
    ValidateWantedDevices(choice);
    ValidateUniqueItem(choice, "name", names);
  }
}

void ValidateConstraint(Field constraint, const RequestNames& known) {
  ValidateRequestReferences(constraint["requests"], known);
  const Field match = constraint["matchAttribute"];
  const Field name = match || !constraint["distinctAttribute"]
                         ? match
                         : constraint["distinctAttribute"];
  if (!name && name.release().Has("DRAConsumableCapacity"))
    return constraint.Required(
        R"(exactly one of "matchAttribute" or "distinctAttribute" is required, but multiple fields are set)");
  if (!name) return name.Required();
  ValidateAttributeName(name, name.text());
  if ((!name.empty() || name.release().Since(35)) &&
      !absl::StrContains(name.text(), '/'))
    name.Invalid(name.release().Since(35)
                     ? "a fully qualified name must be a domain and a name "
                       "separated by a slash"
                     : "must include a domain");
}

void ValidateDeviceClaim(Field spec) {
  const Field devices = spec["devices"];
  for (absl::string_view list : {"requests", "constraints", "config"})
    devices[list].MaxItems(32);
  TextSet names;
  for (const Field request : devices["requests"].items()) {
    ValidateRequest(request);
    ValidateUniqueItem(request, "name", names);
  }
  const RequestNames known = RequestNamesOf(spec.value());
  for (const Field constraint : devices["constraints"].items())
    ValidateConstraint(constraint, known);
  for (const Field entry : devices["config"].items()) {
    ValidateRequestReferences(entry["requests"], known);
    ValidateOpaqueConfiguration(entry);
  }
}

// `place` is a list, and `asking` holds its items. Only the first is reported.
void ValidateAdminAccess(Field place, const Value& asking) {
  const Mutation& mutation = place.mutation();
  const Value& ns = mutation.context.state.Get(
      {"namespaces", "", std::string(NamespaceOf(mutation.object))});
  if (LabelsOf(ns)["resource.kubernetes.io/admin-access"] == "true") return;
  for (size_t i = 0; i < asking.size(); ++i) {
    const Value& item = asking.item(i);
    if (!item["adminAccess"].as_bool(item["exactly"]["adminAccess"].as_bool()))
      continue;
    return place.Item(i)["adminAccess"].Forbidden(
        "admin access to devices requires the "
        "`resource.kubernetes.io/admin-access: true` label on the containing "
        "namespace");
  }
}

void ValidateClaim(Field claim) {
  const Field spec = claim["spec"];
  if (claim.updating()) {
    spec.Immutable();
    if (claim.release().Since(35)) return;
  } else {
    const Field requests = spec["devices"]["requests"];
    ValidateAdminAccess(requests, requests.value());
  }
  ValidateDeviceClaim(spec);
}

void ValidateTemplate(Field object) {
  const Field spec = object["spec"];
  if (object.updating()) {
    spec.Immutable();
  } else {
    ValidateAdminAccess(spec["devices"]["requests"],
                        spec.value()["spec"]["devices"]["requests"]);
  }
  spec["metadata"]["annotations"].Annotations();
  spec["metadata"]["labels"].Labels();
  for (const Member& member : spec["metadata"].value().members()) {
    if (!IsOneOf(member.key(), {"annotations", "labels"}))
      spec["metadata"][member.key()].Forbid("cannot be set");
  }
  ValidateDeviceClaim(spec["spec"]);
}

void ValidateDeviceId(Field device) {
  ValidateDeviceDriver(device["driver"]);
  ValidatePoolName(device["pool"]);
  device["device"].Must(CheckDnsLabel);
  static const LazyRE2 kUuid = {"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"};
  if (const Field share = device["shareID"];
      share && !RE2::FullMatch(std::string(share.text()), *kUuid))
    share.Invalid("must be a lowercase UUID in 8-4-4-4-12 format");
}

void ValidateAllocation(Field allocation, const RequestNames& known) {
  const Field results = allocation["devices"]["results"];
  ValidateAdminAccess(results, results.value());
  results.MaxItems(32);
  for (const Field result : results.items()) {
    ValidateRequestReference(result["request"], known);
    ValidateDeviceId(result);
    ValidateBindingConditions(result);
  }
  const Field config = allocation["devices"]["config"];
  config.MaxItems(64);
  for (const Field entry : config.items()) {
    entry["source"].RequireOneOf({"FromClaim", "FromClass"});
    ValidateRequestReferences(entry["requests"], known);
    ValidateOpaqueConfiguration(entry);
  }
  if (allocation["nodeSelector"])
    ValidateNodeSelector(allocation["nodeSelector"]);
}

void ValidateNetworkData(Field data) {
  data["interfaceName"].MaxBytes(256);
  data["hardwareAddress"].MaxBytes(128);
  data["ips"].MaxItems(16);
  TextSet seen;
  for (const Field ip : data["ips"].items()) {
    if (const std::optional<IpRange> range = IpRange::Parse(ip.text());
        !range) {
      ip.Invalid(
          "must be a valid address in CIDR form, (e.g. 10.9.8.7/24 or "
          "2001:db8::1/64)");
    } else if (const std::string proper =
                   absl::StrCat(range->address.ToString(), "/", range->prefix);
               ip != proper) {
      ip.Invalid(
          absl::StrCat("must be in canonical form (", Quoted(proper), ")"));
    }
    ip.Unique(seen);
  }
}

std::string IdOf(const Value& device) {
  return absl::StrCat(
      device["driver"].as_string(), " ", device["pool"].as_string(), " ",
      device["device"].as_string(), " ", device["shareID"].as_string());
}

std::set<std::string> AllocatedIn(const Value& status) {
  std::set<std::string> ids;
  for (const Value& result : status["allocation"]["devices"]["results"].items())
    ids.insert(IdOf(result));
  return ids;
}

void ValidateDeviceStatuses(Field status) {
  const bool is_older = !status.release().Since(35);
  const std::set<std::string> allocated = AllocatedIn(status.value());
  std::set<std::string> seen;
  for (const Field device : status["devices"].items()) {
    ValidateDeviceId(device);
    const std::string id = IdOf(device.value());
    const auto part = [&](absl::string_view name) {
      return is_older ? "{}" : ToJson(device[name].text());
    };
    const std::string shown =
        absl::StrCat(R"({"Driver":)", part("driver"), R"(,"Pool":)",
                     part("pool"), R"(,"Device":)", part("device"),
                     R"(,"ShareID":)", part("shareID"), "}");
    if (!allocated.contains(id)) {
      device.errors().push_back({FieldError::Type::kInvalid,
                                 device.path().text(), shown,
                                 "must be an allocated device in the claim"});
    }
    device["conditions"].MaxItems(8);
    ValidateConditions(device["conditions"]);
    ValidateDriverData(device["data"]);
    ValidateNetworkData(device["networkData"]);
    if (seen.insert(id).second) continue;
    device.errors().push_back(
        {FieldError::Type::kDuplicate,
         (is_older ? device["deviceID"] : device).path().text(),
         status.release().Since(36) ? GoJsonOf(device.value(), device.schema())
                                    : shown});
  }
}

void ValidateClaimStatus(Field claim) {
  const Field status = claim["status"];
  const Field users = status["reservedFor"];
  users.MaxItems(256);
  TextSet uids;
  bool gains_user = false;
  for (const Field user : users.items()) {
    for (absl::string_view part : {"resource", "name", "uid"})
      user[part].Require();
    ValidateUniqueItem(user, "uid", uids);
    gains_user |= !users.old().Contains(user.value());
  }
  ValidateDeviceStatuses(status);
  const Field allocation = status["allocation"];
  if (!allocation) {
    users.Forbid("may not be specified when `allocated` is not set");
  } else if (gains_user && IsDeleting(claim.value())) {
    users.Forbidden(
        "new entries may not be added while `deallocationRequested` or "
        "`deletionTimestamp` are set");
  }
  if (!allocation) return;
  if (!allocation.old().is_null()) return allocation.Immutable();
  ValidateAllocation(allocation, RequestNamesOf(claim.value()["spec"]));
}

// A device's status goes with its allocation.
ApiStatus PrepareClaim(Mutation& mutation) {
  if (mutation.subresource.empty()) return {};
  KeepOldMetadata(mutation);
  if (!mutation.kind.release.Since(35) &&
      !mutation.kind.release.Has("DRADeviceBindingConditions"))
    mutation.object = mutation.object.WithoutPath(
        {"status", "allocation", "allocationTimestamp"});
  const Value& status = mutation.object["status"];
  const std::set<std::string> before = AllocatedIn(mutation.old["status"]);
  const std::set<std::string> after = AllocatedIn(status);
  std::vector<Value> kept;
  for (const Value& device : status["devices"].items()) {
    if (!before.contains(IdOf(device)) || after.contains(IdOf(device)))
      kept.push_back(device);
  }
  if (kept.size() == status["devices"].size()) return {};
  mutation.object = mutation.object.WithPathOrWithout(
      {"status", "devices"},
      kept.empty() ? Value() : Value::Array(std::move(kept)));
  return {};
}

}  // namespace

void AddDeviceClaims(RuleBook& book) {
  KindRules::Traits claim = {.delete_returns_object = true};
  if (book.release.Since(35))
    claim.ignored_subresource_fields.emplace_back("metadata");
  book.push_back({.kind = "ResourceClaim",
                  .traits = claim,
                  .prepare = PrepareClaim,
                  .validate = ValidateClaim,
                  .validate_subresource = ValidateClaimStatus});
  book.push_back({.kind = "ResourceClaimTemplate",
                  .traits = {.delete_returns_object = true},
                  .validate = ValidateTemplate});
}

}  // namespace reckon
