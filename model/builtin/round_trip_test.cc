#include "model/builtin/round_trip.h"

#include <set>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "model/builtin/table.h"
#include "model/json.h"
#include "model/random.h"

namespace reckon {
namespace {

const Schema& TypeNamed(const std::string& name) {
  return *FindBuiltinType("io.k8s." + name);
}

void ExpectWellFormed(const Schema* schema, std::set<const Schema*>& seen) {
  if (schema == nullptr || !seen.insert(schema).second) return;
  EXPECT_TRUE(schema->type != Schema::Type::kAny || !schema->format.empty())
      << schema->name << " is named but never declared";
  for (const Schema::Field& field : schema->fields) {
    EXPECT_EQ(schema->FindField(field.name), &field) << schema->name;
    ExpectWellFormed(field.schema, seen);
  }
  ExpectWellFormed(schema->items, seen);
  ExpectWellFormed(schema->additional, seen);
}

TEST(TableTest, EveryKindHasAWholeSchemaAndAStableBlank) {
  std::set<const Schema*> seen;
  for (const Resource& resource : BuiltinResources()) {
    ASSERT_NE(resource.schema, nullptr) << resource.kind;
    ExpectWellFormed(resource.schema, seen);
    const Value blank =
        RoundTrip(Value::Object(), *resource.schema, nullptr, nullptr).value();
    EXPECT_EQ(blank["metadata"], Value::Object()) << resource.kind;
    EXPECT_EQ(RoundTrip(blank, *resource.schema, nullptr, nullptr).value(),
              blank);
  }
  EXPECT_GT(seen.size(), 1000);
}

// Replaces or removes one value somewhere in it.
Value Mutated(const Value& value, Random& random) {
  static const Value* const kValues = new Value(
      Json(R"([null, "", "1000m", 0, 2, true, {}, [], {"typo": 1}, [{}]])"));
  if (value.empty() || value.is_string() || random.Below(8) == 0)
    return kValues->item(random.Below(kValues->size()));
  const size_t index = random.Below(value.size());
  if (value.is_array())
    return value.WithItem(index, Mutated(value.item(index), random));
  const Member& member = value.members()[index];
  return random.Below(8) == 0
             ? value.Without(member.key())
             : value.With(member.key(), Mutated(member.value, random));
}

TEST(RoundTripTest, SkippingWhatIsCanonicalChangesNoResult) {
  const Schema& schema = TypeNamed("api.core.v1.Pod");
  const Value canonical =
      RoundTrip(Json(R"({"metadata": {"name": "a", "labels": {"k": "v"}},
    "spec": {"hostNetwork": true, "priority": 1, "containers": [{"name": "c", "args": ["x"],
      "ports": [{"containerPort": 1}], "resources": {"limits": {"cpu": "1"}}}]}})"),
                schema, nullptr, nullptr)
          .value();
  Random random(1);
  for (int i = 0; i < 5000; ++i) {
    Value object = Mutated(canonical, random);
    if (i % 2 == 0) object = Mutated(object, random);
    std::vector<std::string> unknown, unknown_in_full;
    ASSERT_EQ(RoundTrip(object, schema, canonical, &unknown),
              RoundTrip(object, schema, nullptr, &unknown_in_full))
        << object;
    ASSERT_EQ(unknown, unknown_in_full);
  }
}

TEST(TableTest, KnowsHowListsAndStructsMerge) {
  const Schema& ports =
      *TypeNamed("api.core.v1.Container").MemberSchema("ports");
  EXPECT_EQ(ports.patch_merge_key, "containerPort");
  EXPECT_THAT(ports.list_map_keys,
              testing::ElementsAre("containerPort", "protocol"));
  EXPECT_EQ(ports.items->MemberSchema("protocol")->default_value, "TCP");
  EXPECT_TRUE(TypeNamed("api.core.v1.ObjectReference").atomic_map);
  const Schema& claim =
      *TypeNamed("api.core.v1.PersistentVolumeSpec").MemberSchema("claimRef");
  EXPECT_FALSE(claim.atomic_map);
  EXPECT_NE(claim.FindField("uid"), nullptr);
}

struct Case {
  const char* type;
  const char* sent;
  const char* expected;  // JSON, or an error.
};

TEST(RoundTripTest, AnswersAsGoDoes) {
  constexpr char kProps[] =
      "apiextensions-apiserver.pkg.apis.apiextensions.v1.JSONSchemaProps";
  const Case cases[] = {
      {"api.core.v1.Container", R"({"args":[],"tty":false,"env":[null]})",
       R"({"env":[{"name":""}],"name":"","resources":{}})"},
      {"api.core.v1.PodSpec", R"({"priority":0,"hostUsers":null})",
       R"({"containers":null,"priority":0})"},
      {"api.core.v1.ServicePort", "{}", R"({"port":0,"targetPort":0})"},
      {"api.core.v1.ResourceRequirements",
       R"({"limits":{"a":0.5,"b":"1024Mi","c":null}})",
       R"({"limits":{"a":"500m","b":"1Gi","c":"0"}})"},
      {"api.core.v1.PodCondition",
       R"({"lastProbeTime":"2020-01-01T02:00:00.9+02:00"})",
       R"({"lastProbeTime":"2020-01-01T00:00:00Z","lastTransitionTime":null,)"
       R"("status":"","type":""})"},
      {"api.core.v1.Secret",
       R"({"data":{"a":"YR\n==","b":null},"metadata":{"creationTimestamp":null}})",
       R"({"data":{"a":"YQ==","b":""},"metadata":{}})"},
      {kProps, R"({"items":{"x":1,"type":"a"},"additionalProperties":false})",
       R"({"additionalProperties":false,"items":{"type":"a"}})"},
      {kProps, R"({"additionalProperties":1})",
       "boolean or JSON schema expected"},
      {"api.core.v1.Secret", R"({"data":{"a":"YQ"}})",
       "illegal base64 data at input byte 0"},
      {"api.core.v1.Secret", R"({"data":{"a":"YQ==YQ=="}})",
       "illegal base64 data at input byte 4"},
      {"api.core.v1.Secret", "[]",
       "json: cannot unmarshal array into Go value of type v1.Secret"},
      {"api.core.v1.Pod", R"({"spec":{"containers":[{"ports":{}}]}})",
       "json: cannot unmarshal object into Go struct field "
       "Container.spec.containers.ports of type []v1.ContainerPort"},
      {"api.core.v1.ServicePort", R"({"port":2147483648})",
       "json: cannot unmarshal number 2147483648 into Go struct field "
       "ServicePort.port of type int32"},
      {"api.core.v1.PodCondition",
       R"({"lastProbeTime":"2021-02-29T00:00:00Z"})",
       R"(parsing time "2021-02-29T00:00:00Z": day out of range)"},
      {"api.core.v1.EventSeries",
       R"({"lastObservedTime":"2020-01-01T00:00:00Z"})",
       R"(parsing time "2020-01-01T00:00:00Z" as )"
       R"("2006-01-02T15:04:05.000000Z07:00": cannot parse "Z" as ".000000")"},
  };
  for (const Case& test : cases) {
    const absl::StatusOr<Value> result =
        RoundTrip(Json(test.sent), TypeNamed(test.type), nullptr, nullptr);
    EXPECT_EQ(result.ok() ? ToJson(*result) : result.status().message(),
              test.expected);
  }
}

TEST(RoundTripTest, NamesUnknownFieldsAndMindsCase) {
  std::vector<std::string> unknown;
  ASSERT_TRUE(RoundTrip(Json(R"({"Spec":1,"spec":{"containers":[{"x":{}}]}})"),
                        TypeNamed("api.core.v1.Pod"), nullptr, &unknown)
                  .ok());
  EXPECT_THAT(unknown, testing::ElementsAre("Spec", "spec.containers[0].x"));
}

TEST(RoundTripTest, SharesWhatIsUnchangedAndSkipsWhatIsCanonical) {
  const Schema& schema = TypeNamed("api.core.v1.Pod");
  const Value pod = Json(
      R"({"metadata":{},"spec":{"containers":null,"overhead":{"a":"1"}},
          "status":{}})");
  EXPECT_TRUE(RoundTrip(pod, schema, nullptr, nullptr)->SameAs(pod));
  // Only a decoder that looked inside the shared spec could refuse this.
  const Value trusted = pod.WithPath({"spec", "priority"}, "high");
  const Value edited = trusted.WithPath({"metadata", "name"}, "a");
  EXPECT_TRUE(RoundTrip(edited, schema, trusted, nullptr)->SameAs(edited));
  EXPECT_FALSE(RoundTrip(edited, schema, pod, nullptr).ok());
}

}  // namespace
}  // namespace reckon
