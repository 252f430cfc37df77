// The kinds of storage.k8s.io.

#include <set>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/pod_spec.h"
#include "engine/kinds/rules.h"
#include "model/json.h"

namespace reckon {
namespace {

void ValidateParameters(Field parameters) {
  if (parameters.value().Has(""))
    parameters.Invalid("", "field can not be empty.");
}

void ForbidUpdates(Field object, Choices names) {
  for (absl::string_view name : names) {
    if (!object[name].changed()) continue;
    object[name].Forbidden(
        absl::StrCat("updates to ", name, " are forbidden."));
  }
}

void ValidateStorageClass(Field object) {
  const Value provisioner = absl::AsciiStrToLower(object["provisioner"].text());
  object["provisioner"].Holding(provisioner).Require(CheckQualifiedName);
  ValidateParameters(object["parameters"]);
  if (!object["reclaimPolicy"].empty())
    object["reclaimPolicy"].OneOf({"Delete", "Retain"});
  object["volumeBindingMode"].OneOf({"Immediate", "WaitForFirstConsumer"});
  std::set<std::string> terms = {"{}"};
  for (const Field term : object["allowedTopologies"].items()) {
    if (!terms.insert(ToJson(term.value())).second)
      term["matchLabelExpressions"].Duplicate("");
    TextSet keys;
    for (const Field expression : term["matchLabelExpressions"].items()) {
      expression["values"].Require();
      TextSet values;
      for (const Field value : expression["values"].items())
        value.Unique(values);
      expression["key"].Must(CheckQualifiedName);
      expression["key"].Unique(keys);
    }
  }
  constexpr absl::string_view kFixed[] = {"parameters", "provisioner",
                                          "reclaimPolicy"};
  if (object.release().Since(35)) {
    for (absl::string_view name : kFixed) object[name].Immutable();
  } else {
    ForbidUpdates(object, kFixed);
  }
  object["volumeBindingMode"].Immutable();
}

void ValidateAttributesClass(Field object) {
  object["driverName"].Require(CheckQualifiedNameInAnyCase);
  object["parameters"].Require("must contain at least one key/value pair");
  ValidateParameters(object["parameters"]);
  ForbidUpdates(object, {"driverName", "parameters"});
}

void ValidateAttachment(Field object) {
  const Field spec = object["spec"];
  const Field source = spec["source"];
  spec["attacher"].Require();
  if (source.empty()) {
    source.Required(
        "must specify exactly one of inlineVolumeSpec and "
        "persistentVolumeName");
  } else if (source.size() > 1) {
    source.Forbidden(
        "must specify exactly one of inlineVolumeSpec and "
        "persistentVolumeName");
  } else if (const Field volume = source["persistentVolumeName"]) {
    volume.Require("must specify non empty persistentVolumeName");
  }
  spec["nodeName"].Must(CheckDnsSubdomain);
  if (!object.updating()) {
    ValidateDriverName(spec["attacher"]);
    source["persistentVolumeName"].Check(CheckDnsSubdomain);
  }
  spec.Immutable();
}

void ValidateDriver(Field object) {
  const Field spec = object["spec"];
  spec["fsGroupPolicy"].OneOf({"File", "None", "ReadWriteOnceWithFSType"});
  if (const Field period = spec["nodeAllocatableUpdatePeriodSeconds"];
      period && period.number() < 10)
    period.Invalid("must be greater than or equal to 10 seconds");
  TextSet audiences;
  for (const Field request : spec["tokenRequests"].items()) {
    request["audience"].Unique(audiences);
    if (const Field seconds = request["expirationSeconds"];
        seconds && seconds.number() < 600) {
      seconds.Invalid("may not specify a duration less than 10 minutes");
    }
  }
  if (const Field in_secrets = spec["serviceAccountTokenInSecrets"];
      in_secrets && !spec["tokenRequests"])
    in_secrets.Invalid(
        "serviceAccountTokenInSecrets is set but no tokenRequests are "
        "specified");
  if (const Field requests = spec["tokenRequests"];
      requests && !spec["serviceAccountTokenInSecrets"] &&
      (!spec.updating() || requests.changed()) &&
      spec.release().Has("CSIServiceAccountTokenSecrets")) {
    spec.WarnPlainly(
        "spec.serviceAccountTokenInSecrets is unset; if supported by this CSI "
        "driver, set to true to prevent possible logging of tokens in volume "
        "attributes");
  }
  const Field modes = spec["volumeLifecycleModes"];
  for (const Value& mode : modes.value().items()) {
    modes.Holding(mode).OneOf({"Persistent", "Ephemeral"});
  }
  if (spec["attachRequired"].changed()) {
    spec["attachedRequired"].Invalid(spec["attachRequired"].value(),
                                     "field is immutable");
  }
  modes.Immutable();
}

void ValidateDriversOfNode(Field object) {
  TextSet names;
  for (const Field driver : object["spec"]["drivers"].items()) {
    ValidateDriverName(driver["name"]);
    driver["nodeID"].Require();
    driver["allocatable"]["count"].NonNegative();
    driver["name"].Unique(names);
    TextSet keys;
    for (const Value& key : driver.value()["topologyKeys"].items()) {
      driver.Holding(key).Unique(keys);
      driver.Holding(key).Require();
      driver.Holding(key).Must(CheckQualifiedName);
    }
  }
}

void ValidateCapacity(Field object) {
  object["nodeTopology"].Selector();
  object["storageClassName"].Must(CheckDnsSubdomain);
  object["capacity"].NonNegative();
  object["nodeTopology"].Immutable();
  object["storageClassName"].Immutable();
}

}  // namespace

void AddStorage(RuleBook& book) {
  const KindRules::Traits returned = {.delete_returns_object = true};
  const KindRules::Traits versioned = {.unconditional_update = false,
                                       .delete_returns_object = true};
  KindRules::Traits attachment = versioned;
  attachment.ignored_subresource_fields = {"metadata", "spec"};
  book.push_back({.kind = "StorageClass",
                  .traits = returned,
                  .validate = ValidateStorageClass});
  book.push_back({.kind = "VolumeAttributesClass",
                  .traits = returned,
                  .validate = ValidateAttributesClass});
  book.push_back({.kind = "VolumeAttachment",
                  .traits = attachment,
                  .prepare = KeepOldMetadataOnSubresource,
                  .validate = ValidateAttachment});
  book.push_back({.kind = "CSIDriver",
                  .traits = versioned,
                  .generation = "spec",
                  .first_generation = 0,
                  .validate = ValidateDriver});
  book.push_back({.kind = "CSINode",
                  .traits = versioned,
                  .validate = ValidateDriversOfNode});
  book.push_back({.kind = "CSIStorageCapacity",
                  .traits = {.unconditional_update = false},
                  .validate = ValidateCapacity});
}

}  // namespace reckon
