#include "model/meta/names.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace reckon {
namespace {

constexpr size_t kMaxLabel = 63;
constexpr size_t kMaxSubdomain = 253;

constexpr absl::string_view kNameRule =
    "must consist of alphanumeric characters, '-', '_' or '.', and must start "
    "and end with an alphanumeric character (e.g. 'MyName',  or 'my.name',  or "
    "'123-abc', regex used for validation is "
    "'([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]')";

bool IsLowerOrDigit(char c) {
  return absl::ascii_islower(c) || absl::ascii_isdigit(c);
}

bool IsAlphanumeric(char c) { return absl::ascii_isalnum(c); }

// Whether the text starts and ends with a `plain` character, and holds only
// those and `joiners`.
bool IsWord(absl::string_view text, bool (*plain)(char),
            absl::string_view joiners) {
  return !text.empty() && plain(text.front()) && plain(text.back()) &&
         std::all_of(text.begin(), text.end(), [&](char c) {
           return plain(c) || absl::StrContains(joiners, c);
         });
}

bool IsLabel(absl::string_view text) {
  return IsWord(text, IsLowerOrDigit, "-");
}

bool IsSubdomain(absl::string_view text) {
  for (absl::string_view label : absl::StrSplit(text, '.')) {
    if (!IsLabel(label)) return false;
  }
  return true;
}

Complaints CheckLength(absl::string_view text, size_t max) {
  if (text.size() <= max) return {};
  return {absl::StrCat("must be no more than ", max, " characters")};
}

void AddPrefixed(absl::string_view prefix, const Complaints& more,
                 Complaints& complaints) {
  for (const std::string& complaint : more) {
    complaints.push_back(absl::StrCat(prefix, complaint));
  }
}

}  // namespace

Complaints CheckDnsLabel(absl::string_view text) {
  Complaints complaints = CheckLength(text, kMaxLabel);
  if (IsLabel(text)) return complaints;
  complaints.push_back(
      IsSubdomain(text)
          ? "must not contain dots"
          : "a lowercase RFC 1123 label must consist of lower case "
            "alphanumeric characters or '-', and must start and end with an "
            "alphanumeric character (e.g. 'my-name',  or '123-abc', regex used "
            "for validation is '[a-z0-9]([-a-z0-9]*[a-z0-9])?')");
  return complaints;
}

Complaints CheckDnsSubdomain(absl::string_view text) {
  Complaints complaints = CheckLength(text, kMaxSubdomain);
  if (IsSubdomain(text)) return complaints;
  complaints.push_back(
      "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric "
      "characters, '-' or '.', and must start and end with an alphanumeric "
      "character (e.g. 'example.com', regex used for validation is "
      R"('[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*'))");
  return complaints;
}

Complaints CheckDns1035Label(absl::string_view text) {
  Complaints complaints = CheckLength(text, kMaxLabel);
  if (IsLabel(text) && absl::ascii_islower(text.front())) return complaints;
  complaints.push_back(
      "a DNS-1035 label must consist of lower case alphanumeric characters or "
      "'-', start with an alphabetic character, and end with an alphanumeric "
      "character (e.g. 'my-name',  or 'abc-123', regex used for validation is "
      "'[a-z]([-a-z0-9]*[a-z0-9])?')");
  return complaints;
}

Complaints CheckPathSegment(absl::string_view text) {
  if (text == "." || text == "..") {
    return {absl::StrCat("may not be '", text, "'")};
  }
  Complaints complaints;
  for (absl::string_view banned : {"/", "%"}) {
    if (absl::StrContains(text, banned)) {
      complaints.push_back(absl::StrCat("may not contain '", banned, "'"));
    }
  }
  return complaints;
}

Complaints CheckQualifiedName(absl::string_view text) {
  Complaints complaints;
  absl::string_view name = text;
  if (const size_t slash = text.find('/'); slash != text.npos) {
    name = text.substr(slash + 1);
    if (absl::StrContains(name, '/')) {
      return {absl::StrCat("a qualified name ", kNameRule,
                           " with an optional DNS subdomain prefix and '/' "
                           "(e.g. 'example.com/MyName')")};
    }
    AddPrefixed("prefix part ",
                slash == 0 ? Complaints{"must be non-empty"}
                           : CheckDnsSubdomain(text.substr(0, slash)),
                complaints);
  }
  if (name.empty()) complaints.push_back("name part must be non-empty");
  AddPrefixed("name part ", CheckLength(name, kMaxLabel), complaints);
  if (!IsWord(name, IsAlphanumeric, "-_.")) {
    complaints.push_back(absl::StrCat("name part ", kNameRule));
  }
  return complaints;
}

Complaints CheckLabelValue(absl::string_view text) {
  Complaints complaints = CheckLength(text, kMaxLabel);
  if (text.empty() || IsWord(text, IsAlphanumeric, "-_.")) return complaints;
  complaints.push_back(
      "a valid label must be an empty string or consist of alphanumeric "
      "characters, '-', '_' or '.', and must start and end with an "
      "alphanumeric character (e.g. 'MyValue',  or 'my_value',  or '12345', "
      "regex used for validation is "
      "'(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?')");
  return complaints;
}

}  // namespace reckon
