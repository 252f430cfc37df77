// What CEL makes of a definition's schema.

#ifndef RECKON_MODEL_CEL_SCHEMA_SHAPE_H_
#define RECKON_MODEL_CEL_SCHEMA_SHAPE_H_

#include <cstdint>
#include <memory>
#include <string>

#include "model/cel/shape.h"
#include "model/crd/custom_schema.h"

namespace reckon::cel {

// Nothing is larger than the request that brings it.
inline constexpr uint64_t kMaxRequestBytes = 3 * 1024 * 1024;

// A resource, at the root or embedded, also shows its apiVersion, kind,
// metadata.name and metadata.generateName. The result keeps no reference to the
// schema. `name` is what messages call its type.
std::unique_ptr<const Shape> ShapeOf(const CustomSchema& schema,
                                     std::string name = "selfType");

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_SCHEMA_SHAPE_H_
