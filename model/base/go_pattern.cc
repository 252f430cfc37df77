#include "model/base/go_pattern.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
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

// Parsing a class such as \pL costs about as much as this many instructions,
// and RE2 sets no limit on parsing.
constexpr size_t kUnicodeClassCost = 1200;

size_t ParsingCost(absl::string_view text) {
  size_t cost = text.size();
  for (size_t at = 0; at + 1 < text.size(); ++at) {
    if (text[at] == '\\' && absl::ascii_tolower(text[++at]) == 'p')
      cost += kUnicodeClassCost;
  }
  return cost;
}

// Go takes (?<name>x) as well, and this RE2 only (?P<name>x).
std::string InRe2Spelling(absl::string_view text) {
  if (!absl::StrContains(text, "(?<")) return std::string(text);
  // An opening, or else a quotation, an escape, a class or any one byte.
  static const LazyRE2 kPart = {
      R"((?s)(\(\?<)|(\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]?|.))",
      RE2::Latin1};
  re2::StringPiece rest(text.data(), text.size());
  std::string spelt, opening, other;
  while (RE2::Consume(&rest, *kPart, &opening, &other))
    spelt += opening.empty() ? other : "(?P<";
  return spelt;
}

absl::Status Refusal(RE2::ErrorCode code, absl::string_view part) {
  return {code == RE2::ErrorPatternTooLarge
              ? absl::StatusCode::kResourceExhausted
              : absl::StatusCode::kInvalidArgument,
          absl::StrCat("error parsing regexp: ", GoComplaint(code), ": `", part,
                       "`")};
}

}  // namespace

CompiledPattern CompilePattern(absl::string_view text) {
  if (ParsingCost(text) > kMaxPatternInstructions)
    return Refusal(RE2::ErrorPatternTooLarge, text);
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(int64_t{64} << 20);  // Enough for \pL{1,1000}.
  auto compiled = std::make_shared<const RE2>(InRe2Spelling(text), options);
  if (compiled->ok()) return compiled;
  const RE2::ErrorCode code = compiled->error_code();
  const std::string& part = compiled->error_arg();
  if (code == RE2::ErrorPatternTooLarge || part == compiled->pattern())
    return Refusal(code, text);
  return Refusal(code, absl::StrContains(text, part)
                           ? part
                           : absl::StrReplaceAll(part, {{"(?P<", "(?<"}}));
}

size_t CostOfCompiling(absl::string_view text, const CompiledPattern& result) {
  if (absl::IsResourceExhausted(result.status()))
    return kMaxPatternInstructions + 1;
  return std::max<size_t>(ParsingCost(text),
                          result.ok() ? (*result)->ProgramSize() : 0);
}

const CompiledPattern& PatternSet::Compile(absl::string_view text) {
  if (const auto known = compiled_.find(text); known != compiled_.end())
    return known->second;
  CompiledPattern pattern;
  if (instructions_ <= kMaxPatternInstructions) {
    pattern = CompilePattern(text);
    instructions_ += CostOfCompiling(text, pattern);
  }
  if (instructions_ > kMaxPatternInstructions)
    pattern = absl::ResourceExhaustedError(TooManyPatterns());
  return compiled_.emplace(text, std::move(pattern)).first->second;
}

std::string TooManyPatterns() {
  return absl::StrCat(
      "the regular expressions are too large: together they may compile to ",
      kMaxPatternInstructions, " instructions");
}

}  // namespace reckon
