#include "cli/init/deployment.h"

#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "cli/init/roles.h"

namespace reckon {
namespace {

// The one named "manager", as the scaffolds have it, or else the first.
Value OperatorContainer(const Value& pod) {
  for (const Value& container : pod["containers"].items()) {
    if (container["name"].as_string() == "manager") return container;
  }
  return pod["containers"].item(0);
}

std::optional<std::string> ValueOfVariable(const Value& variable,
                                           const Value& deployment,
                                           const std::string& own,
                                           absl::string_view watched) {
  if (!variable.Has("valueFrom")) return variable["value"].copy_string();
  const absl::string_view field =
      variable["valueFrom"]["fieldRef"]["fieldPath"].as_string();
  if (field.empty()) return std::nullopt;
  const Value& metadata = deployment["metadata"];
  if (field == "metadata.namespace") {
    return absl::StrContains(variable["name"].as_string(), "WATCH")
               ? std::string(watched)
               : own;
  }
  if (field == "metadata.name") return metadata["name"].copy_string();
  if (field == "spec.serviceAccountName") {
    return deployment.At({"spec", "template", "spec", "serviceAccountName"})
        .copy_string();
  }
  return "";
}

std::vector<std::string> FlagsIn(const std::vector<std::string>& words) {
  std::vector<std::string> flags;
  bool takes_value = false;
  for (const std::string& word : words) {
    const bool is_flag = absl::StartsWith(word, "-");
    if (is_flag) {
      flags.push_back(word);
    } else if (takes_value) {
      absl::StrAppend(&flags.back(), "=", word);
    }
    takes_value = is_flag && !absl::StrContains(word, '=');
  }
  return flags;
}

OperatorDeployment Describe(const std::string& path, const Value& deployment,
                            bool is_scoped, absl::string_view watched) {
  OperatorDeployment found = {.path = path};
  if (is_scoped) {
    found.ns = std::string(watched);
  } else if (deployment["metadata"].Has("namespace")) {
    found.ns = deployment["metadata"]["namespace"].copy_string();
  }
  const Value container =
      OperatorContainer(deployment.At({"spec", "template", "spec"}));
  // Kubernetes expands $(NAME) in later variables and in arguments.
  std::vector<std::pair<std::string, std::string>> references;
  for (const Value& variable : container["env"].items()) {
    const std::string name = variable["name"].copy_string();
    if (auto value = ValueOfVariable(variable, deployment, found.ns, watched)) {
      found.environment[name] = absl::StrReplaceAll(*value, references);
      references.emplace_back(absl::StrCat("$(", name, ")"),
                              found.environment[name]);
    } else {
      found.unknown_variables.push_back(name);
    }
  }
  for (const char* list : {"command", "args"}) {
    for (const Value& word : container[list].items()) {
      found.words.push_back(absl::StrReplaceAll(word.as_string(), references));
    }
  }
  found.flags = FlagsIn(found.words);
  return found;
}

}  // namespace

OperatorDeployment FindDeployment(const Project& project,
                                  absl::string_view watched) {
  // Elsewhere in config/, a Deployment is mostly a patch of the manager's.
  for (const bool usual : {true, false}) {
    for (const ManifestFile& file : project.manifests) {
      if (!file.is_loadable || IsTestOrExample(file.path) ||
          usual != absl::StrContains(file.path, "/manager/")) {
        continue;
      }
      for (const Value& object : file.objects) {
        if (object["kind"].as_string() == "Deployment" &&
            object["spec"].Has("selector")) {
          return Describe(file.path, object, IsNamespaceScoped(project),
                          watched);
        }
      }
    }
  }
  return {};
}

}  // namespace reckon
