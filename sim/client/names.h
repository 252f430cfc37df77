// How a controller names kinds and objects.

#ifndef RECKON_SIM_CLIENT_NAMES_H_
#define RECKON_SIM_CLIENT_NAMES_H_

#include <compare>
#include <string>

#include "model/object.h"
#include "model/value.h"

namespace reckon::sim {

struct NamespacedName {
  friend auto operator<=>(const NamespacedName&,
                          const NamespacedName&) = default;

  static NamespacedName Of(const Value& object) {
    return {std::string(NamespaceOf(object)), std::string(NameOf(object))};
  }

  std::string ns;  // Ignored for a kind at cluster scope.
  std::string name;
};

// A kind in one version: {"apps/v1", "Deployment"}.
struct Type {
  friend auto operator<=>(const Type&, const Type&) = default;

  static Type Of(const Value& object) {
    return {object["apiVersion"].copy_string(), object["kind"].copy_string()};
  }

  // An object of this type that has nothing but its name.
  Value New(const NamespacedName& name) const {
    Value metadata = Value::Object();
    if (!name.ns.empty()) metadata = metadata.With("namespace", name.ns);
    if (!name.name.empty()) metadata = metadata.With("name", name.name);
    return Value::Object(
        {{"apiVersion", api_version}, {"kind", kind}, {"metadata", metadata}});
  }

  std::string api_version;
  std::string kind;
};

inline const Type kConfigMap = {"v1", "ConfigMap"};
inline const Type kDeployment = {"apps/v1", "Deployment"};
inline const Type kJob = {"batch/v1", "Job"};
inline const Type kNamespace = {"v1", "Namespace"};
inline const Type kNode = {"v1", "Node"};
inline const Type kPersistentVolumeClaim = {"v1", "PersistentVolumeClaim"};
inline const Type kPod = {"v1", "Pod"};
inline const Type kSecret = {"v1", "Secret"};
inline const Type kService = {"v1", "Service"};
inline const Type kStatefulSet = {"apps/v1", "StatefulSet"};

}  // namespace reckon::sim

#endif  // RECKON_SIM_CLIENT_NAMES_H_
