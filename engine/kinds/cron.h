// A CronJob's schedule and time zone.

#ifndef RECKON_ENGINE_KINDS_CRON_H_
#define RECKON_ENGINE_KINDS_CRON_H_

#include <array>
#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "model/meta/names.h"

namespace reckon {

Complaints CheckSchedule(absl::string_view text);

// By time_zones.txt, the zones and links of the IANA database: a decision may
// not depend on the machine's zone files.
Complaints CheckTimeZone(absl::string_view text);

// The times that a schedule names.
class CronSchedule {
 public:
  // Nothing if CheckSchedule complains. The zone's rules are the machine's; if
  // it is empty or the machine lacks it, UTC's.
  static std::optional<CronSchedule> Parse(absl::string_view text,
                                           absl::string_view zone);

  // The first after `after`; the distant future if there is none, as for the
  // 30th of February.
  absl::Time Next(absl::Time after) const;
  // The last that is after `after` and no later than `until`.
  std::optional<absl::Time> Latest(absl::Time after, absl::Time until) const;

  absl::TimeZone zone() const { return zone_; }

 private:
  bool HasDay(absl::CivilDay day) const;

  // Bit sets of minutes, hours, days, months and weekdays.
  std::array<uint64_t, 5> fields_ = {};
  absl::Duration period_;  // Only for "@every".
  absl::TimeZone zone_;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_CRON_H_
