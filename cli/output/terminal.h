// Everything that commands print. Nothing passed here can control a terminal.

#ifndef RECKON_CLI_OUTPUT_TERMINAL_H_
#define RECKON_CLI_OUTPUT_TERMINAL_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace reckon {

// Text whose line breaks are reckon's own, such as help, YAML or JSON.
void Print(absl::string_view lines);
// One line, whatever `text` holds.
void PrintLine(absl::string_view text);
// Rows in columns three spaces apart, as kubectl lays them out.
void PrintColumns(std::vector<std::vector<std::string>> rows);

enum class Colour { kPlain, kBold, kDim, kRed, kGreen, kYellow, kCyan };
struct Painted {
  std::string text;
  Colour colour = Colour::kPlain;
};
// One line. It has colour only on a terminal, and not if NO_COLOR is set.
void PrintPainted(const std::vector<Painted>& parts);

// These write one line to standard error.
void PrintNote(absl::string_view text);
void PrintWarning(absl::string_view text);
void PrintError(absl::string_view text);

}  // namespace reckon

#endif  // RECKON_CLI_OUTPUT_TERMINAL_H_
