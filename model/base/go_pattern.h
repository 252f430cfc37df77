// Go's regular expressions, which schemas and CEL share.

#ifndef RECKON_MODEL_BASE_GO_PATTERN_H_
#define RECKON_MODEL_BASE_GO_PATTERN_H_

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace re2 {
class RE2;
}

namespace reckon {

// An error is in Go's words, and ResourceExhausted if the pattern is too large.
using CompiledPattern = absl::StatusOr<std::shared_ptr<const re2::RE2>>;

CompiledPattern CompilePattern(absl::string_view text);
// In instructions, whether or not it succeeded.
size_t CostOfCompiling(absl::string_view text, const CompiledPattern& result);

// How many of RE2's instructions the patterns of one object may take. Compiling
// follows that and not their length: `\pL{1,1000}` makes over a million.
inline constexpr size_t kMaxPatternInstructions = 4'000'000;

// Compiles each pattern once, and refuses any that takes them past that limit.
class PatternSet {
 public:
  // The result lasts as long as the set.
  const CompiledPattern& Compile(absl::string_view text);
  size_t instructions() const { return instructions_; }

 private:
  std::map<std::string, CompiledPattern, std::less<>> compiled_;
  size_t instructions_ = 0;
};

// Why patterns that are past the limit are refused.
std::string TooManyPatterns();

}  // namespace reckon

#endif  // RECKON_MODEL_BASE_GO_PATTERN_H_
