#include "cli/output/terminal.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/secrets/marker.h"
#include "model/base/enum_table.h"
#include "model/base/printable.h"
#include "model/base/utf8.h"

namespace reckon {
namespace {

std::string Shown(absl::string_view text) {
  return Printable(WithoutMarkerNumbers(text));
}

void WriteLine(absl::string_view text, std::FILE* stream) {
  const std::string line = Shown(text) + "\n";
  std::fwrite(line.data(), 1, line.size(), stream);
}

bool WantsColour() {
  return isatty(STDOUT_FILENO) == 1 &&
         absl::NullSafeStringView(std::getenv("NO_COLOR")).empty() &&
         absl::NullSafeStringView(std::getenv("TERM")) != "dumb";
}

}  // namespace

void Print(absl::string_view lines) {
  for (const absl::string_view line :
       absl::StrSplit(absl::StripSuffix(lines, "\n"), '\n')) {
    PrintLine(line);
  }
}

void PrintLine(absl::string_view text) { WriteLine(text, stdout); }

void PrintPainted(const std::vector<Painted>& parts) {
  static constexpr auto kCodes =
      MakeEnumTable<Colour, int>({{Colour::kPlain, 0},
                                  {Colour::kBold, 1},
                                  {Colour::kDim, 2},
                                  {Colour::kRed, 31},
                                  {Colour::kGreen, 32},
                                  {Colour::kYellow, 33},
                                  {Colour::kCyan, 36}});
  static const bool coloured = WantsColour();
  std::string line;
  for (const auto& [text, colour] : parts) {
    if (coloured && colour != Colour::kPlain && !text.empty()) {
      absl::StrAppend(&line, "\x1b[", kCodes[colour], "m", Shown(text),
                      "\x1b[m");
    } else {
      line += Shown(text);
    }
  }
  line += '\n';
  std::fwrite(line.data(), 1, line.size(), stdout);
}

void PrintColumns(std::vector<std::vector<std::string>> rows) {
  constexpr size_t kGap = 3;
  constexpr size_t kNarrowest = 3;
  std::vector<size_t> widths;
  for (std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()), kNarrowest);
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = Shown(row[i]);
      widths[i] = std::max(widths[i], CountCodePoints(row[i]));
    }
  }
  for (const std::vector<std::string>& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      line += row[i];
      if (i + 1 == row.size()) break;
      line.append(widths[i] + kGap - CountCodePoints(row[i]), ' ');
    }
    PrintLine(line);
  }
}

void PrintNote(absl::string_view text) {
  // Keeps the order of both streams when they go to one place.
  std::fflush(stdout);
  WriteLine(text, stderr);
}

void PrintWarning(absl::string_view text) {
  PrintNote(absl::StrCat("warning: ", text));
}

void PrintError(absl::string_view text) {
  PrintNote(absl::StrCat("error: ", text));
}

}  // namespace reckon
