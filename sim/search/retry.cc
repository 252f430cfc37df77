#include "sim/search/retry.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "sim/search/nearby.h"
#include "sim/search/run_story.h"
#include "sim/search/simulator.h"

namespace reckon::sim {

absl::StatusOr<Retried> Retry(
    const Recording& recording, const Driver& driver, int tries,
    const std::function<void(const std::string&)>& tell) {
  RECKON_ASSIGN_OR_RETURN(
      const std::unique_ptr<Simulator> simulator,
      Simulator::Create(recording.scenario, driver,
                        SimulatorOptionsFor(recording.plan)));
  Retried retried = {.finding = recording.shown_finding};
  if (recording.stand_ins) {
    tell(
        "note: the log's Secrets hold stand-ins, so a controller that parses "
        "a key or a certificate may go another way");
  }
  const std::string own =
      recording.findings.empty() ? "" : recording.findings[0];
  // Of the try that made the most.
  std::vector<Choice> unfired = recording.plan.choices;
  for (int number = 1; number <= tries; ++number) {
    RECKON_ASSIGN_OR_RETURN(const Run run,
                            simulator->RunPlanSafely(recording.plan));
    const Finding* again =
        own.empty() ? nullptr : Recurrence(own, run.findings);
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
    if (auto missed = Unfired(recording.plan.choices, run.choices());
        missed.size() < unfired.size())
      unfired = missed;
    const bool first_again = again != nullptr && ++retried.reproduced == 1;
    const bool first_failure = finding != nullptr && ++retried.failed == 1;
    if (number > 1 && !first_again && !first_failure) continue;
    RECKON_ASSIGN_OR_RETURN(retried.log, CopyOf(run.log(), run.log().head()));
    RECKON_ASSIGN_OR_RETURN(retried.story, StoryOf(run, run.log()));
  }
  if (unfired.empty() || own.empty() || retried.reproduced > 0) return retried;
  RECKON_ASSIGN_OR_RETURN(
      const Nearby nearby,
      SearchNearby(*simulator, recording.plan, unfired, own));
  retried.nearby = nearby.schedules;
  tell(absl::StrCat("the log's fault no longer fires, so it was tried at the ",
                    nearby.schedules, " actions most like its own: ",
                    nearby.run ? "it still fails" : "none shows the finding"));
  if (!nearby.run) return retried;
  ++retried.failed;
  RECKON_ASSIGN_OR_RETURN(
      retried.log, WithLeadingFinding(nearby.run->log(),
                                      *Recurrence(own, nearby.run->findings)));
  RECKON_ASSIGN_OR_RETURN(retried.story, StoryOf(*nearby.run, retried.log));
  return retried;
}

}  // namespace reckon::sim
