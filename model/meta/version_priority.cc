#include "model/meta/version_priority.h"

#include <cstdint>
#include <string>
#include <tuple>

#include "absl/strings/numbers.h"
#include "re2/re2.h"

namespace reckon {
namespace {

// Stability, major and minor; all 0 for a name of another form.
std::tuple<int, int64_t, int64_t> RankOf(absl::string_view version) {
  static const LazyRE2 form = {R"(v(\d+)(?:(alpha|beta)(\d+))?)"};
  int64_t major = 0;
  int64_t minor = 0;
  std::string stage;
  std::string digits;
  if (!RE2::FullMatch(std::string(version), *form, &major, &stage, &digits) ||
      (!stage.empty() && !absl::SimpleAtoi(digits, &minor))) {
    return {};
  }
  return {stage.empty() ? 3 : stage == "beta" ? 2 : 1, major, minor};
}

}  // namespace

bool HasHigherPriority(absl::string_view version, absl::string_view other) {
  const auto rank = RankOf(version);
  const auto other_rank = RankOf(other);
  return rank != other_rank ? rank > other_rank : version < other;
}

}  // namespace reckon
