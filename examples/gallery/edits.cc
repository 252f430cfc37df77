// Mistakes that show only with another spec than the sample's. Each scenario
// only creates a parent, and the edits come from its CRD.

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "examples/gallery/parts.h"

namespace reckon::sim::gallery {
namespace {

Controllers ForLivingParents(const ParentReconciler& reconcile) {
  return ForParents(
      {kConfigMap},
      WithLiveParent([reconcile](const Client& client, Value parent) {
        return IsDeleting(parent) ? Result() : reconcile(client, parent);
      }));
}

}  // namespace

// What an optional field asks for is made, and never taken away.
Controllers OptionStaysOn(bool fixed) {
  return ForLivingParents(
      [fixed](const Client& client, Value parent) -> Result {
        RECKON_RETURN_IF_ERROR(WriteSettings(client, parent));
        const Value backup = NewConfig(parent, "backup");
        if (parent["spec"]["backup"]["enabled"].as_bool())
          return Write(client, backup);
        return fixed ? IgnoreNotFound(client.Delete(backup)) : ApiStatus();
      });
}

// A value that it cannot use puts the parent in a phase that it never leaves.
Controllers FailedForGood(bool fixed) {
  return ForLivingParents(
      [fixed](const Client& client, Value parent) -> Result {
        if (!fixed && parent["status"]["phase"] == "Failed") return {};
        const bool usable = absl::c_all_of(parent["spec"]["value"].as_string(),
                                           absl::ascii_isgraph);
        if (usable) RECKON_RETURN_IF_ERROR(WriteSettings(client, parent));
        return SaveStatus(client, parent,
                          Value().With("phase", usable ? "Ready" : "Failed"));
      });
}

// It takes the first of a list that the schema lets be empty.
Controllers FirstOfNone(bool fixed) {
  return ForLivingParents([fixed](const Client& client,
                                  Value parent) -> Result {
    std::vector<Value> zones;
    for (const Value& zone : parent["spec"]["zones"].items())
      zones.push_back(zone);
    const Value home = fixed && zones.empty() ? "anywhere" : zones.at(0);
    return Write(client, NewSettings(parent).WithPath({"data", "home"}, home));
  });
}

// One field of the spec is never read.
Controllers IgnoredField(bool fixed) {
  return ForLivingParents(
      [fixed](const Client& client, Value parent) -> Result {
        return WriteSettings(
            client, fixed ? parent : parent.WithoutPath({"spec", "replicas"}));
      });
}

// Its Role allows a patch, and it sends an update when the spec has changed.
Controllers MissingVerb(bool fixed) {
  return ForLivingParents([fixed](const Client& client,
                                  Value parent) -> Result {
    const Value wanted = NewSettings(parent);
    RECKON_ASSIGN_OR_RETURN(Value stored, FetchOrCreate(client.Live(), wanted));
    if (fixed || stored["data"] == wanted["data"]) return Write(client, wanted);
    stored = stored.With("data", wanted["data"]);
    return client.Update(stored);
  });
}

}  // namespace reckon::sim::gallery
