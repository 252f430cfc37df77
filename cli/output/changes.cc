#include "cli/output/changes.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/kinds/line_diff.h"
#include "inspect/yaml_lines.h"
#include "model/json.h"

namespace reckon {
namespace {

constexpr char kIndent[] = "    ";

bool HasLines(const Value& value) {
  return absl::StrContains(absl::StripSuffix(value.as_string(), "\n"), '\n');
}

bool FitsOnALine(const Value& value) {
  return IsLeaf(value) && !HasLines(value);
}

void PrintSide(absl::string_view mark, const std::string& path,
               const Value& value, Colour colour) {
  const std::string lead = absl::StrCat(kIndent, mark, " ");
  if (path.empty()) return PrintYaml(lead, value, colour);
  if (FitsOnALine(value)) {
    return PrintPainted(
        {{absl::StrCat(lead, path, ": ", ToJson(value)), colour}});
  }
  PrintPainted({{absl::StrCat(lead, path, ":"), colour}});
  PrintYaml(lead + "  ", value, colour);
}

void PrintChangedLines(absl::string_view before, absl::string_view after) {
  if (absl::EndsWith(before, "\n") && absl::ConsumeSuffix(&after, "\n")) {
    before.remove_suffix(1);
  }
  for (const absl::string_view line :
       absl::StrSplit(UnifiedDiff(before, after), '\n', absl::SkipEmpty())) {
    PrintPainted({{absl::StrCat(kIndent, kIndent, line),
                   line[0] == '-'   ? Colour::kRed
                   : line[0] == '+' ? Colour::kGreen
                                    : Colour::kDim}});
  }
}

void PrintChanged(const std::string& path, const Value& before,
                  const Value& after, bool reordered) {
  const Painted lead{
      absl::StrCat(kIndent, "~ ", path, reordered ? " reordered:" : ":")};
  if (reordered || (FitsOnALine(before) && FitsOnALine(after))) {
    PrintPainted({lead,
                  {" " + ToJson(before), Colour::kRed},
                  {" -> "},
                  {ToJson(after), Colour::kGreen}});
  } else if (before.is_string() && after.is_string()) {
    PrintPainted({lead});
    PrintChangedLines(before.as_string(), after.as_string());
  } else {
    PrintSide("-", path, before, Colour::kRed);
    PrintSide("+", path, after, Colour::kGreen);
  }
}

}  // namespace

void PrintYaml(const std::string& lead, const Value& value, Colour colour) {
  for (const YamlLine& line : ToYamlLines(value)) {
    PrintPainted({{lead + line.text, colour}});
  }
}

void PrintDifferences(const std::vector<Difference>& differences) {
  for (const Difference& each : differences) {
    const std::string path = each.path.ToString();
    if (each.before && each.after) {
      PrintChanged(path, *each.before, *each.after, each.reordered);
    } else if (each.before) {
      PrintSide("-", path, *each.before, Colour::kRed);
    } else if (each.after) {
      PrintSide("+", path, *each.after, Colour::kGreen);
    }
  }
}

}  // namespace reckon
