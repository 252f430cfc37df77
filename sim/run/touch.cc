#include "sim/run/touch.h"

#include "engine/actor_names.h"
#include "model/object.h"

namespace reckon::sim {

void TouchObject(World& world, const Request& place, const ObjectKey& key) {
  const Value stored = world.engine().state().Get(key);
  const Value& entries = stored["metadata"]["managedFields"];
  const Value claim = Value::Object(
      {{"manager", kBystanderActor},
       {"operation", "Update"},
       {"apiVersion", GroupVersion{place.group, place.version}.ToString()},
       {"fieldsType", "FieldsV1"},
       {"fieldsV1", Value().WithPath(
                        {"f:metadata", "f:annotations", "f:reckon.dev/touched"},
                        Value::Object())}});
  // One empty entry is the API's way to ask for none.
  const Value restored =
      entries.empty() ? Value::Array({Value::Object()}) : entries;
  for (const Value& value : {entries.WithAppended(claim), restored}) {
    world.Handle(
        {.verb = Verb::kPatch,
         .group = place.group,
         .version = place.version,
         .resource = place.resource,
         .ns = place.ns,
         .name = place.name,
         .body = Value().WithPath({"metadata", "managedFields"}, value),
         .caller = {.actor = kBystanderActor, .origin = {Role::kUser}}});
  }
}

}  // namespace reckon::sim
