// IP addresses and CIDR ranges.

#include <arpa/inet.h>

#include <algorithm>
#include <memory>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "model/cel/library/library.h"
#include "model/meta/field_error.h"

namespace reckon::cel {
namespace {

constexpr absl::string_view kBadRange =
    "network address parse error during conversion from string: ";

// An address, or with a prefix length a range.
struct Network : Opaque {
  bool is_v4() const { return bytes.size() == 4; }
  bool is_mapped() const {
    return absl::StartsWith(bytes, std::string(10, 0) + "\xff\xff");
  }
  unsigned byte(size_t index) const {
    return static_cast<unsigned char>(bytes[index]);
  }

  std::string ToString() const override {
    char text[INET6_ADDRSTRLEN];
    std::string address = inet_ntop(is_v4() ? AF_INET : AF_INET6, bytes.data(),
                                    text, sizeof text);
    // The C library writes "::1.2.3.4" for what is canonically "::102:304".
    if (!is_v4() && absl::StrContains(address, '.')) {
      address = absl::StrFormat("::%x:%x", byte(12) << 8 | byte(13),
                                byte(14) << 8 | byte(15));
    }
    return prefix_length < 0 ? address
                             : absl::StrCat(address, "/", prefix_length);
  }

  // With all but the first bits cleared.
  std::string Masked(int bits) const {
    std::string masked = bytes;
    for (char& part : masked) {
      part = static_cast<char>(part & (0xFF00 >> std::clamp(bits, 0, 8)));
      bits -= 8;
    }
    return masked;
  }

  std::string bytes;
  int prefix_length = -1;
};

std::string At(absl::string_view complaint, absl::string_view rest) {
  return absl::StrCat(complaint, " (at ", Quoted(rest), ")");
}

// These two say, in Go's words, why a text is no address.
std::string WhyNotV4(absl::string_view text) {
  int fields = 1, value = -1;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '.') {
      if (value < 0 || i + 1 == text.size())
        return At("IPv4 field must have at least one digit", text.substr(i));
      if (++fields > 4) return "IPv4 address too long";
      value = -1;
      continue;
    }
    if (!absl::ascii_isdigit(text[i]))
      return At("unexpected character", text.substr(i));
    if (value == 0) return "IPv4 field has octet with leading zero";
    value = std::max(value, 0) * 10 + (text[i] - '0');
    if (value > 255) return "IPv4 field has value >255";
  }
  return "IPv4 address too short";
}

std::string WhyNotV6(absl::string_view rest) {
  bool has_gap = absl::ConsumePrefix(&rest, "::");
  for (int groups = 1; groups <= 8 && !rest.empty(); ++groups) {
    const size_t digits =
        std::min(rest.find_first_not_of("0123456789abcdefABCDEF"), rest.size());
    if (digits > 4) return At("each group must have 4 or less digits", rest);
    if (digits == 0)
      return At("each colon-separated field must have at least one digit",
                rest);
    if (rest.substr(digits, 1) == ".") {
      if (has_gap || groups == 7) return WhyNotV4(rest);
      return At(
          "embedded IPv4 address must replace the final 2 fields of the "
          "address",
          rest);
    }
    rest.remove_prefix(digits);
    if (rest == ":")
      return At("colon must be followed by more characters", rest);
    if (!rest.empty() && !absl::ConsumePrefix(&rest, ":"))
      return At("unexpected character, want colon", rest);
    if (has_gap && absl::StartsWith(rest, ":"))
      return At("multiple :: in address", rest);
    has_gap |= absl::ConsumePrefix(&rest, ":");
  }
  if (!rest.empty()) return At("trailing garbage after address", rest);
  return has_gap ? "the :: must expand to at least one field of zeros"
                 : "address string too short";
}

// Passes over an IPv6 address's zone.
absl::StatusOr<Network> ParseAddress(absl::string_view text) {
  const auto refusal = [&](absl::string_view why) {
    return absl::InvalidArgumentError(
        absl::StrCat("ParseAddr(", Quoted(text), "): ", why));
  };
  const size_t mark = text.find_first_of(".:%");
  if (mark == text.npos) return refusal("unable to parse IP");
  if (text[mark] == '%') return refusal("missing IPv6 address");
  const bool is_v4 = text[mark] == '.';
  const std::string address(is_v4 ? text : text.substr(0, text.find('%')));
  if (address.size() + 1 == text.size())
    return refusal("zone must be a non-empty string");
  Network network;
  network.bytes.resize(is_v4 ? 4 : 16);
  if (absl::StrContains(address, '\0') ||
      inet_pton(is_v4 ? AF_INET : AF_INET6, address.c_str(),
                network.bytes.data()) != 1) {
    return refusal(is_v4 ? WhyNotV4(address) : WhyNotV6(address));
  }
  return network;
}

absl::StatusOr<Network> ParseRange(absl::string_view text) {
  const auto refusal = [&](absl::string_view why) {
    return absl::InvalidArgumentError(absl::StrCat(
        kBadRange, "netip.ParsePrefix(", Quoted(text), "): ", why));
  };
  const size_t slash = text.rfind('/');
  if (slash == text.npos) return refusal("no '/'");
  absl::StatusOr<Network> range = ParseAddress(text.substr(0, slash));
  if (!range.ok()) return refusal(range.status().message());
  if (text.find('%') < slash)
    return refusal("IPv6 zones cannot be present in a prefix");
  const absl::string_view digits = text.substr(slash + 1);
  int64_t bits;
  if (!absl::SimpleAtoi(digits, &bits) || absl::StrCat(bits) != digits ||
      bits < 0) {
    return refusal(absl::StrCat("bad bits after slash: ", Quoted(digits)));
  }
  if (bits > 8 * std::ssize(range->bytes))
    return refusal("prefix length out of range");
  range->prefix_length = static_cast<int>(bits);
  return range;
}

std::string MappedRefusal(absl::string_view text) {
  return absl::StrCat("IPv4-mapped IPv6 address ", Quoted(text),
                      " is not allowed");
}

Datum Wrapped(Network network) {
  const Kind kind = network.prefix_length < 0 ? Kind::kIp : Kind::kCidr;
  return Datum::Wrap(kind, std::make_shared<Network>(std::move(network)));
}

Datum ToIp(const Datum& from) {
  if (from.kind() != Kind::kString) return from;
  const absl::string_view text = from.text();
  const absl::StatusOr<Network> address = ParseAddress(text);
  if (!address.ok()) {
    return Datum::Error(
        absl::StrCat("IP Address ", Quoted(text),
                     " parse error during conversion from string: ",
                     address.status().message()));
  }
  if (absl::StrContains(text, '%')) {
    return Datum::Error(absl::StrCat("IP address ", Quoted(text),
                                     " with zone value is not allowed"));
  }
  return address->is_mapped() ? Datum::Error(MappedRefusal(text))
                              : Wrapped(*address);
}

Datum ToCidr(const Datum& from) {
  if (from.kind() != Kind::kString) return from;
  const absl::StatusOr<Network> range = ParseRange(from.text());
  if (range.ok() && !range->is_mapped()) return Wrapped(*range);
  return Datum::Error(absl::StrCat(kBadRange, range.ok()
                                                  ? MappedRefusal(from.text())
                                                  : range.status().message()));
}

Datum IsCanonical(const Arguments& args) {
  const Datum address = ToIp(args[0]);
  return address.is_error() ? address
                            : Datum::Bool(ToText(address) == args[0].text());
}

Datum Contains(const Datum& cidr, const Datum& other) {
  if (other.is_error()) return other;
  const Network& range = cidr.as<Network>();
  const Network& inner = other.as<Network>();
  return Datum::Bool((other.kind() == Kind::kIp ||
                      inner.prefix_length >= range.prefix_length) &&
                     inner.Masked(range.prefix_length) ==
                         range.Masked(range.prefix_length));
}

bool IsUnspecified(const Network& ip) { return ip.bytes == ip.Masked(0); }
bool IsLoopback(const Network& ip) {
  return ip.is_v4() ? ip.byte(0) == 127
                    : ip.bytes == std::string(15, 0) + "\x01";
}
bool IsLinkLocalUnicast(const Network& ip) {
  return ip.is_v4() ? ip.byte(0) == 169 && ip.byte(1) == 254
                    : ip.byte(0) == 0xFE && ip.byte(1) >> 6 == 2;
}
bool IsLinkLocalMulticast(const Network& ip) {
  return ip.is_v4() ? ip.byte(0) == 224 && ip.byte(1) == 0 && ip.byte(2) == 0
                    : ip.byte(0) == 0xFF && (ip.byte(1) & 0xF) == 2;
}
bool IsGlobalUnicast(const Network& ip) {
  const bool reaches_many =
      ip.is_v4() ? ip.byte(0) >> 4 == 0xE || ip.bytes == "\xff\xff\xff\xff"
                 : ip.byte(0) == 0xFF;
  return !reaches_many && !IsUnspecified(ip) && !IsLoopback(ip) &&
         !IsLinkLocalUnicast(ip);
}

template <bool (*kHolds)(const Network&)>
Datum Test(const Arguments& args) {
  return Datum::Bool(kHolds(args[0].as<Network>()));
}

}  // namespace

absl::Status CheckBracketedHost(absl::string_view text) {
  const absl::StatusOr<Network> address = ParseAddress(text);
  if (!address.ok())
    return absl::InvalidArgumentError(
        absl::StrCat("invalid host: ", address.status().message()));
  return address->is_v4() ? absl::InvalidArgumentError("invalid IP-literal")
                          : absl::OkStatus();
}

uint64_t PrefixSizeOf(const Datum& cidr) {
  return (cidr.as<Network>().prefix_length + 7) / 8;
}

void AddNetworks(FunctionTable& table) {
  table.Add(
      "ip(string) Ip", [](const Arguments& args) { return ToIp(args[0]); },
      Price::kScan);
  table.Add(
      "isIP(string) bool",
      [](const Arguments& args) {
        return Datum::Bool(!ToIp(args[0]).is_error());
      },
      Price::kScan);
  table.Add("ip.isCanonical(string) bool", IsCanonical, Price::kScanTwice);
  table.Add("Ip.family() int", [](const Arguments& args) {
    return Datum::Int(args[0].as<Network>().is_v4() ? 4 : 6);
  });
  table.Add("Ip.isUnspecified() bool", Test<IsUnspecified>);
  table.Add("Ip.isLoopback() bool", Test<IsLoopback>);
  table.Add("Ip.isLinkLocalUnicast() bool", Test<IsLinkLocalUnicast>);
  table.Add("Ip.isLinkLocalMulticast() bool", Test<IsLinkLocalMulticast>);
  table.Add("Ip.isGlobalUnicast() bool", Test<IsGlobalUnicast>);

  table.Add(
      "cidr(string) Cidr",
      [](const Arguments& args) { return ToCidr(args[0]); }, Price::kScan);
  table.Add(
      "isCIDR(string) bool",
      [](const Arguments& args) {
        return Datum::Bool(!ToCidr(args[0]).is_error());
      },
      Price::kScan);
  table.Add("Cidr.containsIP(T) bool",
            [](const Arguments& args) {
              const Datum address = ToIp(args[1]);
              return address.is_error() ? NoSuchOverload()
                                        : Contains(args[0], address);
            },
            Price::kContainsIp, {"string", "Ip"});
  table.Add(
      "Cidr.containsCIDR(T) bool",
      [](const Arguments& args) { return Contains(args[0], ToCidr(args[1])); },
      Price::kContainsCidr, {"string", "Cidr"});
  table.Add("Cidr.prefixLength() int", [](const Arguments& args) {
    return Datum::Int(args[0].as<Network>().prefix_length);
  });
  table.Add("Cidr.ip() Ip", [](const Arguments& args) {
    Network address = args[0].as<Network>();
    address.prefix_length = -1;
    return Wrapped(std::move(address));
  });
  table.Add("Cidr.masked() Cidr", [](const Arguments& args) {
    Network range = args[0].as<Network>();
    range.bytes = range.Masked(range.prefix_length);
    return Wrapped(std::move(range));
  });
}

}  // namespace reckon::cel
