#include "model/cel/syntax.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "model/base/utf8.h"

namespace reckon::cel {
namespace {

constexpr size_t kMaxIssues = 100;
constexpr size_t kMaxQuotedLineBytes = 16384;

std::string Describe(absl::string_view text, size_t offset,
                     absl::string_view message) {
  if (offset == Issues::kNowhere) {
    return absl::StrCat("ERROR: <input>:-1:0: ", message);
  }
  const absl::string_view before = text.substr(0, offset);
  const size_t start = before.rfind('\n') + 1;  // 0 on the first line.
  absl::string_view line = text.substr(start, text.find('\n', start) - start);
  const size_t column = CountCodePoints(before.substr(start));
  std::string described = absl::StrCat(
      "ERROR: <input>:", std::count(before.begin(), before.end(), '\n') + 1,
      ":", text.empty() ? 0 : column + 1, ": ", message);
  if (text.empty() || line.size() > kMaxQuotedLineBytes) return described;
  absl::StrAppend(&described, "\n | ", absl::StrReplaceAll(line, {{"\t", " "}}),
                  "\n | ");
  for (size_t i = 0; i < column; ++i) {
    const size_t width = OffsetOfCodePoint(line, 1);
    described += width > 1 ? "\uff0e" : ".";
    line.remove_prefix(width);
  }
  return described + (OffsetOfCodePoint(line, 1) > 1 ? "\uff3e" : "^");
}

}  // namespace

void Issues::Add(size_t offset, std::string message) {
  if (issues_.size() == kMaxIssues) {
    ++left_out_;
    return;
  }
  auto place = issues_.end();
  while (place != issues_.begin() && (place - 1)->first > offset) --place;
  issues_.emplace(place, offset, std::move(message));
}

std::string Issues::ToString(absl::string_view text) const {
  std::vector<std::string> lines;
  for (const auto& [offset, message] : issues_) {
    lines.push_back(Describe(text, offset, message));
  }
  if (left_out_ > 0) {
    lines.push_back(absl::StrCat(left_out_, " more errors were truncated"));
  }
  return absl::StrJoin(lines, "\n");
}

std::optional<std::string> QualifiedName(const Node& node) {
  if (node.form == Node::Form::kIdent)
    return std::string(absl::StripPrefix(node.name, "."));
  if (node.form != Node::Form::kSelect) return std::nullopt;
  const std::optional<std::string> prefix = QualifiedName(node.children[0]);
  if (!prefix) return std::nullopt;
  return absl::StrCat(*prefix, ".", node.name);
}

}  // namespace reckon::cel
