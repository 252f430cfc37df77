#include "server/token_signer.h"

#include <openssl/ec.h>
#include <openssl/err.h>

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "model/base/check.h"
#include "model/json.h"
#include "server/http/openssl.h"

namespace reckon {
namespace {

using Digest = Owned<EVP_MD_CTX, EVP_MD_CTX_free>;
using Signature = Owned<ECDSA_SIG, ECDSA_SIG_free>;

// OpenSSL writes an ECDSA signature in DER; a token holds its two numbers side
// by side, each of this size.
constexpr int kNumberBytes = 32;

const unsigned char* Bytes(absl::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}
unsigned char* Room(std::string& text) {
  return reinterpret_cast<unsigned char*>(text.data());
}

std::string FromDer(absl::string_view der) {
  const unsigned char* next = Bytes(der);
  const Signature signature(
      d2i_ECDSA_SIG(nullptr, &next, static_cast<int>(der.size())));
  std::string pair(size_t{2} * kNumberBytes, '\0');
  BN_bn2binpad(ECDSA_SIG_get0_r(signature.get()), Room(pair), kNumberBytes);
  BN_bn2binpad(ECDSA_SIG_get0_s(signature.get()), Room(pair) + kNumberBytes,
               kNumberBytes);
  return pair;
}

std::string ToDer(absl::string_view pair) {
  if (pair.size() != size_t{2} * kNumberBytes) return "";
  const Signature signature(ECDSA_SIG_new());
  ECDSA_SIG_set0(signature.get(), BN_bin2bn(Bytes(pair), kNumberBytes, nullptr),
                 BN_bin2bn(Bytes(pair) + kNumberBytes, kNumberBytes, nullptr));
  std::string der(i2d_ECDSA_SIG(signature.get(), nullptr), '\0');
  unsigned char* next = Room(der);
  i2d_ECDSA_SIG(signature.get(), &next);
  return der;
}

class KeySigner final : public TokenSigner {
 public:
  explicit KeySigner(Key key)
      : key_(std::move(key)),
        elliptic_(EVP_PKEY_is_a(key_.get(), "EC") == 1),
        header_(absl::WebSafeBase64Escape(elliptic_ ? R"({"alg":"ES256"})"
                                                    : R"({"alg":"RS256"})")) {}

  std::string Sign(const Value& claims) const override {
    const std::string text =
        absl::StrCat(header_, ".", absl::WebSafeBase64Escape(ToJson(claims)));
    const Digest digest(EVP_MD_CTX_new());
    std::string signature(EVP_PKEY_get_size(key_.get()), '\0');
    size_t size = signature.size();
    RECKON_CHECK(EVP_DigestSignInit(digest.get(), nullptr, EVP_sha256(),
                                    nullptr, key_.get()) == 1 &&
                 EVP_DigestSign(digest.get(), Room(signature), &size,
                                Bytes(text), text.size()) == 1);
    signature.resize(size);
    return absl::StrCat(
        text, ".",
        absl::WebSafeBase64Escape(elliptic_ ? FromDer(signature) : signature));
  }

  absl::StatusOr<Value> Verify(absl::string_view token) const override {
    const std::vector<absl::string_view> parts = absl::StrSplit(token, '.');
    std::string claims;
    std::string signature;
    if (parts.size() != 3 || !absl::WebSafeBase64Unescape(parts[1], &claims) ||
        !absl::WebSafeBase64Unescape(parts[2], &signature) ||
        !Signed(token.substr(0, token.rfind('.')),
                elliptic_ ? ToDer(signature) : signature)) {
      return absl::UnauthenticatedError("invalid bearer token");
    }
    return ParseJson(claims);
  }

 private:
  bool Signed(absl::string_view text, absl::string_view signature) const {
    const Digest digest(EVP_MD_CTX_new());
    const bool good =
        EVP_DigestVerifyInit(digest.get(), nullptr, EVP_sha256(), nullptr,
                             key_.get()) == 1 &&
        EVP_DigestVerify(digest.get(), Bytes(signature), signature.size(),
                         Bytes(text), text.size()) == 1;
    ERR_clear_error();
    return good;
  }

  Key key_;
  bool elliptic_;
  std::string header_;
};

}  // namespace

std::unique_ptr<TokenSigner> NewTokenSigner() {
  return std::make_unique<KeySigner>(NewKey());
}

absl::StatusOr<std::unique_ptr<TokenSigner>> TokenSignerWithKey(
    absl::string_view pem) {
  Key key = ReadKey(pem);
  const bool usable =
      key != nullptr && (EVP_PKEY_is_a(key.get(), "EC") == 1
                             ? EVP_PKEY_get_bits(key.get()) == 8 * kNumberBytes
                             : EVP_PKEY_is_a(key.get(), "RSA") == 1);
  if (!usable) {
    return absl::InvalidArgumentError(
        "the signing key is not an RSA or P-256 private key in PEM");
  }
  return std::make_unique<KeySigner>(std::move(key));
}

}  // namespace reckon
