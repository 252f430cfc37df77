#include "sim/search/retry.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "inspect/story.h"
#include "sim/search/simulator.h"

namespace reckon::sim {
namespace {

// Null unless the run has the first finding of the recording.
const Finding* Recurrence(const Recording& recording, const Run& run) {
  if (recording.findings.empty()) return nullptr;
  const auto found = std::find_if(
      run.findings.begin(), run.findings.end(),
      [&](const Finding& each) { return each.name == recording.findings[0]; });
  return found == run.findings.end() ? nullptr : &*found;
}

}  // namespace

absl::StatusOr<Retried> Retry(
    const Recording& recording, const Driver& driver, int tries,
    const std::function<void(const std::string&)>& tell) {
  RECKON_ASSIGN_OR_RETURN(const std::unique_ptr<Simulator> simulator,
                          Simulator::Create(recording.scenario, driver,
                                            {recording.plan.identity_seed}));
  Retried retried = {.finding = recording.shown_finding};
  if (recording.stand_ins) {
    tell(
        "note: the log's Secrets hold stand-ins, so a controller that parses "
        "a key or a certificate may go another way");
  }
  for (int number = 1; number <= tries; ++number) {
    RECKON_ASSIGN_OR_RETURN(const Run run,
                            simulator->RunPlanSafely(recording.plan));
    const Finding* again = Recurrence(recording, run);
    const Finding* finding = again != nullptr ? again : run.failure();
    const RunMask mask = simulator->MaskFor({&run.log()});
    Finding told = finding != nullptr ? *finding : Finding();
    mask.Hide(told);
    tell(absl::StrCat("try ", number, ": ",
                      finding == nullptr ? "no findings"
                                         : absl::StrCat("FOUND ", told.name,
                                                        ": ", told.message)));
    for (Choice& choice : Unfired(recording.plan.choices, run.choices())) {
      mask.Hide(choice);
      tell("  never fired: " + choice.ToString());
    }
    const bool first_again = again != nullptr && ++retried.reproduced == 1;
    const bool first_failure = finding != nullptr && ++retried.failed == 1;
    if (number > 1 && !first_again && !first_failure) continue;
    RECKON_ASSIGN_OR_RETURN(retried.log, CopyOf(run.log(), run.log().head()));
    RECKON_ASSIGN_OR_RETURN(retried.story,
                            TellStory(run.log(), *run.trace().catalog));
  }
  return retried;
}

}  // namespace reckon::sim
