// The checks of volumes, their sources and the specs of claims.

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/in_tree_volumes.h"
#include "engine/kinds/pod_spec.h"
#include "model/meta/quantity.h"
#include "model/object.h"

namespace reckon {
namespace {

// In the order that decides which of two is the one too many.
constexpr absl::string_view kSources[] = {"emptyDir",
                                          "hostPath",
                                          "gitRepo",
                                          "gcePersistentDisk",
                                          "awsElasticBlockStore",
                                          "secret",
                                          "nfs",
                                          "iscsi",
                                          "glusterfs",
                                          "flocker",
                                          "persistentVolumeClaim",
                                          "rbd",
                                          "cinder",
                                          "cephfs",
                                          "quobyte",
                                          "downwardAPI",
                                          "fc",
                                          "flexVolume",
                                          "configMap",
                                          "azureFile",
                                          "vsphereVolume",
                                          "photonPersistentDisk",
                                          "portworxVolume",
                                          "azureDisk",
                                          "storageos",
                                          "projected",
                                          "scaleIO",
                                          "csi",
                                          "ephemeral",
                                          "image"};

// The members that a source needs, where that is its first check.
constexpr absl::string_view kNeeded[][2] = {
    {"awsElasticBlockStore", "volumeID"},
    {"azureDisk", "diskName"},
    {"azureDisk", "diskURI"},
    {"azureFile", "secretName"},
    {"azureFile", "shareName"},
    {"cephfs", "monitors"},
    {"cinder", "volumeID"},
    {"configMap", "name"},

    {"ephemeral", "volumeClaimTemplate"},
    {"flexVolume", "driver"},
    {"gcePersistentDisk", "pdName"},
    {"gitRepo", "repository"},
    {"glusterfs", "endpoints"},
    {"glusterfs", "path"},
    {"hostPath", "path"},
    {"image", "reference"},
    {"iscsi", "targetPortal"},
    {"iscsi", "iqn"},
    {"local", "path"},
    {"nfs", "server"},
    {"nfs", "path"},
    {"persistentVolumeClaim", "claimName"},
    {"photonPersistentDisk", "pdID"},
    {"portworxVolume", "volumeID"},
    {"rbd", "monitors"},
    {"rbd", "image"},
    {"secret", "secretName"},
    {"vsphereVolume", "volumePath"},
};

void ValidateMode(Field mode) {
  if (mode.number() < 0 || mode.number() > 0777) {
    mode.Invalid("must be a number between 0 and 0777 (octal), both inclusive");
  }
}

void ValidateFilePath(Field path) {
  path.Require();
  ValidateDescendingPath(path);
  if (absl::StartsWith(path.text(), "..") &&
      !absl::StartsWith(path.text(), "../")) {
    path.Invalid("must not start with '..'");
  }
}

void ValidateKeyItems(Field source) {
  for (const Field item : source["items"].items()) {
    item["key"].Require();
    ValidateFilePath(item["path"]);
    ValidateMode(item["mode"]);
    ValidateUserId(item["user"]);
  }
}

void ValidateDownwardItems(Field source) {
  for (const Value& item : source.value()["items"].items()) {
    // The API reports these without their index.
    const Field file = source.Holding(item);
    ValidateFilePath(file["path"]);
    if (file["fieldRef"]) {
      ValidateFieldRef(file["fieldRef"], true);
      if (file["resourceFieldRef"]) {
        file.Invalid("resource",
                     "fieldRef and resourceFieldRef can not be specified "
                     "simultaneously");
      }
    } else if (file["resourceFieldRef"]) {
      ValidateResourceFieldRef(file["resourceFieldRef"], true);
    } else {
      file.Required("one of fieldRef and resourceFieldRef is required");
    }
    ValidateMode(file["mode"]);
    ValidateUserId(file["user"]);
  }
}

void ValidateBundleProjection(Field bundle) {
  const Field name = bundle["name"];
  const Field signer = bundle["signerName"];
  if (name && signer) {
    bundle.Invalid("only one of name and signerName may be used");
  } else if (name) {
    name.Require("must be a valid object name");
    for (const std::string& complaint :
         CheckDnsSubdomain(name.text().substr(name.text().rfind(':') + 1)))
      name.Invalid("not a valid clustertrustbundlename: " + complaint);
    if (bundle["labelSelector"])
      bundle["labelSelector"].Invalid(
          "labelSelector must be unset if name is specified");
  } else if (signer) {
    signer.Require("must be a valid signer name");
    ValidateSigner(signer);
    bundle["labelSelector"].Selector();
  } else {
    bundle.Required("either name or signerName must be specified");
  }
}

void ValidateCertificateProjection(Field certificate) {
  constexpr absl::string_view kKeyTypes[] = {
      "RSA3072", "RSA4096", "ECDSAP256", "ECDSAP384", "ECDSAP521", "ED25519"};
  const Field signer = certificate["signerName"];
  ValidateSigner(signer);
  ValidateSignerAnnotations(certificate["userAnnotations"]);
  if (!IsOneOf(certificate["keyType"].text(), kKeyTypes))
    certificate["keyType"].NotSupported(kKeyTypes);
  const int64_t longest = LongestCertificateSeconds(signer.text());
  const Field seconds = certificate["maxExpirationSeconds"];
  if (seconds && (seconds.number() < 3600 || seconds.number() > longest)) {
    seconds.Invalid(absl::StrCat(
        "if provided, maxExpirationSeconds must be ",
        seconds.number() < 3600 ? ">= 3600" : absl::StrCat("<= ", longest)));
  }
}

void ValidateProjections(Field projected) {
  TextSet paths;
  for (const Field projection : projected["sources"].items()) {
    for (absl::string_view type : {"secret", "configMap", "downwardAPI"}) {
      const Field source = projection[type];
      if (!source) continue;
      if (type == "downwardAPI") {
        ValidateDownwardItems(source);
      } else {
        source["name"].Require();
        ValidateKeyItems(source);
      }
      for (const Value& item : source.value()["items"].items()) {
        if (item["path"].empty() ||
            paths.insert(item["path"].as_string()).second) {
          continue;
        }
        projected.Invalid(
            type == "downwardAPI" ? item["path"] : Value(source["name"].text()),
            "conflicting duplicate paths");
      }
    }
    if (const Field token = projection["serviceAccountToken"]) {
      if (token["expirationSeconds"].number() < 600) {
        token["expirationSeconds"].Invalid(
            "may not specify a duration less than 10 minutes");
      }
      ValidateFilePath(projected["path"].Holding(token.value()["path"]));
    }
    const auto add_file = [&](Field path) {
      ValidateFilePath(path);
      if (!paths.insert(path.text()).second)
        projected.Invalid(path.text(), "conflicting duplicate paths");
    };
    if (const Field bundle = projection["clusterTrustBundle"]) {
      ValidateBundleProjection(bundle);
      add_file(bundle["path"]);
    }
    if (const Field certificate = projection["podCertificate"]) {
      ValidateCertificateProjection(certificate);
      bool has_file = false;
      for (absl::string_view name :
           {"credentialBundlePath", "keyPath", "certificateChainPath"}) {
        if (certificate[name].empty()) continue;
        add_file(certificate[name]);
        has_file = true;
      }
      if (!has_file)
        certificate.Required(
            "specify at least one of credentialBundlePath, keyPath, and "
            "certificateChainPath");
    }
    if (projection.size() > 1) {
      projection.Forbidden(
          "may not specify more than 1 volume type per source");
    }
  }
}

void ValidateDataSource(Field source) {
  if (!source) return;
  source["name"].Require();
  source["kind"].Require();
  if (source["apiGroup"].empty() && source["kind"] != "PersistentVolumeClaim") {
    source.Invalid(source["kind"].text(),
                   "must be 'PersistentVolumeClaim' when referencing the "
                   "default apiGroup");
  }
  if (!source["namespace"].empty()) source["namespace"].Must(CheckDnsLabel);
  if (!source["apiGroup"].empty()) source["apiGroup"].Must(CheckDnsSubdomain);
}

}  // namespace

void ValidateDriverName(Field driver) {
  if (!driver.Require() && driver.release().Since(35)) return;
  driver.MaxBytes(63);
  driver.Must([](absl::string_view name) {
    return CheckDnsSubdomain(absl::AsciiStrToLower(name));
  });
}

void ValidateVolumeSource(Field source) {
  const absl::string_view type = source.key();
  for (const auto& [needer, member] : kNeeded) {
    if (needer == type) source[member].Require();
  }
  ValidateMode(source["defaultMode"]);
  ValidateUserId(source["defaultUser"]);
  ValidateInTreeSource(source);
  if (type == "emptyDir") {
    if (Quantity::Of(source["sizeLimit"].value()).sign() < 0) {
      source["sizeLimit"].Forbidden(
          "SizeLimit field must be a valid resource quantity");
    }
    if (source["mode"].number() < 0 || source["mode"].number() > 01777)
      source["mode"].Invalid(
          "must be a number between 0 and 01777 (octal), both inclusive");
  } else if (type == "image") {
    source["pullPolicy"].RequireOneOf({"Always", "IfNotPresent", "Never"});
  } else if (type == "hostPath" || type == "local") {
    if (source["path"].empty()) return;
    ValidateNoBacksteps(source["path"]);
    source["type"].OneOf({"", "BlockDevice", "CharDevice", "Directory",
                          "DirectoryOrCreate", "File", "FileOrCreate",
                          "Socket"});
  } else if (type == "nfs") {
    if (!absl::StartsWith(source["path"].text(), "/")) {
      source["path"].Invalid("must be an absolute path");
    }
  } else if (type == "secret" || type == "configMap") {
    ValidateKeyItems(source);
  } else if (type == "downwardAPI") {
    ValidateDownwardItems(source);
  } else if (type == "projected") {
    ValidateProjections(source);
  } else if (type == "csi") {
    ValidateDriverName(source["driver"]);
    if (const Field secret = source["nodePublishSecretRef"];
        secret && !source["volumeHandle"] && secret["name"].Require()) {
      source["name"].Holding(secret["name"].value()).Must(CheckDnsSubdomain);
    }
  } else if (const Field claim = source["volumeClaimTemplate"]) {
    claim["metadata"]["annotations"].Annotations();
    claim["metadata"]["labels"].Labels();
    for (const Field entry : claim["metadata"].entries()) {
      if (entry.key() == "labels" || entry.key() == "annotations") continue;
      claim["metadata"][entry.key()].Forbidden("cannot be set");
    }
    ValidateClaimSpec(claim["spec"]);
  }
}

VolumeIndex ValidateVolumes(Field volumes, const Value& claim_templates) {
  VolumeIndex index;
  for (const Value& claim : claim_templates.items()) {
    // The API checks each as a volume that comes before the template's own.
    const Field volume = volumes.Item(index.size());
    if (NameOf(claim).empty()) {
      volume["persistentVolumeClaim"]["claimName"].Required();
    }
    volume["name"].Holding(claim["metadata"]["name"]).Require(CheckDnsLabel);
    index[NameOf(claim)] = &claim;
  }
  const VolumeIndex claims = index;
  size_t position = claims.size();
  for (const Value& own : volumes.value().items()) {
    if (claims.contains(own["name"].as_string())) continue;
    const Field volume = volumes.Item(position++).Holding(own);
    const Field name = volume["name"];
    const size_t errors_before = volumes.errors().size();
    bool found = false;
    for (absl::string_view type : kSources) {
      if (!volume.value().Has(type)) continue;
      if (std::exchange(found, true)) {
        volume[type].Forbidden("may not specify more than 1 volume type");
      } else {
        ValidateVolumeSource(volume[type]);
      }
    }
    if (!found) volume.Required("must specify a volume type");
    name.Require(CheckDnsLabel);
    if (index.contains(name.text())) name.Duplicate();
    if (volumes.errors().size() == errors_before) {
      index[own["name"].as_string()] = &own;
    }
  }
  return index;
}

void ValidateAccessModes(Field modes) {
  bool single_pod = false, other = false;
  constexpr absl::string_view kModes[] = {"ReadOnlyMany", "ReadWriteMany",
                                          "ReadWriteOnce", "ReadWriteOncePod"};
  for (const Value& mode : modes.value().items()) {
    modes.Holding(mode).OneOf(kModes);
    if (!IsOneOf(mode.as_string(), kModes)) continue;
    (mode.as_string() == "ReadWriteOncePod" ? single_pod : other) = true;
  }
  if (single_pod && other) {
    modes.Forbidden("may not use ReadWriteOncePod with other access modes");
  }
}

void ValidateClaimSpec(Field spec) {
  spec["accessModes"].Require("at least 1 access mode is required");
  spec["selector"].Selector();
  ValidateAccessModes(spec["accessModes"]);
  const Field storage = spec["resources"].Key("storage").Holding(
      spec.value()["resources"]["requests"]["storage"]);
  if (storage.Require() && Quantity::Of(storage.value()).sign() <= 0) {
    storage.Invalid("must be greater than zero");
  }
  const Field storage_class = spec["storageClassName"];
  if (!storage_class.empty()) storage_class.Must(CheckDnsSubdomain);
  spec["volumeMode"].OneOf({"Block", "Filesystem"});
  const Field source = spec["dataSource"];
  const Field reference = spec["dataSourceRef"];
  ValidateDataSource(source);
  ValidateDataSource(reference);
  if (source && reference && source.value() != reference.value()) {
    spec.Invalid(Value::Object(), "must match dataSourceRef");
  }
  const Field attributes = spec["volumeAttributesClassName"];
  if (!attributes.empty()) attributes.Must(CheckDnsSubdomain);
}

}  // namespace reckon
