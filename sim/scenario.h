// What a simulation starts from, what a user then does, and what must hold.

#ifndef RECKON_SIM_SCENARIO_H_
#define RECKON_SIM_SCENARIO_H_

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "engine/manifests/files.h"
#include "engine/manifests/manifest.h"
#include "model/value.h"
#include "sim/choice.h"
#include "sim/client/client.h"
#include "sim/step.h"

namespace reckon {
class MemoryLog;
}

namespace reckon::sim {

// Accepts the findings that fit each part which is set.
struct Waiver {
  friend bool operator==(const Waiver&, const Waiver&) = default;

  Waiver() = default;
  Waiver(std::string name) : finding(std::move(name)) {}
  Waiver(const char* name) : finding(name) {}

  // As an item of a scenario's `waive`.
  Value ToValue() const;
  // The same on one line of YAML.
  std::string ToString() const;

  // A finding's name, or the start of one: "END/pods/extra", "FRESH".
  std::string finding;
  std::string kind;
  // "name" or "namespace/name", in which * stands for any text.
  std::string object;
  // A path. It covers what lies within it.
  std::string field;
  std::string actor;
};

// By their keys in a scenario file.
inline constexpr std::pair<absl::string_view, std::string Waiver::*>
    kWaiverParts[] = {{"finding", &Waiver::finding},
                      {"kind", &Waiver::kind},
                      {"object", &Waiver::object},
                      {"field", &Waiver::field},
                      {"actor", &Waiver::actor}};

// What the checks cannot tell from a kind's schema.
struct KindTraits {
  Type type;
  // CEL over `object`: whether its controller leaves it alone. If empty, that
  // is so with spec.paused, spec.suspend or an annotation that ends in
  // "paused".
  std::string paused;
  // Paths that may differ between correct runs.
  std::vector<std::string> varies;
};

// Whether the object is of that group and kind, in any version.
bool IsOfKind(const Value& object, const Type& type);

struct Scenario {
  std::string name = "scenario";
  // Placed with their UIDs and status. Those that are not from a dump pass
  // through the webhooks that match them.
  std::vector<Value> objects;
  std::vector<Step> steps;
  std::vector<Assertion> invariants;    // After every write.
  std::vector<Assertion> expectations;  // Once all has settled.

  std::vector<Waiver> waivers;
  // Paths, such as "status.polls", that change by themselves.
  std::vector<std::string> ignored_fields;
  // The same from a driver, for what its framework records.
  std::vector<std::string> framework_fields;
  std::vector<KindTraits> kinds;
  // The kinds of choice that a search may make; by default, all.
  std::optional<std::set<ChoiceKind>> faults;
  // The variants that a search may derive; by default, all.
  std::optional<std::set<VariantKind>> variants;
  // The ServiceAccount of each process, as "name" or "namespace/name". The key
  // "" stands for any process. By default they are found among the objects.
  std::optional<std::map<std::string, std::string>> service_accounts;
  // The processes that run under leader election, and can be deposed.
  std::vector<std::string> election;
  // Whether there is an outside service: see sim/client/outside.h.
  bool outside = false;
  // Unless null, the workload models run with this configuration.
  Value workloads;
  // The system has settled once nothing has changed for this long, or no timer
  // is due by then. The default outlasts the longest retry.
  absl::Duration quiet = absl::Minutes(20);
  // Its release and feature gates; by default the newest.
  ReleaseChoice cluster;
  // The file as it was written, if there is one.
  Value document;
  // Where `objects` were read, for errors.
  std::vector<Manifest> sources;
  // What loading it left out or changed. A search's report repeats them.
  std::vector<std::string> notes;
  // In a replay: the events with which the log loaded `objects`.
  std::shared_ptr<const MemoryLog> recorded_start;

  bool Allows(ChoiceKind kind) const {
    return !faults || faults->contains(kind);
  }
  bool Allows(VariantKind kind) const {
    return !variants || variants->contains(kind);
  }
  // Whether a search has added steps to it.
  bool is_derived() const { return FirstDerived(steps) < steps.size(); }
  // Whether the state after that many steps is compared with that of the latest
  // specs alone. A variant owes that only at its end, and not after drift. A
  // Pod's failure is in no spec, and may rightly leave its mark.
  bool NeedsFreshRun(size_t taken) const;
};

// docs/scenarios.md gives the format. `files` are relative to `directory`.
// `cluster` overrides its own, also for the charts that it renders.
absl::StatusOr<Scenario> ParseScenario(
    absl::string_view yaml, const std::string& directory = ".",
    const Kustomizer& kustomize = RunKustomize,
    const ReleaseChoice& cluster = ReleaseChoice::FromEnvironment());
absl::StatusOr<Scenario> LoadScenario(
    const std::string& path, const Kustomizer& kustomize = RunKustomize,
    const ReleaseChoice& cluster = ReleaseChoice::FromEnvironment());

// Reads a list such as a scenario's `files`. Any bad manifest is an error.
absl::StatusOr<Reading> ReadFiles(const Value& files,
                                  const std::string& directory,
                                  const Kustomizer& kustomize, Release release);
// Puts their objects before the scenario's own.
void AddFiles(const Reading& files, Scenario& scenario);

// In the form of a file, with all objects inline and no C++ assertions.
Value ScenarioToValue(const Scenario& scenario);
// Its document with the steps that it has now, and without the kinds of
// assertion that it no longer has.
Value ScenarioAsWritten(const Scenario& scenario);
// Such a document for people, with a line for each object.
std::string ScenarioYaml(const Value& document);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SCENARIO_H_
