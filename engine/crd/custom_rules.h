// The rules of a custom resource in one version.

#ifndef RECKON_ENGINE_CRD_CUSTOM_RULES_H_
#define RECKON_ENGINE_CRD_CUSTOM_RULES_H_

#include <memory>
#include <string>
#include <vector>

#include "engine/kind.h"
#include "model/crd/custom_schema.h"
#include "model/value.h"

namespace reckon {

// An entry of spec.versions, served or not, with its schema compiled.
struct CustomVersion {
  std::string api_version;
  Value spec;
  std::shared_ptr<const CustomSchema> schema;
};

// The rules of `versions[index]`. They keep every schema alive.
std::shared_ptr<const KindRules> CustomRules(
    const Value& definition, std::vector<CustomVersion> versions, size_t index);

}  // namespace reckon

#endif  // RECKON_ENGINE_CRD_CUSTOM_RULES_H_
