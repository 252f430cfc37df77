// The name of an object in every API version.

#ifndef RECKON_MODEL_OBJECT_KEY_H_
#define RECKON_MODEL_OBJECT_KEY_H_

#include <compare>
#include <string>

namespace reckon {

struct ObjectKey {
  friend auto operator<=>(const ObjectKey&, const ObjectKey&) = default;

  // "deployments.apps default/web", or "nodes n1".
  std::string ToString() const {
    return resource + (name.empty() && ns.empty() ? "" : " ") +
           (ns.empty() ? name : ns + "/" + name);
  }

  std::string resource;  // Kind::storage: "pods", "deployments.apps".
  std::string ns;        // Empty at cluster scope.
  std::string name;
};

}  // namespace reckon

#endif  // RECKON_MODEL_OBJECT_KEY_H_
