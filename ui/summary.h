// The document that the page loads first.

#ifndef RECKON_UI_SUMMARY_H_
#define RECKON_UI_SUMMARY_H_

#include "absl/status/statusor.h"
#include "model/value.h"
#include "ui/shown_run.h"

namespace reckon::ui {

// A RunSummary of page/types.js.
absl::StatusOr<Value> RunSummary(const ShownRun& run);

}  // namespace reckon::ui

#endif  // RECKON_UI_SUMMARY_H_
