#include "cli/init/samples.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <tuple>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "re2/re2.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

// Null if the CRD does not serve the object's version.
Value VersionOf(const Project& project, const Value& object) {
  const Value definition = project.DefinitionOf(object);
  for (const Value& version : definition["spec"]["versions"].items()) {
    if (version["served"].as_bool() &&
        absl::EndsWith(object["apiVersion"].as_string(),
                       absl::StrCat("/", version["name"].as_string()))) {
      return version;
    }
  }
  return {};
}

// A step cannot apply a kind that the cluster lacks.
bool CanApply(const Project& project, const ManifestFile& file) {
  static const LazyRE2 kBuiltIn = {
      R"([a-z]*|(rbac\.authorization|networking|storage|scheduling|coordination|node)\.k8s\.io)"};
  return file.is_loadable &&
         std::ranges::all_of(file.objects, [&](const Value& object) {
           return !VersionOf(project, object).is_null() ||
                  RE2::FullMatch(std::string(ApiGroupOf(object)), *kBuiltIn);
         });
}

// Smaller is better.
auto Rank(const Project& project, const ManifestFile& file) {
  const fs::path path = file.path;
  const bool is_listed = absl::StrContains(
      project.Text((path.parent_path() / "kustomization.yaml").string()),
      absl::StrCat("- ", path.filename().string()));
  const Value parent = Parents(project, file)[0];
  static const LazyRE2 kForUsers = {R"((^|/)(samples?|examples?)[/.])"};
  // As the scaffolds write it. A spec with no members at all may be meant.
  const Value& spec = parent["spec"];
  const bool is_placeholder =
      parent.Has("spec") &&
      (spec.is_null() || (spec.size() == 1 && spec.Has("foo")));
  const bool is_for_users = RE2::PartialMatch(file.path, *kForUsers);
  const bool has_scaffolds_name = absl::EndsWithIgnoreCase(
      path.stem().string(), absl::StrCat("_", parent["kind"].as_string()));
  return std::tuple(!is_for_users && IsTestOrExample(file.path), is_placeholder,
                    !absl::StrContains("/" + file.path, "/config/samples/"),
                    !is_for_users,
                    !VersionOf(project, parent)["storage"].as_bool(),
                    !is_listed, !has_scaffolds_name, file.path.size());
}

bool HasString(const Value& value, const Value& text) {
  return value == text ||
         std::ranges::any_of(
             value.items(),
             [&](const Value& item) { return HasString(item, text); }) ||
         std::ranges::any_of(value.members(), [&](const Member& member) {
           return HasString(member.value, text);
         });
}

// Whether an object in `file` names one in `other`, or is in its namespace.
bool Names(const ManifestFile& file, const ManifestFile& other) {
  for (const Value& object : file.objects) {
    for (const Value& named : other.objects) {
      const Value& name = named["metadata"]["name"];
      if (HasString(object.Without("metadata"), name) ||
          (named["kind"].as_string() == "Namespace" &&
           object["metadata"]["namespace"] == name)) {
        return true;
      }
    }
  }
  return false;
}

// Adds a file after those of `candidates` that it names.
void AddAfterInputs(const ManifestFile* file,
                    const std::vector<const ManifestFile*>& candidates,
                    std::set<const ManifestFile*>& seen, Samples& samples) {
  if (!seen.insert(file).second) return;
  for (const ManifestFile* other : candidates) {
    if (Names(*file, *other)) AddAfterInputs(other, candidates, seen, samples);
  }
  samples.chosen.push_back(file);
}

// Of one kind's samples, takes the one that another kind's sample names.
void PreferNamed(const Project& project,
                 std::vector<const ManifestFile*>& firsts,
                 std::vector<const ManifestFile*>& others) {
  const auto kind_of = [&](const ManifestFile* file) {
    return KindAndGroup(Parents(project, *file)[0]);
  };
  for (const ManifestFile*& first : firsts) {
    const auto is_named = [&](const ManifestFile* file) {
      return kind_of(file) == kind_of(first) &&
             std::ranges::any_of(firsts, [&](const ManifestFile* user) {
               return user != first && Names(*user, *file);
             });
    };
    if (is_named(first)) continue;
    const auto named = std::ranges::find_if(others, is_named);
    if (named != others.end()) std::swap(first, *named);
  }
}

}  // namespace

std::string KindAndGroup(const Value& object) {
  return absl::StrCat(object["kind"].as_string(), ".", ApiGroupOf(object));
}

std::vector<Value> Parents(const Project& project, const ManifestFile& file) {
  std::vector<Value> parents;
  for (const Value& object : file.objects) {
    if (!project.DefinitionOf(object).is_null()) parents.push_back(object);
  }
  return parents;
}

Samples ChooseSamples(const Project& project) {
  std::vector<const ManifestFile*> with_parents;
  std::vector<const ManifestFile*> inputs;
  for (const ManifestFile& file : project.manifests) {
    if (!CanApply(project, file)) continue;
    (Parents(project, file).empty() ? inputs : with_parents).push_back(&file);
  }
  std::vector<std::pair<decltype(Rank(project, {})), const ManifestFile*>>
      ranked;
  ranked.reserve(with_parents.size());
  for (const ManifestFile* file : with_parents) {
    ranked.emplace_back(Rank(project, *file), file);
  }
  std::ranges::sort(ranked);

  Samples samples;
  std::set<std::string> kinds;
  std::vector<const ManifestFile*> firsts;
  for (const auto& [rank, file] : ranked) {
    const std::vector<Value> parents = Parents(project, *file);
    const bool is_new = std::ranges::any_of(parents, [&](const Value& parent) {
      return !kinds.contains(KindAndGroup(parent));
    });
    for (const Value& parent : parents) kinds.insert(KindAndGroup(parent));
    (is_new ? firsts : samples.others).push_back(file);
  }
  PreferNamed(project, firsts, samples.others);
  std::ranges::sort(firsts, {}, &ManifestFile::path);

  // An input is kept near its sample. Elsewhere are the operator's own.
  std::erase_if(inputs, [&](const ManifestFile* input) {
    return !IsInDirectory(input->path, "config/samples") &&
           std::ranges::none_of(firsts, [&](const ManifestFile* first) {
             const fs::path directory = fs::path(first->path).parent_path();
             return directory == fs::path(input->path).parent_path() ||
                    IsInDirectory(input->path, directory.string());
           });
  });
  std::set<const ManifestFile*> seen;
  std::vector<const ManifestFile*> candidates = inputs;
  candidates.insert(candidates.end(), firsts.begin(), firsts.end());
  for (const ManifestFile* file : firsts) {
    AddAfterInputs(file, candidates, seen, samples);
  }
  if (firsts.empty()) {
    // An operator of built-in kinds.
    std::erase_if(inputs, [](const ManifestFile* input) {
      return !IsInDirectory(input->path, "config/samples");
    });
    for (const ManifestFile* file : inputs) {
      AddAfterInputs(file, inputs, seen, samples);
    }
  } else if (const Value ns =
                 Parents(project, *firsts[0])[0]["metadata"]["namespace"];
             !ns.empty()) {
    samples.ns = ns.copy_string();
  }
  return samples;
}

}  // namespace reckon
