// The actors in a log that are reckon itself, acting for no controller.

#ifndef RECKON_ENGINE_ACTOR_NAMES_H_
#define RECKON_ENGINE_ACTOR_NAMES_H_

namespace reckon {

// Of the objects that a new cluster starts with.
inline constexpr char kBootstrapActor[] = "bootstrap";
// Of `reckon apply`, unless it is given another.
inline constexpr char kApplyActor[] = "reckon-apply";
// In a simulation: of the scenario's objects and of its steps, of the writes
// that cause conflicts, and of the choices and findings.
inline constexpr char kSeedActor[] = "scenario";
inline constexpr char kUserActor[] = "user";
inline constexpr char kBystanderActor[] = "bystander";
inline constexpr char kSimulatorActor[] = "simulator";
// Of the faults that take Pods away.
inline constexpr char kNodeActor[] = "node-fault";

}  // namespace reckon

#endif  // RECKON_ENGINE_ACTOR_NAMES_H_
