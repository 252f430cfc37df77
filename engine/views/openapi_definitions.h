// The named schemas of one OpenAPI document.

#ifndef RECKON_ENGINE_VIEWS_OPENAPI_DEFINITIONS_H_
#define RECKON_ENGINE_VIEWS_OPENAPI_DEFINITIONS_H_

#include <map>
#include <string>

#include "absl/strings/string_view.h"
#include "engine/kind.h"
#include "model/schema.h"
#include "model/value.h"

namespace reckon {

enum class OpenApiDialect { kV2, kV3 };

// Each Refer adds a schema, with all that it needs, and returns a $ref to it.
class OpenApiDefinitions {
 public:
  OpenApiDefinitions(OpenApiDialect dialect, Release release)
      : v3_(dialect == OpenApiDialect::kV3), release_(release) {}

  Value ReferToKind(const Kind& kind);
  Value ReferToList(const Kind& kind);
  // Null for a kind that is never a body, such as PodExecOptions.
  Value ReferToBuiltinKind(absl::string_view api_version,
                           absl::string_view kind);
  // To a type of meta/v1, such as "Status".
  Value ReferToMeta(absl::string_view type);

  // By name.
  Value ToValue() const;

 private:
  Value Reference(absl::string_view name) const;
  Value ReferToType(absl::string_view name);
  Value BuiltinType(const Schema& schema);
  Value BuiltinField(const Schema::Field& field);
  Value BuiltinNode(const Schema& schema);
  Value CustomNode(Value node, bool is_resource);
  Value WithResourceFields(const Value& node, absl::string_view metadata_type);

  bool v3_;
  Release release_;
  std::map<std::string, Value> definitions_;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_VIEWS_OPENAPI_DEFINITIONS_H_
