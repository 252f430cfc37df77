// Matching the events of two runs.

#ifndef RECKON_UI_ALIGNMENT_H_
#define RECKON_UI_ALIGNMENT_H_

#include <array>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "ui/run_index.h"

namespace reckon::ui {

// How one run stands to the other.
struct Alignment {
  // Each is indexed by sequence number. An event's twin is the same event in
  // the other run, wherever it comes there; 0 if it has none.
  std::vector<uint64_t> twins;
  // The twin, or else that of the last event that has one.
  std::vector<uint64_t> likes;
  // The first event at which the runs differ; 0 if none of this run's does.
  uint64_t first_difference = 0;
};

absl::StatusOr<std::array<Alignment, 2>> Align(const RunIndex& first,
                                               const RunIndex& second);

}  // namespace reckon::ui

#endif  // RECKON_UI_ALIGNMENT_H_
