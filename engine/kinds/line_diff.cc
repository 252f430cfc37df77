#include "engine/kinds/line_diff.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/types/span.h"

namespace reckon {
namespace {

using Lines = absl::Span<const absl::string_view>;

constexpr size_t kContext = 3;
// Comparisons to spend on one diff; beyond them, lines count as replaced.
constexpr int64_t kBudget = 20'000'000;

struct Edit {
  char mark;  // ' ', '-' or '+'.
  absl::string_view line;
};

void AddAll(char mark, Lines lines, std::vector<Edit>& edits) {
  for (absl::string_view line : lines) edits.push_back({mark, line});
}

void Align(Lines before, Lines after, int64_t& budget,
           std::vector<Edit>& edits) {
  size_t longest = 0, before_end = 0, after_end = 0;
  budget -= static_cast<int64_t>(before.size() * after.size());
  std::vector<size_t> previous(after.size() + 1), current(after.size() + 1);
  for (size_t i = 0; budget >= 0 && i < before.size(); ++i) {
    for (size_t j = 0; j < after.size(); ++j) {
      current[j + 1] = before[i] == after[j] ? previous[j] + 1 : 0;
      if (current[j + 1] > longest) {
        longest = current[j + 1];
        before_end = i + 1;
        after_end = j + 1;
      }
    }
    previous.swap(current);
  }
  if (longest == 0) {
    AddAll('-', before, edits);
    AddAll('+', after, edits);
    return;
  }
  Align(before.first(before_end - longest), after.first(after_end - longest),
        budget, edits);
  AddAll(' ', before.subspan(before_end - longest, longest), edits);
  Align(before.subspan(before_end), after.subspan(after_end), budget, edits);
}

std::string Range(size_t lines_above, size_t length) {
  if (length == 1) return absl::StrCat(lines_above + 1);
  return absl::StrCat(lines_above + (length > 0), ",", length);
}

}  // namespace

std::string UnifiedDiff(absl::string_view before, absl::string_view after) {
  const std::vector<absl::string_view> old_lines = absl::StrSplit(before, '\n');
  const std::vector<absl::string_view> new_lines = absl::StrSplit(after, '\n');
  std::vector<Edit> edits;
  int64_t budget = kBudget;
  Align(old_lines, new_lines, budget, edits);

  std::vector<bool> shown(edits.size() + 1);
  for (size_t i = 0; i < edits.size(); ++i) {
    if (edits[i].mark == ' ') continue;
    std::fill(shown.begin() + (i - std::min(i, kContext)),
              shown.begin() + std::min(edits.size(), i + kContext + 1), true);
  }
  std::string diff;
  size_t old_above = 0, new_above = 0;
  for (size_t i = 0; i < edits.size(); ++i, ++old_above, ++new_above) {
    if (!shown[i]) continue;
    std::string hunk;
    size_t old_length = 0, new_length = 0;
    for (; shown[i]; ++i) {
      old_length += edits[i].mark != '+';
      new_length += edits[i].mark != '-';
      absl::StrAppend(&hunk, std::string(1, edits[i].mark), edits[i].line,
                      "\n");
    }
    absl::StrAppend(&diff, "@@ -", Range(old_above, old_length), " +",
                    Range(new_above, new_length), " @@\n", hunk);
    old_above += old_length;
    new_above += new_length;
  }
  return diff;
}

}  // namespace reckon
