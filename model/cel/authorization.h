// What an expression asks of `authorizer`, and what it is told.

#ifndef RECKON_MODEL_CEL_AUTHORIZATION_H_
#define RECKON_MODEL_CEL_AUTHORIZATION_H_

#include <functional>
#include <string>

namespace reckon::cel {

struct AccessQuestion {
  // Of a service account to ask about, in place of the request's user.
  std::string account_namespace;
  std::string account_name;

  std::string verb;
  std::string path;  // Empty for a resource.
  std::string group;
  std::string resource;
  std::string subresource;
  std::string ns;
  std::string name;
};

struct AccessAnswer {
  bool allowed = false;
  std::string reason;
};

using Authorizer = std::function<AccessAnswer(const AccessQuestion&)>;

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_AUTHORIZATION_H_
