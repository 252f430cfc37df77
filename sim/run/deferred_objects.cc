#include "sim/run/deferred_objects.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "model/object.h"
#include "sim/client/seed.h"

namespace reckon::sim {
namespace {

ApiStatus PlaceDumped(World& world, const Catalog& catalog, const Kind& kind,
                      Value object) {
  if (NeedsConversionWebhook(kind)) {
    const Request request = {.verb = Verb::kCreate};
    const State state = world.engine().state();
    Context context = {.request = request,
                       .state = state,
                       .catalog = catalog,
                       .settings = world.engine().settings(),
                       .now = world.now(),
                       .random = Random(world.head()),
                       .webhooks = *world.webhooks()};
    RECKON_ASSIGN_OR_RETURN(object,
                            kind.rules->ToStored(kind, object, context));
  }
  const absl::StatusOr<Response> response =
      world.engine().Seed(object, kSeedActor);
  world.Note(response.status());
  return response.ok() ? response->status() : ApiStatus();
}

// Sets `created` once the object exists, though its status may be refused.
ApiStatus Create(World& world, const Kind& kind, const Value& object,
                 bool& created) {
  Request request = {
      .verb = Verb::kCreate,
      .group = kind.group,
      .version = kind.version,
      .resource = kind.plural,
      .ns = std::string(NamespaceOf(object)),
      .body = object,
      .options = {.field_manager = kSeedActor, .field_validation = "Strict"},
      .caller = {.actor = kSeedActor, .origin = {Role::kUser}}};
  const Response response = world.Handle(request);
  created = response.ok();
  if (!created || object["status"].empty() ||
      kind.FindSubresource("status") == nullptr) {
    return response.status();
  }
  request.verb = Verb::kPatch;
  request.subresource = "status";
  request.name = std::string(NameOf(response.body));
  request.body = Value().With("status", object["status"]);
  return world.Handle(request).status();
}

struct Refused {
  const Placement* placement;
  ApiStatus why;
};

// Tries each once, and gives those that may be tried again.
std::vector<Refused> PlaceEach(World& world,
                               const std::vector<Refused>& pending) {
  std::vector<Refused> refused;
  for (const Refused& each : pending) {
    if (world.over()) break;
    const Value& object = each.placement->object;
    const std::shared_ptr<const Catalog> catalog = world.engine().catalog();
    const Kind& kind = *catalog->FindKind(object["apiVersion"].as_string(),
                                          object["kind"].as_string());
    bool created = false;
    const ApiStatus status = IsFromDump(object)
                                 ? PlaceDumped(world, *catalog, kind, object)
                                 : Create(world, kind, object, created);
    if (status.ok() || world.over()) continue;
    if (created) {
      world.Note(CannotSeed(object, each.placement->place, status.message()));
    }
    refused.push_back({each.placement, status});
  }
  return refused;
}

}  // namespace

void PlaceDeferredObjects(World& world,
                          absl::FunctionRef<void()> stop_programs) {
  std::vector<Refused> pending;
  for (const Placement& placement : world.stage().deferred) {
    pending.push_back({&placement});
  }
  world.webhooks()->set_seeding(true);
  // A webhook may want an object that comes later, or that its cache has not
  // heard of. So it starts afresh for those that it refused.
  for (size_t before = 0; !pending.empty() && pending.size() != before;) {
    before = pending.size();
    pending = PlaceEach(world, pending);
    stop_programs();
  }
  world.webhooks()->set_seeding(false);
  if (world.over()) return;
  for (const auto& [placement, why] : pending) {
    if (placement->placeholder) {
      world.stage().AddNote(SkippedPlaceholder(*placement, why.message()));
    } else {
      world.Note(
          CannotSeed(placement->object, placement->place, why.message()));
    }
  }
}

}  // namespace reckon::sim
