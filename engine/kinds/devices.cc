// DeviceClasses, ResourceSlices and DeviceTaintRules.

#include <re2/re2.h>

#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/defaults.h"
#include "engine/kinds/device_capacity.h"
#include "engine/kinds/device_checks.h"
#include "engine/kinds/pod_spec.h"
#include "engine/kinds/rules.h"
#include "model/base/timestamp.h"
#include "model/json.h"
#include "model/quota/amounts.h"

namespace reckon {
namespace {

void ValidateDeviceClass(Field object) {
  const Field spec = object["spec"];
  ValidateDeviceSelectors(spec["selectors"]);
  spec["config"].MaxItems(32);
  for (const Field entry : spec["config"].items())
    ValidateOpaqueConfiguration(entry);
  if (const Field name = spec["extendedResourceName"];
      name && !IsExtendedResource(name.text()))
    name.Invalid("must be a valid extended resource name");
}

bool IsSemanticVersion(absl::string_view text) {
  constexpr char kNumber[] = R"((0|[1-9]\d*))";
  constexpr char kTag[] = R"((0|[1-9]\d*|\d*[A-Za-z-][\dA-Za-z-]*))";
  static const RE2* const pattern = new RE2(absl::StrCat(
      kNumber, R"(\.)", kNumber, R"(\.)", kNumber, "(-", kTag, R"((\.)", kTag,
      R"()*)?(\+[\dA-Za-z-]+(\.[\dA-Za-z-]+)*)?)"));
  return RE2::FullMatch({text.data(), text.size()}, *pattern);
}

void ValidateAttribute(Field attribute) {
  constexpr char kOneValue[] = "exactly one value must be specified";
  attribute["string"].MaxBytes(64);
  const Field version = attribute["version"];
  if (version && !IsSemanticVersion(version.text()))
    version.Invalid("must be a string compatible with semver.org spec 2.0.0");
  version.MaxBytes(64);
  if (attribute.release().Since(36) && attribute.size() != 1) {
    constexpr char kTypes[] =
        " one of: `int`, `bool`, `string`, `version`, `ints`, `bools`, "
        "`strings`, `versions`";
    if (attribute.empty())
      return attribute.Invalid("", absl::StrCat("must specify", kTypes));
    std::vector<absl::string_view> given = {"int",     "bool",    "string",
                                            "version", "ints",    "bools",
                                            "strings", "versions"};
    std::erase_if(given,
                  [&](absl::string_view type) { return !attribute[type]; });
    return attribute.Invalid(absl::StrCat("{", absl::StrJoin(given, ", "), "}"),
                             absl::StrCat("must specify exactly", kTypes));
  }
  const bool is_older = !attribute.release().Since(35);
  if (attribute.empty())
    is_older ? attribute.Required(kOneValue) : attribute.Invalid("", kOneValue);
  if (attribute.size() < 2) return;
  const Value& value = attribute.value();
  attribute.Invalid(kOneValue);
  attribute.errors().back().value = absl::StrCat(
      R"({"IntValue":)", ToJson(value["int"]), R"(,"BoolValue":)",
      ToJson(value["bool"]), R"(,"StringValue":)", ToJson(value["string"]),
      R"(,"VersionValue":)", ToJson(value["version"]),
      is_older
          ? "}"
          : R"(,"IntValues":null,"BoolValues":null,"StringValues":null,"VersionValues":null})");
}

// Of the fields that say where devices are, there must be one, as `rule` says.
void ValidateNodes(Field holder, absl::string_view rule,
                   absl::string_view if_several) {
  std::vector<std::string> given;
  for (absl::string_view key :
       {"nodeName", "nodeSelector", "allNodes", "perDeviceNodeSelection"}) {
    const Field field = holder[key];
    if (!field) continue;
    if (field.value() == false) {
      field.Invalid("must be either unset or set to true");
    } else if (field.value() == "") {
      field.Invalid(holder.key() == "spec"
                        ? "must be either unset or set to a non-empty string"
                        : "must not be empty");
    } else {
      given.push_back(absl::StrCat("`", key, "`"));
      if (key == "nodeName") field.Must(CheckDnsSubdomain);
      if (key == "nodeSelector") ValidateNodeSelector(field);
    }
  }
  if (given.empty()) holder.Required(rule);
  if (given.size() > 1)
    holder.Invalid(absl::StrCat("{", absl::StrJoin(given, ", "), "}"),
                   absl::StrCat(rule, if_several));
}

void ValidateDevice(Field device, bool has_own_nodes) {
  device["name"].Must(CheckDnsLabel);
  if (const size_t count =
          device["attributes"].size() + device["capacity"].size();
      count > 32)
    device.Invalid(
        count,
        "the total number of attributes and capacities must not exceed 32");
  const bool blames_map = device.release().Since(35);
  for (const Field attribute : device["attributes"].entries()) {
    ValidateAttributeName(blames_map ? device["attributes"] : attribute,
                          attribute.key());
    ValidateAttribute(attribute);
  }
  for (const Field capacity : device["capacity"].entries()) {
    ValidateAttributeName(blames_map ? device["capacity"] : capacity,
                          capacity.key());
    ValidateRequestPolicy(capacity, device["allowMultipleAllocations"].flag());
  }
  device["taints"].MaxItems(16);
  for (const Field taint : device["taints"].items()) ValidateDeviceTaint(taint);
  ValidateCounterSets(device["consumesCounters"], "counterSet", 2);
  if (has_own_nodes) {
    ValidateNodes(device,
                  "exactly one of `nodeName`, `nodeSelector`, or `allNodes` is "
                  "required when `perDeviceNodeSelection` is set to true in "
                  "the ResourceSlice spec",
                  "");
  } else if (device["nodeName"] || device["nodeSelector"] ||
             device["allNodes"]) {
    device.Invalid(
        nullptr,
        "`nodeName`, `nodeSelector` and `allNodes` can only be set if "
        "`perDeviceNodeSelection` is set to true in the ResourceSlice spec");
  }
  ValidateBindingConditions(device);
}

void ValidateSlice(Field slice) {
  const Field spec = slice["spec"];
  const Field pool = spec["pool"];
  ValidateDeviceDriver(spec["driver"]);
  ValidatePoolName(pool["name"]);
  if (pool["resourceSliceCount"].number() <= 0)
    pool["resourceSliceCount"].Invalid("must be greater than zero");
  if (pool["generation"].number() < 0)
    pool["generation"].Invalid("must be greater than or equal to zero");
  for (const Field fixed : {pool["name"], spec["driver"], spec["nodeName"]})
    fixed.Immutable();
  ValidateNodes(spec,
                "exactly one of `nodeName`, `nodeSelector`, `allNodes`, "
                "`perDeviceNodeSelection` is required",
                ", but multiple fields are set");
  if (const Field terms = spec["nodeSelector"]["nodeSelectorTerms"];
      spec["nodeSelector"] && terms.size() != 1)
    terms.Invalid("must have exactly one node selector term");
  const Field devices = spec["devices"];
  if (devices && spec["sharedCounters"])
    spec.Invalid("", "only one of `sharedCounters` or `devices` is allowed");
  devices.MaxItems(absl::c_any_of(devices.value().items(),
                                  [](const Value& device) {
                                    return device.Has("taints") ||
                                           device.Has("consumesCounters");
                                  })
                       ? 64
                       : 128);
  TextSet names;
  for (const Field device : devices.items()) {
    ValidateDevice(device, spec["perDeviceNodeSelection"].flag());
    ValidateUniqueItem(device, "name", names);
  }
  ValidateCounterSets(spec["sharedCounters"], "name", 8);
}

Value WithTimeAdded(const Value& taint, const Mutation& mutation) {
  return WithDefault(taint, "timeAdded", FormatTimestamp(mutation.context.now));
}

ApiStatus PrepareSlice(Mutation& mutation) {
  mutation.object = mutation.object.With(
      "spec", WithEachItem(mutation.object["spec"], "devices",
                           [&](const Value& device) {
                             return WithEachItem(
                                 device, "taints", [&](const Value& taint) {
                                   return WithTimeAdded(taint, mutation);
                                 });
                           }));
  return {};
}

// A taint with another effect counts as new.
ApiStatus PrepareTaintRule(Mutation& mutation) {
  Value taint = mutation.object["spec"]["taint"];
  const Value& old = mutation.old["spec"]["taint"];
  if (taint["effect"] != old["effect"] &&
      taint["timeAdded"] == old["timeAdded"])
    taint = taint.Without("timeAdded");
  mutation.object = mutation.object.WithPath({"spec", "taint"},
                                             WithTimeAdded(taint, mutation));
  return KeepOldMetadataOnSubresource(mutation);
}

void ValidateTaintRule(Field rule) {
  const Field selector = rule["spec"]["deviceSelector"];
  if (selector["driver"]) ValidateDeviceDriver(selector["driver"]);
  if (selector["pool"]) ValidatePoolName(selector["pool"]);
  selector["device"].Check(CheckDnsLabel);
  ValidateDeviceTaint(rule["spec"]["taint"]);
}

void ValidateTaintRuleStatus(Field rule) {
  ValidateConditions(rule["status"]["conditions"]);
  rule["status"]["conditions"].MaxItems(8);
}

}  // namespace

void AddDevices(RuleBook& book) {
  book.push_back({.kind = "DeviceClass",
                  .traits = {.delete_returns_object = true},
                  .generation = "spec",
                  .validate = ValidateDeviceClass});
  book.push_back({.kind = "ResourceSlice",
                  .traits = {.delete_returns_object = true},
                  .generation = "spec",
                  .selectable = book.release.Since(35)
                                    ? "spec.nodeName spec.driver spec.pool.name"
                                    : "spec.nodeName spec.driver",
                  .prepare = PrepareSlice,
                  .validate = ValidateSlice});
  book.push_back(
      {.kind = "DeviceTaintRule",
       .traits = {.unconditional_update = !book.release.Since(37),
                  .ignored_subresource_fields = {"metadata", "spec"}},
       .generation = "spec",
       .prepare = PrepareTaintRule,
       .validate = ValidateTaintRule,
       .validate_subresource = ValidateTaintRuleStatus});
}

}  // namespace reckon
