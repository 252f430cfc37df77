// A buggy and a fixed controller for each of 22 mechanisms from public bug
// reports. docs/gallery.md describes them.

#ifndef RECKON_EXAMPLES_GALLERY_PAIRS_H_
#define RECKON_EXAMPLES_GALLERY_PAIRS_H_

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

struct Pair {
  const char* name;  // Of its scenario, which both twins share.
  Controllers (*make)(bool fixed);
  const char* check;  // That finds the bug first.
};

inline constexpr Pair kPairs[] = {
    {"stand_in_progress", StandInProgress, "END"},
    {"action_before_phase", ActionBeforePhase, "SETTLE"},
    {"cleanup_by_name", CleanupByName, "CHURN"},
    {"old_spec", OldSpec, "CHURN"},
    {"unseen_create", UnseenCreate, "END"},
    {"unfilled_cache", UnfilledCache, "LINT"},
    {"unrecorded_id", UnrecordedId, "END"},
    {"passing_state", PassingState, "END"},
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
    {"defaults_fight", DefaultsFight, "LINT"},
    {"additions_only", AdditionsOnly, "FRESH"},
    {"health_gate", HealthGate, "FRESH"},
    {"deposed_leader", DeposedLeader, "LINT"},
};

}  // namespace reckon::sim::gallery

#endif  // RECKON_EXAMPLES_GALLERY_PAIRS_H_
