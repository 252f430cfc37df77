#include "engine/manifests/files.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "model/object.h"
#include "model/yaml/yaml.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFileMebibytes = 256;
constexpr char kChartFile[] = "Chart.yaml";
constexpr const char* kKustomizationFiles[] = {
    "kustomization.yaml", "kustomization.yml", "Kustomization"};

// Reading it meets the same error, and reports it.
fs::file_status StatusOf(const fs::path& path) {
  std::error_code unused;
  return fs::status(path, unused);
}

fs::path Canonical(const fs::path& path) {
  std::error_code unused;
  return fs::canonical(path, unused);
}

// Empty if the directory has none.
fs::path KustomizationIn(const fs::path& directory) {
  for (const char* name : kKustomizationFiles) {
    if (fs::is_regular_file(StatusOf(directory / name)))
      return directory / name;
  }
  return {};
}

bool IsChart(const fs::path& path) {
  return path.extension() == ".tgz" || fs::exists(StatusOf(path / kChartFile));
}

// Null if it is unreadable, which the tool that owns the file will say.
Value FirstDocument(const fs::path& path) {
  const std::vector<YamlDocument> documents =
      ParseEachYaml(ReadInput(path).value_or(""));
  return documents.empty() ? Value() : documents[0].value;
}

// Adds the files and directories that a kustomization builds on, at any depth.
void AddParts(const fs::path& directory, std::set<fs::path>& parts) {
  const Value kustomization = FirstDocument(KustomizationIn(directory));
  for (const char* field : {"resources", "bases", "components"}) {
    for (const Value& name : kustomization[field].items()) {
      const fs::path part = Canonical(directory / name.copy_string());
      if (!part.empty() && parts.insert(part).second) AddParts(part, parts);
    }
  }
}

// Whether it is there once `helm install` has ended.
bool IsInstalled(const Value& object) {
  const Value& annotations = AnnotationsOf(object);
  const absl::string_view hooks = annotations["helm.sh/hook"].as_string();
  return hooks.empty() ||
         (absl::StrContains(hooks, "-install") &&
          !absl::StrContains(
              annotations["helm.sh/hook-delete-policy"].as_string(),
              "hook-succeeded"));
}

// The user has no file with these lines, and both tools allow a repeated key.
std::vector<Manifest> Rendered(const absl::StatusOr<std::string>& text,
                               const std::string& path) {
  if (!text.ok()) {
    return {{.file = path, .error = std::string(text.status().message())}};
  }
  std::vector<Manifest> manifests = ParseManifests(*text, path);
  for (Manifest& manifest : manifests) {
    manifest.line = 0;
    manifest.repeated_keys.clear();
  }
  return manifests;
}

class Reader {
 public:
  explicit Reader(const Kustomizer& kustomize) : kustomize_(kustomize) {}

  void Read(const Source& source) {
    const fs::path path = source.path;
    if (IsChart(path)) return ReadChart(source);
    if (source.is_chart) {
      return Fail(path, "not a Helm chart: it has no Chart.yaml");
    }
    if (path == "-" || !fs::is_directory(StatusOf(path))) return ReadFile(path);
    std::set<fs::path> seen;
    std::vector<fs::path> found;
    Walk(path, seen, found);
    // In a tree such as config/, only the outermost kustomizations count.
    std::set<fs::path> parts;
    for (const fs::path& each : found) {
      if (!KustomizationIn(each).empty()) AddParts(each, parts);
    }
    for (const fs::path& each : found) {
      if (each == path || !parts.contains(Canonical(each))) {
        ReadFound(each, source, /*named=*/each == path);
      }
    }
  }

  Reading Finish() {
    if (!skipped_.empty()) {
      reading_.notes.push_back(
          absl::StrCat("skipped, since they hold no objects: ",
                       absl::StrJoin(skipped_, ", ")));
    }
    return std::move(reading_);
  }

 private:
  void Fail(const std::string& path, absl::string_view why) {
    reading_.manifests.push_back({.file = path, .error = std::string(why)});
  }

  void Add(std::vector<Manifest> manifests) {
    for (Manifest& manifest : manifests) {
      reading_.manifests.push_back(std::move(manifest));
    }
  }

  // Finds files, charts and kustomize directories. `seen` ends loops of
  // symbolic links.
  void Walk(const fs::path& directory, std::set<fs::path>& seen,
            std::vector<fs::path>& found) {
    if (!seen.insert(Canonical(directory)).second) return;
    if (IsChart(directory) || !KustomizationIn(directory).empty()) {
      return found.push_back(directory);
    }
    std::error_code error;
    std::set<fs::path> entries;
    for (fs::directory_iterator entry(directory, error), end;
         !error && entry != end; entry.increment(error)) {
      if (entry->path().filename().native()[0] != '.') entries.insert(*entry);
    }
    if (error) Fail(directory, error.message());
    for (const fs::path& entry : entries) {
      const std::string type =
          absl::AsciiStrToLower(entry.extension().native());
      if (fs::is_directory(StatusOf(entry))) {
        Walk(entry, seen, found);
      } else if (type == ".yaml" || type == ".yml" || type == ".json") {
        found.push_back(entry);
      }
    }
  }

  void ReadFound(const fs::path& path, const Source& source, bool named) {
    if (IsChart(path)) return ReadChart({.path = path, .ns = source.ns});
    if (const fs::path file = KustomizationIn(path); !file.empty()) {
      // A component only edits what another kustomization gives it.
      if (!named && FirstDocument(file)["kind"] == "Component") {
        return skipped_.push_back(path);
      }
      return Add(Rendered(kustomize_(path), path));
    }
    const absl::StatusOr<std::string> text = ReadInput(path);
    if (!text.ok()) return Fail(path, text.status().message());
    std::vector<Manifest> manifests = ParseManifests(*text, path.native());
    const auto is_object = [](const Manifest& manifest) {
      return manifest.object.Has("metadata");
    };
    if (manifests.empty() ||
        std::any_of(manifests.begin(), manifests.end(), is_object) ||
        HoldsObjects(*text)) {
      return Add(std::move(manifests));
    }
    skipped_.push_back(path);
  }

  void ReadFile(const fs::path& path) {
    if (path.filename() == kChartFile ||
        path == KustomizationIn(path.parent_path())) {
      return Fail(path,
                  "not a manifest; name its directory to have it rendered");
    }
    const std::string name = path == "-" ? "<stdin>" : path;
    const absl::StatusOr<std::string> text = ReadInput(path);
    if (!text.ok()) return Fail(name, text.status().message());
    Add(ParseManifests(*text, name));
  }

  void ReadChart(Source chart) {
    if (chart.release.empty()) {
      chart.release = FirstDocument(fs::path(chart.path) / kChartFile)["name"]
                          .copy_string();
    }
    const absl::StatusOr<std::string> text = RunHelm(chart);
    std::vector<Manifest> manifests = Rendered(text, chart.path);
    if (!text.ok()) return Add(std::move(manifests));
    // Only a second rendering shows what the chart draws at random.
    const std::vector<Manifest> again = Rendered(RunHelm(chart), chart.path);
    for (size_t i = 0; i < manifests.size(); ++i) {
      Value& object = manifests[i].object;
      manifests[i].is_random = i >= again.size() || again[i].object != object;
      if (!object.is_null() && NamespaceOf(object).empty() &&
          !chart.ns.empty()) {
        object = WithMetadata(object, "namespace", chart.ns);
      }
      if (IsInstalled(object)) reading_.manifests.push_back(manifests[i]);
    }
  }

  const Kustomizer& kustomize_;
  Reading reading_;
  std::vector<std::string> skipped_;
};

}  // namespace

absl::StatusOr<std::string> ReadInput(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rbe"), std::fclose);
  std::FILE* const file = path == "-" ? stdin : opened.get();
  if (file == nullptr) return absl::NotFoundError(std::strerror(errno));
  std::string text;
  char block[1 << 14];
  while (const size_t size = std::fread(block, 1, sizeof block, file)) {
    text.append(block, size);
    if (text.size() > kMaxFileMebibytes << 20) {
      return absl::InvalidArgumentError(
          absl::StrCat("larger than ", kMaxFileMebibytes, " MiB"));
    }
  }
  if (std::ferror(file))
    return absl::InvalidArgumentError(std::strerror(errno));
  return text;
}

Reading ReadManifests(absl::Span<const Source> sources,
                      const Kustomizer& kustomize) {
  Reader reader(kustomize);
  for (const Source& source : sources) reader.Read(source);
  return reader.Finish();
}

}  // namespace reckon
