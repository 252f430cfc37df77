#include "server/token_signer.h"

#include <gtest/gtest.h>

#include "absl/strings/escaping.h"
#include "model/json.h"
#include "server/http/openssl.h"

namespace reckon {
namespace {

TEST(TokenSignerTest, AcceptsOnlyWhatItsKeySigned) {
  const Value claims = Json(R"({"sub": "ann"})");
  const Key rsa(EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", size_t{1024}));
  for (const std::string& key : {ToPem(NewKey()), ToPem(rsa)}) {
    const std::string token = TokenSignerWithKey(key).value()->Sign(claims);
    const std::unique_ptr<TokenSigner> signer = TokenSignerWithKey(key).value();
    EXPECT_EQ(signer->Verify(token).value(), claims);

    const std::string header = token.substr(0, token.find('.') + 1);
    const std::string signature = token.substr(token.rfind('.'));
    const std::string other = absl::WebSafeBase64Escape(R"({"sub":"bob"})");
    for (const std::string& bad :
         {header + other + signature, header + other + ".", token + "AAAA",
          NewTokenSigner()->Sign(claims), std::string("..")}) {
      EXPECT_FALSE(signer->Verify(bad).ok()) << bad;
    }
  }
}

TEST(TokenSignerTest, RefusesKeysThatItCannotUse) {
  const Key wide(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-384"));
  EXPECT_FALSE(TokenSignerWithKey(ToPem(wide)).ok());
  EXPECT_FALSE(TokenSignerWithKey("not a key").ok());
  EXPECT_FALSE(TokenSignerWithKey("").ok());
}

}  // namespace
}  // namespace reckon
