#include "engine/owners.h"

#include "absl/strings/ascii.h"

namespace reckon {

// The real collector's mapper also knows each kind in lower case.
const Kind* OwnerKind(const Value& reference, const Catalog& catalog) {
  const absl::string_view api_version = reference["apiVersion"].as_string();
  const absl::string_view name = reference["kind"].as_string();
  if (const Kind* kind = catalog.FindKind(api_version, name)) return kind;
  for (const std::shared_ptr<const Kind>& kind : catalog.kinds()) {
    if (kind->api_version == api_version &&
        absl::AsciiStrToLower(kind->kind) == name)
      return kind.get();
  }
  return nullptr;
}

std::optional<ObjectKey> OwnerKey(const Value& reference,
                                  const ObjectKey& dependent,
                                  const Catalog& catalog) {
  const Kind* kind = OwnerKind(reference, catalog);
  if (kind == nullptr || (kind->namespaced && dependent.ns.empty()))
    return std::nullopt;
  return kind->KeyOf(dependent.ns, reference["name"].as_string());
}

}  // namespace reckon
