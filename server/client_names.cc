#include "server/client_names.h"

#include <optional>

#include "absl/algorithm/container.h"
#include "engine/actor_parts.h"
#include "model/event.pb.h"

namespace reckon {

std::string ActorFor(const HttpRequest& http, const User& user) {
  if (const absl::string_view named = http.Header("Reckon-Actor");
      !named.empty())
    return ProgramIn(named);
  const absl::string_view agent = http.Header("User-Agent");
  std::string part = PartIn(agent, http.Parameter("fieldManager").value_or(""));
  // A suite's administrator is everyone's, but a controller may have a user of
  // its own.
  if (part.empty() && !absl::c_linear_search(user.groups, "system:masters"))
    part = user.name;
  return WithPart(ProgramIn(agent), part);
}

absl::Status MarkAnyTest(const HttpRequest& http, const std::string& actor,
                         Engine& engine) {
  const std::optional<absl::string_view> name = http.Parameter("reckonTest");
  if (http.path != "/version" || !name) return absl::OkStatus();
  proto::Event event;
  event.set_actor(actor);
  event.mutable_test_start()->set_name(std::string(*name));
  return engine.Record(event);
}

}  // namespace reckon
