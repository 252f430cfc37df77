#include "server/http/openssl.h"

#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>

#include "absl/strings/escaping.h"
#include "model/base/check.h"

namespace reckon {
namespace {

using Bio = Owned<BIO, BIO_free>;

Bio Reading(absl::string_view text) {
  return Bio(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

std::string Written(const Bio& bio) {
  char* bytes = nullptr;
  const size_t size = BIO_get_mem_data(bio.get(), &bytes);
  return {bytes, size};
}

// Without one, OpenSSL would ask for a password at the terminal.
char* NoPassword() { return const_cast<char*>(""); }

}  // namespace

Key NewKey() {
  Key key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  RECKON_CHECK(key != nullptr);
  return key;
}

Key ReadKey(absl::string_view pem) {
  Key key(PEM_read_bio_PrivateKey(Reading(pem).get(), nullptr, nullptr,
                                  NoPassword()));
  ERR_clear_error();
  return key;
}

std::vector<Certificate> ReadCertificates(absl::string_view pem) {
  std::vector<Certificate> certificates;
  const Bio bio = Reading(pem);
  while (X509* next =
             PEM_read_bio_X509(bio.get(), nullptr, nullptr, NoPassword())) {
    certificates.emplace_back(next);
  }
  ERR_clear_error();
  return certificates;
}

std::string ToPem(const Key& key) {
  const Bio bio(BIO_new(BIO_s_mem()));
  RECKON_CHECK(PEM_write_bio_PrivateKey(bio.get(), key.get(), nullptr, nullptr,
                                        0, nullptr, nullptr) == 1);
  return Written(bio);
}

std::string ToPem(const Certificate& certificate) {
  const Bio bio(BIO_new(BIO_s_mem()));
  RECKON_CHECK(PEM_write_bio_X509(bio.get(), certificate.get()) == 1);
  return Written(bio);
}

std::string NewSecret() {
  char bytes[16];
  RECKON_CHECK(
      RAND_bytes(reinterpret_cast<unsigned char*>(bytes), sizeof bytes) == 1);
  return absl::BytesToHexString({bytes, sizeof bytes});
}

}  // namespace reckon
