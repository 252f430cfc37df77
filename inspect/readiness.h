// The readiness of an object as the log stores it.

#ifndef RECKON_INSPECT_READINESS_H_
#define RECKON_INSPECT_READINESS_H_

#include "absl/time/time.h"
#include "engine/catalog.h"
#include "engine/state.h"
#include "model/readiness/readiness.h"

namespace reckon {

// The version to read an object in: the stored one, which needs no webhook, if
// that is served. Null if none is.
const Kind* KindToRead(const Catalog& catalog, const ObjectKey& key,
                       const Value& stored);

// Judges what a client would see at `now`. `strict` is as in ReadinessOptions.
Readiness JudgeStored(const Catalog& catalog, const ObjectKey& key,
                      const Value& stored, absl::Time now, bool strict = false);

}  // namespace reckon

#endif  // RECKON_INSPECT_READINESS_H_
