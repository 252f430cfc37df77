#include "cli/arguments/naming.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/arguments/command.h"

namespace reckon {
namespace {

using Halves = std::pair<std::string, std::string>;

Halves SplitAt(char separator, absl::string_view text) {
  return absl::StrSplit(text, absl::MaxSplits(separator, 1));
}

}  // namespace

absl::StatusOr<std::vector<Wanted>> ParseWanted(
    absl::Span<const std::string> words) {
  std::vector<Wanted> wanted;
  if (words.empty()) return wanted;
  const bool paired = absl::StrContains(words[0], '/');
  for (const std::string& word : words) {
    const auto [kind, name] = SplitAt('/', word);
    if (kind.empty() || absl::StrContains(word, '/') != paired ||
        (paired && name.empty())) {
      return UsageError(absl::StrCat("cannot read \"", word,
                                     "\": write KIND NAME or KIND/NAME, and "
                                     "give a namespace with -n"));
    }
    if (paired) wanted.push_back({kind, name});
  }
  if (paired) return wanted;
  for (const absl::string_view kind : absl::StrSplit(words[0], ',')) {
    if (words.size() == 1) wanted.push_back({std::string(kind)});
    for (const std::string& name : words.subspan(1)) {
      wanted.push_back({std::string(kind), name});
    }
  }
  return wanted;
}

}  // namespace reckon
