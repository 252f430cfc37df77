#include "cli/commands/workloads_file.h"

#include <vector>

#include "engine/manifests/files.h"
#include "model/base/check.h"
#include "model/yaml/locate.h"
#include "model/yaml/yaml.h"

namespace reckon {

absl::StatusOr<WorkloadConfig> ReadWorkloadConfig(const std::string& path) {
  RECKON_ASSIGN_OR_RETURN(const std::string text, ReadInput(path));
  RECKON_ASSIGN_OR_RETURN(const std::vector<YamlDocument> documents,
                          ParseYaml(text));
  if (documents.size() > 1)
    return absl::InvalidArgumentError("expected one document");
  if (documents.empty()) return WorkloadConfig();
  if (!documents[0].duplicate_keys.empty())
    return absl::InvalidArgumentError(documents[0].duplicate_keys[0]);
  absl::StatusOr<WorkloadConfig> config =
      WorkloadConfig::Parse(documents[0].value);
  if (config.ok()) return config;
  return WithLineOfField(config.status(), text, "workloads");
}

}  // namespace reckon
