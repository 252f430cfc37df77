// Finding events. `reckon ui` searches here; a report has no server, so it
// holds what the page needs to do the same. page/types.js gives the documents'
// form.

#ifndef RECKON_UI_SEARCH_H_
#define RECKON_UI_SEARCH_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "model/value.h"
#include "ui/shown_run.h"

namespace reckon::ui {

// The Matches of a Filter from its `from` on. It stops early and says where, so
// that the page shows the first of them at once and the server stays free.
absl::StatusOr<Value> Search(const ShownRun& run, const Value& filter);

// A SearchablePage.
absl::StatusOr<Value> SearchablePage(const ShownRun& run, uint64_t page);

// The FilterNames.
Value FilterNames(const ShownRun& run);

}  // namespace reckon::ui

#endif  // RECKON_UI_SEARCH_H_
