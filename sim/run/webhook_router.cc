#include "sim/run/webhook_router.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace reckon::sim {
std::string AddressOf(const Value& client_config) {
  const Value& service = client_config["service"];
  if (service.is_object()) {
    return absl::StrCat(service["namespace"].as_string(), "/",
                        service["name"].as_string());
  }
  const absl::string_view rest =
      absl::StripPrefix(client_config["url"].as_string(), "https://");
  return std::string(rest.substr(0, rest.find_first_of(":/")));
}

std::vector<const Program*> WebhookServersFor(
    const Value& client_config, absl::Span<const Program> programs) {
  const std::string address = AddressOf(client_config);
  std::vector<const Program*> all;
  std::vector<const Program*> claiming;
  for (const Program& program : programs) {
    if (!program.webhooks) continue;
    all.push_back(&program);
    if (std::find(program.services.begin(), program.services.end(), address) !=
        program.services.end()) {
      claiming.push_back(&program);
    }
  }
  return claiming.empty() ? all : claiming;
}

}  // namespace reckon::sim
