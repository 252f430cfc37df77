#include "sim/run/seen_values.h"

#include <re2/re2.h>

#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "engine/state.h"
#include "model/object.h"
#include "sim/run/field_changes.h"

namespace reckon::sim {
namespace {

constexpr size_t kMostObjects = 4;

using Path = std::vector<std::string>;

// Each chain of selections from a variable, up to any call.
std::vector<Path> PathsIn(absl::string_view rule) {
  static const LazyRE2 kChain = {
      R"re('[^']*'|"[^"]*"|\w+((?:\.\??\w+|\[\??(?:'[^']*'|"[^"]*")\])+)(\(?))re"};
  static const LazyRE2 kSelection = {
      R"re(\.\??(\w+)|\[\??['"]([^'"]*)['"]\])re"};
  std::vector<Path> paths;
  re2::StringPiece rest(rule.data(), rule.size());
  for (std::string chain, call;
       RE2::FindAndConsume(&rest, *kChain, &chain, &call);) {
    Path path;
    re2::StringPiece selections(chain);
    for (std::string field, key;
         RE2::Consume(&selections, *kSelection, &field, &key);)
      path.push_back(field + key);
    if (!call.empty()) path.pop_back();
    if (!path.empty() && path != Path{"kind"} &&
        path != Path{"metadata", "name"} && !absl::c_linear_search(paths, path))
      paths.push_back(path);
  }
  return paths;
}

std::vector<std::string> Describe(const std::vector<Path>& paths,
                                  const Value& object) {
  std::vector<std::string> parts;
  for (const Path& path : paths) {
    const Value& value =
        object.At(std::vector<absl::string_view>(path.begin(), path.end()));
    const bool hidden =
        object["kind"] == "Secret" && !value.is_null() && path[0] != "type";
    parts.push_back(absl::StrCat(absl::StrJoin(path, "."), " is ",
                                 hidden ? "set" : Brief(value)));
  }
  return parts;
}

bool Quotes(absl::string_view rule, absl::string_view word) {
  return absl::StrContains(absl::StrReplaceAll(rule, {{"\"", "'"}}),
                           absl::StrCat("'", word, "'"));
}

}  // namespace

std::string ValuesSeenBy(absl::string_view rule, const Value& object,
                         const Value& objects) {
  const std::vector<Path> paths = PathsIn(rule);
  if (!object.is_null()) return absl::StrJoin(Describe(paths, object), ", ");
  std::vector<std::string> parts;
  for (const Value& each : objects.items()) {
    if (!Quotes(rule, each["kind"].as_string())) continue;
    // Those that it also names come first.
    const std::string fields = absl::StrJoin(Describe(paths, each), ", ");
    parts.insert(Quotes(rule, NameOf(each)) ? parts.begin() : parts.end(),
                 absl::StrCat(each["kind"].as_string(), " ",
                              State::PlaceOf(NamespaceOf(each), NameOf(each)),
                              fields.empty() ? " exists" : ": ", fields));
  }
  if (parts.size() > kMostObjects) {
    const size_t more = parts.size() - kMostObjects;
    parts.resize(kMostObjects);
    parts.push_back(absl::StrCat(more, " more"));
  }
  return absl::StrJoin(parts, "; ");
}

}  // namespace reckon::sim
