// PodCertificateRequests.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/pem.h"
#include "engine/kinds/rules.h"
#include "model/base/timestamp.h"
#include "model/object.h"

namespace reckon {
namespace {

void ValidateKey(Field stub) {
  constexpr size_t kMaxBytes = 10 << 10;
  if (stub.size() / 4 * 3 > kMaxBytes) return stub.MaxBytes(kMaxBytes);
  const std::optional<SigningRequest> request = ReadSigningRequest(stub.text());
  if (!request) return stub.InvalidUnshown("must be a valid PKCS#10 CSR");
  const int bits = request->key_bits;
  if (request->key_type == "RSA" && bits != 3072 && bits != 4096) {
    stub.Invalid(absl::StrCat(bits, "-bit modulus"),
                 "RSA keys must have modulus size 3072 or 4096");
  } else if (request->key_type == "EC" && bits < 256) {
    stub.Invalid(absl::StrCat("curve P-", bits),
                 "elliptic public keys must use curve P256, P384, or P521");
  } else if (!IsOneOf(request->key_type, {"RSA", "EC", "ED25519"})) {
    stub.InvalidUnshown(
        "unknown public key type; supported types are Ed25519, ECDSA, and RSA");
  } else if (!request->is_signed) {
    stub.InvalidUnshown("invalid signature");
  }
}

void ValidateRequest(Field request) {
  const Field spec = request["spec"];
  if (request.updating()) return spec.Immutable();
  ValidateSigner(spec["signerName"]);
  ValidateSignerAnnotations(spec["unverifiedUserAnnotations"]);
  constexpr absl::string_view kSubjects[][2] = {
      {"podName", "podUID"},
      {"serviceAccountName", "serviceAccountUID"},
      {"nodeName", "nodeUID"}};
  for (const auto& [name, uid] : kSubjects) {
    spec[name].Must(CheckDnsSubdomain);
    if (spec[uid].empty()) spec[uid].Invalid("must not be empty");
    spec[uid].MaxBytes(128);
  }
  const Field seconds = spec["maxExpirationSeconds"];
  if (const int64_t longest =
          LongestCertificateSeconds(spec["signerName"].text());
      seconds.number() < 3600 || seconds.number() > longest)
    seconds.Invalid(absl::StrCat("must be in the range [3600, ", longest, "]"));
  const Field stub = spec["stubPKCS10Request"];
  const int older_parts =
      !spec["pkixPublicKey"].empty() + !spec["proofOfPossession"].empty();
  if (older_parts != (stub.empty() ? 2 : 0)) {
    spec.InvalidUnshown(
        "exactly one of (stubPKCS10Request) or (pkixPublicKey, "
        "proofOfPossession) must be set");
  } else if (!stub.empty()) {
    ValidateKey(stub);
  }
}

void ValidateTimes(Field status, const Certificate& leaf, const Value& spec) {
  const Field start = status["notBefore"];
  const Field end = status["notAfter"];
  const Field refresh = status["beginRefreshAt"];
  for (const Field time : {start, end})
    time.Require("must be present and consistent with the issued certificate");
  refresh.Require(
      "must be present and in the range [notbefore+10min, notafter-10min]");
  if (!start || !end || !refresh) return;
  const Field chain = status["certificateChain"];
  const absl::Duration life = leaf.not_after - leaf.not_before;
  const int64_t longest = spec["maxExpirationSeconds"].as_int();
  const absl::Time refresh_at =
      ParseTimestamp(refresh.text()).value_or(absl::Time());
  if (start != FormatTimestamp(leaf.not_before)) {
    start.Invalid(
        "must be set to the NotBefore time encoded in the leaf certificate");
  } else if (absl::AbsDuration(leaf.not_before -
                               status.mutation().context.now) >=
             absl::Minutes(5)) {
    start.Invalid(
        "must be set to within 5 minutes of kube-apiserver's current time");
  } else if (end != FormatTimestamp(leaf.not_after)) {
    end.Invalid(
        "must be set to the NotAfter time encoded in the leaf certificate");
  } else if (life < absl::Hours(1)) {
    chain.Invalid(absl::ToInt64Nanoseconds(life),
                  "leaf certificate lifetime must be >= 1 hour");
  } else if (life > absl::Seconds(longest)) {
    chain.Invalid(
        absl::ToInt64Nanoseconds(life),
        absl::StrCat(
            "leaf certificate lifetime must be <= spec.maxExpirationSeconds (",
            longest, ")"));
  } else if (refresh_at < leaf.not_before + absl::Minutes(10)) {
    refresh.Invalid("must be at least 10 minutes after status.notBefore");
  } else if (refresh_at > leaf.not_after - absl::Minutes(10)) {
    refresh.Invalid("must be at least 10 minutes before status.notAfter");
  }
}

void ValidateIssued(Field status, const Value& spec) {
  const Field chain = status["certificateChain"];
  const std::vector<PemBlock> blocks = ReadPem(chain.text());
  if (blocks.empty())
    return chain.Invalid(
        "issued certificate chain must contain at least one certificate");
  for (const PemBlock& block : blocks) {
    if (block.type != "CERTIFICATE")
      return chain.Invalid(
          "issued certificate chain must consist entirely of CERTIFICATE PEM "
          "blocks");
    if (!block.certificate)
      return chain.Invalid(
          absl::StrCat(&block == blocks.data() ? "leaf" : "intermediate",
                       " certificate does not parse as valid X.509"));
  }
  const Certificate leaf = blocks[0].certificate.value_or(Certificate());
  const std::optional<SigningRequest> request =
      ReadSigningRequest(spec["stubPKCS10Request"].as_string());
  if (request && request->public_key != leaf.public_key)
    return chain.Invalid(
        "leaf certificate was not issued to the requested public key");
  ValidateTimes(status, leaf, spec);
}

void ValidateRequestStatus(Field request) {
  constexpr absl::string_view kVerdicts[] = {"Issued", "Denied", "Failed"};
  const Field status = request["status"];
  const Field conditions = status["conditions"];
  const size_t earlier = request.errors().size();
  bool has_verdict = false;
  for (const Field condition : conditions.items()) {
    const std::string index = absl::StrCat("[", condition.index(), "]");
    const Field type =
        conditions[index]["type"].Holding(condition.value()["type"]);
    if (!IsOneOf(type.text(), kVerdicts)) {
      type.NotSupported(kVerdicts);
      continue;
    }
    if (std::exchange(has_verdict, true))
      type.Invalid(
          R"(There may be at most one condition with type "Issued", "Denied", or "Failed")");
    conditions[index]["status"]
        .Holding(condition.value()["status"])
        .OneOf({"True"});
  }
  ValidateConditions(conditions);
  if (request.errors().size() > earlier || !status.changed()) return;
  if (!conditions.old().empty()) {
    status.InvalidUnshown(
        "immutable after PodCertificateRequest is issued, denied, or failed");
  } else if (!has_verdict) {
    status.InvalidUnshown(
        R"(status is immutable unless transitioning to "Issued", "Denied", or "Failed")");
  } else if (ConditionHolds(request.value(), "Issued")) {
    ValidateIssued(status, request.value()["spec"]);
  } else if (status.size() > 1) {
    status.InvalidUnshown(
        "non-condition status fields must be empty when denying or failing the "
        "PodCertificateRequest");
  }
}

}  // namespace

void AddPodCertificates(RuleBook& book) {
  book.push_back(
      {.kind = "PodCertificateRequest",
       .traits = {.unconditional_update = false,
                  .ignored_subresource_fields = {"metadata", "spec"}},
       .selectable = "spec.signerName spec.podName spec.nodeName",
       .prepare = KeepOldMetadataOnSubresource,
       .validate = ValidateRequest,
       .validate_subresource = ValidateRequestStatus});
}

}  // namespace reckon
