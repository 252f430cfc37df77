// The documents about events. page/types.js gives their form.

#ifndef RECKON_UI_EVENT_PAGE_H_
#define RECKON_UI_EVENT_PAGE_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "model/value.h"
#include "ui/shown_run.h"

namespace reckon::ui {

// An EventPage.
absl::StatusOr<Value> EventPage(const ShownRun& run, uint64_t page);

// What the event's request sent and what webhooks did to it, as YAML text; null
// if the log holds neither.
absl::StatusOr<Value> RequestAt(const ShownRun& run, uint64_t at);

}  // namespace reckon::ui

#endif  // RECKON_UI_EVENT_PAGE_H_
