// The registry of the checks that judge a run. docs/search.md says what each
// one holds. A check reads only traces, and so only logs.

#ifndef RECKON_SIM_CHECKS_CHECK_H_
#define RECKON_SIM_CHECKS_CHECK_H_

#include <set>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/engine.h"
#include "sim/checks/baseline.h"
#include "sim/checks/finding.h"
#include "sim/checks/run_view.h"
#include "sim/run/assertions.h"

namespace reckon::sim {

struct Evidence {
  const Scenario& scenario() const { return baseline.scenario(); }
  const Trace& trace() const { return run.trace(); }
  bool is_fault_free() const { return trace().departures.empty(); }
  // Whether it is the very run that the others are compared with.
  bool is_baseline() const {
    return &trace() == &baseline.fault_free().trace();
  }

  const RunView& run;
  const Baseline& baseline;
  const Assertions& assertions;
  // Reads the run's states for the assertions. A view of its log will do.
  const Engine& engine;
};

struct CheckResults {
  Finding& Add(Finding finding) {
    return findings.emplace_back(std::move(finding));
  }

  Findings findings;
  std::set<Skip> skipped;
};

// Runs every check. The most telling finding comes first, and no two have one
// name and one subject.
CheckResults RunChecks(const Evidence& evidence);

// The registry's entries.
void CheckForbidden(const Evidence& evidence, CheckResults& results);
void CheckPanic(const Evidence& evidence, CheckResults& results);
void CheckAssertions(const Evidence& evidence, CheckResults& results);
void CheckLints(const Evidence& evidence, CheckResults& results);
void CheckSettle(const Evidence& evidence, CheckResults& results);
void CheckStuck(const Evidence& evidence, CheckResults& results);
void CheckLeak(const Evidence& evidence, CheckResults& results);
void CheckEnd(const Evidence& evidence, CheckResults& results);
void CheckLostChanges(const Evidence& evidence, CheckResults& results);
void CheckStoppedSchedule(const Evidence& evidence, CheckResults& results);
void CheckRandomValues(const Evidence& evidence, CheckResults& results);
void CheckChurn(const Evidence& evidence, CheckResults& results);
void CheckFresh(const Evidence& evidence, CheckResults& results);
void CheckResync(const Evidence& evidence, CheckResults& results);
void CheckGaveUp(const Evidence& evidence, CheckResults& results);
void CheckStatusLints(const Evidence& evidence, CheckResults& results);
void CheckDrift(const Evidence& evidence, CheckResults& results);
void CheckNoEffect(const Evidence& evidence, CheckResults& results);
void CheckTested(const Evidence& evidence, CheckResults& results);

// Drops or softens what follows a derived step, by the kind of its variant.
void ApplyWhatIsOwed(const Evidence& evidence, Findings& findings);
// Drops what follows a forbidden request that is not waived.
void RemoveEffectsOfDenial(CheckResults& results);

// Tells the baseline where the controller keeps a record of its history. It
// must have its fresh runs.
void LearnHistory(Baseline& baseline);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_CHECK_H_
