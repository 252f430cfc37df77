// Questions about a run that several checks ask.

#ifndef RECKON_SIM_CHECKS_HISTORY_H_
#define RECKON_SIM_CHECKS_HISTORY_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "model/schema.h"
#include "sim/run/field_changes.h"
#include "sim/run/trace.h"

namespace reckon::sim {

// "Pod default/a".
std::string NameIn(const Trace& trace, const ObjectKey& key);
// Null if the kind is gone.
const Schema* SchemaIn(const Trace& trace, const ObjectKey& key);

bool IsCustom(const Trace& trace, const ObjectKey& key);
// Whether any string within the value passes the test.
bool AnyText(const Value& value,
             absl::FunctionRef<bool(absl::string_view)> test);

// That owner, or null if `state` holds none with its UID.
const Value& OwnerIn(const State& state, const Trace& trace,
                     const ObjectKey& dependent, const Value& reference);

// The object that was being reconciled when `effect` came about; may be null.
const ObjectKey* ParentOf(const Trace& trace, const Effect& effect);

// The last write to an object before that event, or 0.
uint64_t LastWrite(const Trace& trace, const ObjectKey& key, uint64_t before);

// The user's requests in the step at that place.
std::vector<const Exchange*> ExchangesOfStep(const Trace& trace, size_t index);
// The event at which the step after that one was taken, or else the system came
// to rest; UINT64_MAX if there is none.
uint64_t EndOfStep(const Trace& trace, size_t index);

bool BeginsDeletion(const Change& change);
// Whether a departure of that kind came before that event.
bool Suffered(const Trace& trace, ChoiceKind kind, uint64_t before);

// Whether it is a create that landed after its timeout.
bool IsLateCreate(const Trace& trace, const Change& change);
// Whether a fault took Pods away before that event.
bool LostPods(const Trace& trace, uint64_t before);

// The last writes before the scheduler gave up on a loop.
std::vector<const Effect*> EffectsInLoop(const Trace& trace, const Loop& loop);

// Whether deleting such an object loses data, so that operators keep them on
// purpose.
bool HoldsData(absl::string_view resource);
// The same for values that are numbered alike, such as "db-1" and "db-2".
std::string WithoutDigits(const Value& value);

// Whether it is a Pod, or keeps Pods running.
bool RunsPods(absl::string_view resource);

// Whether the path is in what a handler of this run last returned. kopf keeps
// that in the status, under the handler's name.
bool IsResultOfHandler(const Trace& trace, const KeyedPath& path);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_HISTORY_H_
