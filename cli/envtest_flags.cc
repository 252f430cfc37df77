#include "cli/envtest_flags.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "cli/command.h"
#include "engine/admission/plugin_names.h"

namespace reckon {
namespace {

using Halves = std::pair<absl::string_view, absl::string_view>;

// Flags about storage, logging and capacity, which change no answer. A name
// that ends in "-" stands for all that start with it.
constexpr absl::string_view kHarmlessFlags[] = {
    "advertise-address",
    "contention-profiling",
    "delete-collection-workers",
    "enable-aggregator-routing",
    "enable-priority-and-fairness",
    "endpoint-reconciler-type",
    "etcd-",
    "external-hostname",
    "insecure-",
    "kubelet-",
    "log-",
    "logging-format",
    "max-mutating-requests-inflight",
    "max-requests-inflight",
    "profiling",
    "service-account-key-file",
    "shutdown-",
    "storage-",
    "v",
    "vmodule",
    "watch-cache",
};

bool IsHarmless(absl::string_view name) {
  return std::any_of(std::begin(kHarmlessFlags), std::end(kHarmlessFlags),
                     [name](absl::string_view known) {
                       return absl::EndsWith(known, "-")
                                  ? absl::StartsWith(name, known)
                                  : name == known;
                     });
}

std::vector<std::string> Items(absl::string_view list) {
  return absl::StrSplit(list, ',', absl::SkipEmpty());
}

bool ReadPort(absl::string_view text, int& port) {
  return absl::SimpleAtoi(text, &port) && port > 0 && port <= 65535;
}

void Warn(absl::string_view name, absl::string_view value,
          ApiServerFlags& flags) {
  flags.warnings.push_back(absl::StrCat(
      "reckon does not honour kube-apiserver's --", name, "=", value));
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

// Says whether the value is well formed.
bool ReadFlag(const std::string& name, const std::string& value,
              ApiServerFlags& flags) {
  Settings& settings = flags.settings;
  if (name == "secure-port") return ReadPort(value, flags.port);
  if (name == "allow-privileged") {
    return absl::SimpleAtob(value, &settings.allow_privileged);
  }
  if (name == "service-node-port-range") {
    const Halves ends = absl::StrSplit(value, '-');
    return ReadPort(ends.first, settings.first_node_port) &&
           ReadPort(ends.second, settings.last_node_port) &&
           settings.first_node_port <= settings.last_node_port;
  }
  if (std::string* field = TextField(name, flags)) {
    *field = value;
  } else if (name == "cert-dir") {
    if (flags.certificate_file.empty()) {
      flags.certificate_file = value + "/apiserver.crt";
    }
    if (flags.key_file.empty()) flags.key_file = value + "/apiserver.key";
  } else if (name == "service-cluster-ip-range" &&
             value.find_first_of(":,") == std::string::npos) {
    settings.service_cidr = value;
  } else if (name == "authorization-mode") {
    for (const std::string& mode : Items(value)) {
      if (mode == "AlwaysAllow") settings.authorize = false;
      if (mode != "AlwaysAllow" && mode != "RBAC") Warn(name, mode, flags);
    }
  } else if (name == "disable-admission-plugins") {
    for (const std::string& plugin : Items(value)) {
      settings.disabled_admission_plugins.insert(plugin);
      if (IsPermanentPlugin(plugin)) Warn(name, plugin, flags);
    }
  } else if (name == "enable-admission-plugins") {
    for (const std::string& plugin : Items(value)) {
      if (!IsOptionalPlugin(plugin) && !IsPermanentPlugin(plugin)) {
        Warn(name, plugin, flags);
      }
    }
  } else if (!IsHarmless(name)) {
    Warn(name, value, flags);
  }
  return true;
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
      return UsageError(absl::StrCat("unexpected argument \"", argument, "\""));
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

absl::StatusOr<ApiServerFlags> ReadApiServerFlags(const GoFlags& flags) {
  ApiServerFlags read;
  // The real server's defaults, which envtest overrides.
  read.settings.disabled_admission_plugins.clear();
  read.settings.authorize = !FlagValue(flags, "authorization-mode").empty();
  for (const auto& [name, value] : flags) {
    if (!ReadFlag(name, value, read)) {
      return UsageError(
          absl::StrCat("invalid value \"", value, "\" for --", name));
    }
  }
  if (read.certificate_file.empty() || read.key_file.empty()) {
    return UsageError(
        "give --cert-dir, or --tls-cert-file and --tls-private-key-file");
  }
  return read;
}

}  // namespace reckon
