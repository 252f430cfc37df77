#include "engine/kinds/pem.h"

#include <openssl/err.h>
#include <openssl/pem.h>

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

}  // namespace reckon
