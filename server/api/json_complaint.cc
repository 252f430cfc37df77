#include "server/api/json_complaint.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "model/base/go_format.h"
#include "model/json.h"

namespace reckon {
namespace {

// Where well-formed text that was cut short has got to.
struct Place {
  std::string open;  // The brackets that are not closed yet.
  // The last character outside strings and blanks, or a closing quote.
  char last = 0;
  bool in_string = false;
  bool in_escape = false;
  bool in_key = false;  // Whether the last string began where a key belongs.
};

Place PlaceAfter(absl::string_view text) {
  Place place;
  for (char c : text) {
    if (place.in_string) {
      place.in_string = place.in_escape || c != '"';
      place.in_escape = !place.in_escape && c == '\\';
      continue;
    }
    if (absl::ascii_isspace(c)) continue;
    place.in_string = c == '"';
    place.in_key =
        place.in_string && absl::EndsWith(place.open, "{") && place.last != ':';
    if (c == '{' || c == '[') place.open += c;
    if ((c == '}' || c == ']') && !place.open.empty()) place.open.pop_back();
    place.last = c;
  }
  return place;
}

bool ExpectsValue(const Place& place) {
  return place.last == 0 || place.last == ':' || place.last == '[' ||
         (place.last == ',' && absl::EndsWith(place.open, "["));
}

absl::string_view Expectation(const Place& place) {
  if (place.in_escape) return "in string escape code";
  if (place.in_string) return "in string literal";
  if (ExpectsValue(place)) return "looking for beginning of value";
  if (place.last == '{' || place.last == ',') {
    return "looking for beginning of object key string";
  }
  if (place.last == '.') return "after decimal point in numeric literal";
  if (place.last == '-') return "in numeric literal";
  if (place.in_key) return "after object key";
  if (place.open.empty()) return "after top-level value";
  return place.open.back() == '{' ? "after object key:value pair"
                                  : "after array element";
}

std::string InvalidCharacter(absl::string_view rest, absl::string_view where) {
  // Go ends the text with a space, which only a literal or a number minds.
  if (rest.empty() && absl::StrContains(where, "literal") &&
      !absl::StrContains(where, "string"))
    rest = " ";
  if (rest.empty()) return "unexpected end of JSON input";
  return absl::StrCat(
      "invalid character '",
      rest[0] == '"' ? "\"" : absl::CHexEscape(rest.substr(0, 1)), "' ", where);
}

// Empty unless `word` starts like true, false or null, and then strays.
std::string MisspeltLiteral(absl::string_view word) {
  for (absl::string_view literal : {"true", "false", "null"}) {
    size_t right = 0;
    while (right < literal.size() && right < word.size() &&
           word[right] == literal[right]) {
      ++right;
    }
    if (right == 0 || right == literal.size()) continue;
    return InvalidCharacter(
        word.substr(right),
        absl::StrCat("in literal ", literal, " (expecting '",
                     literal.substr(right, 1), "')"));
  }
  return "";
}

}  // namespace

std::string JsonSyntaxComplaint(absl::string_view text, size_t offset) {
  offset = std::min(offset, text.size());
  const Place place = PlaceAfter(text.substr(0, offset));
  if (place.open.size() >= kMaxNesting) return "";
  // Boost stops anywhere in a misspelt literal, and Go at the wrong letter.
  size_t word = offset;
  while (word > 0 && absl::ascii_islower(text[word - 1])) --word;
  if (!place.in_string && ExpectsValue(PlaceAfter(text.substr(0, word)))) {
    std::string complaint = MisspeltLiteral(text.substr(word));
    if (!complaint.empty()) return complaint;
  }
  return InvalidCharacter(text.substr(offset), Expectation(place));
}

std::string JsonTypeComplaint(const Value& value, absl::string_view target) {
  return absl::StrCat("json: cannot unmarshal ", GoJsonTypeName(value),
                      " into Go ", target);
}

}  // namespace reckon
