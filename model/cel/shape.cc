#include "model/cel/shape.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "model/json.h"

namespace reckon::cel {
namespace {

constexpr std::pair<absl::string_view, absl::string_view> kEscapes[] = {
    {"__", "__underscores__"},
    {".", "__dot__"},
    {"-", "__dash__"},
    {"/", "__slash__"}};

}  // namespace

const Shape* Shape::Member(absl::string_view key) const {
  if (form == Form::kMap) return element.get();
  const auto found = std::partition_point(
      fields.begin(), fields.end(),
      [&](const Field& field) { return field.name < key; });
  return found != fields.end() && found->name == key ? found->shape.get()
                                                     : nullptr;
}

const Shape* Shape::Selected(absl::string_view identifier) const {
  const std::optional<std::string> key = UnescapeName(identifier);
  if (form != Form::kObject || !key || EscapeName(*key) != identifier) {
    return nullptr;
  }
  const Shape* member = Member(*key);
  return member != nullptr && member->type ? member : nullptr;
}

std::string ItemIdentity(const Shape& list, const Value& item) {
  if (list.list_type != Schema::ListType::kMap) return ToJson(item);
  std::string identity;
  for (const std::string& key : list.list_map_keys) {
    AppendJson(item[key], identity);
    identity += ',';
  }
  return identity;
}

bool IsReservedWord(absl::string_view word) {
  static constexpr absl::string_view kWords[] = {
      "as",       "break",   "const",  "continue", "else", "false", "for",
      "function", "if",      "import", "in",       "let",  "loop",  "namespace",
      "null",     "package", "return", "true",     "var",  "void",  "while"};
  return std::binary_search(std::begin(kWords), std::end(kWords), word);
}

std::optional<std::string> EscapeName(absl::string_view name) {
  if (name.empty() || absl::ascii_isdigit(name[0])) return std::nullopt;
  if (IsReservedWord(name)) return absl::StrCat("__", name, "__");
  for (const char c : name) {
    if (!absl::ascii_isalnum(c) && !absl::StrContains("_.-/", c)) {
      return std::nullopt;
    }
  }
  return absl::StrReplaceAll(name, absl::MakeConstSpan(kEscapes));
}

std::optional<std::string> UnescapeName(absl::string_view identifier) {
  std::string name;
  for (size_t at = 0; at < identifier.size();) {
    // An escape is a word without underscores between two pairs of them.
    const absl::string_view rest = identifier.substr(at);
    const size_t end = absl::StartsWith(rest, "__") ? rest.find('_', 2) : 0;
    if (end <= 2 || end == rest.npos || rest.substr(end, 2) != "__") {
      name += identifier[at++];
      continue;
    }
    const absl::string_view escape = rest.substr(0, end + 2);
    const absl::string_view word = rest.substr(2, end - 2);
    if (escape == identifier && IsReservedWord(word)) return std::string(word);
    const auto* known =
        std::find_if(std::begin(kEscapes), std::end(kEscapes),
                     [&](const auto& pair) { return pair.second == escape; });
    if (known == std::end(kEscapes)) return std::nullopt;
    absl::StrAppend(&name, known->first);
    at += escape.size();
  }
  return name;
}

}  // namespace reckon::cel
