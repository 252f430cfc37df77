#include "engine/manifests/files.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFileMebibytes = 256;

void ReadFile(const std::string& path, std::vector<Manifest>& manifests) {
  const std::string name = path == "-" ? "<stdin>" : path;
  const absl::StatusOr<std::string> text = ReadInput(path);
  if (!text.ok()) {
    manifests.push_back(
        {.file = name, .error = std::string(text.status().message())});
    return;
  }
  for (Manifest& manifest : ParseManifests(*text, name)) {
    manifests.push_back(std::move(manifest));
  }
}

// `seen` ends loops of symbolic links.
void ReadDirectory(const fs::path& directory, std::set<fs::path>& seen,
                   std::vector<Manifest>& manifests) {
  std::error_code error;
  if (!seen.insert(fs::canonical(directory, error)).second) return;
  std::set<fs::path> entries;
  for (fs::directory_iterator entry(directory, error), end;
       !error && entry != end; entry.increment(error)) {
    if (entry->path().filename().native()[0] != '.') entries.insert(*entry);
  }
  if (error) manifests.push_back({.file = directory, .error = error.message()});
  for (const fs::path& entry : entries) {
    const std::string type = absl::AsciiStrToLower(entry.extension().native());
    if (fs::is_directory(entry, error)) {
      ReadDirectory(entry, seen, manifests);
    } else if (type == ".yaml" || type == ".yml" || type == ".json") {
      ReadFile(entry, manifests);
    }
  }
}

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

std::vector<Manifest> ReadManifests(absl::Span<const std::string> paths) {
  std::vector<Manifest> manifests;
  for (const std::string& path : paths) {
    std::error_code unused;  // ReadFile meets the same error, and reports it.
    if (path != "-" && fs::is_directory(path, unused)) {
      std::set<fs::path> seen;
      ReadDirectory(path, seen, manifests);
    } else {
      ReadFile(path, manifests);
    }
  }
  return manifests;
}

}  // namespace reckon
