#include "model/builtin/protobuf_body.h"

#include <string>

#include "gtest/gtest.h"
#include "model/json.h"

namespace reckon {
namespace {

std::string Varint(uint64_t number) {
  std::string bytes;
  for (; number >= 128; number >>= 7) bytes += static_cast<char>(number | 128);
  return bytes + static_cast<char>(number);
}
std::string Int(int field, int64_t number) {
  return Varint(field << 3) + Varint(number);
}
std::string Len(int field, const std::string& bytes) {
  return Varint(field << 3 | 2) + Varint(bytes.size()) + bytes;
}
std::string Body(const char* api_version, const char* kind,
                 const std::string& object) {
  return std::string("k8s\0", 4) + Len(1, Len(1, api_version) + Len(2, kind)) +
         Len(2, object);
}
std::string Definition(const std::string& schema) {
  return Body("apiextensions.k8s.io/v1", "CustomResourceDefinition",
              Len(2, Len(7, Len(4, Len(1, schema)))));
}

std::string PodBody() {
  const std::string metadata = Len(1, "a") + Len(2, "") + Int(7, 0) +
                               Len(8, "") + Len(9, Int(1, 86400)) +
                               Len(11, Len(1, "k") + Len(2, "v"));
  const std::string probe = Len(1, Len(3, Len(1, Int(1, 1) + Len(3, "web"))));
  const std::string limits = Len(1, Len(1, "cpu") + Len(2, Len(1, "500m")));
  const std::string container = Len(1, "c") + Len(8, limits) + Len(10, probe);
  const std::string security = Int(4, 1) + Len(4, Varint(2) + Varint(300));
  return Body("v1", "Pod",
              Len(1, metadata) + Len(2, Len(2, container) + Len(14, security) +
                                            Int(25, -5) + Int(999, 1)));
}

TEST(ProtobufBodyTest, ReadsInlinedStructsMapsAndSelfEncodedTypes) {
  EXPECT_EQ(DecodeProtobufBody(PodBody()).value(), Json(R"({
    "apiVersion": "v1", "kind": "Pod", "status": {},
    "metadata": {"name": "a", "labels": {"k": "v"},
                 "deletionTimestamp": "1970-01-02T00:00:00Z"},
    "spec": {"priority": -5,
             "securityContext": {"supplementalGroups": [1, 2, 300]},
             "containers": [{"name": "c",
                             "resources": {"limits": {"cpu": "500m"}},
                             "livenessProbe": {"tcpSocket": {"port": "web"}}}]}
  })"));
}

TEST(ProtobufBodyTest, ReadsDeleteOptionsOfAnyGroupAndKeepsAPointersZero) {
  EXPECT_EQ(
      DecodeProtobufBody(Body("apps/v1", "DeleteOptions", Int(1, 0))).value(),
      Json(R"({"apiVersion": "apps/v1", "kind": "DeleteOptions",
               "gracePeriodSeconds": 0})"));
}

TEST(ProtobufBodyTest, ReadsTheUnionsOfADefinition) {
  const Value definition =
      DecodeProtobufBody(Definition(Len(8, Len(1, "[1]")) +
                                    Len(24, Len(1, Len(5, "string"))) +
                                    Len(30, Int(1, 0))))
          .value();
  EXPECT_EQ(definition["spec"]["versions"].item(0)["schema"]["openAPIV3Schema"],
            Json(R"({"default": [1], "items": {"type": "string"},
                     "additionalProperties": false})"));
}

TEST(ProtobufBodyTest, MendsTextThatIsNotUtf8) {
  const std::string metadata =
      Len(1, "a\xff") + Len(12, Len(1, "\xc3") + Len(2, "é\x80"));
  EXPECT_EQ(
      DecodeProtobufBody(Body("v1", "ConfigMap", Len(1, metadata)))
          .value()["metadata"],
      Json(R"({"name": "a\ufffd", "annotations": {"\ufffd": "é\ufffd"}})"));
}

TEST(ProtobufBodyTest, CountsEmbeddedJsonTowardsTheNestingLimit) {
  const auto nested = [](int messages, int lists) {
    std::string schema =
        Len(8, Len(1, std::string(lists, '[') + std::string(lists, ']')));
    while (messages-- > 0) schema = Len(28, schema);
    return DecodeProtobufBody(Definition(schema));
  };
  EXPECT_TRUE(nested(100, 1).ok());
  EXPECT_TRUE(nested(0, 200).ok());
  EXPECT_FALSE(nested(100, 200).ok());
}

TEST(ProtobufBodyTest, RefusesWhatIsDamaged) {
  const std::string pod = PodBody();
  const size_t envelope_size = Body("v1", "Pod", "").size();
  for (size_t size = envelope_size; size < pod.size(); ++size) {
    EXPECT_FALSE(DecodeProtobufBody(pod.substr(0, size)).ok()) << size;
  }
  std::string deep;
  for (int i = 0; i < 1000; ++i) deep = Len(28, deep);
  for (const std::string& body :
       {std::string("{}"), Body("a/v1", "Widget", ""),
        Body("v1", "Pod", Int(1, 1)), Definition(deep)}) {
    EXPECT_FALSE(DecodeProtobufBody(body).ok());
  }
}

}  // namespace
}  // namespace reckon
