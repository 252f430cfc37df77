#include "engine/kinds/pem.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <ctime>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"

namespace reckon {
namespace {

template <typename Parsed>
std::unique_ptr<Parsed, void (*)(Parsed*)> Read(
    absl::string_view base64,
    Parsed* (*read)(BIO*, Parsed**, pem_password_cb*, void*),
    void (*release)(Parsed*)) {
  std::string pem;
  absl::Base64Unescape(base64, &pem);
  const std::unique_ptr<BIO, decltype(&BIO_free)> input(
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  // Without a callback, an encrypted block would prompt on the terminal.
  const auto no_password = [](char*, int, int, void*) { return 0; };
  Parsed* parsed = read(input.get(), nullptr, no_password, nullptr);
  ERR_clear_error();
  return {parsed, release};
}

template <typename Parsed>
std::unique_ptr<Parsed, void (*)(Parsed*)> ReadDer(
    const std::string& bytes,
    Parsed* (*read)(Parsed**, const unsigned char**,
                    long),  // NOLINT(google-runtime-int)
    void (*release)(Parsed*)) {
  const auto* next = reinterpret_cast<const unsigned char*>(bytes.data());
  return {read(nullptr, &next, std::ssize(bytes)), release};
}

std::string DerOf(const EVP_PKEY* key) {
  std::string der(std::max(i2d_PUBKEY(key, nullptr), 0), '\0');
  auto* next = reinterpret_cast<unsigned char*>(der.data());
  i2d_PUBKEY(key, &next);
  return der;
}

absl::Time TimeOf(const ASN1_TIME* time) {
  std::tm parts = {};
  ASN1_TIME_to_tm(time, &parts);
  return absl::FromTM(parts, absl::UTCTimeZone());
}

std::optional<Certificate> ReadCertificate(const std::string& bytes) {
  const auto parsed = ReadDer(bytes, d2i_X509, X509_free);
  if (parsed == nullptr) return std::nullopt;
  return Certificate{
      .is_authority = (X509_get_extension_flags(parsed.get()) & EXFLAG_CA) != 0,
      .public_key = DerOf(X509_get0_pubkey(parsed.get())),
      .not_before = TimeOf(X509_get0_notBefore(parsed.get())),
      .not_after = TimeOf(X509_get0_notAfter(parsed.get()))};
}

}  // namespace

bool IsCertificate(absl::string_view base64) {
  return Read(base64, PEM_read_bio_X509, X509_free) != nullptr;
}

Value RequestedGroups(absl::string_view base64) {
  const auto request = Read(base64, PEM_read_bio_X509_REQ, X509_REQ_free);
  if (request == nullptr) return nullptr;
  const X509_NAME* subject = X509_REQ_get_subject_name(request.get());
  std::vector<Value> groups;
  for (int i = -1; (i = X509_NAME_get_index_by_NID(
                        subject, NID_organizationName, i)) >= 0;) {
    const ASN1_STRING* name =
        X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, i));
    groups.emplace_back(absl::string_view(
        reinterpret_cast<const char*>(ASN1_STRING_get0_data(name)),
        ASN1_STRING_length(name)));
  }
  return Value::Array(std::move(groups));
}

std::vector<PemBlock> ReadPem(absl::string_view text) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> input(
      BIO_new_mem_buf(text.empty() ? "" : text.data(),
                      static_cast<int>(text.size())),
      BIO_free);
  std::vector<PemBlock> blocks;
  char* type = nullptr;
  char* headers = nullptr;
  unsigned char* bytes = nullptr;
  long size = 0;  // NOLINT(google-runtime-int)
  while (PEM_read_bio(input.get(), &type, &headers, &bytes, &size) == 1) {
    PemBlock& block = blocks.emplace_back(
        PemBlock{type, *headers != '\0', std::string(bytes, bytes + size)});
    block.certificate = ReadCertificate(block.bytes);
    OPENSSL_free(type);
    OPENSSL_free(headers);
    OPENSSL_free(bytes);
  }
  ERR_clear_error();
  return blocks;
}

std::optional<SigningRequest> ReadSigningRequest(absl::string_view base64) {
  std::string bytes;
  absl::Base64Unescape(base64, &bytes);
  const auto parsed = ReadDer(bytes, d2i_X509_REQ, X509_REQ_free);
  std::optional<SigningRequest> request;
  if (EVP_PKEY* key =
          parsed == nullptr ? nullptr : X509_REQ_get0_pubkey(parsed.get())) {
    request = {.public_key = DerOf(key),
               .key_type = std::string(
                   absl::NullSafeStringView(EVP_PKEY_get0_type_name(key))),
               .key_bits = EVP_PKEY_get_bits(key),
               .is_signed = X509_REQ_verify(parsed.get(), key) == 1};
  }
  ERR_clear_error();
  return request;
}

}  // namespace reckon
