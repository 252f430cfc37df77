// What lets a Pod reach the API: each namespace's default ServiceAccount and
// kube-root-ca.crt, and the token in a Secret that asks for one.

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "engine/actors/workloads/model.h"
#include "engine/actors/workloads/pod_inputs.h"
#include "engine/auth/users.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

// Well formed, for a client that parses it. Its key was thrown away.
constexpr char kUnusedAuthority[] = R"(-----BEGIN CERTIFICATE-----
MIIBKzCB0qADAgECAgEBMAoGCCqGSM49BAMCMBQxEjAQBgNVBAMMCXNpbXVsYXRl
ZDAgFw0wMDAxMDEwMDAwMDBaGA8yMTk5MDEwMTAwMDAwMFowFDESMBAGA1UEAwwJ
c2ltdWxhdGVkMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEuPPTU1isNKCNNb4L
kGHlhuKPSXEzarYvzcX4mPs9TS8jiKUt7l2hFuu6url1csF54AKGyAIHJc/pOJE+
r8qUzaMTMBEwDwYDVR0TAQH/BAUwAwEB/zAKBggqhkjOPQQDAgNIADBFAiAEAd9q
hOOW+9NgnohE1SfJlhTCA4MRGfQ5CC3wBF7WKAIhAIyM81nGRwGoAsnyYZpS1ir9
ANGduPX1j4dMCX1qVKWC
-----END CERTIFICATE-----
)";

// The last second of the year 9999.
constexpr int64_t kNever = 253402300799;

absl::string_view AuthorityOf(const Look& look) {
  const std::string& given = look.config.authority;
  return given.empty() ? absl::string_view(kUnusedAuthority) : given;
}

bool IsActive(const Value& ns) { return !ns.is_null() && !IsDeleting(ns); }

Value Named(absl::string_view ns, absl::string_view name) {
  return Value::Object(
      {{"metadata", Value::Object({{"name", name}, {"namespace", ns}})}});
}

Value Identity(const Value& object) {
  return Value::Object({{"name", NameOf(object)}, {"uid", UidOf(object)}});
}

// It lasts as long as both objects. With no key to sign it, it has only a
// token's form, and is the same in every run.
std::string NewToken(const Value& account, const Value& secret,
                     const Settings& settings) {
  const Value claims = Value::Object(
      {{"iss", settings.token_issuer},
       {"sub", ServiceAccountUser(NamespaceOf(account), NameOf(account))}});
  if (settings.token_signer == nullptr) {
    return absl::StrCat(absl::WebSafeBase64Escape(R"({"alg":"none"})"), ".",
                        absl::WebSafeBase64Escape(ToJson(claims)), ".");
  }
  return settings.token_signer->Sign(
      claims.With("aud", Value::Array({settings.token_issuer}))
          .With("exp", kNever)
          .With("jti", UidOf(secret))
          .With("kubernetes.io",
                Value::Object({{"namespace", NamespaceOf(account)},
                               {"secret", Identity(secret)},
                               {"serviceaccount", Identity(account)}})));
}

}  // namespace

Step NextForDefaultAccount(const ObjectKey& key, Look& look) {
  if (!IsActive(look.state.Get(key)) ||
      !look.state.Get({kAccounts, key.name, "default"}).is_null())
    return std::nullopt;
  return CreateStep(look, kAccounts, Named(key.name, "default"));
}

// One that holds another authority, as a dump's does, is left to it. Under
// `serve`, each start has a new one.
Step NextForRootAuthority(const ObjectKey& key, Look& look) {
  if (!IsActive(look.state.Get(key))) return std::nullopt;
  const Value& held = look.state.Get({kConfigMaps, key.name, kRootAuthority});
  const Value data = Value::Object({{"ca.crt", AuthorityOf(look)}});
  if (!held.is_null()) {
    return look.config.authority.empty() && held["data"].Has("ca.crt")
               ? std::nullopt
               : PatchStep(look, kConfigMaps, held, held.With("data", data));
  }
  return CreateStep(
      look, kConfigMaps,
      WithAnnotation(Named(key.name, kRootAuthority),
                     "kubernetes.io/description",
                     "The authority that signed the API server's certificate.")
          .With("data", data));
}

Step NextForToken(const ObjectKey& key, Look& look) {
  constexpr char kUid[] = "kubernetes.io/service-account.uid";
  const Value& secret = look.state.Get(key);
  const std::string name(AccountOfToken(secret));
  if (name.empty() || IsDeleting(secret)) return std::nullopt;
  const Value& account = look.state.Get({kAccounts, key.ns, name});
  const Value& uid = AnnotationsOf(secret)[kUid];
  if (account.is_null() || (!uid.empty() && uid != UidOf(account)))
    return DeleteStep(look, kSecrets, secret, Propagation::kBackground);
  Value data = secret["data"];
  if (data["token"].empty())
    data = data.With(
        "token", absl::Base64Escape(NewToken(account, secret, look.settings)));
  if (data["namespace"].empty())
    data = data.With("namespace", absl::Base64Escape(key.ns));
  if (data["ca.crt"].empty() || !look.config.authority.empty())
    data = data.With("ca.crt", absl::Base64Escape(AuthorityOf(look)));
  if (data == secret["data"]) return std::nullopt;
  return PatchStep(
      look, kSecrets, secret,
      WithAnnotation(secret, kUid, UidOf(account)).With("data", data));
}

}  // namespace reckon
