// Makes a scenario of a span of any log: what there was, and what users did.

#ifndef RECKON_SIM_EXTRACT_EXTRACT_H_
#define RECKON_SIM_EXTRACT_EXTRACT_H_

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "inspect/survey.h"
#include "log/event_log.h"
#include "model/value.h"

namespace reckon::sim {

struct ExtractOptions {
  // The scenario starts from the state after the first event, and ends with the
  // last.
  uint64_t start = 0;
  uint64_t last = UINT64_MAX;
  // The actors under test. If empty, all that seem to be controllers.
  std::set<std::string> controllers;
  // If empty, those in which users or the controllers write.
  std::string ns;
};

struct Extracted {
  Value document;  // As in a scenario file.
  // What was left out or made up. Not yet Printable.
  std::vector<std::string> notes;
};

absl::StatusOr<Extracted> ExtractScenario(const EventLog& log,
                                          const Survey& survey,
                                          const ExtractOptions& options);

}  // namespace reckon::sim

#endif  // RECKON_SIM_EXTRACT_EXTRACT_H_
