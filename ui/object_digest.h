// Telling whether an object is the same in two runs.

#ifndef RECKON_UI_OBJECT_DIGEST_H_
#define RECKON_UI_OBJECT_DIGEST_H_

#include <cstdint>

#include "model/value.h"

namespace reckon::ui {

// It leaves out what differs between any two runs: UIDs, resourceVersions,
// managedFields and timestamps. Nor does it tell hidden values apart.
uint64_t ObjectDigest(const Value& object);

}  // namespace reckon::ui

#endif  // RECKON_UI_OBJECT_DIGEST_H_
