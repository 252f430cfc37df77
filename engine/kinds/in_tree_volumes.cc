#include "engine/kinds/in_tree_volumes.h"

#include <re2/re2.h>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "engine/kinds/checks.h"

namespace reckon {
namespace {

// Only a PersistentVolume names the namespaces of what it refers to.
bool IsPersistent(Field source) {
  return source.mutation().kind.kind == "PersistentVolume";
}

void ValidateSecretReference(Field reference) {
  if (!reference) return;
  reference["name"].Require();
  if (IsPersistent(reference)) reference["namespace"].Require();
}

void ValidateIscsiName(Field name) {
  static const LazyRE2 kName = {
      R"(iqn\.\d{4}-\d\d\.[[:alnum:].-]+:[^,;*&$|\s]+|eui.[[:alnum:]]{16}|naa.[[:alnum:]]{32})"};
  if (RE2::FullMatch(name.value().copy_string(), *kName)) return;
  const bool has_type =
      IsOneOf(name.text().substr(0, 3), {"iqn", "eui", "naa"});
  name.Invalid(has_type || IsPersistent(name)
                   ? "must be valid format"
                   : "must be valid format starting with iqn, eui, or naa");
}

void ValidateIscsi(Field source) {
  if (!source["iqn"].empty()) ValidateIscsiName(source["iqn"]);
  source["lun"].Between(0, 255);
  if (!source["secretRef"] &&
      (source["chapAuthDiscovery"].flag() || source["chapAuthSession"].flag()))
    source["secretRef"].Required();
  if (source["secretRef"] && IsPersistent(source))
    source["secretRef"]["name"].Require();
  if (const Field name =
          source["initiatorname"].Holding(source.value()["initiatorName"]))
    ValidateIscsiName(name);
}

void ValidateFibreChannel(Field source) {
  const Field targets = source["targetWWNs"];
  if (!targets && !source["wwids"])
    targets.Required("must specify either targetWWNs or wwids, but not both");
  if (!targets) return;
  if (source["wwids"])
    targets.Invalid("targetWWNs and wwids can not be specified simultaneously");
  if (source["lun"].Require("lun is required if targetWWNs is specified"))
    source["lun"].Between(0, 255);
}

void ValidateAzureDisk(Field source) {
  source["cachingMode"].OneOf({"None", "ReadOnly", "ReadWrite"});
  source["kind"].OneOf({"Dedicated", "Managed", "Shared"});
  const Field uri = source["diskURI"];
  if (source["kind"] == "Managed") {
    if (!absl::StartsWith(uri.text(), "/subscriptions/"))
      uri.NotSupported(
          {"/subscriptions/{sub-id}/resourcegroups/{group-name}/providers/"
           "microsoft.compute/disks/{disk-id}"});
  } else if (!absl::StartsWith(uri.text(), "https://")) {
    uri.NotSupported(
        {"https://{account-name}.blob.core.windows.net/{container-name}/"
         "{disk-name}.vhd"});
  }
}

void ValidateFlocker(Field source) {
  if (source.empty())
    source.Required("one of datasetName and datasetUUID is required");
  if (source.size() > 1)
    source.Invalid(
        "resource",
        "datasetName and datasetUUID can not be specified simultaneously");
  if (absl::StrContains(source["datasetName"].text(), '/'))
    source["datasetName"].Invalid("must not contain '/'");
}

void ValidateQuobyte(Field source) {
  constexpr char kForm[] =
      "must be a host:port pair or multiple pairs separated by commas";
  if (const Field registry = source["registry"]; registry.Require(kForm)) {
    for (absl::string_view address : absl::StrSplit(registry.text(), ',')) {
      if (!absl::StrContains(address, ':')) registry.Invalid(kForm);
    }
  }
  source["volume"].Require();
}

}  // namespace

void ValidateInTreeSource(Field source) {
  const absl::string_view type = source.key();
  if (type == "awsElasticBlockStore" || type == "gcePersistentDisk") {
    source["partition"].Between(1, 255);
  } else if (type == "azureDisk") {
    ValidateAzureDisk(source);
  } else if (type == "azureFile") {
    if (source["secretNamespace"]) source["secretNamespace"].Require();
  } else if (type == "cinder") {
    ValidateSecretReference(source["secretRef"]);
  } else if (type == "fc") {
    ValidateFibreChannel(source);
  } else if (type == "flocker") {
    ValidateFlocker(source);
  } else if (type == "gitRepo") {
    ValidateDescendingPath(source["directory"]);
  } else if (const Field ns = source["endpointsNamespace"]) {
    ns.empty() ? ns.Invalid(
                     "if the endpointnamespace is set, it must be a valid "
                     "namespace name")
               : ns.Must(CheckDnsLabel);
  } else if (type == "iscsi") {
    ValidateIscsi(source);
  } else if (type == "quobyte") {
    ValidateQuobyte(source);
  } else if (type == "scaleIO") {
    for (absl::string_view name : {"gateway", "system", "volumeName"})
      source[name].Require();
  } else if (type == "storageos") {
    source["volumeName"].Require(CheckDnsLabel);
    source["volumeNamespace"].Check(CheckDnsLabel);
    ValidateSecretReference(source["secretRef"]);
  }
}

}  // namespace reckon
