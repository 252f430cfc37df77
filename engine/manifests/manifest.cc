#include "engine/manifests/manifest.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "model/json.h"
#include "model/yaml/yaml.h"

namespace reckon {
namespace {

void Add(Manifest manifest, absl::Span<const int> item_lines,
         std::vector<Manifest>& manifests) {
  const Value list = manifest.object;
  absl::string_view item_kind = list["kind"].as_string();
  const bool is_list = absl::ConsumeSuffix(&item_kind, "List") &&
                       list.Has("items") &&
                       (list["items"].is_array() || list["items"].is_null());
  if (!is_list) {
    if (manifest.error.empty()) manifest.error = FaultOfObject(manifest.object);
    if (!manifest.error.empty()) manifest.object = nullptr;
    manifests.push_back(std::move(manifest));
    return;
  }
  for (size_t i = 0; i < list["items"].size(); ++i) {
    Value item = list["items"].item(i);
    // The API leaves these out of the items of a PodList.
    if (item.is_object() && !item.Has("kind") && !item.Has("apiVersion")) {
      item =
          item.With("kind", item_kind).With("apiVersion", list["apiVersion"]);
    }
    Add({.file = manifest.file,
         .line = i < item_lines.size() ? item_lines[i] : manifest.line,
         .object = std::move(item),
         .repeated_keys = std::exchange(manifest.repeated_keys, {})},
        {}, manifests);
  }
}

}  // namespace

std::string FaultOfObject(const Value& object) {
  if (!object.is_object()) {
    return absl::StrCat("found ", object.is_array() ? "a list" : "a bare value",
                        " where an object with apiVersion and kind should be");
  }
  for (const char* field : {"apiVersion", "kind"}) {
    if (object[field].as_string().empty()) {
      return absl::StrCat(field, " not set");
    }
  }
  // These choose where the request goes, so the server never sees them wrong.
  for (const char* field : {"name", "namespace"}) {
    const Value& value = object["metadata"][field];
    if (!value.is_null() && !value.is_string()) {
      return absl::StrCat("metadata.", field, " reads as the ",
                          value.type_name(), " ", ToJson(value).substr(0, 60),
                          "; put it in quotes");
    }
  }
  return "";
}

std::string Manifest::Place() const {
  return line == 0 ? file : absl::StrCat(file, ":", line);
}

std::vector<Manifest> ParseManifests(absl::string_view text,
                                     absl::string_view file) {
  // kubectl ends the last line, which a closing block of text then keeps. A
  // zero byte means UTF-16, where one more byte would be half a character.
  std::string ended;
  if (!absl::EndsWith(text, "\n") && !absl::StrContains(text, '\0')) {
    text = ended = absl::StrCat(text, "\n");
  }
  std::vector<Manifest> manifests;
  for (YamlDocument& document : ParseEachYaml(text)) {
    for (std::string& repeated : document.duplicate_keys)
      repeated = absl::StrCat(file, ":", absl::StripPrefix(repeated, "line "));
    Add({.file = std::string(file),
         .line = document.line,
         .object = std::move(document.value),
         .error = std::move(document.error),
         .repeated_keys = std::move(document.duplicate_keys)},
        document.item_lines, manifests);
  }
  return manifests;
}

}  // namespace reckon
