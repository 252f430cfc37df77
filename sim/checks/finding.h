// What a check finds, and what it leaves unjudged.

#ifndef RECKON_SIM_CHECKS_FINDING_H_
#define RECKON_SIM_CHECKS_FINDING_H_

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "model/base/enum_table.h"
#include "model/diff/field_path.h"
#include "model/object_key.h"

namespace reckon::sim {

enum class Check {
  kForbidden,
  kPanic,
  kInvariant,
  kExpect,
  kLint,
  kSettle,
  kStuck,
  kLeak,
  kEnd,
  kChurn,
  kFresh,
  kResync,
  kDrift,
  kNoEffect,
  kUntested
};

inline constexpr auto kCheckNames =
    MakeEnumTable<Check>({{Check::kForbidden, "FORBIDDEN"},
                          {Check::kPanic, "PANIC"},
                          {Check::kInvariant, "INVARIANT"},
                          {Check::kExpect, "EXPECT"},
                          {Check::kLint, "LINT"},
                          {Check::kSettle, "SETTLE"},
                          {Check::kStuck, "STUCK"},
                          {Check::kLeak, "LEAK"},
                          {Check::kEnd, "END"},
                          {Check::kChurn, "CHURN"},
                          {Check::kFresh, "FRESH"},
                          {Check::kResync, "RESYNC"},
                          {Check::kDrift, "DRIFT"},
                          {Check::kNoEffect, "NO-EFFECT"},
                          {Check::kUntested, "UNTESTED"}});

enum class Level {
  // No correct controller does it.
  kFailure,
  // It may be intended.
  kWarning,
  // It is only advice, and a report has it among its notes.
  kNote,
};

inline constexpr auto kLevelNames =
    MakeEnumTable<Level>({{Level::kFailure, "failure"},
                          {Level::kWarning, "warning"},
                          {Level::kNote, "note"}});

struct Finding {
  // Its name is the check's, and then the parts of `cause`.
  static Finding Of(Check check, absl::Span<const absl::string_view> cause,
                    std::string message, ObjectKey key = {},
                    uint64_t sequence = 0);

  // Makes a failure a warning, unless there is no reason.
  void Soften(absl::string_view reason);

  // "END/pods/missing".
  std::string name;
  std::string message;
  ObjectKey key;
  // The event that shows it best, or 0.
  uint64_t sequence = 0;
  Level level = Level::kFailure;
  Check check = Check::kPanic;
  // The event at which the check looked, such as a point of rest, or 0.
  uint64_t judged_at = 0;

  // The rest say what it is about, as far as each applies.
  std::string kind;
  // `key`, with * for what the run invented.
  ObjectKey identity;
  // The object whose reconcile made it, or its owner, or else itself if it is
  // reconciled.
  ObjectKey parent;
  KeyedPath path;
  std::string field;  // The path, in short.
  std::string actor;
};
using Findings = std::vector<Finding>;

// Whether both say that something is wrong with the same object as a whole, or
// with the same field of it.
bool HaveOneSubject(const Finding& one, const Finding& other);

// A check did not judge something.
struct Skip {
  friend auto operator<=>(const Skip&, const Skip&) = default;

  Check check = Check::kEnd;
  std::string object;  // "Widget default/a"; empty for all.
  std::string reason;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_FINDING_H_
