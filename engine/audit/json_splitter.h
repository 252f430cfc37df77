// Cuts a stream of any length into the JSON objects of its log entries.
//
// They may be one a line, indented, back to back, after a line's prefix such as
// a time, in an array, or in the list of an object such as {"events": [...]}.
// After a fault it starts again on the next line.

#ifndef RECKON_ENGINE_AUDIT_JSON_SPLITTER_H_
#define RECKON_ENGINE_AUDIT_JSON_SPLITTER_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"

namespace reckon {

inline constexpr size_t kMaxEntryBytes = 32 << 20;

class JsonSplitter {
 public:
  // Each is given the line on which the entry or the fault begins, from 1.
  using Visit = std::function<void(uint64_t line, absl::string_view text)>;

  // An entry has balanced brackets, and is not checked any further.
  JsonSplitter(Visit on_entry, Visit on_fault,
               size_t max_bytes = kMaxEntryBytes)
      : on_entry_(std::move(on_entry)),
        on_fault_(std::move(on_fault)),
        max_bytes_(max_bytes) {}

  void Add(absl::string_view bytes);
  void Finish();

  uint64_t line() const { return line_; }

 private:
  enum class Place { kBetween, kEntry, kString, kEscape };

  void AddBetween(char c);
  void AddWithinEntry(char c);
  void EndLine();
  void Keep(absl::string_view bytes);
  bool FollowsListKey() const;
  void Abandon();

  const Visit on_entry_;
  const Visit on_fault_;
  const size_t max_bytes_;

  Place place_ = Place::kBetween;
  uint64_t line_ = 1;
  bool line_is_empty_ = true;
  bool line_has_text_ = false;  // Outside any entry.
  bool line_has_entry_ = false;

  std::string entry_;
  uint64_t entry_line_ = 0;
  uint64_t depth_ = 0;
  bool too_large_ = false;
  // The arrays that are open in an object's list of entries.
  uint64_t list_depth_ = 0;
  // What is being read is the rest of that object, and is dropped.
  bool after_list_ = false;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_AUDIT_JSON_SPLITTER_H_
