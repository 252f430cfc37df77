#include "cli/gotest/overlay.h"

#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "cli/gotest/cache.h"
#include "cli/gotest/edits.h"
#include "engine/manifests/files.h"
#include "model/base/check.h"
#include "model/json.h"
#include "model/random.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

std::string OverlayText(const Value& replacements) {
  return ToIndentedJson(Value::Object({{"Replace", replacements}})) + "\n";
}

absl::StatusOr<Value> ReadReplacements(const fs::path& path) {
  const absl::StatusOr<std::string> text = ReadInput(path);
  const absl::StatusOr<Value> overlay =
      text.ok() ? ParseJson(*text) : text.status();
  const auto refuse = [&](absl::string_view cause) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot read the overlay ", path.string(), ": ", cause));
  };
  if (!overlay.ok()) return refuse(overlay.status().message());
  if (!overlay->is_object()) return refuse("it is not a JSON object");
  for (const Member& member : overlay->members()) {
    // Go's JSON ignores case.
    if (!absl::EqualsIgnoreCase(member.key(), "Replace")) continue;
    if (member.value.is_object() || member.value.is_null()) return member.value;
    return refuse("its Replace is not an object");
  }
  return Value();
}

}  // namespace

absl::StatusOr<GoOverlay> MakeGoOverlay(const GoToolchain& toolchain) {
  const auto read = [&](absl::string_view path) -> absl::StatusOr<std::string> {
    const std::string whole = absl::StrCat(toolchain.root, "/src/", path);
    absl::StatusOr<std::string> text = ReadInput(whole);
    if (text.ok()) return text;
    return absl::NotFoundError(
        absl::StrCat(whole, ": ", text.status().message()));
  };
  RECKON_ASSIGN_OR_RETURN(const GoSources sources,
                          EditGoSources(toolchain.version, read));
  const bool linked =
      !toolchain.module_cache.empty() &&
      absl::StartsWith(
          toolchain.root,
          (fs::path(toolchain.module_cache) / "").lexically_normal().string());
  uint64_t hash = StableHash(linked ? 1 : 0, toolchain.root);
  for (const auto& [path, text] : sources) {
    hash = StableHash(StableHash(hash, path), text);
  }
  RECKON_ASSIGN_OR_RETURN(const fs::path cache, GoCacheDirectory());
  const fs::path directory = cache / HexName(hash);
  // The underscores hide these from "./...", should the cache be in a module.
  const fs::path root =
      linked ? directory / "_goroot" : fs::path(toolchain.root);
  Value replacements;
  for (const auto& [path, text] : sources) {
    const fs::path copy = directory / "_src" / path;
    RECKON_RETURN_IF_ERROR(KeepInCache(copy, text));
    replacements =
        replacements.With((root / "src" / path).string(), copy.string());
  }
  if (linked) RECKON_RETURN_IF_ERROR(LinkInCache(root, toolchain.root));
  GoOverlay overlay = {.path = directory / "overlay.json",
                       .linked_root = linked ? root.string() : ""};
  RECKON_RETURN_IF_ERROR(KeepInCache(overlay.path, OverlayText(replacements)));
  return overlay;
}

absl::StatusOr<std::string> MergeGoOverlays(const GoOverlay& ours,
                                            const std::string& theirs,
                                            const std::string& directory) {
  const fs::path start = fs::absolute(directory);
  RECKON_ASSIGN_OR_RETURN(Value merged, ReadReplacements(ours.path));
  RECKON_ASSIGN_OR_RETURN(const Value added, ReadReplacements(start / theirs));
  for (const Member& member : added.members()) {
    const Value* own = merged.Find(member.key());
    if (own != nullptr && *own != member.value) {
      return absl::InvalidArgumentError(
          absl::StrCat("the overlay ", theirs, " replaces ", member.key(),
                       ", which reckon's must replace too"));
    }
    merged = merged.With(member.key(), member.value);
  }
  const std::string text = OverlayText(merged);
  const fs::path path = fs::path(ours.path).replace_filename(
      absl::StrCat("merged-", HexName(StableHash(0, text)), ".json"));
  RECKON_RETURN_IF_ERROR(KeepInCache(path, text));
  return path.string();
}

}  // namespace reckon
