#include "engine/decide/decide.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/admission/admission.h"
#include "engine/auth/auth.h"
#include "engine/catalog.h"
#include "engine/decide/decode.h"
#include "engine/decide/delete.h"
#include "engine/decide/options.h"
#include "engine/decide/write.h"
#include "engine/kinds/actions.h"
#include "engine/kinds/pod_log.h"
#include "model/base/complaint_limits.h"
#include "model/object.h"

namespace reckon {
namespace {

ApiStatus WrongMethod() {
  return {405, "MethodNotAllowed",
          "the server does not allow this method on the requested resource",
          Value::Object()};
}

bool NeedsName(Verb verb) {
  return verb == Verb::kGet || verb == Verb::kUpdate || verb == Verb::kPatch ||
         verb == Verb::kDelete;
}

ApiStatus CheckSubresource(const Kind& kind, const Request& request) {
  const std::string& name = request.subresource;
  const Subresource* subresource = kind.FindSubresource(name);
  if (subresource == nullptr) {
    return kind.is_custom() ? ApiStatus::NotFound(kind.AsResource(request.name))
                            : ApiStatus::NoSuchResource();
  }
  if (name == "attach" || name == "exec" || name == "portforward" ||
      name == "proxy") {
    return ApiStatus::BadRequest(
        absl::StrCat(kind.plural, "/", name,
                     " is not implemented: reckon runs no containers"));
  }
  const std::vector<std::string>& verbs = subresource->verbs;
  if (std::find(verbs.begin(), verbs.end(), VerbName(request.verb)) !=
      verbs.end())
    return {};
  return kind.is_custom()
             ? ApiStatus::MethodNotAllowed({kind.group, kind.plural},
                                           VerbName(request.verb))
             : WrongMethod();
}

// Whether the request's path exists, and takes its verb.
ApiStatus CheckRoute(const Kind& kind, const Request& request) {
  const bool spans_namespaces = kind.namespaced && request.ns.empty();
  if ((!kind.namespaced && !request.ns.empty()) ||
      (spans_namespaces && !request.name.empty()))
    return ApiStatus::NoSuchResource();
  if (const Complaints complaints = CheckPathSegment(request.name);
      !complaints.empty()) {
    return ApiStatus::BadRequest(
        absl::StrCat("Name parameter invalid: ", Quoted(request.name), ": ",
                     absl::StrJoin(complaints, ";")));
  }
  if (!request.subresource.empty()) return CheckSubresource(kind, request);
  const bool reads_many =
      request.verb == Verb::kList || request.verb == Verb::kWatch;
  if (kind.is_custom() && spans_namespaces && !reads_many)
    return ApiStatus::NoSuchResource();
  // A terminating definition lists fewer verbs than it answers.
  if ((!kind.is_custom() && !kind.Allows(request.verb)) ||
      (spans_namespaces && !reads_many) ||
      (!reads_many && NeedsName(request.verb) == request.name.empty())) {
    return WrongMethod();
  }
  return {};
}

ApiStatusOr<Response> WithCode(int code, ApiStatusOr<Value> body) {
  if (!body.ok()) return body.status();
  return Response{.code = code, .body = *std::move(body)};
}

// A POST that stores no object of its own: a review, a binding, an eviction or
// a token request.
ApiStatusOr<Response> Act(Transaction& transaction, const Kind& kind) {
  Context& context = transaction.context();
  const Request& request = context.request;
  const Kind& body_kind = BodyKind(kind, request.subresource);
  RECKON_ASSIGN_OR_RETURN(Value body, DecodeBody(transaction, body_kind));
  RECKON_ASSIGN_OR_RETURN(body, WithRequestNamespace(body, kind, request));
  const std::string name =
      request.name.empty() ? std::string(NameOf(body)) : request.name;
  Admission admission{.operation = Admission::Operation::kCreate,
                      .kind = kind,
                      .subresource = request.subresource,
                      .ns = request.ns,
                      .name = name,
                      .object = body,
                      .dry_run = transaction.dry_run(),
                      .context = context};
  RECKON_RETURN_IF_ERROR(AdmitMutating(admission));
  RECKON_RETURN_IF_ERROR(AdmitValidating(admission));

  const Kind& pods = *context.catalog.FindStorage("pods");
  if (body_kind.kind == "Binding")
    return Bind(transaction, pods, admission.object);
  if (body_kind.kind == "Eviction")
    return Evict(transaction, pods, admission.object);
  return WithCode(201, body_kind.kind == "TokenRequest"
                           ? AnswerTokenRequest(admission.object, context)
                           : AnswerReview(kind, admission.object, context));
}

ApiStatusOr<Response> CheckWatch(const Kind& kind, const Context& context) {
  RECKON_RETURN_IF_ERROR(Filter::Parse(kind, context.request).status());
  RECKON_RETURN_IF_ERROR(ValidateListOptions(context.request));
  RECKON_ASSIGN_OR_RETURN(const uint64_t version,
                          RequestedVersion(context.request));
  if (context.request.options.send_initial_events.value_or(false)) {
    RECKON_RETURN_IF_ERROR(
        CheckVersionReached(version, context.state.resource_version()));
  }
  return Response();
}

ApiStatusOr<Response> Dispatch(Transaction& transaction, Past past) {
  Context& context = transaction.context();
  const Request& request = context.request;
  RECKON_RETURN_IF_ERROR(Authorize(request, context));
  const Kind* found = context.catalog.FindResource(
      request.group, request.version, request.resource);
  if (found == nullptr) return ApiStatus::NoSuchResource();
  const Kind& kind = *found;
  RECKON_RETURN_IF_ERROR(CheckRoute(kind, request));
  if (!kind.deprecation_warning.empty())
    context.warnings.push_back(kind.deprecation_warning);

  switch (request.verb) {
    case Verb::kGet:
      if (request.subresource == "log") return ReadPodLog(context);
      return WithCode(200, Get(kind, context));
    case Verb::kList:
      return WithCode(200, List(kind, context, past));
    case Verb::kWatch:
      return CheckWatch(kind, context);
    case Verb::kDelete:
      return Delete(transaction, kind);
    case Verb::kDeleteCollection:
      return DeleteCollection(transaction, kind, past);
    case Verb::kCreate:
    case Verb::kUpdate:
    case Verb::kPatch:
      break;
  }
  RECKON_RETURN_IF_ERROR(ValidateWriteOptions(request));
  if (request.verb == Verb::kUpdate) return Update(transaction, kind);
  if (request.verb == Verb::kPatch) return Patch(transaction, kind);
  const bool stores = request.subresource.empty() && kind.Allows(Verb::kGet);
  return stores ? Create(transaction, kind) : Act(transaction, kind);
}

}  // namespace

Response Decide(Transaction& transaction, Past past) {
  ApiStatusOr<Response> result = Dispatch(transaction, past);
  Response response =
      result.ok() ? *std::move(result) : Response::Refusal(result.status());
  for (std::string& warning : transaction.context().warnings) {
    if (response.warnings.size() >= kMaxComplaints) break;
    if (std::find(response.warnings.begin(), response.warnings.end(),
                  warning) == response.warnings.end()) {
      response.warnings.push_back(std::move(warning));
    }
  }
  return response;
}

}  // namespace reckon
