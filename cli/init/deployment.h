// How a project's manifests run its operator.

#ifndef RECKON_CLI_INIT_DEPLOYMENT_H_
#define RECKON_CLI_INIT_DEPLOYMENT_H_

#include <map>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "cli/init/project.h"

namespace reckon {

// Its path is empty if the project has no Deployment.
struct OperatorDeployment {
  std::string path;
  // The namespace that it has in the test.
  std::string ns = "default";
  // The container's command and arguments.
  std::vector<std::string> words;
  // The flags among them, each as one word: "--name" or "--name=value".
  std::vector<std::string> flags;
  std::map<std::string, std::string> environment;
  // The variables whose values are in Secrets or ConfigMaps.
  std::vector<std::string> unknown_variables;
};

// An operator that watches only its own namespace is given `watched`.
OperatorDeployment FindDeployment(const Project& project,
                                  absl::string_view watched);

}  // namespace reckon

#endif  // RECKON_CLI_INIT_DEPLOYMENT_H_
