// A run, and how much of it the page may see.

#ifndef RECKON_UI_SHOWN_RUN_H_
#define RECKON_UI_SHOWN_RUN_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ui/alignment.h"
#include "ui/run_index.h"

namespace reckon::ui {

// The page loads events this many at a time.
inline constexpr uint64_t kPageSize = 512;

struct ShownRun {
  // Also chooses the lanes: an actor has one if it does anything in the range.
  void Show(Range events);

  Range Page(uint64_t page, uint64_t size = kPageSize) const {
    return {std::max(range.first, page * size + 1),
            std::min(range.last, (page + 1) * size)};
  }
  Range Pages(uint64_t size = kPageSize) const {
    return {(range.first - 1) / size, (range.last - 1) / size};
  }
  // An ObjectPage starts with every object, so it spans at least as many
  // events.
  uint64_t ObjectPageSize() const {
    return kPageSize * (1 + index->most_objects / kPageSize);
  }
  // Counted among the shown lanes; -1 for an actor that has none.
  int LaneAt(uint64_t at) const { return lanes[index->entry(at).lane]; }

  std::unique_ptr<RunIndex> index;
  std::string title;
  Range range;
  std::vector<int> lanes;              // By the index's lane.
  std::vector<std::string> actors;     // By shown lane.
  std::optional<Alignment> alignment;  // With the other run, if there is one.
};

}  // namespace reckon::ui

#endif  // RECKON_UI_SHOWN_RUN_H_
