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
  int refusal = 0;      // The HTTP status.
  std::string message;  // Of a refusal.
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
  // Whether a fault or a conflict failed one of them.
  bool met_failure = false;
  std::optional<ReconcileOutcome> outcome;
};

// A step that the user took.
struct StepRecord {
  uint64_t sequence = 0;
  absl::Time time;
  bool early = false;
  State before;
  std::set<uint64_t> running;  // As in Trace.
  // Whether the system would not settle before it.
  bool after_loop = false;
  // The objects of its requests, if it made any, and whether all were new.
  std::vector<ObjectKey> keys;
  bool created = false;
  // Of the last of them.
  ObjectKey key;
  bool accepted = false;
  Value result;  // The object after it.
};

// A choice that took effect.
struct Departure {
  ChoiceKind kind = ChoiceKind::kLag;
  uint64_t sequence = 0;
  absl::Time time;
  ObjectKey key;  // Of the request or the object that a fault struck.
};

// The point at which the scheduler gave up waiting for the system to settle.
struct Loop {
  Phase phase = Phase::kScenario;
  uint64_t sequence = 0;
};

// A request that its caller's roles do not allow.
struct Denial {
  std::string actor;
  uint64_t reconcile = 0;
  Verb verb = Verb::kGet;
  ObjectKey key;
  // As a Role names them.
  std::string api_group;
  std::string resource;
  // Whether the caller can do without it.
  bool tolerated = false;
  // Whether a role allows the same in another namespace.
  bool allowed_elsewhere = false;
  uint64_t sequence = 0;
};

struct Panic {
  std::string actor;
  ObjectKey key;
  std::string message;
  uint64_t sequence = 0;
  std::string stack;  // Innermost frame first. Empty if the driver has none.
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
  std::vector<Loop> loops;
  std::vector<Denial> denials;
  // The events at which a controller called an outside service.
  std::vector<uint64_t> outside_calls;
  // What controllers have read or watched.
  std::set<std::string> resources_read;
  // Whether a controller has reconciled, written or called a service, or a
  // webhook has changed or refused anything.
  bool acted = false;

  State start;
  // Before the probes. Absent if the run never got there.
  std::optional<State> at_rest;
  absl::Time rested;
  uint64_t rest_sequence = 0;
  // The instances that were running when the scenario ended, at rest or not.
  std::set<uint64_t> running;
  std::shared_ptr<const Catalog> catalog;

  // It ends a run.
  std::optional<Panic> panic;
};

// The dropped fields that the kind does not have.
std::vector<std::string> UnknownFields(const Trace& trace,
                                       const Exchange& exchange);

inline constexpr char kLeases[] = "leases.coordination.k8s.io";

// Whether objects of this resource only record that something happened.
inline bool IsBookkeeping(absl::string_view resource) {
  return resource == "events" || resource == kLeases;
}

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_TRACE_H_
