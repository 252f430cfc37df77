#include "log/event_decoder.h"

#include "model/event.pb.h"

namespace reckon {
namespace {

template <typename Part>
Part* Cleared(Part* part) {
  part->Clear();
  return part;
}

void ClearKeepingParts(proto::Event& event) {
  proto::Key* const key = event.release_key();
  proto::Ask* const ask = event.release_ask();
  proto::Write* const write = event.release_write();
  event.Clear();
  event.set_allocated_key(Cleared(key));
  event.set_allocated_ask(Cleared(ask));
  event.set_allocated_write(Cleared(write));
}

// False if a part that is present may only be one that was kept.
bool PartsAreFilled(const proto::Event& event) {
  return !event.key().resource().empty() &&
         event.ask().verb() != proto::Ask::GET &&
         !event.write().edits().empty();
}

}  // namespace

bool DecodeEvent(absl::string_view bytes, proto::Event& event) {
  const google::protobuf::StringPiece input(bytes.data(), bytes.size());
  if (PartsAreFilled(event)) {
    ClearKeepingParts(event);
    if (event.ParseFrom<proto::Event::kMerge>(input) && PartsAreFilled(event))
      return true;
  }
  return event.ParseFrom<proto::Event::kParse>(input);
}

}  // namespace reckon
