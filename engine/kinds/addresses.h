// IP addresses and ranges.

#ifndef RECKON_ENGINE_KINDS_ADDRESSES_H_
#define RECKON_ENGINE_KINDS_ADDRESSES_H_

#include <optional>
#include <string>

#include "absl/numeric/int128.h"
#include "absl/strings/string_view.h"
#include "model/meta/names.h"

namespace reckon {

struct IpAddress {
  // Takes leading zeros in IPv4, as the API's older fields do.
  static std::optional<IpAddress> Parse(absl::string_view text);
  std::string ToString() const;
  absl::string_view family() const { return v6 ? "IPv6" : "IPv4"; }
  int width() const { return v6 ? 128 : 32; }

  bool v6 = false;
  absl::uint128 bits = 0;
};

struct IpRange {
  // "10.0.0.0/24".
  static std::optional<IpRange> Parse(absl::string_view text);
  bool Contains(const IpAddress& other) const;
  // The bits that tell its addresses apart.
  absl::uint128 host_mask() const;
  IpAddress At(absl::uint128 offset) const;

  IpAddress address;
  int prefix = 0;
};

Complaints CheckIp(absl::string_view text);
Complaints CheckCidr(absl::string_view text);
// These also refuse what programs may read differently: leading zeros, IPv4
// written as IPv6, and bits beyond a prefix.
Complaints CheckStrictIp(absl::string_view text);
Complaints CheckStrictCidr(absl::string_view text);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_ADDRESSES_H_
