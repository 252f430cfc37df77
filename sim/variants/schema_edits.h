// Edits of a custom object, one field at a time, from its definition's schema.

#ifndef RECKON_SIM_VARIANTS_SCHEMA_EDITS_H_
#define RECKON_SIM_VARIANTS_SCHEMA_EDITS_H_

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "engine/catalog.h"
#include "engine/state.h"
#include "model/value.h"

namespace reckon::sim {

struct SchemaEdit {
  // A place in SchemaEdits::fields, as in Variant.
  std::optional<size_t> field;
  // The merge patches that make it and undo it.
  Value patch;
  Value revert;
  // Whether it gives another sensible value to a field that the object has.
  bool is_plain = false;
};

struct SchemaEdits {
  // "spec.ports[].name".
  std::vector<std::string> fields;
  // Each passes the definition's schema and its CEL rules. Those near what the
  // object has come first, and sensible values before awkward ones.
  std::vector<SchemaEdit> edits;
};

// `object` is in the kind's version. Where the schema says nothing of a part,
// the object's own values stand in for it.
SchemaEdits EditsOf(const Kind& kind, const Value& object,
                    const Catalog& catalog);

}  // namespace reckon::sim

#endif  // RECKON_SIM_VARIANTS_SCHEMA_EDITS_H_
