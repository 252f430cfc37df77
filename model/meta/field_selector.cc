#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "model/base/check.h"
#include "model/meta/selector.h"

namespace reckon {
namespace {

// Splits at each comma that no backslash escapes.
std::vector<absl::string_view> SplitTerms(absl::string_view text) {
  std::vector<absl::string_view> terms;
  size_t start = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == ',') {
      terms.push_back(text.substr(start, i - start));
      start = i + 1;
    }
  }
  terms.push_back(text.substr(start));
  return terms;
}

absl::StatusOr<std::string> Unescape(absl::string_view text) {
  std::string value;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '=') {
      return absl::InvalidArgumentError(
          "invalid field selector: unescaped character in value: 61");
    }
    if (text[i] == '\\' &&
        (++i == text.size() || !absl::StrContains("\\,=", text[i]))) {
      return absl::InvalidArgumentError(
          absl::StrCat("invalid field selector: invalid escape sequence: ",
                       text.substr(i - 1, 2)));
    }
    value += text[i];
  }
  return value;
}

}  // namespace

absl::StatusOr<std::vector<FieldRequirement>> ParseFieldSelector(
    absl::string_view text) {
  std::vector<absl::string_view> terms = SplitTerms(text);
  std::sort(terms.begin(), terms.end());
  std::vector<FieldRequirement> requirements;
  for (absl::string_view term : terms) {
    if (term.empty()) continue;
    const size_t sign = term.find('=');
    if (sign == term.npos) {
      return absl::InvalidArgumentError(absl::StrCat(
          "invalid selector: '", text, "'; can't understand '", term, "'"));
    }
    const bool equal = sign == 0 || term[sign - 1] != '!';
    const bool doubled = equal && term.substr(sign, 2) == "==";
    RECKON_ASSIGN_OR_RETURN(std::string value,
                            Unescape(term.substr(sign + (doubled ? 2 : 1))));
    requirements.push_back(
        {std::string(term.substr(0, equal ? sign : sign - 1)), equal,
         std::move(value)});
  }
  return requirements;
}

}  // namespace reckon
