// Events as JSON, for scripts. docs/debugging.md gives the form.

#ifndef RECKON_INSPECT_EVENT_JSON_H_
#define RECKON_INSPECT_EVENT_JSON_H_

#include "engine/state.h"
#include "log/event_log.h"
#include "model/value.h"

namespace reckon {

// All of the event, with text as strings and JSON as JSON, and what replay made
// of it. `change` is as Replay gives it.
Value EventAsJson(const proto::Event& event, const Change* change);

// For digests: the fields that are not empty, by number, with bytes in base64.
// Neither Protobuf's encoding nor a field added later changes it.
Value CanonicalEvent(const proto::Event& event);

}  // namespace reckon

#endif  // RECKON_INSPECT_EVENT_JSON_H_
