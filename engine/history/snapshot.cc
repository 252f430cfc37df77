#include "engine/history/snapshot.h"

#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/history/fold.h"
#include "model/base/check.h"
#include "model/diff/delta.h"
#include "model/event.pb.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

// Marks a line that holds the edits to the object of the line before.
constexpr absl::string_view kEdits = "+";

// Objects that are next in order mostly come from one template.
void AppendObject(const Value& object, const Value& neighbour,
                  std::string& text) {
  if (object["kind"] == neighbour["kind"]) {
    proto::Write write;
    AddDelta(neighbour, object, write);
    if (write.ByteSizeLong() < object.bytes() / 2) {
      absl::StrAppend(&text, kEdits,
                      absl::Base64Escape(write.SerializeAsString()));
      return;
    }
  }
  AppendJson(object, text);
}

absl::StatusOr<Value> ReadObject(absl::string_view text,
                                 const Value& neighbour) {
  if (!absl::ConsumePrefix(&text, kEdits))
    return ParseJson(text, nullptr, {.max_nesting = kMaxStoredNesting});
  std::string bytes;
  proto::Write write;
  if (!absl::Base64Unescape(text, &bytes) || !write.ParseFromString(bytes))
    return absl::DataLossError("an object's edits cannot be decoded");
  return ApplyDelta(neighbour, write);
}

}  // namespace

std::string EncodeSnapshot(const State& state) {
  std::string text;
  Value neighbour;
  state.ForAll([&](const ObjectKey& key, const Value& object) {
    absl::StrAppend(&text, key.resource, " ");
    AppendObject(object, std::exchange(neighbour, object), text);
    text += '\n';
  });
  return text;
}

absl::StatusOr<State> DecodeSnapshot(absl::string_view text,
                                     uint64_t resource_version) {
  State state;
  StateEditor editor(state);
  editor.SetResourceVersion(resource_version);
  Value object;
  for (absl::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    if (line[0] == '#') continue;  // No object: see secrets/event_index.h.
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(line, absl::MaxSplits(' ', 1));
    RECKON_ASSIGN_OR_RETURN(object, ReadObject(parts.second, object));
    editor.Set({std::string(parts.first), std::string(NamespaceOf(object)),
                std::string(NameOf(object))},
               object);
  }
  return state;
}

}  // namespace reckon
