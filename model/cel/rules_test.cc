// What rules decide is compared with a real server by the conformance cases.
// These tests show that sharing and remembering never change it.

#include "model/cel/rules.h"

#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "model/json.h"
#include "model/random.h"

namespace reckon::cel {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::shared_ptr<const CustomSchema> Widgets() {
  return CompileSchema(Json(R"json({"type": "object", "properties": {
    "spec": {"type": "object", "properties": {
      "size": {"type": "integer", "x-kubernetes-validations": [{"rule": "self < 3"}]}}},
    "status": {"type": "object", "properties": {
      "size": {"type": "integer", "x-kubernetes-validations": [
        {"rule": "self == 0 || self > oldSelf"}]}}}}})json"));
}

std::vector<std::string> Verdict(const Rules& rules, const Value& object,
                                 const Value& old) {
  FieldErrors errors;
  std::vector<std::string> lines;
  rules.Validate(object, old, errors, lines);
  for (const FieldError& error : errors)
    lines.push_back("error: " + error.ToString());
  return lines;
}

TEST(RulesTest, CompilesASchemaOnce) {
  EXPECT_EQ(Rules::Of(Widgets()), Rules::Of(Widgets()));
}

TEST(RulesTest, JudgesSharedValuesAsAFreshCopyWould) {
  const Rules rules(Widgets());
  std::vector<Value> parts;
  for (int size = 0; size < 5; ++size)
    parts.push_back(Value::Object({{"size", size}}));
  Random random(1);
  const auto draw = [&] {
    return Value::Object({{"spec", parts[random.Below(parts.size())]},
                          {"status", parts[random.Below(parts.size())]}});
  };
  int passes = 0;
  for (int i = 0; i < 500; ++i) {
    const Value object = draw();
    const Value old = random.Below(4) == 0 ? Value() : draw();
    const std::vector<std::string> verdict = Verdict(rules, object, old);
    ASSERT_EQ(verdict, Verdict(Rules(Widgets()), Json(ToJson(object)),
                               Json(ToJson(old))))
        << object << old;
    passes += verdict.empty();
  }
  EXPECT_GT(passes, 100);
  EXPECT_LT(passes, 400);
}

TEST(RulesTest, ARememberedValueStillCountsAgainstTheBudget) {
  // Each rule costs just under a tenth of an object's budget.
  const Value costly =
      Json(R"json({"rule": "self.text.contains(self.text)"})json");
  const Value part =
      Json(R"({"type": "object", "properties": {"text": {"type": "string"}}})")
          .With("x-kubernetes-validations",
                Value::Array(std::vector<Value>(6, costly)));
  const Rules rules(CompileSchema(Value::Object(
      {{"type", "object"},
       {"properties", Value::Object({{"spec", part}, {"status", part}})}})));
  const Value text = Value::Object({{"text", std::string(9900, 'a')}});
  const Value old = Value::Object({{"spec", text}});
  ASSERT_THAT(Verdict(rules, old, nullptr), ElementsAre());
  EXPECT_THAT(Verdict(rules, old.With("status", text), old),
              ElementsAre(HasSubstr("running out of cost budget")));
}

TEST(RulesTest, CompilingAPatternCountsAgainstTheBudget) {
  // Ten rules leave about 900 of an object's budget for the last.
  std::vector<Value> all(
      10, Json(R"json({"rule": "self.text.contains(self.part)"})json"));
  all.push_back(Json(R"json({"rule": "'a'.matches(self.pattern)"})json"));
  const Rules rules(CompileSchema(
      Json(R"({"type": "object", "properties": {"text": {"type": "string"},
        "part": {"type": "string"}, "pattern": {"type": "string"}}})")
          .With("x-kubernetes-validations", Value::Array(std::move(all)))));
  const Value object = Value::Object(
      {{"text", std::string(10'100, 'a')}, {"part", std::string(9900, 'a')}});
  EXPECT_THAT(Verdict(rules, object.With("pattern", R"(\w{1,50})"), nullptr),
              ElementsAre());
  EXPECT_THAT(Verdict(rules, object.With("pattern", R"(\pL{1,50})"), nullptr),
              ElementsAre(HasSubstr("running out of cost budget")));
}

}  // namespace
}  // namespace reckon::cel
