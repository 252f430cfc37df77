#include "cli/init/project.h"

#include <algorithm>
#include <set>
#include <system_error>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/manifests/files.h"
#include "engine/manifests/manifest.h"
#include "re2/re2.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

bool IsOthers(const fs::path& directory) {
  static const LazyRE2 kName = {
      R"(\..*|vendor|node_modules|site-packages|third_party|__pycache__|bin|build)"};
  std::error_code error;
  return RE2::FullMatch(directory.filename().string(), *kName) ||
         fs::exists(directory / "pyvenv.cfg", error);
}

std::vector<std::string> ListFiles(const fs::path& root) {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(root, fs::directory_options::skip_permission_denied, error),
       end;
       entry != end; entry.increment(error)) {
    if (entry->is_regular_file(error)) {
      paths.push_back(entry->path().lexically_relative(root));
    } else if (IsOthers(entry->path())) {
      entry.disable_recursion_pending();
    }
  }
  std::ranges::sort(paths);
  return paths;
}

// The scaffolds' directory comes first, and what is built from it late.
int Remoteness(const std::string& path) {
  static const LazyRE2 kBuilt = {R"((^|/)(dist|bundle|charts?|helm|docs?)/)"};
  if (IsInDirectory(path, "config")) return 0;
  if (IsTestOrExample(path)) return 3;
  return RE2::PartialMatch(path, *kBuilt) ? 2 : 1;
}

std::vector<ManifestFile> ReadManifestFiles(const Project& project) {
  static const LazyRE2 kManifest = {R"(.*\.(ya?ml|json))"};
  std::vector<ManifestFile> files;
  for (const std::string& path : project.paths) {
    if (!RE2::FullMatch(path, *kManifest)) continue;
    const std::string text = project.Text(path);
    if (!HoldsObjects(text)) continue;
    // A chart's template may happen to parse.
    ManifestFile file = {
        .path = path, .is_loadable = !absl::StrContains(path, "/templates/")};
    for (Manifest& manifest : ParseManifests(text, path)) {
      const Value& metadata = manifest.object["metadata"];
      if (metadata["name"].is_string()) {
        file.objects.push_back(std::move(manifest.object));
      } else {
        file.is_loadable = false;
      }
    }
    if (!file.objects.empty()) files.push_back(std::move(file));
  }
  std::ranges::stable_sort(files, {}, [](const ManifestFile& file) {
    return Remoteness(file.path);
  });
  return files;
}

bool IsOfKind(const Value& object, const RE2& kinds) {
  return RE2::FullMatch(object["kind"].copy_string(), kinds);
}

// Kinds that a project without the scaffolds' directory may keep anywhere. A
// file is taken if it has a kind and name that no earlier one has.
void InstallFilesOf(const RE2& kinds, Project& project) {
  std::set<std::string> seen;
  int nearest = -1;
  for (const ManifestFile& file : project.manifests) {
    const int remoteness = Remoteness(file.path);
    if (!file.is_loadable || (nearest >= 0 && remoteness > nearest)) continue;
    bool is_new = false;
    for (const Value& object : file.objects) {
      if (!IsOfKind(object, kinds)) continue;
      if (!IsDefinition(object) && IsTestOrExample(file.path)) continue;
      const bool is_first =
          seen.insert(absl::StrCat(object["kind"].as_string(), "/",
                                   object["metadata"]["name"].as_string()))
              .second;
      is_new = is_new || is_first;
    }
    if (!is_new) continue;
    nearest = remoteness;
    if (std::ranges::none_of(project.installed, [&](const std::string& known) {
          return IsInDirectory(file.path, known);
        })) {
      project.installed.push_back(file.path);
    }
  }
}

void FindInstalled(Project& project) {
  constexpr std::pair<const char*, const char*> kParts[] = {
      {"crd", "CustomResourceDefinition"},
      {"webhook", "(Mutating|Validating)WebhookConfiguration"},
      {"rbac", "ServiceAccount|(Cluster)?Role(Binding)?"}};
  for (const auto& [part, pattern] : kParts) {
    const RE2 kinds(pattern);
    const auto holds_some = [&](const std::string& directory) {
      return std::ranges::any_of(project.manifests, [&](const auto& file) {
        return IsInDirectory(file.path, directory) &&
               std::ranges::any_of(file.objects, [&](const Value& object) {
                 return IsOfKind(object, kinds);
               });
      });
    };
    const std::string usual[] = {absl::StrCat("config/", part),
                                 absl::StrCat("config/components/", part)};
    const auto* found = std::ranges::find_if(usual, holds_some);
    if (found != std::end(usual)) {
      project.installed.push_back(*found);
    } else {
      InstallFilesOf(kinds, project);
    }
  }
}

}  // namespace

Project Project::Read(const fs::path& root) {
  Project project = {.root = root, .paths = ListFiles(root)};
  project.manifests = ReadManifestFiles(project);
  FindInstalled(project);
  return project;
}

std::string Project::Text(absl::string_view path) const {
  return ReadInput(root / std::string(path)).value_or("");
}

bool Project::Has(absl::string_view path) const {
  return std::ranges::binary_search(paths, std::string(path));
}

std::vector<Value> Project::Installed(absl::string_view kind_pattern) const {
  const RE2 kinds{std::string(kind_pattern)};
  std::vector<Value> objects;
  for (const ManifestFile& file : manifests) {
    if (std::ranges::none_of(installed, [&](const std::string& each) {
          return IsInDirectory(file.path, each);
        })) {
      continue;
    }
    for (const Value& object : file.objects) {
      if (IsOfKind(object, kinds)) objects.push_back(object);
    }
  }
  return objects;
}

Value Project::DefinitionOf(const Value& object) const {
  for (const Value& definition : Installed("CustomResourceDefinition")) {
    if (definition["spec"]["group"].as_string() == ApiGroupOf(object) &&
        definition["spec"]["names"]["kind"] == object["kind"]) {
      return definition;
    }
  }
  return {};
}

bool IsInDirectory(absl::string_view path, absl::string_view directory) {
  return path == directory ||
         absl::StartsWith(path, absl::StrCat(directory, "/"));
}

bool IsTestOrExample(absl::string_view path) {
  static const LazyRE2 kPart = {
      R"((^|/)(tests?|testdata|e2e|hack|examples?|samples?)/|(^|/)(test_[^/]*|[^/]*_test\.\w+|conftest\.py)$)"};
  return RE2::PartialMatch(std::string(path), *kPart);
}

absl::string_view ApiGroupOf(const Value& object) {
  const absl::string_view version = object["apiVersion"].as_string();
  const size_t slash = version.find('/');
  return slash == absl::string_view::npos ? "" : version.substr(0, slash);
}

}  // namespace reckon
