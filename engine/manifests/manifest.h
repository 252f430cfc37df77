// The objects in a manifest's text, each with the place that it came from.

#ifndef RECKON_ENGINE_MANIFESTS_MANIFEST_H_
#define RECKON_ENGINE_MANIFESTS_MANIFEST_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon {

// An object, or the fault found in its place.
struct Manifest {
  // "app.yaml:12", or the file alone.
  std::string Place() const;

  std::string file;
  int line = 0;  // From 1; 0 for a fault of the whole file.
  // It has an apiVersion and a kind. Null if there is an error.
  Value object;
  std::string error;
  // Each with its place: `app.yaml:14: key "a" already set in map`.
  std::vector<std::string> repeated_keys;
  // Written in a scenario or a test itself, and not in a project's files.
  bool is_inline = false;
  // Its chart renders it differently each time, as with a new certificate.
  bool is_random = false;
};

// Why it cannot be sent to a server as an object; empty if it can.
std::string FaultOfObject(const Value& object);

// Whether it has metadata that only a server gives, such as a UID.
bool IsFromDump(const Value& object);

bool IsDefinition(const Value& object);
bool IsWebhookConfiguration(const Value& object);

// Edits each `clientConfig` of a webhook configuration or a CRD. Any other
// object is returned as it is.
Value WithClientConfigs(const Value& object,
                        absl::FunctionRef<Value(const Value&)> edit);

// Whether a file is meant to hold objects, even if they are broken. Helm's
// values, a JSON patch and a tool's settings are not.
bool HoldsObjects(absl::string_view text);

// Reads YAML or JSON documents, and gives the items of a List one by one.
std::vector<Manifest> ParseManifests(absl::string_view text,
                                     absl::string_view file);

}  // namespace reckon

#endif  // RECKON_ENGINE_MANIFESTS_MANIFEST_H_
