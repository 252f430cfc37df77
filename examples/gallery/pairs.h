// A buggy and a fixed controller for each mechanism that docs/gallery.md lists.

#ifndef RECKON_EXAMPLES_GALLERY_PAIRS_H_
#define RECKON_EXAMPLES_GALLERY_PAIRS_H_

#include <vector>

#include "sim/controller/controllers.h"

namespace reckon::sim::gallery {

// On a reconciled object, this annotation puts sound writes before each bug.
inline constexpr char kMarksNotes[] = "example.com/marks-notes";

// interrupted.cc: work that a crash or an error cuts short.
Controllers StandInProgress(bool fixed);
Controllers ActionBeforePhase(bool fixed);
Controllers UnrecordedId(bool fixed);
Controllers TimeoutAsSuccess(bool fixed);
Controllers FailedReadAsEmpty(bool fixed);
Controllers LateFinalizer(bool fixed);
Controllers DeposedLeader(bool fixed);

// stale.cc: a view that is behind, or that skipped a state.
Controllers CleanupByName(bool fixed);
Controllers OldSpec(bool fixed);
Controllers UnseenCreate(bool fixed);
Controllers UnfilledCache(bool fixed);
Controllers PassingState(bool fixed);
Controllers MemoryByName(bool fixed);
Controllers Tombstone(bool fixed);
Controllers SharedList(bool fixed);

// logic.cc: mistakes that need no fault.
Controllers UnhandledEdit(bool fixed);
Controllers RebuiltChildren(bool fixed);
Controllers ForeignOwner(bool fixed);
Controllers ClockInStatus(bool fixed);
Controllers DefaultsFight(bool fixed);
Controllers AdditionsOnly(bool fixed);
Controllers HealthGate(bool fixed);

// lifecycle.cc: what a user also does to a parent.
Controllers UnownedChild(bool fixed);
Controllers CleanupNeedsChild(bool fixed);
Controllers WaitsForOrphans(bool fixed);
Controllers DoneByName(bool fixed);
Controllers CreateInCleanup(bool fixed);
Controllers CleanupNeedsSecret(bool fixed);
Controllers UnwatchedChild(bool fixed);
Controllers AppliedInStatus(bool fixed);
Controllers SharedSelector(bool fixed);

// edits.cc: another spec than the sample's.
Controllers OptionStaysOn(bool fixed);
Controllers FailedForGood(bool fixed);
Controllers FirstOfNone(bool fixed);
Controllers IgnoredField(bool fixed);
Controllers MissingVerb(bool fixed);

struct Pair {
  const char* name;  // Of its scenario, which both twins share.
  Controllers (*make)(bool fixed);
  const char* check;   // That finds the bug first.
  bool warns = false;  // Whether that is only a warning.
  // If its scenario only creates a parent: the variant that it is written for.
  const char* variant = nullptr;
};

inline constexpr Pair kPairs[] = {
    {"stand_in_progress", StandInProgress, "END"},
    {"action_before_phase", ActionBeforePhase, "SETTLE"},
    {"cleanup_by_name", CleanupByName, "CHURN"},
    {"old_spec", OldSpec, "CHURN"},
    {"unseen_create", UnseenCreate, "END"},
    {"unfilled_cache", UnfilledCache, "LINT"},
    {"unrecorded_id", UnrecordedId, "END"},
    {"passing_state", PassingState, "CHURN"},
    {"memory_by_name", MemoryByName, "END"},
    {"tombstone", Tombstone, "END"},
    {"unhandled_edit", UnhandledEdit, "END"},
    {"timeout_as_success", TimeoutAsSuccess, "END"},
    {"failed_read_as_empty", FailedReadAsEmpty, "INVARIANT"},
    {"late_finalizer", LateFinalizer, "LEAK"},
    {"shared_list", SharedList, "LINT"},
    {"rebuilt_children", RebuiltChildren, "LINT"},
    {"foreign_owner", ForeignOwner, "LINT"},
    {"clock_in_status", ClockInStatus, "SETTLE"},
    {"defaults_fight", DefaultsFight, "LINT", true},
    {"additions_only", AdditionsOnly, "FRESH"},
    {"health_gate", HealthGate, "FRESH"},
    {"deposed_leader", DeposedLeader, "LINT"},
    {"unowned_child", UnownedChild, "LEAK", false, "delete"},
    {"cleanup_needs_child", CleanupNeedsChild, "STUCK", false, "delete"},
    {"waits_for_orphans", WaitsForOrphans, "STUCK", false, "delete"},
    {"done_by_name", DoneByName, "FRESH", false, "recreate"},
    {"create_in_cleanup", CreateInCleanup, "STUCK", false, "namespace"},
    {"cleanup_needs_secret", CleanupNeedsSecret, "STUCK", false, "input"},
    {"unwatched_child", UnwatchedChild, "DRIFT", true, "drift"},
    {"applied_in_status", AppliedInStatus, "END", false, "revert"},
    {"shared_selector", SharedSelector, "SETTLE", false, "second-parent"},
    {"option_stays_on", OptionStaysOn, "FRESH", false, "edit"},
    {"failed_for_good", FailedForGood, "FRESH", false, "edit"},
    {"first_of_none", FirstOfNone, "PANIC", false, "edit"},
    {"ignored_field", IgnoredField, "NO-EFFECT", true, "edit"},
    {"missing_verb", MissingVerb, "FORBIDDEN", false, "edit"},
};

// Those whose scenario only creates a parent, or the others.
inline std::vector<Pair> PairsThatNeedAVariant(bool need) {
  std::vector<Pair> pairs;
  for (const Pair& pair : kPairs) {
    if ((pair.variant != nullptr) == need) pairs.push_back(pair);
  }
  return pairs;
}

}  // namespace reckon::sim::gallery

#endif  // RECKON_EXAMPLES_GALLERY_PAIRS_H_
