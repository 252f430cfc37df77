// The syntax of a CronJob's schedule and time zone.

#ifndef RECKON_ENGINE_KINDS_CRON_H_
#define RECKON_ENGINE_KINDS_CRON_H_

#include "absl/strings/string_view.h"
#include "model/meta/names.h"

namespace reckon {

Complaints CheckSchedule(absl::string_view text);

// By time_zones.txt, the zones and links of the IANA database: a decision may
// not depend on the machine's zone files.
Complaints CheckTimeZone(absl::string_view text);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_CRON_H_
