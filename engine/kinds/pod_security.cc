// The checks of security contexts.

#include <algorithm>
#include <limits>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/go_form.h"
#include "engine/kinds/pod_spec.h"

namespace reckon {
namespace {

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

// "USER" or "DOMAIN\USER".
void ValidateWindowsUser(Field name) {
  const auto refuse = [&](absl::string_view why) {
    name.Invalid(absl::StrCat("runAsUserName", why));
  };
  const absl::string_view text = name.text();
  if (std::any_of(text.begin(), text.end(), absl::ascii_iscntrl))
    return refuse(" cannot contain control characters");
  const std::vector<absl::string_view> parts = absl::StrSplit(text, '\\');
  if (parts.size() > 2)
    return refuse(" cannot contain more than one backslash");
  if (const absl::string_view domain = parts.front(); parts.size() == 2) {
    const bool is_netbios = !domain.empty() && domain.size() <= 15 &&
                            domain[0] != '.' &&
                            domain.find_first_of("/:*?\"<>|") == domain.npos;
    if (!is_netbios &&
        !CheckDnsSubdomain(absl::AsciiStrToLower(domain)).empty())
      refuse("'s Domain doesn't match the NetBios nor the DNS format");
  }
  constexpr absl::string_view kBanned = R"("/\:;|=,+*?<>@[])";
  const absl::string_view user = parts.back();
  if (user.empty()) return refuse("'s User cannot be empty");
  if (user.size() > 104)
    refuse("'s User length must not be longer than 104 characters");
  if (user.find_first_not_of(". ") == user.npos)
    refuse("'s User cannot contain only periods or spaces");
  if (user.find_first_of(kBanned) != user.npos) {
    refuse(absl::StrCat("'s User cannot contain the following characters: ",
                        kBanned));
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
  if (!options["runAsUserName"].empty())
    ValidateWindowsUser(options["runAsUserName"]);
}

// The field by which a Pod would share the sysctl with its host, if any.
absl::string_view HostFieldOf(absl::string_view sysctl) {
  const std::string name = absl::StrReplaceAll(sysctl, {{"/", "."}});
  if (absl::StartsWith(name, "net.")) return "hostNetwork";
  return absl::StartsWith(name, "fs.mqueue.") ||
                 IsOneOf(name,
                         {"kernel.sem", "kernel.shm", "kernel.shmall",
                          "kernel.shmmax", "kernel.shmmni",
                          "kernel.shm_rmid_forced", "kernel.msg",
                          "kernel.msgmax", "kernel.msgmnb", "kernel.msgmni"})
             ? "hostIPC"
             : "";
}

void ValidateSysctls(Field sysctls, const Value& pod_spec) {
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
    if (const absl::string_view shared = HostFieldOf(name.text());
        pod_spec[shared].as_bool()) {
      name.Invalid(
          absl::StrCat("may not be specified when '", shared, "' is true"));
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
  ValidateUserId(context["runAsUser"]);
  ValidateUserId(context["runAsGroup"]);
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
  ValidateUserId(context["fsGroup"]);
  ValidateUserId(context["runAsUser"]);
  ValidateUserId(context["runAsGroup"]);
  for (const Field group : context["supplementalGroups"].items()) {
    ValidateUserId(group);
  }
  if (spec["shareProcessNamespace"].flag() && spec["hostPID"].flag()) {
    (spec.release().Since(35) ? spec : context)["shareProcessNamespace"]
        .Invalid(true,
                 "ShareProcessNamespace and HostPID cannot both be enabled");
  }
  if (context.empty()) return;
  ValidateSysctls(context["sysctls"], spec.value());
  context["fsGroupChangePolicy"].OneOf({"Always", "OnRootMismatch"});
  ValidateSeccomp(context["seccompProfile"]);
  ValidateWindowsOptions(context["windowsOptions"]);
  ValidateAppArmor(context["appArmorProfile"]);
  context["supplementalGroupsPolicy"].OneOf({"Merge", "Strict"});
  context["seLinuxChangePolicy"].OneOf({"Recursive"});
}

}  // namespace reckon
