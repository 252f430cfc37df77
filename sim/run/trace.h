// What happened in one run, in the form that the checks read. All of it comes
// from the run's log: see trace_builder.h.

#ifndef RECKON_SIM_RUN_TRACE_H_
#define RECKON_SIM_RUN_TRACE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "engine/request.h"
#include "engine/state.h"
#include "sim/choice.h"
#include "sim/driver.h"

namespace reckon::sim {

// Once the scenario is over and at rest, two probes follow.
enum class Phase { kScenario, kResync, kRestart };

// A request to write, and its answer.
struct Exchange {
  bool ok() const { return refusal == 0; }
  // Null where the log leaves it out: see Ask in event.proto.
  Value body() const;

  Caller author;
  Phase phase = Phase::kScenario;
  Verb verb = Verb::kCreate;
  PatchType patch_type = PatchType::kMerge;
  std::string version;
  std::string subresource;
  std::string body_json;
  // The paths that were sent and not stored.
  std::vector<std::string> dropped_fields;
  int refusal = 0;  // The HTTP status.
  ObjectKey key;
  // As stored; null if there is none.
  Value before;
  Value after;
  bool changed = false;
  uint64_t sequence = 0;
};

struct Effect {
  Caller author;
  Phase phase = Phase::kScenario;
  Change change;
  State after;  // The whole request's.
  // False if it changed only times and ignored fields, or an Event or a Lease.
  bool material = false;
  absl::Time time;
};

struct ReconcileRecord {
  struct Read {
    ObjectKey key;  // Without a name for a list.
    // The resourceVersion that it saw; 0 from a cache that had not filled.
    uint64_t as_of = 0;
    uint64_t sequence = 0;
  };

  std::string actor;
  ObjectKey key;
  uint64_t instance = 0;  // Of its process.
  bool trusted = false;
  Phase phase = Phase::kScenario;
  uint64_t sequence = 0;
  absl::Time began;
  absl::Time ended;  // With `outcome`.
  std::vector<Read> reads;
  uint64_t requests = 0;
  std::optional<ReconcileOutcome> outcome;
};

// A step that the user took.
struct StepRecord {
  uint64_t sequence = 0;
  absl::Time time;
  bool early = false;
  State before;
  // Of its requests, if it made any.
  ObjectKey key;
  bool accepted = false;
  bool created = false;
  Value result;  // The object after them.
};

// A choice that took effect.
struct Departure {
  ChoiceKind kind = ChoiceKind::kLag;
  uint64_t sequence = 0;
  ObjectKey key;  // Of the request or the object that a fault struck.
};

struct Panic {
  std::string actor;
  ObjectKey key;
  std::string message;
  uint64_t sequence = 0;
};

struct Trace {
  // Null for 0, and for a number that no reconcile has.
  const ReconcileRecord* FindReconcile(uint64_t number) const {
    return number == 0 || number > reconciles.size() ? nullptr
                                                     : &reconciles[number - 1];
  }

  std::vector<Departure> departures;
  std::vector<Exchange> exchanges;
  std::vector<Effect> effects;
  std::vector<ReconcileRecord> reconciles;
  std::vector<StepRecord> steps;

  State start;
  // Before the probes. Absent if the run never got there.
  std::optional<State> at_rest;
  absl::Time rested;
  // The instances that were running when the scenario ended, at rest or not.
  std::set<uint64_t> running;
  std::shared_ptr<const Catalog> catalog;

  // Either of these ends a run.
  std::optional<Panic> panic;
  bool restless = false;
};

// The dropped fields that the kind does not have.
std::vector<std::string> UnknownFields(const Trace& trace,
                                       const Exchange& exchange);

// Whether objects of this resource only record that something happened.
inline bool IsBookkeeping(absl::string_view resource) {
  return resource == "events" || resource == "leases.coordination.k8s.io";
}

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_TRACE_H_
