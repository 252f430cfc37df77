#include "sim/client/outside.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "model/json.h"
#include "sim/client/helpers.h"

namespace reckon::sim {
namespace {

Value WithId(absl::string_view id) {
  return kOutsideResource.New({.name = std::string(id)});
}

Outside::Resource ResourceOf(const Value& object) {
  return {std::string(NameOf(object)), object["attributes"]};
}

}  // namespace

Value OutsideDefinition() {
  return Json(R"({
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "outsideresources.outside.reckon.dev"},
    "spec": {
      "group": "outside.reckon.dev",
      "scope": "Cluster",
      "names": {"kind": "OutsideResource", "plural": "outsideresources"},
      "versions": [{
        "name": "v1", "served": true, "storage": true,
        "schema": {"openAPIV3Schema": {
          "type": "object", "x-kubernetes-preserve-unknown-fields": true}}
      }]
    }
  })");
}

ApiStatusOr<std::string> Outside::Create(absl::string_view type,
                                         const Value& attributes) const {
  Value object = WithMetadata(WithLabel(WithId(""), "type", type),
                              "generateName", absl::StrCat(type, "-"))
                     .With("attributes", attributes);
  RECKON_RETURN_IF_ERROR(client_.Create(object));
  return std::string(NameOf(object));
}

ApiStatusOr<Outside::Resource> Outside::Get(absl::string_view id) const {
  RECKON_ASSIGN_OR_RETURN(
      const Value object,
      client_.Get(kOutsideResource, {.name = std::string(id)}));
  return ResourceOf(object);
}

ApiStatusOr<std::vector<Outside::Resource>> Outside::Find(
    absl::string_view type, const Value& attributes) const {
  RECKON_ASSIGN_OR_RETURN(
      const std::vector<Value> objects,
      client_.List(kOutsideResource, {.labels = absl::StrCat("type=", type)}));
  std::vector<Resource> found;
  const absl::Span<const Member> wanted = attributes.members();
  for (const Value& object : objects) {
    if (std::all_of(wanted.begin(), wanted.end(), [&](const Member& member) {
          return object["attributes"][member.key()] == member.value;
        })) {
      found.push_back(ResourceOf(object));
    }
  }
  return found;
}

ApiStatus Outside::Update(absl::string_view id, const Value& attributes) const {
  Value object = WithId(id);
  return client_.Patch(
      object, Patch::Merge(Value::Object({{"attributes", attributes}})));
}

ApiStatus Outside::Delete(absl::string_view id) const {
  return client_.Delete(WithId(id));
}

}  // namespace reckon::sim
