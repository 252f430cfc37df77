// The step of a scenario that repeats a write of a log.

#ifndef RECKON_SIM_EXTRACT_STEPS_H_
#define RECKON_SIM_EXTRACT_STEPS_H_

#include "absl/status/statusor.h"
#include "engine/state.h"
#include "model/event.pb.h"
#include "model/value.h"

namespace reckon::sim {

// Null if nothing that a user can set has changed. An error says why no step
// can.
absl::StatusOr<Value> StepFor(const proto::Event& write, const Change& change);

// The step that deletes or evicts some object with the same labels, for one
// that a run makes anew under another name. Null if the write is anything else.
Value StepByLabels(const proto::Event& write, const Change& change);

// What a user would write of an object: without what a server fills in.
Value AsManifest(const Value& object);

}  // namespace reckon::sim

#endif  // RECKON_SIM_EXTRACT_STEPS_H_
