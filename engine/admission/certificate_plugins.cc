// The plugins that guard CertificateSigningRequests.

#include "absl/strings/str_cat.h"
#include "engine/admission/plugins.h"
#include "engine/auth/auth.h"
#include "engine/kinds/pem.h"

namespace reckon {
namespace {

ApiStatus DemandOfSigner(const Admission& admission, const std::string& verb) {
  const Context& context = admission.context;
  const std::optional<User>& user = context.request.caller.user;
  if (!context.settings.authorize || !user.has_value()) return {};
  const std::string signer = admission.old["spec"]["signerName"].copy_string();
  for (const std::string& name :
       {signer, signer.substr(0, signer.find('/')) + "/*"}) {
    const Access access = {.verb = verb,
                           .group = admission.kind.group,
                           .resource = "signers",
                           .name = name};
    if (AuthorizeAccess(*user, access, Policy(context)).ok()) return {};
  }
  return Refuse(admission,
                absl::StrCat("user not permitted to ", verb,
                             " requests with signerName ", Quoted(signer)));
}

}  // namespace

ApiStatus CheckApprover(const Admission& admission) {
  return DemandOfSigner(admission, "approve");
}

ApiStatus CheckSigner(const Admission& admission) {
  if (admission.object["status"] == admission.old["status"]) return {};
  return DemandOfSigner(admission, "sign");
}

ApiStatus CheckSubject(const Admission& admission) {
  constexpr char kSigner[] = "kubernetes.io/kube-apiserver-client";
  const Value& spec = admission.object["spec"];
  if (spec["signerName"].as_string() != kSigner ||
      !RequestedGroups(spec["request"].as_string())
           .Contains("system:masters")) {
    return {};
  }
  return Refuse(
      admission,
      absl::StrCat("use of ", kSigner,
                   " signer with system:masters group is not allowed"));
}

}  // namespace reckon
