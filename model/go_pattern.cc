#include "model/go_pattern.h"

#include <re2/re2.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace reckon {
namespace {

// Go and RE2 share a syntax, but word their complaints differently.
absl::string_view GoComplaint(RE2::ErrorCode code) {
  switch (code) {
    case RE2::ErrorBadEscape:
      return "invalid escape sequence";
    case RE2::ErrorBadCharClass:
    case RE2::ErrorBadCharRange:
      return "invalid character class range";
    case RE2::ErrorMissingBracket:
      return "missing closing ]";
    case RE2::ErrorMissingParen:
      return "missing closing )";
    case RE2::ErrorUnexpectedParen:
      return "unexpected )";
    case RE2::ErrorTrailingBackslash:
      return "trailing backslash at end of expression";
    case RE2::ErrorRepeatArgument:
      return "missing argument to repetition operator";
    case RE2::ErrorRepeatSize:
      return "invalid repeat count";
    case RE2::ErrorRepeatOp:
      return "invalid nested repetition operator";
    case RE2::ErrorBadPerlOp:
      return "invalid or unsupported Perl syntax";
    case RE2::ErrorBadNamedCapture:
      return "invalid named capture";
    case RE2::ErrorBadUTF8:
      return "invalid UTF-8";
    default:
      return "expression too large";
  }
}

}  // namespace

CompiledPattern CompilePattern(absl::string_view text) {
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(int64_t{64} << 20);  // Enough for \pL{1,1000}.
  std::string spelt(text);
  auto compiled = std::make_shared<const RE2>(spelt, options);
  // Go takes (?<name>x) as well, and this RE2 only (?P<name>x).
  if (compiled->error_arg() == "(?<") {
    static const LazyRE2 kOpening = {R"(((?:^|[^\\])(?:\\\\)*\(\?)<)"};
    RE2::GlobalReplace(&spelt, *kOpening, R"(\1P<)");
    compiled = std::make_shared<const RE2>(spelt, options);
  }
  if (compiled->ok()) return compiled;
  const bool too_large = compiled->error_code() == RE2::ErrorPatternTooLarge;
  // A lookbehind was respelt like a name.
  const std::string part =
      too_large ? std::string(text)
                : absl::StrReplaceAll(compiled->error_arg(),
                                      {{"(?P<=", "(?<="}, {"(?P<!", "(?<!"}});
  return absl::Status(
      too_large ? absl::StatusCode::kResourceExhausted
                : absl::StatusCode::kInvalidArgument,
      absl::StrCat("error parsing regexp: ",
                   GoComplaint(compiled->error_code()), ": `", part, "`"));
}

const CompiledPattern& PatternSet::Compile(absl::string_view text) {
  if (const auto known = compiled_.find(text); known != compiled_.end())
    return known->second;
  CompiledPattern pattern =
      instructions_ > kMaxPatternInstructions
          ? absl::ResourceExhaustedError(TooManyPatterns())
          : CompilePattern(text);
  if (pattern.ok()) instructions_ += (*pattern)->ProgramSize();
  // It took the time of all that it had made by then.
  if (absl::IsResourceExhausted(pattern.status()))
    instructions_ += kMaxPatternInstructions + 1;
  return compiled_.emplace(text, std::move(pattern)).first->second;
}

std::string TooManyPatterns() {
  return absl::StrCat(
      "the regular expressions are too large: together they may compile to ",
      kMaxPatternInstructions, " instructions");
}

}  // namespace reckon
