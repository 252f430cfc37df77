#include "cli/gotest/arguments.h"

#include <algorithm>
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

std::pair<size_t, size_t> GoTestArguments::PackageRange() const {
  // Those of `go build` and `go test` that take a value.
  static const LazyRE2 kTakesValue = {
      "--?(test\\.)?(p|asmflags|buildmode|compiler|covermode|coverpkg|"
      "(gccgo|gc|ld)flags|installsuffix|mod|modfile|pgo|pkgdir|tags|toolexec|"
      "exec|o|vet|bench|benchtime|count|cpu|fuzz|fuzztime|fuzzminimizetime|"
      "list|outputdir|parallel|run|shuffle|skip|timeout|trace|"
      "(block|cover|cpu|mem|mutex)profile(rate|fraction)?)"};
  const auto is_flag = [&](size_t index) {
    return words_[index].starts_with('-');
  };
  size_t begin = 0;
  while (begin < words_.size() && is_flag(begin)) {
    if (words_[begin] == "--" || AfterFlag(words_[begin], "args")) {
      return {begin, begin};
    }
    begin += RE2::FullMatch(words_[begin], *kTakesValue) ? 2 : 1;
  }
  begin = std::min(begin, words_.size());
  size_t end = begin;
  while (end < words_.size() && !is_flag(end)) ++end;
  return {begin, end};
}

std::vector<std::string> GoTestArguments::Packages() const {
  const auto [begin, end] = PackageRange();
  return {words_.data() + begin, words_.data() + end};
}

std::vector<std::string> GoTestArguments::FlagsThatSelectFiles() const {
  std::vector<std::string> flags;
  for (size_t index = 0;
       index < words_.size() && !AfterFlag(words_[index], "args"); ++index) {
    for (const char* name : {"tags", "mod", "modfile"}) {
      if (const auto value = TakeFlag(words_, index, name)) {
        flags.push_back(absl::StrCat("-", name, "=", *value));
        break;
      }
    }
  }
  return flags;
}

GoTestArguments GoTestArguments::With(
    std::string directory, const std::vector<std::string>& packages) const {
  const auto [begin, end] = PackageRange();
  GoTestArguments other = *this;
  other.directory_ = std::move(directory);
  other.words_.assign(words_.data(), words_.data() + begin);
  other.words_.insert(other.words_.end(), packages.begin(), packages.end());
  other.words_.insert(other.words_.end(), words_.data() + end,
                      words_.data() + words_.size());
  return other;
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
