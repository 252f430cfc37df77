#include "engine/secrets/value_parts.h"

#include <re2/re2.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "engine/secrets/decoding.h"

namespace reckon {
namespace {

// "v1alpha1" is shorter.
constexpr size_t kShortestGenerated = 10;
constexpr size_t kShortestPassword = 8;

// `password: a`, `TOKEN_2=a`, `"apiKey": "a b"`, `<secret>a`. One group
// matches.
const LazyRE2 kNamedCredential = {
    R"re((?i)(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|auth))re"
    R"re((?:[_-]\w*)?["']?[ \t]*[:=>][ \t]*)re"
    R"re((?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s;&,<]+)))re",
    RE2::Latin1};
// Each has the credential as its one group.
const LazyRE2 kCredentialPatterns[] = {
    // The rest of a line, which may hold what ends a credential elsewhere.
    {R"re((?im)^[^\n:=]*(?:pass(?:word|wd|phrase)?|pwd|secret|token))re"
     R"re((?:[_-]\w*)?[ \t]*[:=][ \t]*([^"'\s].*)$)re",
     RE2::Latin1},
    // In a data source name, "user:password@tcp(host)/name".
    {R"re((?m)^[^/:@\s]+:(\S+)@\w+\()re", RE2::Latin1},
    // In .pgpass and in .netrc.
    {R"re((?m)^[^:\s]+:(?:\d+|\*):[^:\s]+:[^:\s]+:(.+)$)re", RE2::Latin1},
    {R"re(\blogin\s+\S+\s+password\s+(\S+))re", RE2::Latin1}};
const LazyRE2 kDescriptiveKey = {
    "(?i).*(name|namespace|host|type|mode|(?-i:User|Port))|"
    "(.*[-_.]|pg|db)?(user|port|provider|engine|driver|database|db)",
    RE2::Latin1};
const LazyRE2 kPasswordInUrl = {R"(://[^/:@\s]*:([^\s/]+)@)", RE2::Latin1};

// Visits the longest stretches of text whose bytes all pass `is_letter`.
template <typename IsLetter, typename Visit>
void ForEachRun(absl::string_view text, IsLetter is_letter, Visit visit) {
  for (const char* end = text.begin(); end != text.end();) {
    const char* begin = std::find_if(end, text.end(), is_letter);
    end = std::find_if_not(begin, text.end(), is_letter);
    visit(absl::string_view(begin, end - begin));
  }
}

bool MixesLettersAndDigits(absl::string_view text) {
  bool mixes = false;
  ForEachRun(text, absl::ascii_isalnum, [&](absl::string_view run) {
    mixes |= run.size() >= kShortestGenerated &&
             std::any_of(run.begin(), run.end(), absl::ascii_isdigit) &&
             std::any_of(run.begin(), run.end(), absl::ascii_isalpha);
  });
  return mixes;
}

// As a password policy demands, and as no name, path or address does.
bool MixesKindsOfCharacter(absl::string_view word) {
  const auto has = [&](auto test) {
    return std::any_of(word.begin(), word.end(), test);
  };
  const int kinds =
      has(absl::ascii_islower) + has(absl::ascii_isupper) +
      has(absl::ascii_isdigit) +
      has([](char letter) { return absl::StrContains("!#$%&*+?^~", letter); });
  return word.size() >= kShortestPassword && kinds >= 3;
}

}  // namespace

std::vector<std::string> PartsOfValue(absl::string_view value) {
  std::vector<std::string> parts;
  const auto add = [&](absl::string_view part) {
    part = absl::StripAsciiWhitespace(part);
    if (!part.empty() && !IsPemBoundary(part)) parts.emplace_back(part);
  };
  add(value);
  for (const absl::string_view line : absl::StrSplit(value, '\n')) {
    if (line.size() < value.size()) add(line);
  }
  ForEachRun(value, IsBase64Letter, [&](absl::string_view run) {
    if (MixesLettersAndDigits(run)) add(run.substr(run.find_first_not_of('/')));
  });
  re2::StringPiece rest(value.data(), value.size());
  for (std::string quoted, single, bare; RE2::FindAndConsume(
           &rest, *kNamedCredential, &quoted, &single, &bare);) {
    add(DecodeBackslashes(quoted).text + single + bare);
  }
  rest = {value.data(), value.size()};
  for (std::string password;
       RE2::FindAndConsume(&rest, *kPasswordInUrl, &password);) {
    add(DecodePercents(password).text);
  }
  for (const LazyRE2& pattern : kCredentialPatterns) {
    rest = {value.data(), value.size()};
    for (std::string found; RE2::FindAndConsume(&rest, *pattern, &found);) {
      add(found);
    }
  }
  for (const absl::string_view word :
       absl::StrSplit(value, absl::ByAnyChar(" \t\r\n\"',:;=<>@"))) {
    if (word.size() < value.size() && MixesKindsOfCharacter(word)) add(word);
  }
  // As Go's templates and html.EscapeString write it.
  const std::string escaped = absl::StrReplaceAll(value, {{"&", "&amp;"},
                                                          {"<", "&lt;"},
                                                          {">", "&gt;"},
                                                          {"\"", "&#34;"},
                                                          {"'", "&#39;"}});
  if (escaped != value && !absl::StrContains(value, '\n')) add(escaped);
  return parts;
}

bool IsDescriptiveKey(absl::string_view key) {
  return RE2::FullMatch({key.data(), key.size()}, *kDescriptiveKey);
}

bool IsPemBoundary(absl::string_view line) {
  return (absl::StartsWith(line, "-----BEGIN ") ||
          absl::StartsWith(line, "-----END ")) &&
         absl::EndsWith(line, "-----") &&
         std::all_of(line.begin(), line.end(),
                     [](char letter) {
                       return absl::ascii_isupper(letter) || letter == ' ' ||
                              letter == '-';
                     }) &&
         line.find("-----", 5) == line.size() - 5;
}

bool LooksGenerated(absl::string_view text) {
  text = text.substr(0, text.find_last_not_of('=') + 1);
  return std::all_of(text.begin(), text.end(), absl::ascii_isalnum) ||
         (std::all_of(text.begin(), text.end(), IsBase64Letter) &&
          MixesLettersAndDigits(text));
}

}  // namespace reckon
