#include "sim/checks/finding.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace reckon::sim {
namespace {

bool JudgesObjects(Check check) {
  return check == Check::kStuck || check == Check::kLeak ||
         check == Check::kEnd || check == Check::kChurn ||
         check == Check::kFresh || check == Check::kResync;
}

}  // namespace

Finding Finding::Of(Check check, absl::Span<const absl::string_view> cause,
                    std::string message, ObjectKey key, uint64_t sequence) {
  return {
      .name = absl::StrCat(kCheckNames[check], "/", absl::StrJoin(cause, "/")),
      .message = std::move(message),
      .key = std::move(key),
      .sequence = sequence,
      .check = check};
}

void Finding::Soften(absl::string_view reason) {
  if (reason.empty() || level != Level::kFailure) return;
  level = Level::kWarning;
  absl::StrAppend(&message, " (", reason, ")");
}

bool HaveOneSubject(const Finding& one, const Finding& other) {
  return one.identity == other.identity && one.field == other.field &&
         (one.name == other.name
              ? one.actor == other.actor || JudgesObjects(one.check)
              : JudgesObjects(one.check) && JudgesObjects(other.check));
}

}  // namespace reckon::sim
