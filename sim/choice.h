// A run is its scenario and its departures from the fault-free order.

#ifndef RECKON_SIM_CHOICE_H_
#define RECKON_SIM_CHOICE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "model/action_id.h"
#include "model/value.h"

namespace reckon::sim {

enum class ChoiceKind {
  kLag,
  kSlowCollector,
  kReorder,
  kConflict,
  kThrottle,
  kServerError,
  kTimeout,
  kLostAnswer,
  kCommittedError,
  kRefusedConnection,
  kResetConnection,
  kOutage,
  kLateWrite,
  kWebhookDown,
  kFailedDiscovery,
  kLateCrd,
  kEarlyStep,
  kCrash,
  kStaleRestart,
  kDropWatch,
  kExpireWatch,
  kShuffle,
  kDepose,
  kSigterm,
  kOverlap,
  kEvict,
  kLoseNode,
};

absl::Span<const ChoiceKind> AllChoiceKinds();
// "lag", "lost-answer".
absl::string_view ChoiceKindName(ChoiceKind kind);
std::optional<ChoiceKind> ParseChoiceKind(absl::string_view name);

// A choice holds its action back, makes it fail, or else comes just before or
// after it.
bool IsHold(ChoiceKind kind);
bool FailsRequest(ChoiceKind kind);

struct Choice {
  friend bool operator==(const Choice&, const Choice&) = default;

  std::string ToString() const;

  ChoiceKind kind = ChoiceKind::kLag;
  // The action that is held, that fails, or that this comes before or after.
  ActionId at;
  // The action that a hold waits for; if empty, it lasts as long as it may.
  ActionId until;
  std::string process;
  std::string resource;
  // The number of a step, how many changes a view goes back, or which watch,
  // Pod or Node is struck.
  uint64_t amount = 0;
};

// All that a run depends on, besides its scenario and its controllers.
struct Plan {
  // The schedule of the search that it came from; 0 is the fault-free run.
  uint64_t seed = 0;
  // Seeds UIDs, generated names and shuffled lists.
  uint64_t identity_seed = 0;
  std::vector<Choice> choices;
  // The run ends, with its probes, this many steps before its scenario does.
  uint32_t steps_left_out = 0;
  // For a controller that acts on a schedule: when each step is taken, and then
  // when the run ends, from its start.
  std::vector<absl::Duration> timetable;
  // If not 0, a step that has not settled after this many actions never will.
  uint64_t most_actions = 0;
  // If not 0, the run is of that variant of the scenario, counted from 1. A log
  // has the variant's steps in place of this.
  uint64_t variant = 0;
};

// For reports, with each action in words.
Value ChoicesToValue(const std::vector<Choice>& choices);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHOICE_H_
