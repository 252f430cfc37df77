// Which of a project's samples a first scenario applies.

#ifndef RECKON_CLI_INIT_SAMPLES_H_
#define RECKON_CLI_INIT_SAMPLES_H_

#include <string>
#include <vector>

#include "cli/init/project.h"

namespace reckon {

struct Samples {
  // One of each custom kind, with what they name, each after what it names.
  std::vector<const ManifestFile*> chosen;
  // The other samples of those kinds.
  std::vector<const ManifestFile*> others;
  // That of the first custom resource.
  std::string ns = "default";
};

// They point into `project`.
Samples ChooseSamples(const Project& project);

// The custom resources in a file.
std::vector<Value> Parents(const Project& project, const ManifestFile& file);

// Such as "Deployment.apps".
std::string KindAndGroup(const Value& object);

}  // namespace reckon

#endif  // RECKON_CLI_INIT_SAMPLES_H_
