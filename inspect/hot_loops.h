// Folding the rounds of a loop into a line with a count.

#ifndef RECKON_INSPECT_HOT_LOOPS_H_
#define RECKON_INSPECT_HOT_LOOPS_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/state.h"
#include "model/event.pb.h"

namespace reckon {

// Events are alike if one actor did the same to the same fields of one object,
// whatever the values. A loop's first two rounds pass. Of what follows, up to
// the next event that is like no recent one, only the last of each sort of
// write, refusal and failure is left, with a count.
class LoopFolder {
 public:
  struct Entry {
    proto::Event event;
    std::optional<Change> change;
    // How many events it stands for, and the first of them.
    size_t count = 1;
    uint64_t since = 0;
  };

  explicit LoopFolder(std::function<void(const Entry&)> emit)
      : emit_(std::move(emit)) {}

  void Add(const proto::Event& event, const Change* change);
  // Emits what is held back.
  void Flush();

  // How many events were not emitted.
  size_t folded() const { return folded_; }

 private:
  using Counts = std::map<std::string, size_t>;

  // How many of the recent events were of this sort.
  size_t Remember(const std::string& sort);

  std::function<void(const Entry&)> emit_;
  Counts recent_counts_;
  std::deque<Counts::iterator> recent_;
  // The repeats since the last new event: all of them until they make a loop,
  // and the last of each sort.
  std::vector<Entry> held_;
  std::map<std::string, Entry> latest_;
  bool is_loop_ = false;
  size_t folded_ = 0;
};

}  // namespace reckon

#endif  // RECKON_INSPECT_HOT_LOOPS_H_
