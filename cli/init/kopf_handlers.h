// Finding what `kopf run` is given.

#ifndef RECKON_CLI_INIT_KOPF_HANDLERS_H_
#define RECKON_CLI_INIT_KOPF_HANDLERS_H_

#include <map>
#include <set>
#include <string>

#include "cli/init/deployment.h"
#include "cli/init/project.h"

namespace reckon {

// The text of each of the operator's files, by path.
using PythonSources = std::map<std::string, std::string>;

struct KopfHandlers {
  std::set<std::string> files;
  std::set<std::string> modules;
  // The directories that hold their packages.
  std::set<std::string> python_path;
  // Whether the command has --namespace, so that a Role may be all it needs.
  bool is_namespaced = false;
  // Whether no command names them, so that they were found by their decorators.
  bool are_guessed = false;
};

KopfHandlers FindKopfHandlers(const Project& project,
                              const OperatorDeployment& deployment,
                              const PythonSources& sources);

// Whether an import statement in `text` has that name.
bool Imports(const std::string& text, const std::string& module);

}  // namespace reckon

#endif  // RECKON_CLI_INIT_KOPF_HANDLERS_H_
