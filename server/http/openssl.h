// Ownership of OpenSSL's objects, and reading and writing them as PEM.

#ifndef RECKON_SERVER_HTTP_OPENSSL_H_
#define RECKON_SERVER_HTTP_OPENSSL_H_

#include <openssl/evp.h>
#include <openssl/x509.h>

#include <memory>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace reckon {

template <auto kFree>
struct FreeWith {
  void operator()(auto* object) const { kFree(object); }
};
template <typename T, auto kFree>
using Owned = std::unique_ptr<T, FreeWith<kFree>>;

using Key = Owned<EVP_PKEY, EVP_PKEY_free>;
using Certificate = Owned<X509, X509_free>;

// ECDSA on P-256, which takes microseconds where RSA takes a tenth of a second.
Key NewKey();
// Null, or empty, if the text holds none.
Key ReadKey(absl::string_view pem);
std::vector<Certificate> ReadCertificates(absl::string_view pem);

std::string ToPem(const Key& key);
std::string ToPem(const Certificate& certificate);

// 32 hexadecimal digits that nobody can guess.
std::string NewSecret();

}  // namespace reckon

#endif  // RECKON_SERVER_HTTP_OPENSSL_H_
