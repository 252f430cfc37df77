// Who a token is, what a user may do, and the requests that ask.

#ifndef RECKON_ENGINE_AUTH_AUTH_H_
#define RECKON_ENGINE_AUTH_AUTH_H_

#include <optional>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "engine/context.h"
#include "engine/kind.h"
#include "engine/request.h"
#include "model/api_status.h"

namespace reckon {

// Something that a user may or may not do: to a resource, or to a path.
struct Access {
  // "pods", or "pods/status".
  std::string FullResource() const {
    return resource + (subresource.empty() ? "" : "/") + subresource;
  }

  std::string verb;
  std::string group;
  std::string resource;
  std::string subresource;
  std::string ns;
  std::string name;
  std::string path;
};

// The roles and bindings of a cluster.
struct Policy {
  Policy(const State& state, const Settings& settings)
      : state(state), release(settings.release), aggregates(settings.collect) {}
  explicit Policy(const Context& context)
      : Policy(context.state, context.settings) {}

  const State& state;
  Release release;
  // Whether aggregated ClusterRoles grant anything. Like collection, that is
  // kube-controller-manager's work.
  bool aggregates;
};

// Refuses with 403 unless RBAC grants the access.
ApiStatus AuthorizeAccess(const User& user, const Access& access,
                          const Policy& policy);
// Refuses with 403 unless RBAC lets the request's user do it.
ApiStatus Authorize(const Request& request, const Policy& policy);
// As that, if the settings ask for authorization.
inline ApiStatus Authorize(const Request& request, const Context& context) {
  return context.settings.authorize ? Authorize(request, Policy(context))
                                    : ApiStatus();
}
// The same for a path that is no resource, such as "/version".
ApiStatus AuthorizePath(const User& user, absl::string_view verb,
                        absl::string_view path, const Policy& policy);
// Refuses a Role or binding that would grant more than its writer holds.
ApiStatus CheckEscalation(const Mutation& mutation);

// The roles and bindings that a new cluster starts with.
std::vector<Value> InitialPolicy(Release release);

// The service account of a token that is still good.
std::optional<User> AuthenticateToken(absl::string_view token,
                                      const State& state,
                                      const Settings& settings, absl::Time now);

// Answers a decoded review of authentication.k8s.io or authorization.k8s.io, or
// a TokenRequest for the ServiceAccount that the request names.
ApiStatusOr<Value> AnswerReview(const Kind& kind, const Value& review,
                                Context& context);
ApiStatusOr<Value> AnswerTokenRequest(const Value& token_request,
                                      Context& context);

}  // namespace reckon

#endif  // RECKON_ENGINE_AUTH_AUTH_H_
