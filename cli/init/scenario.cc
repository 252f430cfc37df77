#include "cli/init/scenario.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "cli/init/plan.h"
#include "cli/init/roles.h"
#include "model/base/printable.h"
#include "model/json.h"
#include "re2/re2.h"

namespace reckon {
namespace {

constexpr size_t kMostOthersListed = 10;

// A path from the scenario, as YAML.
std::string PathInScenario(const std::string& path) {
  static const LazyRE2 kPlain = {R"([\w./-]+)"};
  const std::string relative = "../../" + path;
  return RE2::FullMatch(path, *kPlain) ? relative : ToJson(relative);
}

// The Secrets and ConfigMaps that a spec names, by the usual names of fields.
void FindInputs(const Value& value,
                std::set<std::pair<std::string, std::string>>& inputs) {
  static const LazyRE2 kField = {
      R"((?i)\w*?(secret|configmap)(Key)?(Ref|Name)?)"};
  for (const Value& item : value.items()) FindInputs(item, inputs);
  for (const Member& member : value.members()) {
    std::string kind;
    const Value& name =
        member.value.is_string() ? member.value : member.value["name"];
    if (name.is_string() && !name.empty() &&
        RE2::FullMatch(std::string(member.key()), *kField, &kind)) {
      inputs.emplace(
          absl::EqualsIgnoreCase(kind, "secret") ? "Secret" : "ConfigMap",
          name.copy_string());
    }
    FindInputs(member.value, inputs);
  }
}

std::string MarkMissingInputs(const Project& project, const Samples& samples) {
  std::set<std::pair<std::string, std::string>> inputs;
  for (const ManifestFile* file : samples.chosen) {
    for (const Value& parent : Parents(project, *file)) {
      FindInputs(parent.Without("metadata"), inputs);
    }
  }
  for (const ManifestFile* file : samples.chosen) {
    for (const Value& object : file->objects) {
      inputs.erase({object["kind"].copy_string(),
                    object["metadata"]["name"].copy_string()});
    }
  }
  std::string text;
  for (const auto& [kind, name] : inputs) {
    text += "  " + MarkLine(absl::StrCat("a sample names the ", kind, " ", name,
                                         ". If the operator reads that, and "
                                         "does not make it, apply it first"));
  }
  return text;
}

bool HasBlankSpec(const Value& object) {
  return object.Has("spec") && object["spec"].is_null();
}

// The scaffolds write `spec:` with nothing under it, which a server refuses.
std::string ApplySample(const ManifestFile& file) {
  if (std::ranges::none_of(file.objects, HasBlankSpec)) {
    return absl::StrCat("  - apply: ", PathInScenario(file.path), "\n");
  }
  std::string text =
      "  " + MarkLine(absl::StrCat("once ", PathInScenario(file.path),
                                   " has a spec, apply that file here"));
  for (const Value& object : file.objects) {
    absl::StrAppend(
        &text, "  - apply: ",
        ToJson(HasBlankSpec(object) ? object.With("spec", Value::Object())
                                    : object),
        "\n");
  }
  return text;
}

// A step for each CRD that has no sample. It is only a comment if the spec
// may need fields.
std::string StepsWithoutSamples(const Project& project,
                                std::set<std::string> sampled) {
  std::string text;
  for (const Value& definition :
       project.Installed("CustomResourceDefinition")) {
    const Value& spec = definition["spec"];
    const absl::string_view kind = spec["names"]["kind"].as_string();
    for (const Value& version : spec["versions"].items()) {
      if (!version["storage"].as_bool() ||
          absl::EndsWith(spec["group"].as_string(), "kopf.dev") ||
          !sampled.insert(absl::StrCat(kind, ".", spec["group"].as_string()))
               .second) {
        continue;
      }
      const Value& schema = version.At({"schema", "openAPIV3Schema"});
      const Value& rules = schema.At({"properties", "spec"});
      const bool may_be_empty = rules["required"].empty() &&
                                rules["minProperties"].as_int() == 0 &&
                                !rules.Has("x-kubernetes-validations");
      absl::StrAppend(
          &text, "  ",
          MarkLine(absl::StrCat("no sample of ", kind,
                                " was found. Give this one a spec")),
          may_be_empty ? "  " : "  # ", "- apply: {apiVersion: ",
          ToJson(absl::StrCat(spec["group"].as_string(), "/",
                              version["name"].as_string())),
          ", kind: ", ToJson(kind), ", metadata: {name: sample}",
          schema["properties"].Has("spec") ? ", spec: {}}\n" : "}\n");
    }
  }
  return text;
}

// Every request would be forbidden.
std::string MarkOtherNamespace(const Project& project, const Samples& samples) {
  if (!IsNamespaceScoped(project)) return "";
  std::string ns;
  for (const Value& binding : project.Installed("RoleBinding")) {
    const Value& metadata = binding["metadata"];
    ns = metadata.Has("namespace") ? metadata["namespace"].copy_string()
                                   : "default";
    if (ns == samples.ns) return "";
  }
  return MarkLine(absl::StrCat("the operator's Role is bound in the namespace ",
                               ns, ", but the samples are in ", samples.ns,
                               ". Apply them there, and have it watch that"));
}

bool MakesWorkloads(const Project& project) {
  static const LazyRE2 kResource = {
      "deployments|statefulsets|daemonsets|replicasets|jobs|cronjobs|pods|"
      "persistentvolumeclaims"};
  static const LazyRE2 kInCode = {
      R"((\.|V1|kind["']?: ["']?)(Deployment|StatefulSet|DaemonSet|ReplicaSet|Job|CronJob|Pod|PersistentVolumeClaim)(["'({]|$|\s)|)"
      R"(create_namespaced_(deployment|stateful_set|daemon_set|replica_set|job|cron_job|pod|persistent_volume_claim)\b)"};
  const std::vector<Value> roles = project.Installed("(Cluster)?Role");
  bool has_wildcard = roles.empty();
  for (const Value& role : roles) {
    for (const Value& rule : role["rules"].items()) {
      const Value& verbs = rule["verbs"];
      if (!verbs.Contains("create") && !verbs.Contains("*")) continue;
      for (const Value& resource : rule["resources"].items()) {
        has_wildcard = has_wildcard || resource.as_string() == "*";
        if (RE2::FullMatch(resource.copy_string(), *kResource)) return true;
      }
    }
  }
  return has_wildcard &&
         std::ranges::any_of(project.paths, [&](const std::string& path) {
           return (path.ends_with(".go") || path.ends_with(".py")) &&
                  !IsTestOrExample(path) &&
                  RE2::PartialMatch(project.Text(path), *kInCode);
         });
}

}  // namespace

std::string WriteScenario(const Project& project, const Samples& samples,
                          bool with_files) {
  std::string text =
      "# What a user does. reckon derives deletes, edits and drift from these "
      "steps.\n";
  if (with_files && !project.installed.empty()) {
    text += "files:\n";
    for (const std::string& path : project.installed) {
      absl::StrAppend(&text, "  - ", PathInScenario(path), "\n");
    }
  }
  if (project.Installed("(Cluster)?RoleBinding").empty()) {
    const auto chart =
        absl::c_find_if(project.paths, [](const std::string& path) {
          return absl::EndsWith(path, "/Chart.yaml");
        });
    text += MarkLine(absl::StrCat(
        "no RBAC was found, so the operator may do anything. Name its "
        "ServiceAccount, roles and bindings under `files`",
        chart == project.paths.end()
            ? ""
            : absl::StrCat(", or the chart that has them, such as ",
                           Printable(chart->substr(0, chart->rfind('/'))))));
  }
  if (with_files || RbacWithoutNamespace(project).empty())
    text += MarkOtherNamespace(project, samples);
  if (MakesWorkloads(project)) text += "workloads: {}\n";

  std::string steps = MarkMissingInputs(project, samples);
  std::set<std::string> sampled;
  for (const ManifestFile* file : samples.chosen) {
    steps += ApplySample(*file);
    for (const Value& object : file->objects) {
      sampled.insert(KindAndGroup(object));
    }
  }
  steps += StepsWithoutSamples(project, std::move(sampled));
  if (steps.empty()) {
    steps = "  " + MarkLine(
                       "no CRD or sample was found. Add a step that applies an "
                       "object which the operator watches");
  }
  if (!samples.others.empty()) {
    steps += "  # Other samples, each best given a scenario of its own:\n";
  }
  for (size_t index = 0;
       index < std::min(samples.others.size(), kMostOthersListed); ++index) {
    absl::StrAppend(&steps, "  # - apply: ",
                    PathInScenario(samples.others[index]->path), "\n");
  }
  return absl::StrCat(text, "steps:\n", steps);
}

}  // namespace reckon
