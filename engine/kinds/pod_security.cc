// The checks of security contexts.

#include <limits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/go_form.h"
#include "engine/kinds/pod_spec.h"

namespace reckon {
namespace {

void ValidateId(Field id) {
  id.Between(0, std::numeric_limits<int32_t>::max());
}

void ValidateSeccomp(Field profile) {
  if (!profile) return;
  const Field type = profile["type"];
  const Field file = profile["localhostProfile"];
  if (type.Require("type is required when seccompProfile is set")) {
    type.OneOf({"Localhost", "RuntimeDefault", "Unconfined"});
  }
  if (type != "Localhost") {
    if (file) {
      file.errors().push_back(
          {FieldError::Type::kInvalid, file.path().text(),
           GoStruct(profile.value(), profile.schema()),
           "can only be set when seccomp type is Localhost"});
    }
  } else if (!file) {
    file.Required("must be set when seccomp type is Localhost");
  } else {
    ValidateDescendingPath(file);
  }
}

void ValidateAppArmor(Field profile) {
  if (!profile) return;
  const Field type = profile["type"];
  const Field file = profile["localhostProfile"];
  if (type == "Localhost") {
    file.Require("must be set when AppArmor type is Localhost");
  } else if (type == "RuntimeDefault" || type == "Unconfined") {
    if (file) file.Invalid("can only be set when AppArmor type is Localhost");
  } else if (type.Require("type is required when appArmorProfile is set")) {
    type.NotSupported({"Localhost", "RuntimeDefault", "Unconfined"});
  }
}

void ValidateWindowsOptions(Field options) {
  if (!options) return;
  options["gmsaCredentialSpecName"].Check(CheckDnsSubdomain);
  for (const Field text :
       {options["gmsaCredentialSpec"], options["runAsUserName"]}) {
    if (text && text.empty()) {
      text.Invalid(absl::StrCat(text.key(), " cannot be an empty string"));
    }
  }
}

void ValidateSysctls(Field sysctls) {
  TextSet names;
  for (const Field sysctl : sysctls.items()) {
    const Field name = sysctl["name"];
    if (!name.Require()) continue;
    if (CheckDnsSubdomain(
            absl::StrReplaceAll(name.text(), {{"_", "-"}, {"/", "."}}))
            .empty()) {
      name.Unique(names);
    } else {
      name.Invalid(
          "must have at most 253 characters and match regex "
          R"(^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[\./])*[a-z0-9])"
          R"(([-_a-z0-9]*[a-z0-9])?$)");
    }
  }
}

}  // namespace

void ValidateContainerSecurity(Field context, const Value& pod_spec) {
  if (context.empty()) return;
  const Field privileged = context["privileged"];
  if (privileged.flag() &&
      !context.mutation().context.settings.allow_privileged) {
    privileged.Forbidden("disallowed by cluster policy");
  }
  ValidateId(context["runAsUser"]);
  ValidateId(context["runAsGroup"]);
  const Field proc_mount = context["procMount"];
  proc_mount.OneOf({"Default", "Unmasked"});
  if (proc_mount == "Unmasked" && pod_spec["hostUsers"].as_bool(true)) {
    proc_mount.Invalid("`hostUsers` must be false to use `Unmasked`");
  }
  ValidateSeccomp(context["seccompProfile"]);
  if (!context["allowPrivilegeEscalation"].value().as_bool(true)) {
    if (privileged.flag()) {
      context.Invalid(
          "cannot set `allowPrivilegeEscalation` to false and `privileged` to "
          "true");
    }
    if (context["capabilities"]["add"].value().Contains("CAP_SYS_ADMIN")) {
      context.Invalid(
          "cannot set `allowPrivilegeEscalation` to false and "
          "`capabilities.Add` CAP_SYS_ADMIN");
    }
  }
  ValidateWindowsOptions(context["windowsOptions"]);
  ValidateAppArmor(context["appArmorProfile"]);
}

void ValidatePodSecurity(Field spec) {
  const Field context = spec["securityContext"];
  ValidateId(context["fsGroup"]);
  ValidateId(context["runAsUser"]);
  ValidateId(context["runAsGroup"]);
  for (const Field group : context["supplementalGroups"].items()) {
    ValidateId(group);
  }
  if (spec["shareProcessNamespace"].flag() && spec["hostPID"].flag()) {
    context["shareProcessNamespace"].Invalid(
        true, "ShareProcessNamespace and HostPID cannot both be enabled");
  }
  if (context.empty()) return;
  ValidateSysctls(context["sysctls"]);
  context["fsGroupChangePolicy"].OneOf({"Always", "OnRootMismatch"});
  ValidateSeccomp(context["seccompProfile"]);
  ValidateWindowsOptions(context["windowsOptions"]);
  ValidateAppArmor(context["appArmorProfile"]);
  context["supplementalGroupsPolicy"].OneOf({"Merge", "Strict"});
  context["seLinuxChangePolicy"].OneOf({"Recursive"});
}

}  // namespace reckon
