#include "inspect/yaml_lines.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "model/diff/field_path.h"
#include "model/yaml/yaml.h"

namespace reckon {
namespace {

class Writer {
 public:
  void Write(const Value& value, const std::string& pointer, size_t indent) {
    if (IsLeaf(value)) return Add(ToYaml(value), pointer, indent);
    for (const Member& member : value.members()) {
      const std::string inner = pointer + PointerStep(member.key());
      if (IsLeaf(member.value)) {
        Add(ToYaml(Value::Object({member})), inner, indent);
        continue;
      }
      const std::string key = ToYaml(Value::Object({{member.name, nullptr}}));
      Add(absl::StripSuffix(key, " null\n"), inner, indent);
      Write(member.value, inner, indent + (member.value.is_object() ? 2 : 0));
    }
    for (size_t i = 0; i < value.items().size(); ++i) {
      const std::string inner = absl::StrCat(pointer, "/", i);
      if (IsLeaf(value.item(i))) {
        Add(ToYaml(Value::Array({value.item(i)})), inner, indent);
        continue;
      }
      const size_t first = lines.size();
      Write(value.item(i), inner, indent + 2);
      lines[first].text[indent] = '-';
    }
  }

  std::vector<YamlLine> lines;

 private:
  void Add(absl::string_view yaml, const std::string& pointer, size_t indent) {
    absl::ConsumeSuffix(&yaml, "\n");
    // The end-of-document mark that follows a text with blank lines last.
    absl::ConsumeSuffix(&yaml, "\n...");
    for (const absl::string_view line : absl::StrSplit(yaml, '\n')) {
      lines.push_back({absl::StrCat(std::string(indent, ' '), line), pointer});
    }
  }
};

}  // namespace

std::vector<YamlLine> ToYamlLines(const Value& value) {
  Writer writer;
  writer.Write(value, "", 0);
  return writer.lines;
}

}  // namespace reckon
