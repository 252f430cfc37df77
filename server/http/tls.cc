#include "server/http/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <initializer_list>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "model/base/check.h"
#include "server/http/openssl.h"

namespace reckon {
namespace {

using Extensions = std::initializer_list<std::pair<int, const char*>>;

// Self-signed if `issuer` is null.
Certificate Issue(const char* name, const Key& key, X509* issuer,
                  const Key& issuer_key, Extensions extensions) {
  constexpr int64_t kDay = 24 * 60 * 60;
  Certificate owned(X509_new());
  X509* certificate = owned.get();
  if (issuer == nullptr) issuer = certificate;
  X509_set_version(certificate, X509_VERSION_3);
  ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate),
                          std::stoull(NewSecret().substr(0, 15), nullptr, 16));
  X509_gmtime_adj(X509_getm_notBefore(certificate), -kDay);
  X509_gmtime_adj(X509_getm_notAfter(certificate), 365 * kDay);
  X509_NAME_add_entry_by_NID(
      X509_get_subject_name(certificate), NID_commonName, MBSTRING_ASC,
      reinterpret_cast<const unsigned char*>(name), -1, -1, 0);
  X509_set_issuer_name(certificate, X509_get_subject_name(issuer));
  X509_set_pubkey(certificate, key.get());
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  for (const auto& [id, value] : extensions) {
    const Owned<X509_EXTENSION, X509_EXTENSION_free> extension(
        X509V3_EXT_conf_nid(nullptr, &context, id, value));
    RECKON_CHECK(extension != nullptr);
    X509_add_ext(certificate, extension.get(), -1);
  }
  RECKON_CHECK(X509_sign(certificate, issuer_key.get(), EVP_sha256()) > 0);
  return owned;
}

bool IsAddress(const std::string& text) {
  return Owned<ASN1_OCTET_STRING, ASN1_OCTET_STRING_free>(
             a2i_IPADDRESS(text.c_str())) != nullptr;
}

// Says whether `pem` held any certificate. As in Go, one that is no root is
// trusted all the same.
bool Trust(SSL_CTX* context, absl::string_view pem) {
  const std::vector<Certificate> certificates = ReadCertificates(pem);
  for (const Certificate& certificate : certificates) {
    X509_STORE_add_cert(SSL_CTX_get_cert_store(context), certificate.get());
  }
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context),
                              X509_V_FLAG_PARTIAL_CHAIN);
  return !certificates.empty();
}

std::vector<std::string> SubjectEntries(const X509* certificate, int id) {
  std::vector<std::string> entries;
  const X509_NAME* subject = X509_get_subject_name(certificate);
  for (int at = X509_NAME_get_index_by_NID(subject, id, -1); at >= 0;
       at = X509_NAME_get_index_by_NID(subject, id, at)) {
    unsigned char* text = nullptr;
    const int size = ASN1_STRING_to_UTF8(
        &text, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, at)));
    if (size >= 0) entries.emplace_back(text, text + size);
    OPENSSL_free(text);
  }
  return entries;
}

}  // namespace

ServingCertificate NewServingCertificate(const std::string& address) {
  std::string names = "DNS:localhost,IP:127.0.0.1,IP:::1";
  if (IsAddress(address)) absl::StrAppend(&names, ",IP:", address);
  const Key authority_key = NewKey();
  const Certificate authority =
      Issue("reckon authority", authority_key, nullptr, authority_key,
            {{NID_basic_constraints, "critical,CA:TRUE"},
             {NID_key_usage, "critical,keyCertSign"},
             {NID_subject_key_identifier, "hash"}});
  const Key key = NewKey();
  const Certificate certificate =
      Issue("reckon", key, authority.get(), authority_key,
            {{NID_basic_constraints, "critical,CA:FALSE"},
             {NID_key_usage, "critical,digitalSignature"},
             {NID_ext_key_usage, "serverAuth"},
             {NID_authority_key_identifier, "keyid"},
             {NID_subject_alt_name, names.c_str()}});
  return {ToPem(authority), ToPem(certificate), ToPem(key)};
}

absl::Status ConfigureServer(SSL_CTX* context, absl::string_view certificate,
                             absl::string_view key,
                             absl::string_view client_authority) {
  const std::vector<Certificate> chain = ReadCertificates(certificate);
  const Key private_key = ReadKey(key);
  if (chain.empty() || private_key == nullptr ||
      SSL_CTX_use_cert_and_key(context, chain[0].get(), private_key.get(),
                               nullptr, /*override=*/1) != 1) {
    ERR_clear_error();
    return absl::InvalidArgumentError(
        "the serving certificate and key are not a matching pair in PEM");
  }
  for (size_t i = 1; i < chain.size(); ++i) {
    SSL_CTX_add1_chain_cert(context, chain[i].get());
  }
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  // The cheapest cipher first, as a Go server chooses.
  SSL_CTX_set_ciphersuites(context,
                           "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_"
                           "CHACHA20_POLY1305_SHA256");
  SSL_CTX_set_options(
      context, SSL_OP_CIPHER_SERVER_PREFERENCE | SSL_OP_PRIORITIZE_CHACHA);
  // A resumed session would skip the check of its client's certificate.
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
  SSL_CTX_set_num_tickets(context, 0);
  if (client_authority.empty()) return absl::OkStatus();
  if (!Trust(context, client_authority)) {
    return absl::InvalidArgumentError(
        "the client authority holds no certificate in PEM");
  }
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER,
                     [](int, X509_STORE_CTX*) { return 1; });
  return absl::OkStatus();
}

std::optional<ClientCertificate> ClientCertificateOf(const SSL* ssl) {
  const X509* certificate = SSL_get0_peer_certificate(ssl);
  if (certificate == nullptr) return std::nullopt;
  const std::vector<std::string> names =
      SubjectEntries(certificate, NID_commonName);
  return ClientCertificate{
      .verified = SSL_get_verify_result(ssl) == X509_V_OK,
      .common_name = names.empty() ? "" : names.back(),
      .organizations = SubjectEntries(certificate, NID_organizationName)};
}

absl::Status ConfigureClient(SSL_CTX* context, absl::string_view trusted) {
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  if (trusted.empty()) {
    SSL_CTX_set_default_verify_paths(context);
  } else if (!Trust(context, trusted)) {
    return absl::InvalidArgumentError(
        "unable to load root certificates: unable to parse bytes as PEM block");
  }
  return absl::OkStatus();
}

void ExpectServerName(SSL* ssl, const std::string& name) {
  if (IsAddress(name)) {
    X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), name.c_str());
    return;
  }
  // Go has stopped taking a common name for a host's name.
  SSL_set_hostflags(ssl, X509_CHECK_FLAG_NEVER_CHECK_SUBJECT);
  SSL_set1_host(ssl, name.c_str());
  SSL_set_tlsext_host_name(ssl, name.c_str());
}

absl::Status CheckServerCertificate(const SSL* ssl) {
  const int64_t result = SSL_get_verify_result(ssl);
  if (result == X509_V_OK) return absl::OkStatus();
  const bool unknown = result == X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT ||
                       result == X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN ||
                       result == X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY;
  return absl::UnavailableError(
      absl::StrCat("tls: failed to verify certificate: x509: ",
                   unknown ? "certificate signed by unknown authority"
                           : X509_verify_cert_error_string(result)));
}

}  // namespace reckon
