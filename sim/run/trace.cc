#include "sim/run/trace.h"

#include "engine/catalog.h"
#include "model/json.h"

namespace reckon::sim {

Value Exchange::body() const {
  return body_json.empty() ? Value() : ParseJson(body_json).value_or(Value());
}

std::vector<std::string> UnknownFields(const Trace& trace,
                                       const Exchange& exchange) {
  std::vector<std::string> paths = exchange.dropped_fields;
  const Kind* kind = trace.catalog->FindStorage(exchange.key.resource);
  if (kind != nullptr && kind->FindSubresource("status") != nullptr) {
    // These two exist, but each has an endpoint of its own.
    std::erase(paths, "status");
    std::erase(paths, "spec");
  }
  return paths;
}

}  // namespace reckon::sim
