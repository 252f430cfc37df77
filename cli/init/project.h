// An operator's project, as its files show it. Paths are from its directory.

#ifndef RECKON_CLI_INIT_PROJECT_H_
#define RECKON_CLI_INIT_PROJECT_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon {

struct ManifestFile {
  std::string path;
  std::vector<Value> objects;
  // Whether it is whole, and every document is an object with a name.
  bool is_loadable = true;
};

struct Project {
  // Hidden directories, and those of dependencies, are left out.
  static Project Read(const std::filesystem::path& root);

  // Empty if it cannot be read.
  std::string Text(absl::string_view path) const;
  bool Has(absl::string_view path) const;
  // The objects of these kinds in `installed`.
  std::vector<Value> Installed(absl::string_view kind_pattern) const;
  // The CRD of an object's kind, or null.
  Value DefinitionOf(const Value& object) const;

  std::filesystem::path root;
  // Every file, in order.
  std::vector<std::string> paths;
  // Those with objects, the likeliest to be the operator's own first.
  std::vector<ManifestFile> manifests;
  // The files and directories of its CRDs, webhook configurations and RBAC.
  std::vector<std::string> installed;
};

// Whether `path` is `directory`, or in it.
bool IsInDirectory(absl::string_view path, absl::string_view directory);

// Whether a path has a directory or a name that tests and examples have.
bool IsTestOrExample(absl::string_view path);

// The API group of an object; empty for the core group.
absl::string_view ApiGroupOf(const Value& object);

}  // namespace reckon

#endif  // RECKON_CLI_INIT_PROJECT_H_
