#include "sim/run/process_faults.h"

#include <algorithm>
#include <map>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "model/object.h"
#include "sim/client/outside.h"

namespace reckon::sim {
namespace {

// By client-go's defaults a leader gives up after 10 s, and its lease ends
// after 15 s.
constexpr absl::Duration kTakeoverTime = absl::Seconds(5);

// A fault names a watch by its resource, and its place among these.
std::vector<CallId> WatchesOf(ProcessLink& link, const std::string& resource) {
  std::vector<CallId> ids;
  for (const auto& [id, stream] : link.watches().streams()) {
    if (stream.resource == resource) ids.push_back(id);
  }
  return ids;
}

// The resourceVersions of a resource's changes in this run, latest first.
std::vector<uint64_t> ChangesOf(const World& world,
                                const std::string& resource) {
  std::vector<uint64_t> versions;
  const std::vector<Effect>& effects = world.trace().effects;
  for (auto effect = effects.rbegin(); effect != effects.rend(); ++effect) {
    if (effect->material && effect->change.key.resource == resource) {
      versions.push_back(effect->change.resource_version);
    }
  }
  return versions;
}

void ListWatchFaults(const World& world, ProcessLink& link, Choice fault,
                     std::vector<Choice>& faults) {
  std::map<std::string, uint64_t> earlier;  // Watches, by resource.
  for (const auto& [id, stream] : link.watches().streams()) {
    fault.resource = stream.resource;
    fault.amount = earlier[stream.resource]++;
    if (!stream.pending.empty()) {
      for (const auto kind :
           {ChoiceKind::kDropWatch, ChoiceKind::kExpireWatch}) {
        fault.kind = kind;
        faults.push_back(fault);
      }
    }
    if (fault.amount > 0 || !link.watches().AcceptsOldView(stream.resource)) {
      continue;
    }
    // A view catches up through every later state, so a few depths cover all.
    fault.kind = ChoiceKind::kStaleRestart;
    const uint64_t changes = ChangesOf(world, stream.resource).size();
    for (uint64_t back = 1; fault.amount < changes; back += (back + 1) / 2) {
      fault.amount = std::min(back, changes);
      faults.push_back(fault);
    }
  }
}

}  // namespace

void ListProcessFaults(const World& world, ProcessSet& processes,
                       const Action& last, std::vector<Choice>& faults) {
  for (ProcessLink& link : processes.links()) {
    if (link.program().trusted || link.leaving()) continue;
    const std::string& name = link.program().name;
    const auto offer = [&](ChoiceKind kind) {
      faults.push_back({.kind = kind, .at = last.id, .process = name});
    };
    offer(ChoiceKind::kCrash);
    if (last.type == Action::Type::kStart && last.id.process == name &&
        !processes.FaultsOf(name).shuffled) {
      offer(ChoiceKind::kShuffle);
    }
    offer(ChoiceKind::kSigterm);
    offer(absl::c_linear_search(world.scenario().election, name)
              ? ChoiceKind::kDepose
              : ChoiceKind::kOverlap);
    ListWatchFaults(world, link, {.at = last.id, .process = name}, faults);
  }
}

void ListStartFaults(const World& world, const Action& start,
                     const Program& program, std::vector<Choice>& faults) {
  if (program.trusted || start.id.occurrence > 1 ||
      !world.trace().steps.empty())
    return;
  faults.push_back({.kind = ChoiceKind::kFailedDiscovery,
                    .at = start.id,
                    .process = program.name});
  const State& state = world.engine().state();
  state.ForEach(kDefinitions, "", [&](const Value& definition) {
    const std::string resource(NameOf(definition));
    if (resource == kOutsideStorage || !state.collection(resource).empty())
      return;
    faults.push_back({.kind = ChoiceKind::kLateCrd,
                      .at = start.id,
                      .process = program.name,
                      .resource = resource});
  });
}

void StrikeStart(World& world, ProcessSet& processes, const Choice& fault) {
  FaultState& faults = processes.FaultsOf(fault.process);
  faults.discovery = fault;
  faults.discovery_until = world.now() + world.fault_times().discovery;
  // That one is logged once the process asks.
  if (fault.kind == ChoiceKind::kFailedDiscovery) return;
  std::vector<std::shared_ptr<const Kind>> kinds;
  for (const std::shared_ptr<const Kind>& kind :
       world.engine().catalog()->kinds()) {
    if (kind->storage != fault.resource) kinds.push_back(kind);
  }
  faults.catalog = std::make_shared<const Catalog>(
      std::move(kinds), world.engine().catalog()->release());
  world.RecordFault(
      fault,
      absl::StrCat("starts before the CRD ", fault.resource, " is established"),
      {.actor = fault.process}, {fault.resource});
}

void StrikeProcess(World& world, ProcessSet& processes, const Choice& fault) {
  const auto found =
      absl::c_find_if(processes.links(), [&](const ProcessLink& each) {
        return each.program().name == fault.process && !each.leaving();
      });
  RECKON_CHECK(found != processes.links().end());
  ProcessLink& link = *found;
  const auto record = [&](absl::string_view description) {
    world.RecordFault(fault, description, link.log().self(), {fault.resource});
  };
  processes.NoteDisturbance();
  switch (fault.kind) {
    case ChoiceKind::kCrash:
      record("crashes, and will restart");
      return processes.Crash(link);
    case ChoiceKind::kStaleRestart: {
      const uint64_t version =
          ChangesOf(world, fault.resource).at(fault.amount - 1) - 1;
      const int caches =
          static_cast<int>(WatchesOf(link, fault.resource).size());
      processes.FaultsOf(fault.process).old_views[fault.resource] = {
          version, caches, caches};
      record(absl::StrCat("restarts onto a server whose ", fault.resource,
                          " are still at rv ", version));
      return processes.Crash(link);
    }
    case ChoiceKind::kShuffle:
      processes.FaultsOf(fault.process).shuffled = true;
      return record("gets its cached lists in any order");
    case ChoiceKind::kDepose:
      record("loses its lease; a second replica takes over");
      link.Depose();
      world.AdvanceTo(world.now() + kTakeoverTime);
      processes.QueueStart(link.program());
      return processes.Launch(fault.process);
    case ChoiceKind::kSigterm:
      record("gets SIGTERM, and will restart");
      return link.Terminate();
    case ChoiceKind::kOverlap:
      record("is rolled out: a second replica starts while it still runs");
      link.Replace();
      processes.QueueStart(link.program());
      return processes.Launch(fault.process);
    default:
      break;
  }
  const bool expired = fault.kind == ChoiceKind::kExpireWatch;
  RECKON_CHECK(expired || fault.kind == ChoiceKind::kDropWatch);
  record(absl::StrCat("loses its watch of ", fault.resource,
                      expired ? " with 410, and must list again" : ""));
  link.CloseStream(WatchesOf(link, fault.resource).at(fault.amount), expired);
}

}  // namespace reckon::sim
