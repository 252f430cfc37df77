#include "model/crd/formats.h"

#include <arpa/inet.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/time/civil_time.h"
#include "model/meta/names.h"
#include "re2/re2.h"

namespace reckon {
namespace {

re2::StringPiece Piece(absl::string_view text) {
  return {text.data(), text.size()};
}

template <const char* kPattern>
bool Matches(absl::string_view text) {
  static const LazyRE2 pattern = {kPattern};
  return RE2::FullMatch(Piece(text), *pattern);
}

constexpr char kObjectId[] = "[[:xdigit:]]{24}";
constexpr char kUuid[] =
    "[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}";
constexpr char kUuid3[] =
    "[[:xdigit:]]{8}-?[[:xdigit:]]{4}-?3[[:xdigit:]]{3}-?[[:xdigit:]]{4}-?"
    "[[:xdigit:]]{12}";
constexpr char kUuid4[] =
    "[[:xdigit:]]{8}-?[[:xdigit:]]{4}-?4[[:xdigit:]]{3}-?[89abAB]"
    "[[:xdigit:]]{3}-?[[:xdigit:]]{12}";
constexpr char kUuid5[] =
    "[[:xdigit:]]{8}-?[[:xdigit:]]{4}-?5[[:xdigit:]]{3}-?[89abAB]"
    "[[:xdigit:]]{3}-?[[:xdigit:]]{12}";
constexpr char kHexColor[] = "#?([[:xdigit:]]{3}){1,2}";
constexpr char kRgbColor[] =
    R"(rgb\((\s*([1-9]?\d|1\d\d|2[0-4]\d|25[0-5])\s*,){2})"
    R"(\s*([1-9]?\d|1\d\d|2[0-4]\d|25[0-5])\s*\))";
constexpr char kSocialSecurityNumber[] = R"(\d{3}[- ]\d\d[- ]\d{4})";
constexpr char kBase64[] =
    "([[:alnum:]+/]{4})*[[:alnum:]+/]{2}(==|[[:alnum:]+/][[:alnum:]+/=])";
// Six, eight or twenty bytes.
constexpr char kMac[] =
    "[[:xdigit:]]{2}((:[[:xdigit:]]{2}){5}|(:[[:xdigit:]]{2}){7}|"
    "(:[[:xdigit:]]{2}){19}|(-[[:xdigit:]]{2}){5}|(-[[:xdigit:]]{2}){7}|"
    "(-[[:xdigit:]]{2}){19})|"
    R"([[:xdigit:]]{4}((\.[[:xdigit:]]{4}){2,3}|(\.[[:xdigit:]]{4}){9}))";
// What Go takes as the target of a request: "*", a URL with an authority, an
// absolute path or an opaque URL, and then any query.
constexpr char kRequestUri[] =
    R"(\*|([[:alpha:]][[:alnum:]+.-]*:()"
    R"(//([[:alnum:]._:~!$&'()*+,;=%@-]*@)?)"
    R"((\[[^\x00-\x20/?\]]*\]|[^\x00-\x20\x7f/?:@#%\\^`{|}\[]*)(:\d*)?)"
    R"((/([^\x00-\x1f\x7f?%]|%[[:xdigit:]]{2})*)?|)"
    R"(/(([^\x00-\x1f\x7f?%/]|%[[:xdigit:]]{2}))"
    R"(([^\x00-\x1f\x7f?%]|%[[:xdigit:]]{2})*)?|)"
    R"(([^\x00-\x1f\x7f?/][^\x00-\x1f\x7f?]*)?)|)"
    R"(/([^\x00-\x1f\x7f?%]|%[[:xdigit:]]{2})*)(\?[^\x00-\x1f\x7f]*)?)";
// RFC 5322's addr-spec.
constexpr char kMailbox[] =
    R"(([^\x00-\x20\x7f()<>\[\]:;@\\,".]+(\.[^\x00-\x20\x7f()<>\[\]:;@\\,".]+)*)"
    R"(|"([^"\\]|\\.)+")@)"
    R"(([^\x00-\x20\x7f()<>\[\]:;@\\,".]+(\.[^\x00-\x20\x7f()<>\[\]:;@\\,".]+)*)"
    R"(|\[[[:xdigit:]:.]+\]))";
// One label with at most one hyphen, in second place; or several labels, of
// which the last is letters.
constexpr char kHostname[] =
    R"([\d\pS\pL]-?[\d\pS\pL]*|)"
    R"(([\d\pS\pL]([\d\pS\pL-]*[\d\pS\pL])?\.)+\pL\pL+)";
constexpr char kTimeOfDay[] =
    R"(([01]\d|2[0-3]):[0-5]\d:[0-5]\d(.\d+)?([zZ]|[+-]\d\d:\d\d)([tT].*)?)";
constexpr char kGoDuration[] =
    R"([+-]?(0|((\d+\.?\d*|\.\d+)(ns|us|µs|μs|ms|s|m|h))+))";
// Any count of a known unit, whatever surrounds it.
constexpr char kWordyDuration[] =
    R"((?is).*\d\s*((ns|us|µs|ms|s|m|h|hr|d|w|wk)([^a-zµ].*)?|)"
    R"((nano|micro|milli|sec|min|hour|day|week).*))";
constexpr char kCardNumber[] =
    R"(4\d{12}(\d{3})?|5[1-5]\d{14}|6(011|5\d\d)\d{12}|3[47]\d{13}|)"
    R"(3(0[0-5]|[68]\d)\d{11}|(2131|1800|35\d{3})\d{11})";
constexpr char kIsbn10[] = R"(\d{9}[\dX])";
constexpr char kIsbn13[] = R"(\d{13})";

bool IsNumberUpTo(absl::string_view text, int max) {
  int number = 0;
  return std::all_of(text.begin(), text.end(), absl::ascii_isdigit) &&
         absl::SimpleAtoi(text, &number) && number <= max;
}

// Leading zeros are allowed.
bool IsDottedQuad(absl::string_view text) {
  const std::vector<absl::string_view> parts = absl::StrSplit(text, '.');
  return parts.size() == 4 &&
         std::all_of(parts.begin(), parts.end(), [](absl::string_view part) {
           return IsNumberUpTo(part, 255);
         });
}

bool IsIpv6(absl::string_view text) {
  in6_addr address;
  return !absl::StrContains(text, '\0') &&
         inet_pton(AF_INET6, std::string(text).c_str(), &address) == 1;
}

bool IsIpv4(absl::string_view text) {
  return IsDottedQuad(text) || (absl::StrContains(text, '.') && IsIpv6(text));
}

bool IsCidr(absl::string_view text) {
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(text, absl::MaxSplits('/', 1));
  return IsDottedQuad(parts.first)
             ? IsNumberUpTo(parts.second, 32)
             : IsIpv6(parts.first) && IsNumberUpTo(parts.second, 128);
}

bool IsHostname(absl::string_view text) {
  for (absl::string_view label : absl::StrSplit(text, '.')) {
    if (label.size() > 63) return false;
  }
  return text.size() <= 255 && Matches<kHostname>(text);
}

// A mailbox, alone, after a name or before a comment.
bool IsEmail(absl::string_view text) {
  static const LazyRE2 framed = {
      R"(\s*(?:(?:[^<>\[\]:;@\\,"]|"(?:[^"\\]|\\.)*")*<(.*)>|(.*?))\s*(?:\(.*\)\s*)?)"};
  std::string named;
  std::string bare;
  return RE2::FullMatch(Piece(text), *framed, &named, &bare) &&
         Matches<kMailbox>(named + bare);
}

bool IsDate(absl::string_view text) {
  static const LazyRE2 pattern = {R"((\d{4})-(\d\d)-(\d\d))"};
  int year = 0;
  int month = 0;
  int day = 0;
  if (!RE2::FullMatch(Piece(text), *pattern, &year, &month, &day)) return false;
  const absl::CivilDay date(year, month, day);
  return date.month() == month && date.day() == day;
}

bool IsDateTime(absl::string_view text) {
  return text.size() > 11 && absl::ascii_tolower(text[10]) == 't' &&
         IsDate(text.substr(0, 10)) && Matches<kTimeOfDay>(text.substr(11));
}

bool IsDuration(absl::string_view text) {
  return Matches<kGoDuration>(text) || Matches<kWordyDuration>(text);
}

std::string WithoutSeparators(absl::string_view text) {
  std::string rest(text);
  std::erase_if(rest,
                [](char c) { return c == '-' || absl::ascii_isspace(c); });
  return rest;
}

bool IsIsbn10(absl::string_view text) {
  const std::string digits = WithoutSeparators(text);
  if (!Matches<kIsbn10>(digits)) return false;
  int sum = 0;
  for (int i = 0; i < 10; ++i) {
    sum += (i + 1) * (digits[i] == 'X' ? 10 : digits[i] - '0');
  }
  return sum % 11 == 0;
}

bool IsIsbn13(absl::string_view text) {
  const std::string digits = WithoutSeparators(text);
  if (!Matches<kIsbn13>(digits)) return false;
  int sum = 0;
  for (int i = 0; i < 13; ++i) sum += (i % 2 == 0 ? 1 : 3) * (digits[i] - '0');
  return sum % 10 == 0;
}

bool IsCreditCard(absl::string_view text) {
  std::string digits(text);
  std::erase_if(digits, [](char c) { return !absl::ascii_isdigit(c); });
  if (!Matches<kCardNumber>(digits)) return false;
  int luhn_sum = 0;
  for (size_t i = 0; i < digits.size(); ++i) {
    const int term = (digits[digits.size() - 1 - i] - '0') * (i % 2 ? 2 : 1);
    luhn_sum += term / 10 + term % 10;
  }
  return luhn_sum % 10 == 0;
}

using Text = absl::string_view;

constexpr std::pair<Text, FormatCheck> kFormats[] = {
    {"bsonobjectid", Matches<kObjectId>},
    {"byte", Matches<kBase64>},
    {"cidr", IsCidr},
    {"creditcard", IsCreditCard},
    {"date", IsDate},
    {"datetime", IsDateTime},
    {"duration", IsDuration},
    {"email", IsEmail},
    {"hexcolor", Matches<kHexColor>},
    {"hostname", IsHostname},
    {"ipv4", IsIpv4},
    {"ipv6", IsIpv6},
    {"isbn", [](Text text) { return IsIsbn10(text) || IsIsbn13(text); }},
    {"isbn10", IsIsbn10},
    {"isbn13", IsIsbn13},
    {"k8slongname", [](Text text) { return CheckDnsSubdomain(text).empty(); }},
    {"k8sshortname", [](Text text) { return CheckDnsLabel(text).empty(); }},
    {"mac", Matches<kMac>},
    {"password", [](Text) { return true; }},
    {"rgbcolor", Matches<kRgbColor>},
    {"ssn", Matches<kSocialSecurityNumber>},
    {"uri", Matches<kRequestUri>},
    {"uuid", Matches<kUuid>},
    {"uuid3", Matches<kUuid3>},
    {"uuid4", Matches<kUuid4>},
    {"uuid5", Matches<kUuid5>},
};

}  // namespace

FormatCheck FindFormat(absl::string_view name) {
  if (name.empty()) return nullptr;
  const std::string plain = absl::StrReplaceAll(name, {{"-", ""}});
  for (const auto& [known, check] : kFormats) {
    if (known == plain) return check;
  }
  return nullptr;
}

bool IsNumberFormat(absl::string_view type, absl::string_view name) {
  return type == "integer"
             ? name == "int32" || name == "int64"
             : type == "number" && (name == "float" || name == "double");
}

bool HasFormat(absl::string_view name, Release release) {
  return release.Since(35) || !absl::StartsWith(name, "k8s");
}

}  // namespace reckon
