// URLs as Go reads them, which is laxer than RFC 3986: a path may hold blanks.

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "model/base/check.h"
#include "model/cel/library/library.h"
#include "model/meta/field_error.h"

namespace reckon::cel {
namespace {

struct Url : Opaque {
  std::string ToString() const override {
    const bool has_authority = !host.empty() || !user.empty();
    return absl::StrCat(scheme, scheme.empty() ? "" : ":",
                        has_authority ? "//" : "", user, host, escaped_path,
                        opaque, query, fragment);
  }

  // The Go of the first release drops what comes before an opening bracket.
  bool is_strict = false;
  std::string scheme, host, escaped_path;
  std::string opaque;                 // What follows "mailto:".
  std::string user, query, fragment;  // With their @, ? and #.
};

absl::Status Refusal(absl::string_view why) {
  return absl::InvalidArgumentError(why);
}

bool IsAlnumOr(absl::string_view marks, char c) {
  return absl::ascii_isalnum(c) || absl::StrContains(marks, c);
}
bool AllAlnumOr(absl::string_view marks, absl::string_view text) {
  return std::all_of(text.begin(), text.end(),
                     [&](char c) { return IsAlnumOr(marks, c); });
}

// Removes and returns everything from the first `mark` on.
std::string CutFrom(char mark, absl::string_view& text) {
  const absl::string_view tail =
      text.substr(std::min(text.find(mark), text.size()));
  text.remove_suffix(tail.size());
  return std::string(tail);
}

absl::StatusOr<std::string> Unescape(absl::string_view text,
                                     bool is_host = false) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      if (is_host && absl::ascii_isascii(text[i]) &&
          !IsAlnumOr("-_.~!$&'()*+,;=:[]<>\"", text[i])) {
        return Refusal(absl::StrCat(
            "invalid character ", Quoted(text.substr(i, 1)), " in host name"));
      }
      plain += text[i];
      continue;
    }
    const absl::string_view escape = text.substr(i, 3);
    // A host may escape only what is not ASCII.
    if (escape.size() < 3 || !absl::ascii_isxdigit(escape[1]) ||
        !absl::ascii_isxdigit(escape[2]) ||
        (is_host && escape[1] < '8' && escape != "%25")) {
      return Refusal(absl::StrCat("invalid URL escape ", Quoted(escape)));
    }
    plain += absl::HexStringToBytes(escape.substr(1));
    i += 2;
  }
  return plain;
}

absl::StatusOr<std::string> EscapedPath(absl::string_view path) {
  RECKON_ASSIGN_OR_RETURN(const std::string plain, Unescape(path));
  if (AllAlnumOr("-_.~$&+,/:;=@!'()*[]%", path)) return std::string(path);
  std::string escaped;
  for (const char c : plain) {
    if (IsAlnumOr("-_.~$&+,/:;=@", c)) {
      escaped += c;
    } else {
      absl::StrAppendFormat(&escaped, "%%%02X", static_cast<unsigned char>(c));
    }
  }
  return escaped;
}

absl::Status ReadAuthority(absl::string_view authority, Url& url) {
  url.user = std::string(authority.substr(0, authority.rfind('@') + 1));
  absl::string_view host = authority.substr(url.user.size());
  if (const size_t bracket = host.rfind('['); bracket != host.npos) {
    if (bracket > 0 && url.is_strict) return Refusal("invalid IP-literal");
    host.remove_prefix(bracket);
  }
  size_t port_start = std::min(host.rfind(':'), host.size());
  if (absl::StartsWith(host, "[")) {
    port_start = host.rfind(']') + 1;
    if (port_start == 0) return Refusal("missing ']' in host");
  }
  const absl::string_view port = host.substr(port_start);
  if (!port.empty() && (port[0] != ':' ||
                        port.find_first_not_of("0123456789", 1) != port.npos)) {
    return Refusal(absl::StrCat("invalid port ", Quoted(port), " after host"));
  }
  RECKON_ASSIGN_OR_RETURN(url.host, Unescape(host, true));
  if (absl::StartsWith(host, "[")) {
    RECKON_RETURN_IF_ERROR(
        CheckBracketedHost(url.host.substr(1, url.host.rfind(']') - 1)));
  }
  if (!AllAlnumOr("-._:~!$&'()*+,;=%@", url.user))
    return Refusal("net/url: invalid userinfo");
  for (const absl::string_view part : absl::StrSplit(
           absl::StripSuffix(url.user, "@"), absl::MaxSplits(':', 1))) {
    RECKON_RETURN_IF_ERROR(Unescape(part).status());
  }
  return absl::OkStatus();
}

// In a request there is no fragment, and "//x" without a scheme is a path.
absl::Status Read(absl::string_view rest, bool is_request, Url& url) {
  if (std::any_of(rest.begin(), rest.end(), absl::ascii_iscntrl)) {
    return Refusal("net/url: invalid control character in URL");
  }
  if (rest.empty()) return Refusal("empty url");
  if (rest[0] == ':') return Refusal("missing protocol scheme");
  if (!is_request) url.fragment = CutFrom('#', rest);
  RECKON_RETURN_IF_ERROR(Unescape(url.fragment).status());
  if (const size_t colon = rest.find(':');
      colon != rest.npos && absl::ascii_isalpha(rest[0]) &&
      AllAlnumOr("+-.", rest.substr(0, colon))) {
    url.scheme = absl::AsciiStrToLower(rest.substr(0, colon));
    rest.remove_prefix(colon + 1);
  } else if (rest == "*") {
    url.escaped_path = "*";
    return absl::OkStatus();
  }
  url.query = CutFrom('?', rest);
  if (!absl::StartsWith(rest, "/")) {
    url.opaque = std::string(rest);
    return url.scheme.empty() ? Refusal("invalid URI for request")
                              : absl::OkStatus();
  }
  std::string path(rest);
  if ((!url.scheme.empty() ||
       (!is_request && !absl::StartsWith(rest, "///"))) &&
      absl::ConsumePrefix(&rest, "//")) {
    path = CutFrom('/', rest);
    RECKON_RETURN_IF_ERROR(ReadAuthority(rest, url));
  }
  RECKON_ASSIGN_OR_RETURN(url.escaped_path, EscapedPath(path));
  return absl::OkStatus();
}

absl::Status Parse(absl::string_view text, bool is_request, Url& url) {
  const absl::Status status = Read(text, is_request, url);
  return status.ok() ? status
                     : Refusal(absl::StrCat("parse ", Quoted(text), ": ",
                                            status.message()));
}

template <bool kStrict>
absl::Status CheckUri(absl::string_view text) {
  Url url;
  url.is_strict = kStrict;
  return Parse(text, true, url);
}

template <bool kStrict>
Datum IsUrl(const Arguments& args) {
  return Datum::Bool(CheckUri<kStrict>(args[0].text()).ok());
}

template <bool kStrict>
Datum ToUrl(const Arguments& args) {
  auto url = std::make_shared<Url>();
  absl::Status status = CheckUri<kStrict>(args[0].text());
  if (status.ok()) status = Parse(args[0].text(), false, *url);
  if (status.ok()) return Datum::Wrap(Kind::kUrl, std::move(url));
  return Datum::Error(absl::StrCat(
      "URL parse error during conversion from string: ", status.message()));
}

// The name without brackets, and the port.
std::pair<absl::string_view, absl::string_view> SplitHost(const Datum& url) {
  absl::string_view name = url.as<Url>().host, port;
  if (const size_t colon = name.rfind(':');
      colon != name.npos && name.back() != ']') {
    port = name.substr(colon + 1);
    name = name.substr(0, colon);
  }
  if (absl::ConsumePrefix(&name, "[")) absl::ConsumeSuffix(&name, "]");
  return {name, port};
}

Datum Query(const Arguments& args) {
  std::map<std::string, std::vector<std::string>> values;
  const std::string query = absl::StrReplaceAll(
      absl::StripPrefix(args[0].as<Url>().query, "?"), {{"+", " "}});
  for (absl::string_view name : absl::StrSplit(query, '&', absl::SkipEmpty())) {
    if (absl::StrContains(name, ';')) continue;
    const absl::StatusOr<std::string> value =
        Unescape(absl::StripPrefix(CutFrom('=', name), "="));
    const absl::StatusOr<std::string> key = Unescape(name);
    if (key.ok() && value.ok()) values[*key].push_back(*value);
  }
  std::vector<Member> members;
  for (const auto& [key, list] : values)
    members.push_back({key, Value::Strings(list)});
  return Datum::View(Value::Object(std::move(members)));
}

template <std::string Url::* kPart>
Datum Part(const Arguments& args) {
  return Datum::String(args[0].as<Url>().*kPart);
}

}  // namespace

absl::Status CheckRequestUri(absl::string_view text) {
  return CheckUri<false>(text);
}

void AddUrls(FunctionTable& table) {
  for (const bool is_first : {true, false}) {
    table.set_dialect({.library = is_first ? Dialect::Library::kFirst
                                           : Dialect::Library::kLater});
    table.Add("url(string) Url", is_first ? ToUrl<false> : ToUrl<true>,
              Price::kRewrite);
    table.Add("isURL(string) bool", is_first ? IsUrl<false> : IsUrl<true>);
  }
  table.set_dialect({});
  table.Add("Url.getScheme() string", Part<&Url::scheme>);
  table.Add("Url.getHost() string", Part<&Url::host>);
  table.Add("Url.getEscapedPath() string", Part<&Url::escaped_path>);
  table.Add("Url.getHostname() string", [](const Arguments& args) {
    return Datum::String(SplitHost(args[0]).first);
  });
  table.Add("Url.getPort() string", [](const Arguments& args) {
    return Datum::String(SplitHost(args[0]).second);
  });
  table.Add("Url.getQuery() map(string, list(string))", Query);
}

}  // namespace reckon::cel
