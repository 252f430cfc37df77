// Service-account tokens: JSON Web Tokens, signed with OpenSSL.

#ifndef RECKON_SERVER_TOKEN_SIGNER_H_
#define RECKON_SERVER_TOKEN_SIGNER_H_

#include <memory>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/settings.h"

namespace reckon {

// With a new key, so its tokens are good for as long as it lives.
std::unique_ptr<TokenSigner> NewTokenSigner();

// With a private key in PEM: ES256 for one on P-256, RS256 for RSA.
absl::StatusOr<std::unique_ptr<TokenSigner>> TokenSignerWithKey(
    absl::string_view pem);

}  // namespace reckon

#endif  // RECKON_SERVER_TOKEN_SIGNER_H_
