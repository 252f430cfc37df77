// A cluster's OpenAPI documents. Each call builds its document anew, which
// takes milliseconds: keep the result for as long as the catalog is the same.

#ifndef RECKON_ENGINE_VIEWS_OPENAPI_H_
#define RECKON_ENGINE_VIEWS_OPENAPI_H_

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "engine/catalog.h"
#include "model/value.h"

namespace reckon {

// The JSON answer at /openapi/v2, /openapi/v3, /openapi/v3/api/v1 or
// /openapi/v3/apis/GROUP/VERSION; nothing for any other path.
std::optional<Value> OpenApi(const Catalog& catalog, absl::string_view path);

// /openapi/v2 in the Protobuf form that kubectl and Helm ask for.
std::string OpenApiV2Protobuf(const Catalog& catalog);

// Its Content-Type. Clients spell it with "@v1.0" in their Accept header.
inline constexpr char kOpenApiV2ProtobufType[] =
    "application/com.github.proto-openapi.spec.v2.v1.0+protobuf";

}  // namespace reckon

#endif  // RECKON_ENGINE_VIEWS_OPENAPI_H_
