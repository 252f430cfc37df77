// A definition's openAPIV3Schema, compiled.

#ifndef RECKON_MODEL_CRD_CUSTOM_SCHEMA_H_
#define RECKON_MODEL_CRD_CUSTOM_SCHEMA_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/strings/string_view.h"
#include "model/base/go_pattern.h"
#include "model/crd/formats.h"
#include "model/schema.h"
#include "model/value.h"

namespace reckon {

// One node. The Schema base is how merging and ownership see it: there the root
// and embedded resources have apiVersion, kind and the built-in metadata. The
// members here are just what the author declared.
struct CustomSchema : Schema {
  struct Property {
    absl::string_view name;
    const CustomSchema* schema;
  };
  struct Range {
    std::optional<int64_t> min;
    std::optional<int64_t> max;
  };
  struct Bound {
    double limit;
    bool exclusive;
  };

  // Null if there is no such property.
  const CustomSchema* FindProperty(absl::string_view key) const;
  // The schema of an object's member: its property's, else `values`.
  const CustomSchema* ForMember(absl::string_view key) const {
    const CustomSchema* property = FindProperty(key);
    return property != nullptr ? property : values;
  }

  // The root or an embedded resource.
  bool is_resource = false;
  std::vector<Property> properties;        // In order of name.
  std::vector<Property> defaulted;         // Those of them with a default.
  const CustomSchema* values = nullptr;    // additionalProperties, if a schema.
  std::optional<bool> allows_any_member;   // additionalProperties, if a flag.
  const CustomSchema* elements = nullptr;  // items.

  Range length;
  Range item_count;
  Range member_count;
  std::optional<Bound> minimum;
  std::optional<Bound> maximum;
  std::optional<double> multiple_of;
  const CompiledPattern* pattern = nullptr;
  FormatCheck format_check = nullptr;  // Null if the format is not checked.
  Value allowed_values;
  Value required_members;
  std::vector<const CustomSchema*> all_of;
  std::vector<const CustomSchema*> any_of;
  std::vector<const CustomSchema*> one_of;
  const CustomSchema* negated = nullptr;

  // What this node or one below it has, so that a walk can turn back early.
  bool has_defaults = false;
  bool has_embedded_resources = false;
  bool has_unique_lists = false;
  // Whether a value may hold members that no schema describes, outside any
  // list that is compared whole.
  bool has_undeclared_members = false;
  // At the root: those of all its patterns, as PatternSet counts them.
  size_t pattern_instructions = 0;
};

// Compiles any document; CheckSchema says whether a definition may have it.
// Recently compiled schemas are shared, since a definition is written several
// times while it is installed, and again in every run of a search. Thread-safe.
std::shared_ptr<const CustomSchema> CompileSchema(const Value& open_api);

// Whether it is apiVersion, kind or metadata.
bool IsResourceField(absl::string_view key);

}  // namespace reckon

#endif  // RECKON_MODEL_CRD_CUSTOM_SCHEMA_H_
