// Checks of the small types that many kinds hold.

#ifndef RECKON_ENGINE_KINDS_CHECKS_H_
#define RECKON_ENGINE_KINDS_CHECKS_H_

#include <optional>

#include "absl/strings/string_view.h"
#include "engine/kinds/field.h"
#include "model/meta/names.h"

namespace reckon {

inline constexpr absl::string_view kProtocols[] = {"SCTP", "TCP", "UDP"};

Complaints CheckPortName(absl::string_view text);
Complaints CheckCIdentifier(absl::string_view text);
// A key of a ConfigMap or a Secret.
Complaints CheckConfigKey(absl::string_view text);
// A qualified name in either case, as drivers and provisioners have.
Complaints CheckQualifiedNameInAnyCase(absl::string_view text);

// An absent one counts as 0.
void ValidatePortNumber(Field port);
void ValidatePortNumberOrName(Field port);
// A subdomain of at least `segments` labels.
void ValidateDomain(Field name, int segments);
// "example.com/path".
void ValidateDomainPrefixedPath(Field name);
// A relative path without "..".
void ValidateDescendingPath(Field path);
bool HasBackstep(absl::string_view path);
void ValidateNoBacksteps(Field path);
// For the API's older fields of addresses, which a gate makes strict.
NameCheck IpCheckOf(Field field);
NameCheck CidrCheckOf(Field field);
void ValidateUserId(Field id);
// "example.com/name".
void ValidateSigner(Field signer);
// What a Pod passes on to its signer.
void ValidateSignerAnnotations(Field annotations);
int64_t LongestCertificateSeconds(absl::string_view signer);
// An address that traffic can be sent to.
void ValidateEndpointIp(Field ip);
// A subdomain that is no address, or absent.
void ValidateHostname(Field name);
// Warns of an address that later releases will refuse.
void WarnOfSloppyIp(Field ip);
void WarnOfSloppyCidr(Field cidr);
// Warns if an object's name is no DNS label, though Pods' are made from it.
void WarnOfPodNamePrefix(Field object);

// The number of "25%"; nothing for any other value.
std::optional<int64_t> PercentOf(const Value& value);
// Whether it is absent, 0 or "0%".
bool IsZeroAmount(const Value& count_or_percent);
void ValidateCountOrPercent(Field amount);
void ValidateAtMostWhole(Field amount);

void ValidateResourceName(Field place, absl::string_view name);
// Of one entry of a resource list.
void ValidateResourceAmount(Field entry);
bool IsStandardResource(absl::string_view name);

// A list of the meta API's conditions.
void ValidateConditions(Field conditions);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_CHECKS_H_
