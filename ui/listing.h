// A version of an object as lines of YAML, with its diff and blame.

#ifndef RECKON_UI_LISTING_H_
#define RECKON_UI_LISTING_H_

#include "model/value.h"
#include "ui/object_history.h"

namespace reckon::ui {

// The `lines` and `authors` of a Version in page/types.js, and its `title`.
Value Listing(const Version& version);

}  // namespace reckon::ui

#endif  // RECKON_UI_LISTING_H_
