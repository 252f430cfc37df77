// The ways in which a request can fail.

#ifndef RECKON_SIM_RUN_REQUEST_FAULTS_H_
#define RECKON_SIM_RUN_REQUEST_FAULTS_H_

#include <optional>
#include <vector>

#include "sim/run/process_link.h"

namespace reckon::sim {

// What a real cluster could do to this request now.
std::vector<ChoiceKind> LegalFaults(const World& world,
                                    const ProcessLink::ParkedCall& call);

// The answer that a parked request gets under one of those faults.
Response ServeWithFault(World& world, ProcessLink& link, CallId id,
                        ChoiceKind kind);

// The answer that it gets because an earlier fault goes on, if one does.
std::optional<Response> RefuseUnderLastingFault(World& world, ProcessLink& link,
                                                CallId id);

// Carries out the program's late writes that are due, and says if there were
// any.
bool LandLateWrites(World& world, FaultState& faults);

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_REQUEST_FAULTS_H_
