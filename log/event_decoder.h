// Decodes the events of a scan, one after another.

#ifndef RECKON_LOG_EVENT_DECODER_H_
#define RECKON_LOG_EVENT_DECODER_H_

#include "absl/strings/string_view.h"

namespace reckon {

namespace proto {
class Event;
}

// As Event::ParseFromString, but a write that follows a write keeps the memory
// of its parts, where Protobuf would free and allocate each of them.
bool DecodeEvent(absl::string_view bytes, proto::Event& event);

}  // namespace reckon

#endif  // RECKON_LOG_EVENT_DECODER_H_
