// One place to read manifests from, as a user names it.

#ifndef RECKON_ENGINE_MANIFESTS_SOURCE_H_
#define RECKON_ENGINE_MANIFESTS_SOURCE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "model/builtin/release.h"
#include "model/value.h"

namespace reckon {

struct Source {
  // A file, a directory, or "-" for standard input.
  std::string path;

  // The rest is for a Helm chart, and may be empty.
  bool is_chart = false;  // Whether the user said so.
  std::string release;
  std::string ns;
  std::vector<std::string> value_files;
  Value values;  // These override the files.
  // The Kubernetes that it is rendered for.
  Release kubernetes;
};

// A path, or a mapping with `chart`, `release`, `namespace`, `valueFiles` and
// `values`. Where only strings fit, such as a flag, the mapping may be given as
// its YAML in braces. Paths are relative to `directory`, unless that is empty.
absl::StatusOr<Source> ParseSource(const Value& entry,
                                   const std::string& directory = "");

}  // namespace reckon

#endif  // RECKON_ENGINE_MANIFESTS_SOURCE_H_
