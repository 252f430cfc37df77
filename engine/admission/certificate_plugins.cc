// The plugins that guard the names of signers.

#include "absl/strings/str_cat.h"
#include "engine/admission/plugins.h"
#include "engine/auth/auth.h"
#include "engine/kinds/pem.h"
#include "model/object.h"

namespace reckon {
namespace {

bool MayActAsSigner(const Context& context, const std::string& verb,
                    const std::string& signer) {
  const std::optional<User>& user = context.request.caller.user;
  if (!context.settings.authorize || !user.has_value()) return true;
  for (const std::string& name :
       {signer, signer.substr(0, signer.find('/')) + "/*"}) {
    const Access access = {.verb = verb,
                           .group = "certificates.k8s.io",
                           .resource = "signers",
                           .name = name};
    if (AuthorizeAccess(*user, access, Policy(context)).ok()) return true;
  }
  return false;
}

ApiStatus DemandOfSigner(const Admission& admission, const std::string& verb) {
  const std::string signer = admission.old["spec"]["signerName"].copy_string();
  if (MayActAsSigner(admission.context, verb, signer)) return {};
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

// Kubernetes checks this while it validates, so it is refused as invalid.
ApiStatus CheckPodCertificateSigner(const Admission& admission) {
  const Context& context = admission.context;
  const std::string signer = admission.old["spec"]["signerName"].copy_string();
  if (admission.object["status"] == admission.old["status"] ||
      MayActAsSigner(context, "sign", signer))
    return {};
  return ApiStatus::Invalid(
      admission.kind.AsKind(admission.name),
      {FieldError::Forbidden(
          "spec.signerName",
          absl::StrCat(
              "User ",
              Quoted(context.request.caller.user.value_or(User()).name),
              " is not permitted to \"sign\" for signer ", Quoted(signer)))});
}

ApiStatus CheckAttester(const Admission& admission) {
  const Value& bundle = admission.object;
  const std::string signer = bundle["spec"]["signerName"].copy_string();
  const bool only_collected =
      bundle["spec"] == admission.old["spec"] &&
      LabelsOf(bundle) == LabelsOf(admission.old) &&
      AnnotationsOf(bundle) == AnnotationsOf(admission.old);
  if (signer.empty() || only_collected ||
      MayActAsSigner(admission.context, "attest", signer))
    return {};
  return Refuse(admission, "user not permitted to attest for signerName " +
                               Quoted(signer));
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
