#include "cli/gotest/arguments.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "re2/re2.h"

namespace reckon {
namespace {

// Gives what follows the name, "" or "=VALUE", if `word` is that flag.
std::optional<absl::string_view> AfterFlag(absl::string_view word,
                                           absl::string_view name) {
  if (!absl::ConsumePrefix(&word, "-")) return std::nullopt;
  absl::ConsumePrefix(&word, "-");
  if (!absl::ConsumePrefix(&word, name)) return std::nullopt;
  if (!word.empty() && word[0] != '=') return std::nullopt;
  return word;
}

// If the flag stands at `index`, gives its value and moves to its last word.
std::optional<std::string> TakeFlag(const std::vector<std::string>& words,
                                    size_t& index, absl::string_view name) {
  const std::optional<absl::string_view> rest = AfterFlag(words[index], name);
  if (!rest) return std::nullopt;
  if (!rest->empty()) return std::string(rest->substr(1));
  if (index + 1 == words.size()) return std::nullopt;  // Go will refuse it.
  return words[++index];
}

// The last value that GOFLAGS gives a flag. A word there may be quoted whole.
std::optional<std::string> FromGoflags(absl::string_view goflags,
                                       absl::string_view name) {
  static const LazyRE2 kWord = {R"re(\s*(?:'([^']*)'|"([^"]*)"|(\S+)))re"};
  std::optional<std::string> value;
  re2::StringPiece rest(goflags.data(), goflags.size());
  std::string single;
  std::string twice;
  std::string bare;
  while (RE2::Consume(&rest, *kWord, &single, &twice, &bare)) {
    size_t index = 0;
    if (auto found =
            TakeFlag({absl::StrCat(single, twice, bare)}, index, name)) {
      value = std::move(found);
    }
  }
  return value;
}

}  // namespace

GoTestArguments::GoTestArguments(std::vector<std::string> words) {
  bool for_go = true;
  for (size_t index = 0; index < words.size(); ++index) {
    for_go = for_go && words[index] != "--" && !AfterFlag(words[index], "args");
    if (auto directory =
            index == 0 ? TakeFlag(words, index, "C") : std::nullopt) {
      directory_ = *std::move(directory);
    } else if (auto overlay =
                   for_go ? TakeFlag(words, index, "overlay") : std::nullopt) {
      overlay_ = std::move(overlay);
    } else {
      words_.push_back(std::move(words[index]));
    }
  }
}

std::string GoTestArguments::Overlay(absl::string_view goflags) const {
  return overlay_ ? *overlay_ : FromGoflags(goflags, "overlay").value_or("");
}

std::vector<std::string> GoTestArguments::Complete(
    const std::string& overlay, absl::string_view goflags) const {
  std::vector<std::string> words = {"test"};
  if (directory_ != ".") words.insert(words.end(), {"-C", directory_});
  words.push_back("-overlay=" + overlay);
  // Go's cache of results sees neither the reckon binary nor what it reads, and
  // a search that is killed at Go's ten minutes reports nothing. The user's
  // words come later, and so win.
  for (const auto& [name, value] : {std::pair("count", 1), {"timeout", 0}}) {
    if (!FromGoflags(goflags, name) &&
        !FromGoflags(goflags, absl::StrCat("test.", name))) {
      words.push_back(absl::StrCat("-", name, "=", value));
    }
  }
  words.insert(words.end(), words_.begin(), words_.end());
  return words;
}

}  // namespace reckon
