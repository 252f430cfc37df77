// What happened in one run, in the form that the checks read.

#ifndef RECKON_SIM_CHECKS_TRACE_H_
#define RECKON_SIM_CHECKS_TRACE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "engine/request.h"
#include "engine/state.h"
#include "sim/choice.h"
#include "sim/driver.h"

namespace reckon::sim {

// Once the scenario is over and at rest, two probes follow.
enum class Phase { kScenario, kResync, kRestart };

struct Author {
  enum class Role { kController, kTrusted, kUser, kBuiltIn };

  bool is_controller() const { return role == Role::kController; }

  Role role = Role::kBuiltIn;
  std::string actor;
  std::string process;
  uint64_t reconcile = 0;
  // Another replica holds its lease.
  bool deposed = false;
  // It restarted onto an older view, and has not caught up.
  bool rewound = false;
};

// A write that the server answered.
struct Exchange {
  Author author;
  Phase phase = Phase::kScenario;
  Request request;
  Response response;
  ObjectKey key;
  Value before;  // The object as this version served it, or null.
  bool changed = false;
  uint64_t sequence = 0;
};

struct Effect {
  Author author;
  Phase phase = Phase::kScenario;
  Change change;
  State after;  // The whole request's.
  // False if it changed only times and ignored fields, or an Event or a Lease.
  bool material = false;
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
  uint64_t life = 0;  // Numbers each start of a process.
  bool trusted = false;
  Phase phase = Phase::kScenario;
  uint64_t sequence = 0;
  absl::Time began;
  absl::Time ended;  // With `outcome`.
  std::vector<Read> reads;
  uint64_t requests = 0;
  std::optional<ReconcileOutcome> outcome;
};

struct Panic {
  std::string actor;
  ObjectKey key;
  std::string message;
  uint64_t sequence = 0;
};

struct Trace {
  const ReconcileRecord* FindReconcile(uint64_t number) const {
    return number == 0 ? nullptr : &reconciles[number - 1];
  }

  std::vector<Choice> choices;  // Those that took effect.
  std::vector<Exchange> exchanges;
  std::vector<Effect> effects;
  std::vector<ReconcileRecord> reconciles;
  // The answer to each step that was taken.
  std::vector<Response> answers;

  State start;
  // Before the probes. Absent if the run never got there.
  std::optional<State> at_rest;
  absl::Time rested;
  // The lives that were running when the scenario ended, at rest or not.
  std::set<uint64_t> living;
  std::shared_ptr<const Catalog> catalog;

  // Either of these ends a run.
  std::optional<Panic> panic;
  bool restless = false;
};

// Whether objects of this resource only record that something happened.
inline bool IsBookkeeping(absl::string_view resource) {
  return resource == "events" || resource == "leases.coordination.k8s.io";
}

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_TRACE_H_
