#include "sim/search/confirmation.h"

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "sim/search/explain.h"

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
  RECKON_ASSIGN_OR_RETURN(
      patient_,
      Simulator::Create(simulator_.scenario(), simulator_.driver(), options));
  return absl::OkStatus();
}

absl::StatusOr<bool> Confirmation::Confirms(const Plan& plan,
                                            const Finding& finding) {
  constexpr int kMostRefutations = 4;
  if (!IsInDoubt(finding)) return true;
  const CauseKey key = KeyOf(finding);
  if (++refuted_[key] > kMostRefutations) return false;
  RECKON_RETURN_IF_ERROR(Prepare());
  for (int tries = 0; tries < tries_; ++tries) {
    RECKON_ASSIGN_OR_RETURN(const Run run, patient_->RunPlan(plan));
    if (FindLike(finding, run.findings) == nullptr) continue;
    refuted_.erase(key);
    return true;
  }
  return false;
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
