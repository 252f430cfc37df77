#include "inspect/finding_moment.h"

#include <algorithm>

#include "model/base/check.h"
#include "model/event.pb.h"

namespace reckon {

absl::StatusOr<uint64_t> MomentOfFinding(const EventLog& log) {
  uint64_t moment = log.head();
  uint64_t at_rest = 0;
  RECKON_RETURN_IF_ERROR(log.Scan(1, [&](const proto::Event& event) {
    if (event.step().kind() == proto::Step::AT_REST) at_rest = event.sequence();
    if (!event.has_finding()) return true;
    const proto::Finding& finding = event.finding();
    // An older log does not say, but its checks looked at rest or at their
    // event.
    const uint64_t judged_at = finding.judged_at() != 0
                                   ? finding.judged_at()
                                   : std::max(at_rest, finding.event());
    if (judged_at != 0) moment = std::min(moment, judged_at);
    return false;
  }));
  return moment;
}

}  // namespace reckon
