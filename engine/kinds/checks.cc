#include "engine/kinds/checks.h"

#include <algorithm>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/kinds/addresses.h"
#include "model/meta/quantity.h"
#include "model/quota/amounts.h"

namespace reckon {
namespace {

bool IsAlphanumericOr(absl::string_view text, absl::string_view others) {
  return !text.empty() && std::all_of(text.begin(), text.end(), [&](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains(others, c);
  });
}

absl::string_view SloppyAdvice(Field field) {
  return field.release().Since(35) ? " is invalid: use "
                                   : " will be considered invalid in a future "
                                     "Kubernetes release: use ";
}

bool IsCountedResource(absl::string_view name) {
  return IsOneOf(
      name, {"pods", "resourcequotas", "services", "replicationcontrollers",
             "secrets", "configmaps", "persistentvolumeclaims",
             "services.nodeports", "services.loadbalancers"});
}

}  // namespace

bool IsStandardResource(absl::string_view name) {
  return IsCountedResource(name) || absl::StartsWith(name, "hugepages-") ||
         absl::StartsWith(name, "requests.hugepages-") ||
         IsOneOf(name, {"cpu", "memory", "ephemeral-storage", "storage",
                        "requests.cpu", "requests.memory", "requests.storage",
                        "requests.ephemeral-storage", "limits.cpu",
                        "limits.memory", "limits.ephemeral-storage"});
}

Complaints CheckPortName(absl::string_view text) {
  Complaints complaints;
  if (text.size() > 15) {
    complaints.push_back("must be no more than 15 characters");
  }
  if (!IsAlphanumericOr(text, "-") || absl::AsciiStrToLower(text) != text) {
    complaints.push_back(
        "must contain only alpha-numeric characters (a-z, 0-9), and hyphens "
        "(-)");
  }
  if (std::none_of(text.begin(), text.end(), absl::ascii_islower)) {
    complaints.push_back("must contain at least one letter (a-z)");
  }
  if (absl::StrContains(text, "--")) {
    complaints.push_back("must not contain consecutive hyphens");
  }
  if (absl::StartsWith(text, "-") || absl::EndsWith(text, "-")) {
    complaints.push_back("must not begin or end with a hyphen");
  }
  return complaints;
}

Complaints CheckCIdentifier(absl::string_view text) {
  if (IsAlphanumericOr(text, "_") && !absl::ascii_isdigit(text[0])) return {};
  return {
      "a valid C identifier must start with alphabetic character or '_', "
      "followed by a string of alphanumeric characters or '_' (e.g. 'my_name', "
      " or 'MY_NAME',  or 'MyName', regex used for validation is "
      "'[A-Za-z_][A-Za-z0-9_]*')"};
}

Complaints CheckConfigKey(absl::string_view text) {
  Complaints complaints;
  if (text.size() > 253) {
    complaints.push_back("must be no more than 253 characters");
  }
  if (!IsAlphanumericOr(text, "-._")) {
    complaints.push_back(
        "a valid config key must consist of alphanumeric characters, '-', '_' "
        "or '.' (e.g. 'key.name',  or 'KEY_NAME',  or 'key-name', regex used "
        "for validation is '[-._a-zA-Z0-9]+')");
  }
  if (text == "." || text == "..") {
    complaints.push_back(absl::StrCat("must not be '", text, "'"));
  } else if (absl::StartsWith(text, "..")) {
    complaints.push_back("must not start with '..'");
  }
  return complaints;
}

Complaints CheckQualifiedNameInAnyCase(absl::string_view text) {
  return CheckQualifiedName(absl::AsciiStrToLower(text));
}

void ValidatePortNumber(Field port) {
  if (port.number() < 1 || port.number() > 65535) {
    port.Invalid(port.number(), "must be between 1 and 65535, inclusive");
  }
}

void ValidatePortNumberOrName(Field port) {
  if (port.value().is_string()) return port.Must(CheckPortName);
  ValidatePortNumber(port);
}

void ValidateDomain(Field name, int segments) {
  if (!name.Require()) return;
  const absl::string_view text =
      segments == 2 ? absl::StripSuffix(name.text(), ".") : name.text();
  if (const Complaints wrong = CheckDnsSubdomain(text); !wrong.empty()) {
    name.Invalid(text, absl::StrJoin(wrong, ","));
  } else if (std::count(text.begin(), text.end(), '.') + 1 < segments) {
    name.Invalid(text, absl::StrCat("should be a domain with at least ",
                                    segments == 2 ? "two" : "three",
                                    " segments separated by dots"));
  }
}

void ValidateDomainPrefixedPath(Field name) {
  if (!name.Require()) return;
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(name.text(), absl::MaxSplits('/', 1));
  if (parts.first.empty() || parts.second.empty()) {
    return name.Invalid(
        "must be a domain-prefixed path (such as \"acme.io/foo\")");
  }
  for (const std::string& complaint : CheckDnsSubdomain(parts.first)) {
    name.Invalid(parts.first, complaint);
  }
  if (!IsAlphanumericOr(parts.second, "/-._~%!$&'()*+,;=:")) {
    name.Invalid(parts.second, R"(Invalid path (regex used for validation is )"
                               R"('[A-Za-z0-9/\-._~%!$&'()*+,;=:]+'))");
  }
}

void ValidateDescendingPath(Field path) {
  if (absl::StartsWith(path.text(), "/"))
    path.Invalid("must be a relative path");
  ValidateNoBacksteps(path);
}

bool HasBackstep(absl::string_view path) {
  for (absl::string_view part : absl::StrSplit(path, '/')) {
    if (part == "..") return true;
  }
  return false;
}

void ValidateNoBacksteps(Field path) {
  if (HasBackstep(path.text())) path.Invalid("must not contain '..'");
}

NameCheck IpCheckOf(Field field) {
  return field.release().Has("StrictIPCIDRValidation") ? CheckStrictIp
                                                       : CheckIp;
}

NameCheck CidrCheckOf(Field field) {
  return field.release().Has("StrictIPCIDRValidation") ? CheckStrictCidr
                                                       : CheckCidr;
}

void ValidateUserId(Field id) {
  id.Between(0, std::numeric_limits<int32_t>::max());
}

void ValidateSigner(Field signer) {
  if (!signer.Require()) return;
  const std::vector<absl::string_view> parts =
      absl::StrSplit(signer.text(), '/');
  if (parts.size() != 2) {
    return signer.Invalid(
        "must be a fully qualified domain and path of the form "
        "'example.com/signer-name'");
  }
  if (!absl::StrContains(parts[0], '.')) {
    signer.Invalid(
        parts[0],
        "should be a domain with at least two segments separated by dots");
  }
  if (signer == "kubernetes.io/legacy-unknown") {
    signer.Invalid("the legacy signerName is not allowed via this API version");
  }
}

void ValidateSignerAnnotations(Field annotations) {
  for (const Member& entry : annotations.value().members()) {
    const Value key = absl::AsciiStrToLower(entry.key());
    const Field place = annotations.Holding(key);
    if (place.Require(CheckQualifiedName) &&
        CheckQualifiedName(place.text()).empty() &&
        !absl::StrContains(place.text(), '/'))
      place.Invalid(R"(must be a domain-prefixed key (such as "acme.io/foo"))");
  }
}

int64_t LongestCertificateSeconds(absl::string_view signer) {
  const absl::string_view domain = signer.substr(0, signer.find('/'));
  const int days =
      domain == "kubernetes.io" || absl::EndsWith(domain, ".kubernetes.io")
          ? 1
          : 91;
  return absl::ToInt64Seconds(days * absl::Hours(24));
}

void ValidateEndpointIp(Field ip) {
  const std::optional<IpAddress> address = IpAddress::Parse(ip.text());
  if (!address.has_value() || !IpCheckOf(ip)(ip.text()).empty())
    return ip.Must(IpCheckOf(ip));
  if (address->bits == 0) {
    ip.Invalid(absl::StrCat("may not be unspecified (", ip.text(), ")"));
  }
  constexpr absl::string_view kSpecial[][3] = {
      {"loopback", "127.0.0.0/8", "::1/128"},
      {"link-local", "169.254.0.0/16", "fe80::/10"},
      {"link-local multicast", "224.0.0.0/24", "ff02::/10"}};
  for (const auto& [name, v4, v6] : kSpecial) {
    if (!IpRange::Parse(address->v6 ? v6 : v4)->Contains(*address)) continue;
    ip.Invalid(absl::StrCat("may not be in the ", name, " range (", v4, ", ",
                            v6, ")"));
  }
}

void ValidateHostname(Field name) {
  name.Check(CheckDnsSubdomain);
  if (IpAddress::Parse(name.text()).has_value()) {
    name.Invalid("must be a DNS name, not an IP address");
  }
}

void WarnOfSloppyIp(Field ip) {
  const std::optional<IpAddress> address = IpAddress::Parse(ip.text());
  if (!address.has_value() || ip == address->ToString()) return;
  const std::string sent = Quoted(ip.text());
  const std::string proper = Quoted(address->ToString());
  ip.Warn(address->v6
              ? absl::StrCat("IPv6 address ", sent,
                             " should be in RFC 5952 canonical format (",
                             proper, ")")
              : absl::StrCat("non-standard IP address ", sent, SloppyAdvice(ip),
                             proper));
}

void WarnOfSloppyCidr(Field cidr) {
  const std::optional<IpRange> range = IpRange::Parse(cidr.text());
  if (!range.has_value()) return;
  const auto spelled = [](const IpAddress& address, int prefix) {
    return Quoted(absl::StrCat(address.ToString(), "/", prefix));
  };
  const IpAddress& address = range->address;
  const std::string sent = Quoted(cidr.text());
  const std::string proper = spelled(range->At(0), range->prefix);
  const bool has_host_bits = range->At(0).bits != address.bits;
  if (has_host_bits) {
    cidr.Warn(absl::StrCat("CIDR value ", sent,
                           " is ambiguous in this context (should be ", proper,
                           " or ", spelled(address, address.width()), "?)"));
  }
  if (sent == spelled(address, range->prefix)) return;
  if (!address.v6) {
    cidr.Warn(absl::StrCat("non-standard CIDR value ", sent, SloppyAdvice(cidr),
                           proper));
  } else if (!has_host_bits) {
    cidr.Warn(absl::StrCat("IPv6 CIDR value ", sent,
                           " should be in RFC 5952 canonical format (", proper,
                           ")"));
  }
}

void WarnOfPodNamePrefix(Field object) {
  if (object.updating()) return;
  const Field name = object["metadata"]["name"];
  if (const Complaints wrong = CheckDnsLabel(name.text()); !wrong.empty()) {
    name.Warn(absl::StrCat(
        "this is used in ",
        object["kind"] == "Pod" ? "the Pod's hostname"
                                : "Pod names and hostnames",
        ", which can result in surprising behavior; a DNS label is "
        "recommended: [",
        absl::StrJoin(wrong, " "), "]"));
  }
}

std::optional<int64_t> PercentOf(const Value& value) {
  absl::string_view text = value.as_string();
  int64_t percent = 0;
  if (absl::ConsumeSuffix(&text, "%") &&
      std::all_of(text.begin(), text.end(), absl::ascii_isdigit) &&
      absl::SimpleAtoi(text, &percent)) {
    return percent;
  }
  return std::nullopt;
}

bool IsZeroAmount(const Value& count_or_percent) {
  return PercentOf(count_or_percent).value_or(count_or_percent.as_int()) == 0;
}

void ValidateCountOrPercent(Field amount) {
  if (!amount.value().is_string()) return amount.NonNegative();
  if (!PercentOf(amount.value()).has_value()) {
    amount.Invalid(
        "a valid percent string must be a numeric string followed by an ending "
        "'%' (e.g. '1%',  or '93%', regex used for validation is '[0-9]+%')");
  }
}

void ValidateAtMostWhole(Field amount) {
  if (PercentOf(amount.value()).value_or(0) > 100) {
    amount.Invalid("must not be greater than 100%");
  }
}

void ValidateResourceName(Field place, absl::string_view name) {
  const Complaints wrong = CheckQualifiedName(name);
  for (const std::string& complaint : wrong) place.Invalid(name, complaint);
  if (wrong.empty() && !absl::StrContains(name, '/') &&
      !IsStandardResource(name)) {
    place.Invalid(name, "must be a standard resource type or fully qualified");
  }
}

void ValidateResourceAmount(Field entry) {
  entry.NonNegative();
  if ((IsCountedResource(entry.key()) || IsExtendedResource(entry.key())) &&
      Quantity::Of(entry.value()).MilliValue() % 1000 != 0) {
    entry.Invalid("must be an integer");
  }
}

void ValidateConditions(Field conditions) {
  TextSet types;
  for (const Field condition : conditions.items()) {
    (condition.release().Since(35)
         ? condition.Holding(condition.value()["type"])
         : condition["type"])
        .Unique(types);
    condition["type"].Must(CheckQualifiedName);
    if (!condition.release().Since(35) || condition["status"].Require())
      condition["status"].OneOf({"False", "True", "Unknown"});
    if (const Field seen = condition["observedGeneration"]; seen.number() < 0) {
      seen.Invalid("must be greater than or equal to zero");
    }
    condition["lastTransitionTime"].Require();
    const Field reason = condition["reason"];
    if (reason.Require() && (!IsAlphanumericOr(reason.text(), "_,:") ||
                             !absl::ascii_isalpha(reason.text().front()) ||
                             absl::StrContains(",:", reason.text().back()))) {
      reason.Invalid(
          "a condition reason must start with alphabetic character, optionally "
          "followed by a string of alphanumeric characters or '_,:', and must "
          "end with an alphanumeric character or '_' (e.g. 'my_name',  or "
          "'MY_NAME',  or 'MyName',  or 'ReasonA,ReasonB',  or "
          "'ReasonA:ReasonB', regex used for validation is "
          "'[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?')");
    }
    reason.MaxBytes(1024);
    condition["message"].MaxBytes(32768);
  }
}

}  // namespace reckon
