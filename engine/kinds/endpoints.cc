// Endpoints and EndpointSlices.

#include "absl/strings/str_cat.h"
#include "engine/kinds/addresses.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/rules.h"

namespace reckon {
namespace {

void ValidateSubset(Field subset) {
  if (!subset["addresses"] && !subset["notReadyAddresses"]) {
    subset.Required("must specify `addresses` or `notReadyAddresses`");
  }
  for (absl::string_view list : {"addresses", "notReadyAddresses"}) {
    for (const Field address : subset[list].items()) {
      address["ip"].Must(IpCheckOf(address));
      address["hostname"].Check(CheckDnsLabel);
      address["nodeName"].Check(CheckDnsSubdomain);
      if (IpAddress::Parse(address["ip"].text()).has_value()) {
        ValidateEndpointIp(address["ip"]);
      } else {
        address["ip"].Invalid("must be a valid IP address");
      }
      WarnOfSloppyIp(address["ip"]);
    }
  }
  for (const Field port : subset["ports"].items()) {
    if (subset["ports"].size() > 1) port["name"].Require();
    port["name"].Check(CheckDnsLabel);
    ValidatePortNumber(port["port"]);
    port["protocol"].RequireOneOf(kProtocols);
    port["appProtocol"].Check(CheckQualifiedName);
  }
}

void ValidateEndpoints(Field object) {
  for (const Field subset : object["subsets"].items()) ValidateSubset(subset);
}

void ValidateSliceEndpoint(Field endpoint, absl::string_view type) {
  const Field addresses = endpoint["addresses"];
  addresses.Require("must contain at least 1 address");
  addresses.MaxItems(100);
  for (const Field address : addresses.items()) {
    if (type == "FQDN") ValidateDomain(address, 2);
    if (type != "IPv4" && type != "IPv6") continue;
    const std::optional<IpAddress> ip = IpAddress::Parse(address.text());
    if (ip.has_value() && ip->family() != type) {
      addresses.Invalid(address.value(),
                        absl::StrCat("must be an ", type, " address"));
    }
    ValidateEndpointIp(address);
    WarnOfSloppyIp(address);
  }
  endpoint["nodeName"].Check(CheckDnsSubdomain);
  endpoint["hostname"].Check(CheckDnsLabel);
  TextSet zones, nodes;
  for (const Field zone : endpoint["hints"]["forZones"].items()) {
    zone["name"].Unique(zones);
    zone["name"].Must(CheckLabelValue);
  }
  for (const Field node : endpoint["hints"]["forNodes"].items()) {
    node["name"].Unique(nodes);
    node["name"].Must(CheckDnsSubdomain);
  }
}

void ValidateSlice(Field slice) {
  const Field type = slice["addressType"];
  type.RequireOneOf({"FQDN", "IPv4", "IPv6"});

  TextSet names;
  for (const Field port : slice["ports"].items()) {
    if (!port["name"].empty()) port["name"].Must(CheckDnsLabel);
    port["name"].Unique(names);
    port["protocol"].OneOf(kProtocols);
    port["appProtocol"].Check(CheckQualifiedName);
  }
  const Field endpoints = slice["endpoints"];
  endpoints.MaxItems(1000);
  const bool settled = slice.updating() && !endpoints.changed();
  for (const Field endpoint : endpoints.items()) {
    if (settled) break;
    ValidateSliceEndpoint(endpoint, type.text());
  }
  type.Immutable();
  if (type == "FQDN" && !slice.updating()) {
    slice["spec"]["addressType"].Warn("FQDN endpoints are deprecated");
  }
}

}  // namespace

void AddEndpoints(RuleBook& book) {
  book.push_back({.kind = "Endpoints",
                  .traits = {.create_on_update = true},
                  .validate = ValidateEndpoints});
  book.push_back({.kind = "EndpointSlice",
                  .generation = "addressType endpoints ports metadata.labels",
                  .validate = ValidateSlice});
}

}  // namespace reckon
