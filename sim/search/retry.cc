#include "sim/search/retry.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/timeline/secrets.h"
#include "model/event.pb.h"
#include "sim/search/simulator.h"
#include "sim/search/story.h"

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
  Retried retried;
  for (int number = 1; number <= tries; ++number) {
    RECKON_ASSIGN_OR_RETURN(const Run run,
                            simulator->RunPlanSafely(recording.plan));
    const Finding* again = Recurrence(recording, run);
    const Finding* finding = again != nullptr ? again : run.failure();
    SecretHider hider;
    RECKON_RETURN_IF_ERROR(run.log().Scan(1, [&](const proto::Event& event) {
      hider.Learn(event);
      return true;
    }));
    tell(absl::StrCat("try ", number, ": ",
                      finding == nullptr
                          ? "no findings"
                          : absl::StrCat("FOUND ", finding->name, ": ",
                                         hider.HideIn(finding->message))));
    for (const Choice& choice : Unfired(recording.plan.choices, run.trace())) {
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
