// ClusterTrustBundles.

#include <map>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/pem.h"
#include "engine/kinds/rules.h"

namespace reckon {
namespace {

// A signer's bundles start with its name.
void ValidateBundleName(Field name, absl::string_view signer) {
  absl::string_view rest = name.text();
  const std::string prefix = absl::StrReplaceAll(signer, {{"/", ":"}}) + ":";
  if (rest.empty()) return;
  if (signer.empty() && absl::StrContains(rest, ':'))
    return name.Invalid(
        R"(ClusterTrustBundle without signer name must not have ":" in its name)");
  if (!signer.empty() && !absl::ConsumePrefix(&rest, prefix))
    return name.Invalid(absl::StrCat("ClusterTrustBundle for signerName ",
                                     signer, " must be named with prefix ",
                                     prefix));
  for (const std::string& complaint : CheckDnsSubdomain(rest))
    name.Invalid(complaint);
}

// Empty for the certificate of an authority.
std::string FaultOf(const PemBlock& block) {
  if (block.type != "CERTIFICATE") return "has bad block type: " + block.type;
  if (block.has_headers) return "has PEM block headers";
  if (!block.certificate) return "does not parse as X.509";
  return block.certificate->is_authority ? "" : "does not have the CA bit set";
}

void ValidateAnchors(Field text) {
  constexpr size_t kMaxBytes = 1 << 20;
  if (text.size() > kMaxBytes) return text.MaxBytes(kMaxBytes);
  const auto refuse = [&](absl::string_view why) {
    text.Invalid("<value omitted>", why);
  };
  const size_t earlier = text.errors().size();
  const std::vector<PemBlock> blocks = ReadPem(text.text());
  std::map<absl::string_view, std::vector<size_t>> places;
  for (size_t i = 0; i < blocks.size(); ++i) {
    places[blocks[i].bytes].push_back(i);
    if (const std::string fault = FaultOf(blocks[i]); !fault.empty())
      refuse(absl::StrCat("entry ", i, " ", fault));
  }
  if (text.errors().size() > earlier) return;
  if (blocks.empty()) refuse("at least one trust anchor must be provided");
  for (const auto& [bytes, indexes] : places) {
    if (indexes.size() > 1)
      refuse(absl::StrCat("duplicate trust anchor (indices [",
                          absl::StrJoin(indexes, " "), "])"));
  }
}

void ValidateBundle(Field bundle) {
  const Field signer = bundle["spec"]["signerName"];
  ValidateBundleName(bundle["metadata"]["name"], signer.text());
  if (signer) ValidateSigner(signer);
  if (const Field text = bundle["spec"]["trustBundle"];
      !text.updating() || text.changed())
    ValidateAnchors(text);
  signer.Immutable();
}

}  // namespace

void AddTrustBundles(RuleBook& book) {
  book.push_back({.kind = "ClusterTrustBundle",
                  .traits = {.name_check = CheckPathSegment,
                             .unconditional_update = false},
                  .selectable = "spec.signerName",
                  .validate = ValidateBundle});
}

}  // namespace reckon
