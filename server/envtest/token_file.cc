#include "server/envtest/token_file.h"

#include <boost/tokenizer.hpp>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace reckon {

absl::StatusOr<std::vector<StaticToken>> ParseTokenFile(
    absl::string_view text, absl::string_view file) {
  using Separator = boost::escaped_list_separator<char>;
  const std::string lines = absl::StrReplaceAll(
      absl::StripPrefix(text, "\ufeff"), {{"\r\n", "\n"}, {"\r", "\n"}});
  std::vector<StaticToken> tokens;
  int number = 0;
  for (const absl::string_view line : absl::StrSplit(lines, '\n')) {
    ++number;
    const std::string row(absl::StripAsciiWhitespace(line));
    if (row.empty()) continue;
    const boost::tokenizer<Separator> split(row, Separator("", ",", "\""));
    const std::vector<std::string> cells(split.begin(), split.end());
    if (cells.size() < 3 || absl::StrContains(row, '\0')) {
      return absl::InvalidArgumentError(
          absl::StrCat(file, ":", number,
                       ": a row needs a token, a user and a uid, with commas "
                       "between them, in UTF-8"));
    }
    User user{.name = cells[1], .uid = cells[2]};
    // The real server ignores any further columns too.
    if (cells.size() > 3)
      user.groups = absl::StrSplit(cells[3], ',', absl::SkipEmpty());
    tokens.push_back({cells[0], std::move(user)});
  }
  return tokens;
}

}  // namespace reckon
