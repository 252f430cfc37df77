#include "ui/readable_yaml.h"

#include <map>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "inspect/yaml_lines.h"
#include "model/base/printable.h"
#include "model/diff/field_path.h"
#include "model/json.h"

namespace reckon::ui {
namespace {

// libyaml escapes the characters that take four bytes.
bool HasEmoji(absl::string_view text) {
  return absl::c_any_of(text, [](unsigned char byte) { return byte >= 0xf0; });
}

// Moves the texts that are laid out here into `texts`, by pointer. Each leaves
// an "x", as a block if it has lines, so that YAML places its key.
Value WithPlaceholders(const Value& value, const std::string& pointer,
                       std::map<std::string, Value>& texts) {
  const bool is_file = absl::StrContains(value.as_string(), '\n');
  if (is_file || HasEmoji(value.as_string())) {
    texts[pointer] = value;
    return is_file ? "x\n" : "x";
  }
  if (IsLeaf(value)) return value;
  std::vector<Member> members;
  for (const Member& member : value.members()) {
    members.push_back(
        {member.name,
         WithPlaceholders(member.value, pointer + PointerStep(member.key()),
                          texts)});
  }
  std::vector<Value> items;
  for (const Value& item : value.items()) {
    items.push_back(WithPlaceholders(
        item, absl::StrCat(pointer, "/", items.size()), texts));
  }
  return value.is_array() ? Value::Array(std::move(items))
                          : Value::Object(std::move(members));
}

// What follows the "|" of a block.
std::string IndicatorsOf(absl::string_view text) {
  return absl::StrCat(text[0] == ' ' || text[0] == '\n' ? "2" : "",
                      text.back() != '\n'                            ? "-"
                      : text == "\n" || absl::EndsWith(text, "\n\n") ? "+"
                                                                     : "");
}

std::string Shown(absl::string_view line) {
  const bool has_return = absl::ConsumeSuffix(&line, "\r");
  return absl::StrJoin(absl::StrSplit(line, '\t'), "\t",
                       [](std::string* out, absl::string_view part) {
                         *out += Printable(part);
                       }) +
         (has_return ? "\\r" : "");
}

}  // namespace

std::vector<ReadableLine> ReadableYaml(const Value& value) {
  std::map<std::string, Value> texts;
  const std::vector<YamlLine> yaml =
      ToYamlLines(WithPlaceholders(value, "", texts));
  std::vector<ReadableLine> lines;
  for (size_t i = 0; i < yaml.size(); ++i) {
    const auto& [text, pointer] = yaml[i];
    const auto found = texts.find(pointer);
    const bool continues =
        i + 1 < yaml.size() && yaml[i + 1].pointer == pointer;
    if (found == texts.end() || continues) {
      lines.push_back({text, pointer});
      continue;
    }
    const std::string lead(absl::StripSuffix(text, "x"));
    const std::vector<absl::string_view> file = FileLines(found->second);
    if (file.empty()) {
      lines.push_back({lead + Printable(ToJson(found->second)), pointer});
      continue;
    }
    lines.back().text += IndicatorsOf(found->second.as_string());
    lines.back().in_file = true;
    for (size_t n = 0; n < file.size(); ++n)
      lines.push_back({lead + Shown(file[n]), pointer, true, n});
  }
  return lines;
}

std::vector<absl::string_view> FileLines(const Value& value) {
  if (!absl::StrContains(value.as_string(), '\n')) return {};
  return absl::StrSplit(absl::StripSuffix(value.as_string(), "\n"), '\n');
}

}  // namespace reckon::ui
