// Hides the values of Secrets in what a search or a replay tells besides its
// logs: findings, choices, notes and errors.

#ifndef RECKON_SIM_SEARCH_RUN_MASK_H_
#define RECKON_SIM_SEARCH_RUN_MASK_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "engine/secrets/mask.h"
#include "log/event_log.h"
#include "sim/checks/finding.h"
#include "sim/choice.h"
#include "sim/scenario.h"

namespace reckon::sim {

class RunMask {
 public:
  // From the scenario and the logs of the runs that the text may quote. Each
  // must be in memory, or have been read to its end already.
  RunMask(const Scenario& scenario, absl::Span<const EventLog* const> logs);

  void Hide(std::string& text) const;
  // A scenario's document.
  void Hide(Value& document) const;
  void Hide(Finding& finding) const;
  void Hide(Waiver& waiver) const;
  void Hide(Choice& choice) const;
  template <typename Item>
  void Hide(std::vector<Item>& items) const {
    for (Item& item : items) Hide(item);
  }

  // It may also be the refusal of one of the scenario's Secrets.
  absl::Status HideInError(const absl::Status& error) const;

 private:
  SecretMask mask_;
  std::vector<Value> secrets_;  // Of the scenario.
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_RUN_MASK_H_
