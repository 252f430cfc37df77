// How a client of a served or an imported cluster is named as an actor:
// "PROGRAM", "USER" or "USER (PROGRAM)", and then any " as PART".

#ifndef RECKON_ENGINE_ACTOR_PARTS_H_
#define RECKON_ENGINE_ACTOR_PARTS_H_

#include <string>

#include "absl/strings/string_view.h"

namespace reckon {

// Of a change that an imported log infers, and whose author it does not have.
inline constexpr char kUnrecordedActor[] = "unrecorded";

// The product that a User-Agent names: "kubectl" of "kubectl/v1.34.3 (...)".
std::string ProgramIn(absl::string_view user_agent);

// What tells a request from others of its program: the name that client-go's
// AddUserAgent appends, or else a field manager of another name. May be empty.
std::string PartIn(absl::string_view user_agent,
                   absl::string_view field_manager);

std::string WithPart(absl::string_view client, absl::string_view part);
absl::string_view WithoutPart(absl::string_view actor);

// Whether `name` is the actor, its user, its program or its part, in any case.
// A ServiceAccount also answers to its own name.
bool ActorAnswersTo(absl::string_view actor, absl::string_view name);

// Whether the program is one of Kubernetes' own, such as the kubelet.
bool IsControlPlane(absl::string_view program);
// Whether it does what a person or a test says, as kubectl does.
bool IsUsersTool(absl::string_view program);

}  // namespace reckon

#endif  // RECKON_ENGINE_ACTOR_PARTS_H_
