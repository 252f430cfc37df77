// An input is a request's body in Protobuf.

#include <string>
#include <vector>

#include "model/builtin/protobuf_body.h"
#include "model/builtin/round_trip.h"
#include "model/builtin/table.h"
#include "tests/fuzz/target.h"

namespace reckon::fuzz {

bool Try(absl::string_view input) {
  const absl::StatusOr<Value> object = DecodeProtobufBody(input);
  if (!object.ok()) return false;
  const Schema* schema = FindBuiltinSchema((*object)["apiVersion"].as_string(),
                                           (*object)["kind"].as_string());
  RECKON_CHECK(schema != nullptr);
  // The log holds it as JSON, so JSON must be able to say it.
  const Value resent = ParseJson(ToJson(*object)).value();
  CheckEqual("it reads back from JSON", resent, *object);
  std::vector<std::string> unknown;
  RECKON_CHECK(RoundTrip(resent, *schema, nullptr, &unknown).ok());
  RECKON_CHECK(unknown.empty());
  return true;
}

}  // namespace reckon::fuzz
