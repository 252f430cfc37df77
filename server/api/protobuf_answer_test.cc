#include "server/api/protobuf_answer.h"

#include <gtest/gtest.h>

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/testing/test_cluster.h"
#include "model/builtin/protobuf_body.h"
#include "model/builtin/round_trip.h"
#include "model/json.h"

namespace reckon {
namespace {

// Every field has a value, down to that depth.
Value Filled(const Schema& schema, int depth) {
  using Type = Schema::Type;
  if (schema.format == "date-time") return "1969-12-31T23:58:57Z";
  if (schema.format == "micro-time") return "2025-01-02T03:04:05.000006Z";
  if (schema.format == "quantity") return "1500m";
  if (schema.format == "byte") return "AP8K";
  if (schema.format == "raw") return Json(R"({"f:a": {}})");
  switch (schema.type) {
    case Type::kBoolean:
      return true;
    case Type::kInteger:
      return -300;
    case Type::kNumber:
      return 1.5;
    case Type::kString:
      return std::string(depth % 2 == 0 ? 200 : 1, 'x');
    case Type::kIntOrString:
      return depth % 2 == 0 ? Value(-1) : Value("http");
    case Type::kArray:
      return Value::Array({Filled(*schema.items, depth)});
    default:
      break;
  }
  if (schema.additional != nullptr)
    return Value().With("key", Filled(*schema.additional, depth));
  std::vector<Member> members;
  for (const Schema::Field& field : schema.fields) {
    if (depth > 0 && !field.proto_path.empty() && field.proto_path[0] != 0)
      members.push_back({field.name, Filled(*field.schema, depth - 1)});
  }
  return Value::Object(std::move(members));
}

TEST(ProtobufAnswer, EachBuiltInKindReadsBack) {
  const TestCluster cluster;
  const HttpRequest http = {
      .headers = {{"Accept", absl::StrCat(kProtobufType, ", */*")}}};
  int encoded = 0;
  for (const auto& kind : cluster.engine->catalog()->kinds()) {
    const Call call = {.kind = kind.get()};
    if (!PrefersProtobuf(http, call)) continue;
    const Value object =
        RoundTrip(
            Filled(*kind->schema, 8)
                .With("kind", kind->kind)
                .With("apiVersion",
                      absl::StrCat(kind->group, kind->group.empty() ? "" : "/",
                                   kind->version)),
            *kind->schema, nullptr, nullptr)
            .value();
    const HttpResponse answer =
        EncodeProtobufAnswer(call, {.body = object}).value();
    EXPECT_EQ(DecodeProtobufBody(answer.body).value(), object) << kind->kind;
    EXPECT_FALSE(PrefersProtobuf({.headers = {{"Accept", kJsonType}}}, call));
    ++encoded;
  }
  EXPECT_GT(encoded, 50);
}

}  // namespace
}  // namespace reckon
