#include "sim/checks/log/log_check.h"

#include "inspect/describe.h"

namespace reckon::sim {

std::string LogFacts::NameOf(const ObjectKey& key) const {
  return DescribeKey(key, *catalog);
}

bool LoggedEvent::is_known_change() const {
  const proto::Observed& observed = event.write().observed();
  return change != nullptr && observed.evidence() == proto::Observed::REQUEST &&
         !observed.body_unknown() && !observed.includes_earlier();
}

std::string DescribeDuration(absl::Duration duration) {
  return absl::FormatDuration(absl::Trunc(duration, duration < absl::Minutes(1)
                                                        ? absl::Milliseconds(1)
                                                        : absl::Seconds(1)));
}

}  // namespace reckon::sim
