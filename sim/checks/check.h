// The checks that judge a run. docs/search.md says what each one holds.

#ifndef RECKON_SIM_CHECKS_CHECK_H_
#define RECKON_SIM_CHECKS_CHECK_H_

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "model/object_key.h"
#include "sim/run/trace.h"
#include "sim/scenario.h"

namespace reckon::sim {

struct Finding {
  // The check, then the cause: "END/pods/missing". Findings are grouped and
  // waived by it.
  std::string name;
  std::string message;
  ObjectKey key;
  // The event that shows it best, or 0.
  uint64_t sequence = 0;
  // Worth a note, but no failure.
  bool advice = false;
};
using Findings = std::vector<Finding>;

// What differs between fault-free runs, and so proves nothing.
struct Noise {
  std::set<std::string> fields;  // "resource path".
  std::set<std::string> names;   // Resources whose objects' names vary.
};

// Whether the user leaves an object terminating or paused, so that the end
// rightly depends on how far its controller had got.
bool EndsFrozen(const Trace& trace);

struct Evidence {
  bool is_plain() const { return trace.departures.empty(); }
  bool HasEarlyStep() const;
  // Whether the run came to rest, as the plain one did, and the user's steps
  // got the same answers in both.
  bool IsComparable() const;

  const Scenario& scenario;
  const Trace& trace;
  const Trace& plain;
  // The run in which the controllers saw only the final specs. Null if the
  // scenario has no such run.
  const Trace* fresh;
  const Noise& noise;
};

void CheckPanic(const Evidence& evidence, Findings& findings);
void CheckLints(const Evidence& evidence, Findings& findings);
void CheckSettle(const Evidence& evidence, Findings& findings);
void CheckGaveUp(const Evidence& evidence, Findings& findings);
void CheckStuck(const Evidence& evidence, Findings& findings);
void CheckLeak(const Evidence& evidence, Findings& findings);
void CheckEnd(const Evidence& evidence, Findings& findings);
void CheckChurn(const Evidence& evidence, Findings& findings);
void CheckFresh(const Evidence& evidence, Findings& findings);
void CheckResync(const Evidence& evidence, Findings& findings);
void CheckStatusLints(const Evidence& evidence, Findings& findings);

// Adds the findings of all the checks, the most telling first, then drops those
// that are waived and all but the first of each name.
void RunChecks(const Evidence& evidence, Findings& findings);

// Refuses a waiver that names no check.
absl::Status ValidateWaivers(const Scenario& scenario);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_CHECK_H_
