#include "sim/search/confirmation.h"

#include <bit>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"

namespace reckon::sim {

// These three are about something that happened, which no wait undoes.
bool Confirmation::IsInDoubt(const Finding& finding) const {
  return simulator_.driver().real_time() && finding.level != Level::kNote &&
         finding.check != Check::kPanic && finding.check != Check::kInvariant &&
         finding.check != Check::kLint;
}

absl::Status Confirmation::Prepare() {
  if (patient_) return absl::OkStatus();
  SimulatorOptions options = simulator_.options();
  options.waits_longer = true;
  options.noise = simulator_.baseline().noise();
  RECKON_ASSIGN_OR_RETURN(
      patient_,
      Simulator::Create(simulator_.scenario(), simulator_.driver(), options));
  patient_->SetVariants(simulator_.variants());
  return absl::OkStatus();
}

absl::StatusOr<Findings> Confirmation::Again(Simulator& simulator,
                                             const Plan& plan,
                                             const Finding& lead,
                                             const Findings& findings) const {
  Findings others;
  for (int tries = 0;
       tries < (plan.choices.empty() && plan.variant != 0 ? 1 : tries_);
       ++tries) {
    RECKON_ASSIGN_OR_RETURN(Run run, simulator.RunPlanSafely(plan));
    if (FindLike(lead, run.findings) != nullptr) return findings;
    others = std::move(run.findings);
  }
  // Only what both runs show can be shown again.
  std::erase_if(others, [&](const Finding& each) {
    return FindLike(each, findings) == nullptr;
  });
  return others;
}

absl::StatusOr<Findings> Confirmation::Confirmed(const Plan& plan,
                                                 const Finding& lead,
                                                 const Findings& findings) {
  if (!IsInDoubt(lead)) {
    if (plan.variant == 0 || simulator_.driver().real_time()) return findings;
    return Again(simulator_, plan, lead, findings);
  }
  const CauseKey key = KeyOf(lead);
  // Each try takes long, so what keeps being refuted is tried ever more rarely.
  const auto seen = static_cast<unsigned>(++refuted_[key]);
  if (seen > 4 && !std::has_single_bit(seen)) return Findings();
  RECKON_RETURN_IF_ERROR(Prepare());
  RECKON_ASSIGN_OR_RETURN(Findings again,
                          Again(*patient_, plan, lead, findings));
  if (FindLike(lead, again) != nullptr) refuted_.erase(key);
  return again;
}

absl::StatusOr<bool> Confirmation::ConfirmsFaultFree() {
  for (const Finding& finding : simulator_.plain().findings) {
    if (!IsInDoubt(finding)) continue;
    RECKON_RETURN_IF_ERROR(Prepare());
    if (FindLike(finding, patient_->plain().findings) == nullptr) return false;
  }
  return true;
}

std::vector<std::string> Confirmation::Notes() const {
  std::vector<std::string> notes;
  for (const auto& [key, runs] : refuted_) {
    notes.push_back(absl::StrCat(std::get<0>(key), " showed in ", runs,
                                 runs == 1 ? " schedule" : " schedules",
                                 ", but not with a longer wait. If the "
                                 "controller is slow to act, raise --quiet"));
  }
  return notes;
}

}  // namespace reckon::sim
