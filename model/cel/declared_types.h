// The types of the variables that Kubernetes itself gives to expressions.

#ifndef RECKON_MODEL_CEL_DECLARED_TYPES_H_
#define RECKON_MODEL_CEL_DECLARED_TYPES_H_

#include "absl/strings/string_view.h"
#include "model/cel/shape.h"
#include "model/cel/type.h"

namespace reckon::cel {

// These serve the checker alone: at run time the values are plain JSON.
Type RequestType();
Type NamespaceType();
// `can_be_shared` adds allowMultipleAllocations.
Type DeviceType(bool can_be_shared);

// Gives an object's shape a field, in place of any of that name.
void DeclareField(Shape& object, absl::string_view name, Type type);
// The shape must outlive the type.
Type TypeOfObject(const Shape& object);

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_DECLARED_TYPES_H_
