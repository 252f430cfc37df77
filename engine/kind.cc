#include "engine/kind.h"

#include <algorithm>

#include "model/builtin/round_trip.h"
#include "model/object.h"

namespace reckon {

absl::StatusOr<Value> KindRules::Decode(
    const Kind& kind, const Value& object, const Value& canonical,
    std::vector<std::string>* unknown_fields) const {
  RECKON_ASSIGN_OR_RETURN(
      const Value typed,
      RoundTrip(object, *kind.schema, canonical, unknown_fields));
  return Default(typed, canonical);
}

ApiStatus KindRules::Prepare(Mutation& mutation) const {
  SeparateStatus(mutation);
  return {};
}

ApiStatusOr<Value> KindRules::FromStored(const Kind& kind, const Value& stored,
                                         Context& context) const {
  return stored;
}

ApiStatusOr<Value> KindRules::ToStored(const Kind& kind, const Value& object,
                                       Context& context) const {
  return object;
}

void SeparateStatus(Mutation& mutation) {
  if (mutation.kind.FindSubresource("status") == nullptr) return;
  const absl::string_view kept =
      mutation.subresource == "status" ? "spec" : "status";
  const Value& source =
      mutation.is_create() ? mutation.kind.blank : mutation.old;
  mutation.object = mutation.object.WithPathOrWithout({kept}, source[kept]);
}

Kind::Kind(Resource resource, std::shared_ptr<const KindRules> rules)
    : Resource(std::move(resource)),
      api_version(GroupVersion{group, version}.ToString()),
      storage(group == "events.k8s.io" ? plural : AsResource("").Qualified()),
      rules(std::move(rules)),
      blank(Value::Object({{"apiVersion", api_version}, {"kind", kind}})) {
  // Only built-in schemas have names, and only their kinds have zero values.
  if (schema != nullptr && !schema->name.empty()) {
    blank = RoundTrip(blank, *schema, nullptr, nullptr).value();
  }
}

bool Kind::Allows(Verb verb) const {
  return std::find(verbs.begin(), verbs.end(), VerbName(verb)) != verbs.end();
}

const Subresource* Kind::FindSubresource(absl::string_view name) const {
  for (const Subresource& subresource : subresources) {
    if (subresource.name == name) return &subresource;
  }
  return nullptr;
}

ObjectKey Kind::KeyOf(absl::string_view ns, absl::string_view name) const {
  return {storage, std::string(namespaced ? ns : ""), std::string(name)};
}

}  // namespace reckon
