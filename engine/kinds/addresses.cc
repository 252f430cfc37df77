#include "engine/kinds/addresses.h"

#include <arpa/inet.h>
#include <re2/re2.h>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace reckon {
namespace {

std::optional<int> ParseNumber(absl::string_view text, int max) {
  int number = 0;
  if (text.find_first_not_of("0123456789") != text.npos ||
      !absl::SimpleAtoi(text, &number) || number > max) {
    return std::nullopt;
  }
  return number;
}

}  // namespace

std::optional<IpAddress> IpAddress::Parse(absl::string_view text) {
  IpAddress address;
  if (absl::StrContains(text, ':')) {
    unsigned char bytes[16];
    if (absl::StrContains(text, '\0') ||
        inet_pton(AF_INET6, std::string(text).c_str(), bytes) != 1) {
      return std::nullopt;
    }
    for (const unsigned char byte : bytes) {
      address.bits = address.bits << 8 | byte;
    }
    // One that maps an IPv4 address counts as that.
    address.v6 = address.bits >> 32 != 0xffff;
    if (!address.v6) address.bits &= 0xffffffff;
    return address;
  }
  int parts = 0;
  for (absl::string_view part : absl::StrSplit(text, '.')) {
    const std::optional<int> byte = ParseNumber(part, 255);
    if (!byte.has_value()) return std::nullopt;
    address.bits = address.bits << 8 | *byte;
    ++parts;
  }
  return parts == 4 ? std::optional(address) : std::nullopt;
}

std::string IpAddress::ToString() const {
  unsigned char bytes[16];
  for (int i = 0; i < width() / 8; ++i) {
    bytes[i] = static_cast<unsigned char>(bits >> (width() - 8 * (i + 1)));
  }
  char text[INET6_ADDRSTRLEN];
  return inet_ntop(v6 ? AF_INET6 : AF_INET, bytes, text, sizeof text);
}

std::optional<IpRange> IpRange::Parse(absl::string_view text) {
  const size_t slash = text.find('/');
  if (slash == text.npos) return std::nullopt;
  const std::optional<IpAddress> address =
      IpAddress::Parse(text.substr(0, slash));
  if (!address.has_value()) return std::nullopt;
  const std::optional<int> prefix =
      ParseNumber(text.substr(slash + 1), address->width());
  if (!prefix.has_value()) return std::nullopt;
  return IpRange{*address, *prefix};
}

absl::uint128 IpRange::host_mask() const {
  const int host_bits = address.width() - prefix;
  return host_bits == 128 ? absl::Uint128Max()
                          : (absl::uint128(1) << host_bits) - 1;
}

bool IpRange::Contains(const IpAddress& other) const {
  return other.v6 == address.v6 &&
         (other.bits | host_mask()) == (address.bits | host_mask());
}

IpAddress IpRange::At(absl::uint128 offset) const {
  return {address.v6, (address.bits & ~host_mask()) + offset};
}

// In a decimal part; IPv6's groups may have them.
static bool HasLeadingZeros(absl::string_view text) {
  static const LazyRE2 kZero = {R"([./]0\d|(^|:)0\d+\.)"};
  return RE2::PartialMatch(std::string(text), *kZero);
}

Complaints CheckIp(absl::string_view text) {
  if (IpAddress::Parse(text).has_value()) return {};
  return {"must be a valid IP address, (e.g. 10.9.8.7 or 2001:db8::ffff)"};
}

Complaints CheckCidr(absl::string_view text) {
  if (IpRange::Parse(text).has_value()) return {};
  return {"must be a valid CIDR value, (e.g. 10.9.8.0/24 or 2001:db8::/64)"};
}

Complaints CheckStrictIp(absl::string_view text) {
  const std::optional<IpAddress> address = IpAddress::Parse(text);
  if (!address) return CheckIp(text);
  if (HasLeadingZeros(text)) return {"must not have leading 0s"};
  if (address->v6 || !absl::StrContains(text, ':')) return {};
  return {"must not be an IPv4-mapped IPv6 address"};
}

Complaints CheckStrictCidr(absl::string_view text) {
  const std::optional<IpRange> range = IpRange::Parse(text);
  if (!range) return CheckCidr(text);
  if (HasLeadingZeros(text))
    return {"must not have leading 0s in IP or prefix length"};
  if (!range->address.v6 && absl::StrContains(text, ':'))
    return {"must not have an IPv4-mapped IPv6 address"};
  if (range->At(0).bits == range->address.bits) return {};
  return {"must not have bits set beyond the prefix length"};
}

}  // namespace reckon
