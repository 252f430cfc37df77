// Reading manifests from disk.

#ifndef RECKON_ENGINE_MANIFESTS_FILES_H_
#define RECKON_ENGINE_MANIFESTS_FILES_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/manifests/manifest.h"
#include "engine/manifests/render.h"
#include "engine/manifests/source.h"

namespace reckon {

// The bytes of a file, or of standard input for "-". An error is only the
// cause, without the path.
absl::StatusOr<std::string> ReadInput(const std::string& path);

struct Reading {
  // What cannot be read is a Manifest with an error.
  std::vector<Manifest> manifests;
  // Names the files that were left out.
  std::vector<std::string> notes;
};

// Reads files, "-", kustomize directories, Helm charts and plain directories.
// A plain one gives the objects in its .yaml, .yml and .json files at any
// depth, in order of name, leaving out hidden entries. docs/manifests.md has
// the rules.
Reading ReadManifests(absl::Span<const Source> sources,
                      const Kustomizer& kustomize = RunKustomize);

}  // namespace reckon

#endif  // RECKON_ENGINE_MANIFESTS_FILES_H_
