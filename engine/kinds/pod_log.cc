#include "engine/kinds/pod_log.h"

#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "model/object.h"

namespace reckon {
namespace {

FieldErrors ValidateLogOptions(const Value& options) {
  FieldErrors errors;
  const auto at_least = [&](const char* name, int64_t least) {
    if (options[name].as_int(least) >= least) return;
    errors.push_back(
        FieldError::Invalid(name, options[name],
                            least == 0 ? "must be greater than or equal to 0"
                                       : "must be greater than 0"));
  };
  at_least("tailLines", 0);
  at_least("limitBytes", 1);
  if (options.Has("sinceSeconds") && options.Has("sinceTime")) {
    errors.push_back(FieldError::Forbidden(
        "[]", "at most one of `sinceTime` or `sinceSeconds` may be specified"));
  } else {
    at_least("sinceSeconds", 1);
  }
  return errors;
}

ApiStatus CheckContainer(const Value& pod, absl::string_view asked) {
  const Value& spec = pod["spec"];
  std::vector<absl::string_view> names;
  for (absl::string_view list :
       {"initContainers", "containers", "ephemeralContainers"}) {
    for (const Value& container : spec[list].items())
      names.push_back(container["name"].as_string());
  }
  if (absl::c_linear_search(names, asked)) return {};
  if (!asked.empty()) {
    return ApiStatus::BadRequest(absl::StrCat(
        "container ", asked, " is not valid for pod ", NameOf(pod)));
  }
  if (spec["containers"].size() == 1) return {};
  return ApiStatus::BadRequest(
      absl::StrCat("a container name must be specified for pod ", NameOf(pod),
                   ", choose one of: [", absl::StrJoin(names, " "), "]"));
}

}  // namespace

ApiStatusOr<Response> ReadPodLog(const Context& context) {
  const Request& request = context.request;
  if (const FieldErrors errors = ValidateLogOptions(request.body);
      !errors.empty())
    return ApiStatus::Invalid({"", "PodLogOptions", request.name}, errors);
  const Value& pod = context.state.Get({"pods", request.ns, request.name});
  if (pod.is_null()) return ApiStatus::NotFound({"", "pods", request.name});
  RECKON_RETURN_IF_ERROR(
      CheckContainer(pod, request.body["container"].as_string()));
  const std::string node = pod["spec"]["nodeName"].copy_string();
  if (node.empty()) return Response{.code = 204, .body = ""};
  // The real server calls a missing Node a missing Pod.
  if (context.state.Get({"nodes", "", node}).is_null())
    return ApiStatus::NotFound({"", "pods", node});
  return Response{.body = ""};
}

}  // namespace reckon
