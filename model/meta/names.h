// The syntax of names, labels and their keys.

#ifndef RECKON_MODEL_META_NAMES_H_
#define RECKON_MODEL_META_NAMES_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace reckon {

// Each gives the API's complaints about the text: none if it is well formed.
using Complaints = std::vector<std::string>;

Complaints CheckDnsLabel(absl::string_view text);      // RFC 1123.
Complaints CheckDnsSubdomain(absl::string_view text);  // RFC 1123.
Complaints CheckDns1035Label(absl::string_view text);
Complaints CheckPathSegment(absl::string_view text);
Complaints CheckQualifiedName(absl::string_view text);  // "example.com/name".
Complaints CheckLabelValue(absl::string_view text);

}  // namespace reckon

#endif  // RECKON_MODEL_META_NAMES_H_
