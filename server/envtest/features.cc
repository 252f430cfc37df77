#include "server/envtest/features.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/admission/plugin_names.h"
#include "engine/kinds/builtin_kinds.h"
#include "model/base/go_bool.h"

namespace reckon {

namespace {

// reckon lacks these. Enabling one changes no answer of the real server either,
// since it is on by default or admits everything.
constexpr absl::string_view kPluginsOnAnyway[] = {
    "AlwaysAdmit", "NodeDeclaredFeatureValidator", "PodGroupProtection"};

constexpr absl::string_view kPluginsOffByDefault[] = {
    "AlwaysDeny",
    "AlwaysPullImages",
    "DenyServiceExternalIPs",
    "EventRateLimit",
    "ExtendedResourceToleration",
    "ImagePolicyWebhook",
    "LimitPodHardAntiAffinityTopology",
    "NamespaceAutoProvision",
    "NamespaceExists",
    "NodeRestriction",
    "OwnerReferencesPermissionEnforcement",
    "PodNodeSelector",
    "PodTolerationRestriction"};

struct Switch {
  absl::string_view name;
  bool on = true;
};

// "name=false". A name alone is on.
std::optional<Switch> ReadSwitch(absl::string_view item) {
  const std::pair<absl::string_view, absl::string_view> halves =
      absl::StrSplit(item, absl::MaxSplits('=', 1));
  Switch read{absl::StripAsciiWhitespace(halves.first)};
  const absl::string_view value = absl::StripAsciiWhitespace(halves.second);
  if (value.empty()) return read;
  const std::optional<bool> on = ParseGoBool(value);
  if (!on) return std::nullopt;
  read.on = *on;
  return read;
}

}  // namespace

bool HonoursRuntimeConfig(absl::string_view item, Release release) {
  const std::optional<Switch> api = ReadSwitch(item);
  if (!api.has_value() || api->name == "api/all") return false;
  const bool served =
      api->name == "api/ga" || api->name == "api/v1" ||
      absl::c_any_of(BuiltinKinds(release), [&](const auto& kind) {
        return api->name == kind->api_version ||
               api->name == absl::StrCat(kind->api_version, "/", kind->plural);
      });
  return api->on == served;
}

bool CanEnablePlugin(absl::string_view name) {
  return HasPlugin(name) || absl::c_linear_search(kPluginsOnAnyway, name);
}

bool CanDisablePlugin(absl::string_view name) {
  return CanEnablePlugin(name) ||
         absl::c_linear_search(kPluginsOffByDefault, name);
}

}  // namespace reckon
