// Putting manifests into a cluster, in whatever order they were written. These
// rules are common to `reckon apply` and to a scenario's initial objects, which
// differ only in how one object is written. docs/manifests.md describes them.

#ifndef RECKON_ENGINE_MANIFESTS_LOAD_H_
#define RECKON_ENGINE_MANIFESTS_LOAD_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/engine.h"
#include "engine/manifests/manifest.h"

namespace reckon {

// What became of one manifest.
struct Applied {
  enum class Outcome {
    kCreated,
    kConfigured,
    kUnchanged,
    kSkipped,    // Its warnings say why.
    kUndefined,  // Skipped, since nothing defines its kind.
    kRefused
  };

  bool ok() const { return outcome != Outcome::kRefused; }
  bool skipped() const {
    return outcome == Outcome::kSkipped || outcome == Outcome::kUndefined;
  }
  // "deployment.apps/web created", or "app.yaml:12: " and the cause.
  std::string ToString() const;

  Outcome outcome = Outcome::kRefused;
  std::string place;  // Manifest::Place.
  std::string name;   // As kubectl prints it; empty if the kind is unknown.
  std::string error;
  std::vector<std::string> warnings;  // Each starts with its place.
  Value object;                       // As it was given.
};

// An object that is ready to be written: it is in its namespace, and names its
// owners by their UIDs in this cluster.
struct Placement {
  Value object;
  std::string place;
  // The loader made it, for an object that needs it.
  bool implied = false;
  // A scaffolded sample whose `spec:` nobody has filled in.
  bool placeholder = false;
};

// The warning for a placeholder that was refused.
std::string SkippedPlaceholder(const Placement& placement,
                               absl::string_view refusal);

using ObjectWriter =
    absl::FunctionRef<absl::StatusOr<Response>(const Kind&, const Placement&)>;

struct LoadOptions {
  // For objects that name none; "default" if empty. If it is given, an object
  // that names another is refused.
  std::string ns;
  // Whether webhook configurations go before the objects that they judge.
  // Otherwise one that calls a Service with nothing behind it goes last.
  bool webhooks_first = false;
  // Whether the writer can change an object, so that its copies are written one
  // after another, as kubectl does.
  bool updates = false;
  // Whether the built-in actors run at the end.
  bool settle = true;
  WebhookCaller* webhooks = nullptr;  // For those actors.
};

// Gives the results in the order written. A refusal does not stop the rest; an
// error is the log's. Errors and warnings have the values of Secrets hidden.
absl::StatusOr<std::vector<Applied>> LoadManifests(
    Engine& engine, std::vector<Manifest> manifests, ObjectWriter write,
    const LoadOptions& options);

// Whether objects of this version are stored in another, by way of a webhook.
bool NeedsConversionWebhook(const Kind& kind);

// As kubectl names an object: "deployment.apps/web".
std::string TypedName(const Kind& kind, absl::string_view name);

// Without the metadata that belongs to the cluster that it was dumped from.
Value WithoutServerMetadata(Value object);

}  // namespace reckon

#endif  // RECKON_ENGINE_MANIFESTS_LOAD_H_
