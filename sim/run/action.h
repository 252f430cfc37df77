// One thing that the scheduler can release.

#ifndef RECKON_SIM_RUN_ACTION_H_
#define RECKON_SIM_RUN_ACTION_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/time/time.h"
#include "model/action_id.h"
#include "sim/choice.h"

namespace reckon::sim {

struct Action {
  enum class Type {
    kDelivery,
    kRequest,
    // The start of a reconcile.
    kTurn,
    kStart,
    kBuiltIn,
    kClock,
    kStep
  };

  Type type = Type::kClock;
  ActionId id;  // Unique in a run.
  // The thread of activity that it belongs to, such as a controller or a watch.
  std::string lane;
  // What letting others overtake it is called; nothing if they may not.
  std::optional<ChoiceKind> hold;
  // No fault is worth spending on it: it only records an Event or a Lease,
  // repeats a poll, or comes too near to the time of the next step.
  bool routine = false;

  // When it became ready: its rank among all actions, the time, and how many
  // actions had been released.
  uint64_t rank = 0;
  absl::Time since;
  uint64_t released_before = 0;
  // Its hold among the run's choices, once it has been overtaken.
  std::optional<size_t> choice;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_ACTION_H_
