#include "inspect/actor_roles.h"

#include <string>

#include "absl/strings/match.h"
#include "engine/actor_names.h"
#include "engine/actor_parts.h"
#include "engine/event_fields.h"

namespace reckon {
namespace {

Role RoleOfRequest(const proto::Event& event) {
  const std::string& actor = event.actor();
  const std::string& user = event.ask().user();
  if (actor == kUserActor || actor == kSeedActor || actor == kApplyActor)
    return Role::kUser;
  if (event.reconcile() != 0 ||
      absl::StartsWith(user, "system:serviceaccount:"))
    return Role::kController;
  // reckon's own actors have no user.
  if (user.empty() && event.audit().user_agent().empty()) return Role::kBuiltIn;
  const std::string program = ProgramIn(
      event.has_audit() ? event.audit().user_agent() : WithoutPart(actor));
  return IsControlPlane(program) ? Role::kBuiltIn
         : IsUsersTool(program)  ? Role::kUser
                                 : Role::kController;
}

}  // namespace

Role ActorRoles::Of(const proto::Event& event) {
  if (event.has_origin()) return last_ = CallerOf(event).origin.role;
  return event.has_ask() ? last_ = RoleOfRequest(event) : last_;
}

}  // namespace reckon
