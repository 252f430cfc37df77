#include "engine/manifests/source.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "model/base/check.h"
#include "model/yaml/yaml.h"

namespace reckon {
namespace {

absl::Status CheckField(absl::string_view key, const Value& value) {
  const auto expect = [&](bool holds, absl::string_view what) {
    return holds || value.is_null() ? absl::OkStatus()
                                    : absl::InvalidArgumentError(absl::StrCat(
                                          "`", key, "` must be ", what));
  };
  if (key == "chart" || key == "release" || key == "namespace") {
    return expect(value.is_string(), "a string");
  }
  if (key == "values") {
    return expect(value.is_object(), "a mapping; name files in `valueFiles`");
  }
  if (key == "valueFiles") {
    return expect(value.is_array() &&
                      std::all_of(value.items().begin(), value.items().end(),
                                  [](const Value& v) { return v.is_string(); }),
                  "a list of paths");
  }
  return absl::InvalidArgumentError(
      absl::StrCat("unknown key `", key,
                   "`; the keys are chart, release, namespace, valueFiles, "
                   "values"));
}

}  // namespace

absl::StatusOr<Source> ParseSource(const Value& entry,
                                   const std::string& directory) {
  const auto resolve = [&](const Value& path) {
    return (std::filesystem::path(directory) / path.copy_string()).string();
  };
  Value chart = entry;
  if (const absl::string_view text = entry.as_string();
      absl::StartsWith(text, "{") && absl::StrContains(text, ':')) {
    RECKON_ASSIGN_OR_RETURN(const std::vector<YamlDocument> documents,
                            ParseYaml(text));
    chart = documents.size() == 1 ? documents[0].value : Value();
  } else if (entry.is_string()) {
    return Source{.path = resolve(entry)};
  }
  for (const Member& member : chart.members()) {
    RECKON_RETURN_IF_ERROR(CheckField(member.key(), member.value));
  }
  if (chart["chart"].empty()) {
    return absl::InvalidArgumentError(
        "expected a path, or a mapping with the path of a `chart`");
  }
  Source source = {.path = resolve(chart["chart"]),
                   .is_chart = true,
                   .release = chart["release"].copy_string(),
                   .ns = chart["namespace"].copy_string(),
                   .values = chart["values"]};
  for (const Value& file : chart["valueFiles"].items()) {
    source.value_files.push_back(resolve(file));
  }
  return source;
}

}  // namespace reckon
