#include "server/envtest/flags.h"

#include <functional>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "engine/kinds/addresses.h"
#include "model/base/check.h"
#include "model/base/go_bool.h"
#include "server/envtest/features.h"

namespace reckon {
namespace {

using Halves = std::pair<absl::string_view, absl::string_view>;

// In both lists, a name that ends in "-" stands for all that start with it.

// Flags about storage, logging, connections and capacity change no answer.
constexpr absl::string_view kHarmlessFlags[] = {
    "advertise-address",
    "allow-metric-",
    "contention-profiling",
    "delete-collection-workers",
    "disable-http2-serving",
    "disabled-metrics",
    "enable-aggregator-routing",
    "enable-priority-and-fairness",
    "endpoint-reconciler-type",
    "etcd-",
    "external-hostname",
    "goaway-chance",
    "http2-",
    "insecure-",
    "kubelet-",
    "lease-reuse-duration-seconds",
    "livez-grace-period",
    "log-",
    "logging-format",
    "max-connection-bytes-per-sec",
    "max-mutating-requests-inflight",
    "max-requests-inflight",
    "permit-",
    "profiling",
    "request-timeout",
    "service-account-key-file",
    "show-hidden-metrics-for-version",
    "shutdown-",
    "storage-",
    "tls-cipher-suites",
    "tls-min-version",
    "v",
    "vmodule",
    "watch-cache",
    "watch-cache-sizes",
};

// Nor do these, but a suite may look for what they write.
constexpr absl::string_view kOutputFlags[] = {"audit-", "encryption-provider-",
                                              "tracing-config-file"};

// Flags that cannot be changed, with a value at which reckon agrees.
constexpr Halves kFixedFlags[] = {
    {"anonymous-auth", "true"},
    {"default-not-ready-toleration-seconds", "300"},
    {"default-unreachable-toleration-seconds", "300"},
    {"emulation-forward-compatible", "false"},
    {"enable-bootstrap-token-auth", "false"},
    {"enable-garbage-collector", "true"},
    {"enable-logs-handler", "false"},
    {"event-ttl", "1h"},
    {"kubernetes-service-node-port", "0"},
    {"min-request-timeout", "1800"},
    {"service-account-extend-token-expiration", "true"},
    {"service-account-lookup", "true"},
};

bool IsAmong(absl::Span<const absl::string_view> flags,
             absl::string_view name) {
  return absl::c_any_of(flags, [name](absl::string_view known) {
    return absl::EndsWith(known, "-") ? absl::StartsWith(name, known)
                                      : name == known;
  });
}

bool IsFixedAt(absl::string_view name, absl::string_view value) {
  return absl::c_any_of(kFixedFlags, [&](const Halves& fixed) {
    absl::Duration given;
    absl::Duration ours;
    return fixed.first == name &&
           (absl::EqualsIgnoreCase(value, fixed.second) ||
            (absl::ParseDuration(value, &given) &&
             absl::ParseDuration(fixed.second, &ours) && given == ours));
  });
}

std::vector<std::string> Items(absl::string_view list) {
  return absl::StrSplit(list, ',', absl::SkipEmpty());
}

bool ReadPort(absl::string_view text, int& port) {
  return absl::SimpleAtoi(text, &port) && port > 0 && port <= 65535;
}

// The field that takes the flag's text as it is, or null.
std::string* TextField(absl::string_view name, ApiServerFlags& flags) {
  if (name == "bind-address") return &flags.address;
  if (name == "tls-cert-file") return &flags.certificate_file;
  if (name == "tls-private-key-file") return &flags.key_file;
  if (name == "client-ca-file") return &flags.client_authority_file;
  if (name == "service-account-signing-key-file")
    return &flags.signing_key_file;
  if (name == "token-auth-file") return &flags.token_file;
  if (name == "service-account-issuer") return &flags.settings.token_issuer;
  return nullptr;
}

// For a flag that takes a list: says whether one of its items is honoured.
using ItemCheck = std::function<bool(absl::string_view)>;

ItemCheck ItemCheckOf(absl::string_view name, Release release) {
  if (name == "feature-gates") {
    return [release](absl::string_view item) {
      return Release::Parse(release.version(), item).ok();
    };
  }
  if (name == "runtime-config") {
    return [release](absl::string_view item) {
      return HonoursRuntimeConfig(item, release);
    };
  }
  if (name == "enable-admission-plugins") return CanEnablePlugin;
  if (name == "disable-admission-plugins") return CanDisablePlugin;
  if (name != "authorization-mode") return nullptr;
  return [](absl::string_view mode) {
    return mode == "RBAC" || mode == "AlwaysAllow";
  };
}

// Says whether the value is well formed. Adds the parts of it that reckon does
// not honour to `unhonoured`.
bool ReadFlag(const std::string& name, const std::string& value,
              ApiServerFlags& flags, std::vector<std::string>& unhonoured) {
  Settings& settings = flags.settings;
  if (name == "emulated-version") {
    if (!Release::Parse(absl::StripPrefix(value, "kube=")).ok())
      unhonoured.push_back(value);
    return true;
  }
  if (name == "secure-port") return ReadPort(value, flags.port);
  if (name == "allow-privileged") {
    const std::optional<bool> allowed = ParseGoBool(value);
    settings.allow_privileged = allowed.value_or(false);
    return allowed.has_value();
  }
  if (name == "service-node-port-range") {
    const Halves ends = absl::StrSplit(value, '-');
    return ReadPort(ends.first, settings.first_node_port) &&
           ReadPort(ends.second, settings.last_node_port) &&
           settings.first_node_port <= settings.last_node_port;
  }
  if (name == "service-cluster-ip-range" &&
      value.find_first_of(":,") == std::string::npos) {
    settings.service_cidr = value;
    return IpRange::Parse(value).has_value();
  }
  if (std::string* field = TextField(name, flags)) {
    *field = value;
  } else if (name == "cert-dir") {
    if (flags.certificate_file.empty()) {
      flags.certificate_file = value + "/apiserver.crt";
    }
    if (flags.key_file.empty()) flags.key_file = value + "/apiserver.key";
  } else if (const ItemCheck is_honoured =
                 ItemCheckOf(name, settings.release)) {
    for (const std::string& item : Items(value)) {
      if (!is_honoured(item)) unhonoured.push_back(item);
      if (name == "disable-admission-plugins")
        settings.disabled_admission_plugins.insert(item);
      if (name == "authorization-mode" && item == "AlwaysAllow")
        settings.authorize = false;
    }
  } else if (!IsAmong(kHarmlessFlags, name) && !IsFixedAt(name, value)) {
    unhonoured.push_back(value);
  }
  return true;
}

// The environment's, with what the flags say of it as far as that can be had.
absl::StatusOr<Release> ReleaseOf(const GoFlags& flags) {
  ReleaseChoice choice = ReleaseChoice::FromEnvironment();
  const auto take = [&](const ReleaseChoice& more) {
    if (choice.OverriddenBy(more).Resolve().ok())
      choice = choice.OverriddenBy(more);
  };
  take({std::string(
      absl::StripPrefix(FlagValue(flags, "emulated-version"), "kube="))});
  for (const auto& [name, value] : flags) {
    if (name != "feature-gates") continue;
    for (const std::string& item : Items(value)) take({.gates = item});
  }
  return choice.Resolve();
}

}  // namespace

absl::StatusOr<GoFlags> SplitFlags(absl::Span<const std::string> arguments) {
  GoFlags flags;
  bool takes_value = false;
  for (absl::string_view argument : arguments) {
    if (absl::ConsumePrefix(&argument, "-")) {
      const Halves halves = absl::StrSplit(absl::StripPrefix(argument, "-"),
                                           absl::MaxSplits('=', 1));
      takes_value = !absl::StrContains(argument, '=');
      flags.emplace_back(halves.first, takes_value ? "true" : halves.second);
    } else if (std::exchange(takes_value, false)) {
      flags.back().second = std::string(argument);
    } else {
      return absl::InvalidArgumentError(
          absl::StrCat("unexpected argument \"", argument, "\""));
    }
  }
  return flags;
}

std::string FlagValue(const GoFlags& flags, absl::string_view name,
                      absl::string_view otherwise) {
  absl::string_view last = otherwise;
  for (const auto& [key, value] : flags) {
    if (key == name) last = value;
  }
  return std::string(last);
}

absl::StatusOr<ApiServerFlags> ReadApiServerFlags(
    const GoFlags& flags, absl::Span<const std::string> ignored) {
  ApiServerFlags read;
  RECKON_ASSIGN_OR_RETURN(read.settings.release, ReleaseOf(flags));
  // The real server's defaults, which envtest overrides.
  read.settings.disabled_admission_plugins.clear();
  read.settings.authorize = !FlagValue(flags, "authorization-mode").empty();
  read.settings.allow_privileged = false;
  read.settings.service_cidr = "10.0.0.0/24";
  std::vector<std::string> refused;
  std::set<std::string> refused_names;
  for (const auto& [name, value] : flags) {
    std::vector<std::string> unhonoured;
    if (!ReadFlag(name, value, read, unhonoured)) {
      return absl::InvalidArgumentError(
          absl::StrCat("invalid value \"", value, "\" for --", name));
    }
    if (unhonoured.empty()) continue;
    std::string flag =
        absl::StrCat("--", name, "=", absl::StrJoin(unhonoured, ","));
    if (IsAmong(kOutputFlags, name) || absl::c_linear_search(ignored, name)) {
      read.warnings.push_back("reckon does not honour kube-apiserver's " +
                              flag);
    } else {
      refused.push_back(std::move(flag));
      refused_names.insert(name);
    }
  }
  if (!refused.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "cannot honour kube-apiserver's ", absl::StrJoin(refused, " "),
        ", so reckon's answers would differ. Run this suite on the real "
        "server, or "
        "set RECKON_IGNORE_FLAGS=",
        absl::StrJoin(refused_names, ","), " if it does not depend on that"));
  }
  if (read.certificate_file.empty() || read.key_file.empty()) {
    return absl::InvalidArgumentError(
        "give --cert-dir, or --tls-cert-file and --tls-private-key-file");
  }
  return read;
}

}  // namespace reckon
