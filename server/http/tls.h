// What each side of a TLS connection presents and trusts.

#ifndef RECKON_SERVER_HTTP_TLS_H_
#define RECKON_SERVER_HTTP_TLS_H_

#include <openssl/types.h>

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "server/http/message.h"

namespace reckon {

// A new authority, whose key is thrown away, and a serving certificate that it
// signed. All in PEM.
struct ServingCertificate {
  std::string authority;
  std::string certificate;
  std::string key;
};
// For localhost, the loopback addresses and the IP address `address`.
ServingCertificate NewServingCertificate(const std::string& address);

// A client whose certificate is bad still connects, so that it can be told 401.
absl::Status ConfigureServer(SSL_CTX* context, absl::string_view certificate,
                             absl::string_view key,
                             absl::string_view client_authority);
std::optional<ClientCertificate> ClientCertificateOf(const SSL* ssl);

// As HttpPost::trusted and HttpPost::server_name.
absl::Status ConfigureClient(SSL_CTX* context, absl::string_view trusted);
void ExpectServerName(SSL* ssl, const std::string& name);
// After a failed handshake: what was wrong with the certificate, if anything.
absl::Status CheckServerCertificate(const SSL* ssl);

}  // namespace reckon

#endif  // RECKON_SERVER_HTTP_TLS_H_
