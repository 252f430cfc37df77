// Certificates and requests for them.

#ifndef RECKON_ENGINE_KINDS_PEM_H_
#define RECKON_ENGINE_KINDS_PEM_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "model/value.h"

namespace reckon {

// These two take PEM in base64.
bool IsCertificate(absl::string_view base64);
// The organizations of a certificate request's subject; null if it is none.
Value RequestedGroups(absl::string_view base64);

struct Certificate {
  bool is_authority = false;
  std::string public_key;  // In DER.
  absl::Time not_before;
  absl::Time not_after;
};

struct PemBlock {
  std::string type;
  bool has_headers = false;
  std::string bytes;
  std::optional<Certificate> certificate;  // If the bytes are one.
};

std::vector<PemBlock> ReadPem(absl::string_view text);

struct SigningRequest {
  std::string public_key;  // In DER.
  std::string key_type;    // OpenSSL's name: "RSA", "EC" or "ED25519".
  int key_bits = 0;
  bool is_signed = false;
};

// Takes DER in base64.
std::optional<SigningRequest> ReadSigningRequest(absl::string_view base64);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_PEM_H_
