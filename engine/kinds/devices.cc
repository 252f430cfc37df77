// DeviceClasses and ResourceSlices.

#include <re2/re2.h>

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/device_checks.h"
#include "engine/kinds/pod_spec.h"
#include "engine/kinds/rules.h"
#include "model/json.h"

namespace reckon {
namespace {

void ValidateDeviceClass(Field object) {
  const Field spec = object["spec"];
  ValidateDeviceSelectors(spec["selectors"]);
  spec["config"].MaxItems(32);
  for (const Field entry : spec["config"].items())
    ValidateOpaqueConfiguration(entry);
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
  if (attribute.empty()) attribute.Required(kOneValue);
  if (attribute.size() < 2) return;
  const Value& value = attribute.value();
  attribute.Invalid(kOneValue);
  attribute.errors().back().value = absl::StrCat(
      R"({"IntValue":)", ToJson(value["int"]), R"(,"BoolValue":)",
      ToJson(value["bool"]), R"(,"StringValue":)", ToJson(value["string"]),
      R"(,"VersionValue":)", ToJson(value["version"]), "}");
}

void ValidateDevice(Field device) {
  device["name"].Must(CheckDnsLabel);
  for (const Field attribute : device["attributes"].entries()) {
    ValidateAttributeName(attribute, attribute.key());
    ValidateAttribute(attribute);
  }
  for (const Field capacity : device["capacity"].entries())
    ValidateAttributeName(capacity, capacity.key());
  if (const size_t count =
          device["attributes"].size() + device["capacity"].size();
      count > 32) {
    device.Invalid(count,
                   "the total number of attributes and capacities must not "
                   "exceed 32");
  }
}

void ValidateSliceNodes(Field spec) {
  std::vector<absl::string_view> given;
  if (const Field name = spec["nodeName"]; !name.empty()) {
    given.push_back("`nodeName`");
    name.Must(CheckDnsSubdomain);
  } else if (name) {
    name.Invalid("must be either unset or set to a non-empty string");
  }
  if (const Field selector = spec["nodeSelector"]) {
    given.push_back("`nodeSelector`");
    ValidateNodeSelector(selector);
    if (const Field terms = selector["nodeSelectorTerms"]; terms.size() != 1)
      terms.Invalid("must have exactly one node selector term");
  }
  if (const Field all = spec["allNodes"]; all.flag()) {
    given.push_back("`allNodes`");
  } else if (all) {
    all.Invalid("must be either unset or set to true");
  }
  constexpr char kRule[] =
      "exactly one of `nodeName`, `nodeSelector`, `allNodes`, "
      "`perDeviceNodeSelection` is required";
  if (given.empty()) spec.Required(kRule);
  if (given.size() > 1) {
    spec.Invalid(absl::StrCat("{", absl::StrJoin(given, ", "), "}"),
                 absl::StrCat(kRule, ", but multiple fields are set"));
  }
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
  ValidateSliceNodes(spec);
  spec["devices"].MaxItems(128);
  TextSet names;
  for (const Field device : spec["devices"].items()) {
    ValidateDevice(device);
    device["name"].Unique(names);
  }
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
                  .selectable = "spec.nodeName spec.driver",
                  .validate = ValidateSlice});
}

}  // namespace reckon
