// A run is its scenario and its departures from the plain order.

#ifndef RECKON_SIM_CHOICE_H_
#define RECKON_SIM_CHOICE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "model/value.h"

namespace reckon::sim {

enum class ChoiceKind {
  // Hold an action back: a watch event, a built-in actor, or any other.
  kLag,
  kSlowCollector,
  kReorder,
  // Fail a request.
  kConflict,
  kThrottle,
  kServerError,
  kTimeout,
  kLostAnswer,
  // Follow an action.
  kEarlyStep,
  kCrash,
  kStaleRestart,
  kDropWatch,
  kExpireWatch,
  kShuffle,
  kDepose,
};

absl::Span<const ChoiceKind> AllChoiceKinds();
// "lag", "lost-answer".
absl::string_view ChoiceKindName(ChoiceKind kind);
std::optional<ChoiceKind> ParseChoiceKind(absl::string_view name);

inline bool IsHold(ChoiceKind kind) { return kind <= ChoiceKind::kReorder; }
inline bool FailsRequest(ChoiceKind kind) {
  return !IsHold(kind) && kind <= ChoiceKind::kLostAnswer;
}

// It names actions by actor, verb, key and occurrence, so it keeps its meaning
// when other choices go or the controller changes.
struct Choice {
  friend bool operator==(const Choice&, const Choice&) = default;

  std::string ToString() const;

  ChoiceKind kind = ChoiceKind::kLag;
  // The action that is held, that fails, or that this follows.
  std::string at;
  // The action that a hold waits for; if empty, it lasts as long as it may.
  std::string until;
  std::string process;
  std::string resource;
  // The number of a step, or how many changes a view goes back.
  uint64_t amount = 0;
};

struct Plan {
  // The schedule of the search that it came from; 0 is the plain order.
  uint64_t seed = 0;
  // Seeds UIDs, generated names and shuffled lists.
  uint64_t identity_seed = 0;
  std::vector<Choice> choices;
};

Value ChoicesToValue(const std::vector<Choice>& choices);
// Reads only what ChoicesToValue wrote.
std::vector<Choice> ChoicesFromValue(const Value& value);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHOICE_H_
