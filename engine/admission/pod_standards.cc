#include "engine/admission/pod_standards.h"

#include <set>

#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/kinds/field.h"
#include "engine/kinds/profile_annotations.h"
#include "model/object.h"

namespace reckon {
namespace {

using Names = std::vector<std::string>;
using Found = std::set<std::string>;
using Test = absl::FunctionRef<bool(const Value&)>;

template <typename Texts>
std::string QuotedList(const Texts& texts) {
  return absl::StrCat("\"", absl::StrJoin(texts, "\", \""), "\"");
}

// `container "a"`, `containers "a", "b"`, or nothing.
std::string Counted(absl::string_view noun, const Names& names) {
  if (names.empty()) return "";
  return absl::StrCat(noun, names.size() > 1 ? "s " : " ", QuotedList(names));
}

bool IsSafeSysctl(absl::string_view name, int minor) {
  return IsOneOf(name,
                 {"kernel.shm_rmid_forced", "net.ipv4.ip_local_port_range",
                  "net.ipv4.tcp_syncookies", "net.ipv4.ping_group_range",
                  "net.ipv4.ip_unprivileged_port_start"}) ||
         (minor >= 27 && name == "net.ipv4.ip_local_reserved_ports") ||
         (minor >= 29 && IsOneOf(name, {"net.ipv4.tcp_keepalive_time",
                                        "net.ipv4.tcp_fin_timeout",
                                        "net.ipv4.tcp_keepalive_intvl",
                                        "net.ipv4.tcp_keepalive_probes"})) ||
         (minor >= 32 &&
          IsOneOf(name, {"net.ipv4.tcp_rmem", "net.ipv4.tcp_wmem"})) ||
         (minor >= 37 && IsOneOf(name, {"net.ipv4.tcp_slow_start_after_idle",
                                        "net.ipv4.tcp_notsent_lowat"}));
}

// One method for each check. A Test is asked about a security context.
class Inspection {
 public:
  Inspection(const Value& pod, int minor)
      : spec_(pod["spec"]), annotations_(AnnotationsOf(pod)), minor_(minor) {}

  std::vector<Violation> Run(bool restricted) && {
    const bool on_linux = minor_ < 25 || spec_["os"]["name"] != "windows";
    // Each of these takes the place of a baseline check.
    const bool drops_capabilities = restricted && minor_ >= 22;
    const bool needs_seccomp = restricted && minor_ >= 19;
    // Root in a user namespace is nobody on the host.
    const bool maps_users = minor_ >= 35 && !spec_["hostUsers"].as_bool(true);
    AppArmor();
    if (!drops_capabilities) Capabilities();
    HostNamespaces();
    if (!restricted) HostPaths();
    HostPorts();
    if (minor_ >= 34) ProbeHosts();
    Forbid(
        "privileged", "must not set securityContext.privileged=true",
        [](const Value& context) { return context["privileged"].as_bool(); });
    if (minor_ < 35 || !(restricted || maps_users)) ProcMount();
    SeLinux();
    if (minor_ < 19) {
      SeccompAnnotations();
    } else if (!needs_seccomp) {
      Seccomp(false);
    }
    Sysctls();
    Forbid("hostProcess",
           "must not set securityContext.windowsOptions.hostProcess=true",
           [](const Value& context) {
             return context["windowsOptions"]["hostProcess"].as_bool();
           });
    if (!restricted) return std::move(violations_);
    if (on_linux && minor_ >= 8) Escalation();
    if (on_linux && drops_capabilities) DroppedCapabilities();
    if (minor_ >= 35) ProcMount();
    VolumeTypes();
    if (!maps_users) NonRoot();
    if (minor_ >= 23 && !maps_users) {
      Forbid("runAsUser=0", "must not set runAsUser=0",
             [](const Value& context) { return context["runAsUser"] == 0; });
    }
    if (on_linux && needs_seccomp) Seccomp(true);
    return std::move(violations_);
  }

 private:
  void ProcMount() {
    Forbid("procMount",
           "must not set securityContext.procMount to \"Unmasked\"",
           [](const Value& context) {
             return context["procMount"].as_string() == "Unmasked";
           });
  }

  std::string ContainersWhere(Test test) const {
    Names names;
    for (absl::string_view list :
         {"initContainers", "containers", "ephemeralContainers"}) {
      for (const Value& container : spec_[list].items()) {
        if (test(container)) names.push_back(container["name"].copy_string());
      }
    }
    return Counted("container", names);
  }

  std::string Containers(Test test) const {
    return ContainersWhere([&](const Value& container) {
      return test(container["securityContext"]);
    });
  }

  std::string PodAndContainers(Test test) const {
    const std::string containers = Containers(test);
    if (!test(spec_["securityContext"])) return containers;
    return containers.empty() ? "pod" : "pod and " + containers;
  }

  // Says whether anything is at fault.
  bool Add(absl::string_view reason, absl::string_view culprits,
           absl::string_view fault) {
    if (culprits.empty()) return false;
    violations_.push_back(
        {std::string(reason),
         absl::StrCat(culprits, fault.empty() ? "" : " ", fault)});
    return true;
  }

  bool Forbid(absl::string_view reason, absl::string_view fault, Test test) {
    return Add(reason, PodAndContainers(test), fault);
  }

  // For a setting that the Pod may make for all its containers.
  void Demand(absl::string_view reason, absl::string_view setting,
              absl::string_view demand) {
    if (spec_["securityContext"].Has(setting)) return;
    const std::string lacking =
        Containers([&](const Value& context) { return !context.Has(setting); });
    if (!lacking.empty()) Add(reason, "pod or " + lacking, demand);
  }

  // `key="value"` for each annotation that `applies` and allows anything.
  Names UnconfinedAnnotations(
      absl::FunctionRef<bool(absl::string_view key)> applies) const {
    Names found;
    for (const Member& entry : annotations_.members()) {
      if (applies(entry.key()) && entry.value == "unconfined")
        found.push_back(absl::StrCat(entry.key(), R"(="unconfined")"));
    }
    return found;
  }

  void AppArmor() {
    std::string culprits = PodAndContainers([](const Value& context) {
      return context["appArmorProfile"]["type"].as_string() == "Unconfined";
    });
    Names values = UnconfinedAnnotations([](absl::string_view key) {
      return absl::StartsWith(key, kAppArmorAnnotation);
    });
    const size_t annotations = values.size();
    if (!culprits.empty()) values.insert(values.begin(), "Unconfined");
    if (annotations > 0) {
      absl::StrAppend(&culprits, culprits.empty() ? "" : " and ", "annotation",
                      annotations > 1 ? "s" : "");
    }
    Add(values.size() > 1 ? "forbidden AppArmor profiles"
                          : "forbidden AppArmor profile",
        culprits,
        "must not set AppArmor profile type to " + QuotedList(values));
  }

  void SeccompAnnotations() {
    const Names found = UnconfinedAnnotations([](absl::string_view key) {
      return key == kPodSeccompAnnotation ||
             absl::StartsWith(key, kSeccompAnnotation);
    });
    if (found.empty()) return;
    Add("seccompProfile",
        found.size() > 1 ? "forbidden annotations" : "forbidden annotation",
        absl::StrJoin(found, ", "));
  }

  void ProbeHosts() {
    Found hosts, users;
    ContainersWhere([&](const Value& container) {
      const Value& hooks = container["lifecycle"];
      for (const Value& handler :
           {container["livenessProbe"], container["readinessProbe"],
            container["startupProbe"], hooks["postStart"], hooks["preStop"]}) {
        for (absl::string_view action : {"httpGet", "tcpSocket"}) {
          if (handler[action]["host"].empty()) continue;
          hosts.insert(handler[action]["host"].copy_string());
          users.insert(container["name"].copy_string());
        }
      }
      return false;
    });
    Add("probe or lifecycle host",
        Counted("container", {users.begin(), users.end()}),
        (users.size() > 1 ? "use " : "uses ") +
            Counted("probe or lifecycle host", {hosts.begin(), hosts.end()}));
  }

  std::string AddedBeyond(Choices allowed) const {
    Found added;
    const std::string culprits = Containers([&](const Value& context) {
      bool any = false;
      for (const Value& capability : context["capabilities"]["add"].items()) {
        if (IsOneOf(capability.as_string(), allowed)) continue;
        added.insert(capability.copy_string());
        any = true;
      }
      return any;
    });
    if (culprits.empty()) return "";
    return absl::StrCat(culprits, " must not include ", QuotedList(added),
                        " in securityContext.capabilities.add");
  }

  void Capabilities() {
    Add("non-default capabilities",
        AddedBeyond({"AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID",
                     "KILL", "MKNOD", "NET_BIND_SERVICE", "SETFCAP", "SETGID",
                     "SETPCAP", "SETUID", "SYS_CHROOT"}),
        "");
  }

  void DroppedCapabilities() {
    std::string faults = Containers([](const Value& context) {
      return !context["capabilities"]["drop"].Contains("ALL");
    });
    if (!faults.empty())
      faults += R"( must set securityContext.capabilities.drop=["ALL"])";
    const std::string added = AddedBeyond({"NET_BIND_SERVICE"});
    absl::StrAppend(&faults, faults.empty() || added.empty() ? "" : "; ",
                    added);
    Add("unrestricted capabilities", faults, "");
  }

  void HostNamespaces() {
    Names shared;
    for (absl::string_view name : {"hostNetwork", "hostPID", "hostIPC"}) {
      if (spec_[name].as_bool()) shared.push_back(absl::StrCat(name, "=true"));
    }
    Add("host namespaces", absl::StrJoin(shared, ", "), "");
  }

  void HostPaths() {
    Names names;
    for (const Value& volume : spec_["volumes"].items()) {
      if (volume.Has("hostPath")) names.push_back(volume["name"].copy_string());
    }
    Add("hostPath volumes", Counted("volume", names), "");
  }

  void VolumeTypes() {
    Names names;
    Found types;
    for (const Value& volume : spec_["volumes"].items()) {
      for (const Member& source : volume.members()) {
        if (IsOneOf(source.key(),
                    {"name", "configMap", "csi", "downwardAPI", "emptyDir",
                     "ephemeral", "image", "persistentVolumeClaim", "projected",
                     "secret"})) {
          continue;
        }
        names.push_back(volume["name"].copy_string());
        types.emplace(source.key());
      }
    }
    Add("restricted volume types", Counted("volume", names),
        absl::StrCat(names.size() > 1 ? "use" : "uses",
                     " restricted volume type", types.size() > 1 ? "s " : " ",
                     QuotedList(types)));
  }

  void HostPorts() {
    Found ports;
    int users = 0;
    const std::string culprits = ContainersWhere([&](const Value& container) {
      bool any = false;
      for (const Value& port : container["ports"].items()) {
        if (!port.Has("hostPort")) continue;
        ports.insert(absl::StrCat(port["hostPort"].as_int()));
        any = true;
      }
      users += any;
      return any;
    });
    Add("hostPort", culprits,
        absl::StrCat(users > 1 ? "use" : "uses",
                     ports.size() > 1 ? " hostPorts " : " hostPort ",
                     absl::StrJoin(ports, ", ")));
  }

  void SeLinux() {
    Found types, others;
    const std::string culprits = PodAndContainers([&](const Value& context) {
      const Value& options = context["seLinuxOptions"];
      const bool odd = !IsOneOf(options["type"].as_string(),
                                {"", "container_t", "container_init_t",
                                 "container_kvm_t"}) &&
                       (minor_ < 31 || options["type"] != "container_engine_t");
      if (odd) types.insert(options["type"].copy_string());
      if (options.Has("user")) others.insert("user may not be set");
      if (options.Has("role")) others.insert("role may not be set");
      return odd || options.Has("user") || options.Has("role");
    });
    Names faults(others.rbegin(), others.rend());
    if (!types.empty())
      faults.insert(faults.begin(),
                    Counted("type", {types.begin(), types.end()}));
    Add("seLinuxOptions", culprits,
        "set forbidden securityContext.seLinuxOptions: " +
            absl::StrJoin(faults, "; "));
  }

  void Seccomp(bool required) {
    if (Forbid("seccompProfile",
               "must not set securityContext.seccompProfile.type to "
               "\"Unconfined\"",
               [](const Value& context) {
                 return context["seccompProfile"]["type"].as_string() ==
                        "Unconfined";
               }) ||
        !required) {
      return;
    }
    Demand(
        "seccompProfile", "seccompProfile",
        R"(must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost")");
  }

  void Sysctls() {
    Names unsafe;
    for (const Value& sysctl : spec_["securityContext"]["sysctls"].items()) {
      if (!IsSafeSysctl(sysctl["name"].as_string(), minor_))
        unsafe.push_back(sysctl["name"].copy_string());
    }
    Add("forbidden sysctls", absl::StrJoin(unsafe, ", "), "");
  }

  void Escalation() {
    Add("allowPrivilegeEscalation != false",
        Containers([](const Value& context) {
          return context["allowPrivilegeEscalation"].as_bool(true);
        }),
        "must set securityContext.allowPrivilegeEscalation=false");
  }

  void NonRoot() {
    constexpr char kReason[] = "runAsNonRoot != true";
    if (!Forbid(kReason, "must not set securityContext.runAsNonRoot=false",
                [](const Value& context) {
                  return !context["runAsNonRoot"].as_bool(true);
                })) {
      Demand(kReason, "runAsNonRoot",
             "must set securityContext.runAsNonRoot=true");
    }
  }

  const Value& spec_;
  const Value& annotations_;
  const int minor_;
  std::vector<Violation> violations_;
};

}  // namespace

std::vector<Violation> ViolationsOf(const Value& pod, bool restricted,
                                    int minor) {
  return Inspection(pod, minor).Run(restricted);
}

}  // namespace reckon
