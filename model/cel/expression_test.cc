// The libraries are compared with a real server by the conformance cases. These
// tests cover plain values, the lists extension and the limits.

#include "model/cel/expression.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "model/json.h"

namespace reckon::cel {
namespace {

using ::testing::HasSubstr;

// The result as JSON, or the error's message.
std::string Result(absl::string_view text) {
  const Value object = Json(R"({
    "metadata": {"name": "web", "labels": {"app": "a", "x__dash__y": "b"}},
    "spec": {"replicas": 3, "ratio": 0.5, "note": null, "ports": [80, 443]}})");
  const absl::StatusOr<Expression> expression =
      Expression::Compile(text, {"object", "old"});
  if (!expression.ok()) return std::string(expression.status().message());
  const absl::StatusOr<Value> result = expression->Evaluate({object, nullptr});
  return result.ok() ? ToJson(*result) : std::string(result.status().message());
}

std::string Repeated(absl::string_view text, int times) {
  std::string out;
  while (times-- > 0) absl::StrAppend(&out, text);
  return out;
}

TEST(ExpressionTest, Evaluates) {
  constexpr std::pair<const char*, const char*> kCases[] = {
      {"object.spec.replicas * 2 + 1", "7"},
      {"object.spec.ratio < object.spec.replicas", "true"},
      {"old == null && object.spec.note == null", "true"},
      {"has(object.spec.note) && !has(object.status)", "true"},
      {"object.metadata.labels.x__dash__y", R"("b")"},
      {"object.metadata.labels.map(k, k)", R"(["app","x__dash__y"])"},
      {"object.spec.ports.filter(p, p > 100) + [1]", "[443,1]"},
      {"object.?status.ready.orValue(0)", "0"},
      {"object.?status", "null"},
      {"{'a': [b'hi'], ?'b': optional.none()}", R"({"a":["aGk="]})"},
      {"object.spec.ports.transformMap(i, p, p + i)", R"({"0":80,"1":444})"},
      {"timestamp(0) + duration('90m')", R"("1970-01-01T01:30:00Z")"},
      {"quantity('1Gi').add(quantity('1Gi'))", R"("2Gi")"},
      {"[3, 1, 3, 2].distinct().sort().reverse()", "[3,2,1]"},
      {"['ccc', 'a', 'bb'].sortBy(s, s.size())", R"(["a","bb","ccc"])"},
      {"[lists.range(3), [7]].flatten().slice(1, 4)", "[1,2,7]"},
      {"[1].slice(0, 2)", "cannot slice(0, 2), list is length 1"},
      {"object.status.ready", "no such key: status"},
      {"object.status.ready || true", "true"},
      {"object.spec.ports[2]", "index out of bounds: 2"},
      {"object.metadata.name + 1", "no such overload"},
      {"object.spec.replicas.all(x, x)",
       "got 'types.Int', expected iterable type"},
      {"objet.spec",
       "ERROR: <input>:1:1: undeclared reference to 'objet' (in container '')\n"
       " | objet.spec\n | ^"},
  };
  for (const auto& [text, result] : kCases)
    EXPECT_EQ(Result(text), result) << text;
}

TEST(ExpressionTest, DescribesItself) {
  const auto expression = Expression::Compile("[1].map(a, [b])", {"a", "b"});
  ASSERT_TRUE(expression.ok());
  EXPECT_EQ(expression->result_type(), "list(list(dyn))");
  EXPECT_FALSE(expression->Uses("a"));
  EXPECT_TRUE(expression->Uses("b"));
  EXPECT_EQ(expression->Test({1, 2}).status().message(),
            "the result must be a bool, not list");
}

TEST(ExpressionTest, ReturnsPartsOfItsInputUncopied) {
  const Value object = Json(R"({"spec": {"ports": [80]}})");
  EXPECT_TRUE(Expression::Compile("o.spec", {"o"})
                  ->Evaluate({object})
                  ->SameAs(object["spec"]));
}

TEST(ExpressionTest, ExtendingAListLeavesItsOtherUsesAlone) {
  EXPECT_EQ(Result("[[1].map(x, x)].map(l, [l + [2], l + [3], l])"),
            "[[[1,2],[1,3],[1]]]");
}

TEST(ExpressionTest, BoundsItsWork) {
  const std::pair<std::string, const char*> cases[] = {
      {Repeated("(", 300) + "1" + Repeated(")", 300), "recursion limit"},
      {"1" + Repeated("+1", 300), "max recursion depth"},
      {"object" + Repeated(".a", 300), "max recursion depth"},
      {Repeated(" ", 100'001), "code point size exceeds limit"},
      {"object.?a" + Repeated(".optMap(x, x)", 40), "expand too far"},
      {"[1]" + Repeated(".map(x, {x: x})", 40), "too complex"},
      {"[[1]]" + Repeated(".map(x, x + x)", 40), "too large to build"},
      {"[dyn(1)]" + Repeated(".map(x, dyn([x, x]))", 40), "too large to build"},
      {"lists.range(2000).all(x, lists.range(2000).all(y, true))",
       "actual cost limit exceeded"},
      {"'\xff'", "not UTF-8"},
  };
  for (const auto& [text, error] : cases)
    EXPECT_THAT(Result(text), HasSubstr(error));
  EXPECT_EQ(Result("true" + Repeated(" && true", 5000)), "true");
}

TEST(ExpressionTest, ChargesForCompilingAPatternOnce) {
  const auto expression = Expression::Compile(
      "patterns.all(p, 'a'.matches(p) && 'a'.find(p) == 'a')", {"patterns"});
  ASSERT_TRUE(expression.ok());
  const auto outcome = [&](std::vector<Value> patterns) {
    return expression->Test({Value::Array(std::move(patterns))}, 10'000)
        .status()
        .code();
  };
  std::vector<Value> small, large;
  for (int i = 0; i < 100; ++i) {
    small.emplace_back(absl::StrCat("[a-z]{1,9}|", i));
    large.emplace_back(absl::StrCat(R"(\pL{1,9}|)", i));
  }
  EXPECT_EQ(outcome(small), absl::StatusCode::kOk);
  EXPECT_EQ(outcome(std::vector<Value>(100, large[0])), absl::StatusCode::kOk);
  EXPECT_EQ(outcome(large), absl::StatusCode::kResourceExhausted);
  // RE2 gives up on this one, but only after long.
  EXPECT_EQ(outcome({Repeated(R"(\pL{1000})", 9)}),
            absl::StatusCode::kResourceExhausted);
}

// Every way to drop a stretch of a rich expression gives a result or an error.
TEST(ExpressionTest, SurvivesDamagedText) {
  const std::string text =
      R"(object.spec.ports.all(i, p, {?'a\x41': [1u, 0x2u][?i]}.size() > -1.5e0 ? )"
      R"('%d'.format([p]).matches(r"\d") : has(.object.b)) || !(b'''x''' in []))";
  ASSERT_EQ(Result(text), "true");
  for (size_t start = 0; start < text.size(); ++start) {
    for (size_t length = 1; start + length <= text.size(); ++length) {
      EXPECT_NE(Result(std::string(text).erase(start, length)), "");
    }
  }
}

}  // namespace
}  // namespace reckon::cel
