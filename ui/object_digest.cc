#include "ui/object_digest.h"

#include "engine/secrets/marker.h"
#include "model/base/timestamp.h"
#include "model/json.h"
#include "model/random.h"

namespace reckon::ui {

uint64_t ObjectDigest(const Value& object) {
  uint64_t hash = static_cast<uint64_t>(object.type());
  if (object.is_string()) {
    const absl::string_view text = object.as_string();
    if (ParseTimestamp(text)) return hash;
    return StableHash(hash, WithoutMarkerNumbers(text));
  }
  if (!object.is_object() && !object.is_array())
    return StableHash(hash, ToJson(object));
  for (const Member& member : object.members()) {
    const absl::string_view key = member.key();
    if (key == "uid" || key == "resourceVersion" || key == "managedFields")
      continue;
    hash = StableHash(StableHash(hash, key), ObjectDigest(member.value));
  }
  for (const Value& item : object.items())
    hash = StableHash(hash, ObjectDigest(item));
  return hash;
}

}  // namespace reckon::ui
