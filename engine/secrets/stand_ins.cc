#include "engine/secrets/stand_ins.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/secrets/decoding.h"
#include "engine/secrets/value_parts.h"
#include "model/json.h"

namespace reckon {
namespace {

// A port or a key in hexadecimal must still parse.
bool IsNumeral(absl::string_view text) {
  return absl::c_all_of(text, absl::ascii_isdigit) ||
         (text.size() >= 16 && absl::c_all_of(text, absl::ascii_isxdigit));
}

// "postgres://", or nothing.
absl::string_view SchemeOf(absl::string_view text) {
  const size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz+");
  return end <= 12 && absl::StartsWith(text.substr(end), "://")
             ? text.substr(0, end + 3)
             : "";
}

// "1003" or "hidden3xxx". Either is good in a name, a URL and base64.
std::string MakeUp(absl::string_view like, size_t count) {
  const std::string number = absl::StrCat(count);
  const bool is_numeral = IsNumeral(like);
  std::string text =
      is_numeral ? "1" : absl::StrCat(SchemeOf(like), "hidden", number, "x");
  const absl::string_view end = is_numeral ? number : absl::string_view();
  if (text.size() + end.size() < like.size()) {
    text.resize(like.size() - end.size(), is_numeral ? '0' : 'x');
  }
  return absl::StrCat(text, end);
}

}  // namespace

std::string StandIns::For(absl::string_view value, const SecretFinder& finder) {
  if (const Value document = ParseJson(value).value_or(nullptr);
      document.is_object() || document.is_array()) {
    return ToJson(ForDocument(document, finder));
  }
  // The white space of a binary key is part of the key.
  if (absl::c_any_of(value, [](char byte) {
        return absl::ascii_iscntrl(byte) && !absl::ascii_isspace(byte);
      })) {
    return ForLine(value);
  }
  return absl::StrJoin(
      absl::StrSplit(value, '\n'), "\n",
      [&](std::string* out, absl::string_view line) {
        const absl::string_view text = absl::StripAsciiWhitespace(line);
        if (text.empty() || IsPemBoundary(text)) {
          return absl::StrAppend(out, line);
        }
        const size_t indent = text.data() - line.data();
        absl::StrAppend(out, line.substr(0, indent), ForLine(text),
                        line.substr(indent + text.size()));
      });
}

Value StandIns::ForScalar(const Value& scalar, const SecretFinder& finder) {
  if (scalar.is_string()) return For(scalar.as_string(), finder);
  const std::string text = ForLine(ToJson(scalar));
  return ParseJson(text).value_or(text);
}

std::string StandIns::ForLine(absl::string_view line) {
  std::string& stand_in = by_line_[std::string(line)];
  while (stand_in.empty() || stand_in == line) {
    stand_in = MakeUp(line, ++count_);
  }
  return stand_in;
}

Value StandIns::ForDocument(const Value& document, const SecretFinder& finder) {
  if (document.is_array()) {
    std::vector<Value> items;
    for (const Value& item : document.items()) {
      items.push_back(ForDocument(item, finder));
    }
    return Value::Array(std::move(items));
  }
  if (document.is_null() || document.is_bool()) return document;
  if (!document.is_object()) return ForScalar(document, finder);
  std::vector<Member> members;
  for (const Member& member : document.members()) {
    members.push_back({Within(member.key(), TextRole::kName, finder),
                       ForDocument(member.value, finder)});
  }
  return Value::Object(std::move(members));
}

std::string StandIns::Within(absl::string_view text, TextRole role,
                             const SecretFinder& finder) {
  std::string replaced;
  size_t done = 0;
  for (const auto& [begin, end, encoding] : finder.Find(text, role)) {
    absl::StrAppend(
        &replaced, text.substr(done, begin - done),
        ForEncoded(text.substr(begin, end - begin), encoding, role, finder));
    done = end;
  }
  absl::StrAppend(&replaced, text.substr(done));
  return replaced;
}

std::string StandIns::ForEncoded(absl::string_view text,
                                 FoundValue::Encoding encoding, TextRole role,
                                 const SecretFinder& finder) {
  const auto replace = [&](const std::string& decoded) {
    const std::string replaced =
        decoded == text ? decoded : Within(decoded, role, finder);
    // It was found with the help of its surroundings, such as an ellipsis.
    return replaced == decoded ? ForLine(decoded) : replaced;
  };
  switch (encoding) {
    case FoundValue::Encoding::kBase64:
      return absl::Base64Escape(replace(DecodeBase64(text)));
    case FoundValue::Encoding::kBackslashes: {
      const std::string quoted = ToJson(replace(DecodeBackslashes(text).text));
      return quoted.substr(1, quoted.size() - 2);
    }
    case FoundValue::Encoding::kPercents:
      return replace(DecodePercents(text).text);
    case FoundValue::Encoding::kNone:
      break;
  }
  return For(text, finder);
}

}  // namespace reckon
