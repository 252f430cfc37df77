// Certificates and requests for them, as objects hold them: PEM in base64.

#ifndef RECKON_ENGINE_KINDS_PEM_H_
#define RECKON_ENGINE_KINDS_PEM_H_

#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon {

bool IsCertificate(absl::string_view base64);

// The organizations of a certificate request's subject; null if it is none.
Value RequestedGroups(absl::string_view base64);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_PEM_H_
