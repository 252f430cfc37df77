// The document from which the page builds the ownership tree.

#ifndef RECKON_UI_OBJECT_PAGE_H_
#define RECKON_UI_OBJECT_PAGE_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "model/value.h"
#include "ui/shown_run.h"

namespace reckon::ui {

// An ObjectPage of page/types.js. It leaves out the objects that every cluster
// starts with, until they change.
absl::StatusOr<Value> ObjectPage(const ShownRun& run, uint64_t page);

}  // namespace reckon::ui

#endif  // RECKON_UI_OBJECT_PAGE_H_
