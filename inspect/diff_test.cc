// Keyed paths, diffs, blame and annotated YAML.

#include "inspect/diff.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "inspect/blame.h"
#include "inspect/yaml_lines.h"
#include "model/event.pb.h"
#include "model/json.h"
#include "model/random.h"
#include "model/yaml/yaml.h"

namespace reckon {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Lines = std::vector<std::string>;

Lines Told(const std::vector<Difference>& differences) {
  Lines lines;
  for (const Difference& each : differences) {
    lines.push_back(absl::StrCat(each.path.ToString(), " ",
                                 each.before ? ToJson(*each.before) : "-", " ",
                                 each.after ? ToJson(*each.after) : "-"));
  }
  return lines;
}

Lines Diff(const char* before, const char* after,
           const DiffOptions& options = {}) {
  return Told(DiffObjects(Json(before), Json(after), options));
}

TEST(DiffObjects, MatchesItemsByKey) {
  EXPECT_THAT(Diff(R"({"c": [{"name": "a", "v": 1}, {"name": "b", "v": 2}]})",
                   R"({"c": [{"name": "z"}, {"name": "a", "v": 3}]})"),
              ElementsAre(R"(c[name=b] {"name":"b","v":2} -)",
                          R"(c[name=z] - {"name":"z"})", "c[name=a].v 1 3"));
}

TEST(DiffObjects, PrefersTheSchemasKeys) {
  const Schema list{.list_map_keys = {"zone", "rack"}};
  const Schema object{.fields = {{"c", &list}}};
  EXPECT_THAT(Diff(R"({"c": [{"zone": "a", "rack": 1, "name": "x"}]})",
                   R"({"c": [{"zone": "a", "rack": 1, "name": "y"}]})",
                   {.schema = &object}),
              ElementsAre(R"(c[zone=a,rack=1].name "x" "y")"));
}

TEST(DiffObjects, MatchesOtherItemsByValueAndThenByPlace) {
  EXPECT_THAT(Diff(R"({"f": ["a", "b", "c"]})", R"({"f": ["b", "d"]})"),
              ElementsAre(R"(f[0] "a" -)", R"(f[1] "c" "d")"));
  EXPECT_THAT(Diff(R"({"c": [{"name": "a", "v": 1}, {"name": "a", "v": 2}]})",
                   R"({"c": [{"name": "a", "v": 1}, {"name": "a", "v": 3}]})"),
              ElementsAre("c[1].v 2 3"));
}

TEST(DiffObjects, TellsANewOrderAndNullFromAbsent) {
  EXPECT_THAT(Diff(R"({"a.b": null, "c": [{"name": "a"}, {"name": "b"}]})",
                   R"({"c": [{"name": "b"}, {"name": "a"}]})"),
              ElementsAre(R"(["a.b"] null -)",
                          R"(c ["name=a","name=b"] ["name=b","name=a"])"));
}

TEST(DiffObjects, LeavesOutBookkeepingUnlessAsked) {
  const char* before = R"({"metadata": {"resourceVersion": "1"}})";
  const char* after =
      R"({"metadata": {"resourceVersion": "2", "managedFields": []}})";
  EXPECT_THAT(Diff(before, after), IsEmpty());
  EXPECT_EQ(Diff(before, after, {.bookkeeping = true}).size(), 2);
}

TEST(Narrow, TakesAFieldHoweverItIsTyped) {
  const std::vector<Difference> created = DiffObjects(nullptr, Json(R"({
      "labels": {"a.io/b": "x", "a": "y"},
      "c": [{"name": "db", "port": 1}, {"name": "web", "image": "i", "images": 2}]})"));
  const auto narrow = [&](const char* typed) {
    return Told(Narrow(created, {FieldPattern(typed)}));
  };
  for (const char* typed : {"c[name=web].image", "c[web].image", "c[1].image",
                            "c[*].image", ".c.image", "{.c[].image}"}) {
    EXPECT_THAT(narrow(typed), ElementsAre(R"(c[name=web].image - "i")"))
        << typed;
  }
  for (const char* typed :
       {"labels.a.io/b", R"(labels["a.io/b"])", R"(labels.a\.io/b)"}) {
    EXPECT_THAT(narrow(typed), ElementsAre(R"(labels["a.io/b"] - "x")"))
        << typed;
  }
  for (const char* typed : {"c[db].image", "image", "label", "c["}) {
    EXPECT_THAT(narrow(typed), IsEmpty()) << typed;
  }
}

class Blamed : public testing::Test {
 protected:
  void Write(const Value& object, const char* webhook_patch = nullptr) {
    proto::Event event;
    event.set_sequence(++writes_);
    if (webhook_patch != nullptr) {
      proto::WebhookEffect& webhook = *event.mutable_ask()->add_webhooks();
      webhook.set_name("hook");
      webhook.set_patch(webhook_patch);
    }
    blame_.Add(event, {.type = writes_ == 1 ? Change::Type::kAdded
                                            : Change::Type::kModified,
                       .object = object});
  }

  Lines Origins() const {
    Lines lines;
    for (const BlamedField& field : blame_.Fields()) {
      lines.push_back(absl::StrCat(field.path.ToString(), " ",
                                   field.origin.sequence,
                                   field.origin.webhook));
    }
    return lines;
  }

  Blame blame_;
  uint64_t writes_ = 0;
};

TEST_F(Blamed, AnItemThatMovesKeepsItsOrigin) {
  Write(Json(R"({"c": [{"name": "a", "v": 1}], "f": ["x"], "n": 1})"));
  Write(Json(
      R"({"c": [{"name": "b"}, {"name": "a", "v": 2}], "f": ["x", "y"], "n": 2})"));
  Write(Json(
      R"({"c": [{"name": "b"}, {"name": "a", "v": 2}], "f": ["y"], "n": 1})"));
  EXPECT_THAT(Origins(), ElementsAre("c[name=b].name 2", "c[name=a].name 1",
                                     "c[name=a].v 2", "f[0] 2", "n 3"));
}

TEST_F(Blamed, AWebhookGetsWhatItsPatchSet) {
  Write(
      Json(
          R"({"a": 1, "c": [{"name": "app"}, {"name": "side", "default": 1}]})"),
      R"([{"op": "add", "path": "/c/-", "value": {"name": "side"}}])");
  EXPECT_THAT(Origins(),
              ElementsAre("a 1", "c[name=app].name 1", "c[name=side].default 1",
                          "c[name=side].name 1hook"));
}

Value RandomValue(Random& random, int depth) {
  const Value scalars[] = {1,  "a",          "b",   nullptr, "two\nlines\n\n",
                           "", "- no: list", "...", " x\n y"};
  const std::string keys[] = {"name", "a/b",        "yes",
                              "",     "two\nlines", std::string(200, 'k')};
  const uint64_t form = depth == 0 ? 0 : random.Below(3);
  if (form == 0) return scalars[random.Below(std::size(scalars))];
  Value value = form == 1 ? Value::Array() : Value::Object();
  for (uint64_t left = random.Below(4); left > 0; --left) {
    const Value child = RandomValue(random, depth - 1);
    value = form == 1 ? value.WithAppended(child)
                      : value.With(keys[random.Below(std::size(keys))], child);
  }
  return value;
}

TEST_F(Blamed, AgreesWithTheDiffOnRandomHistories) {
  Random random(1);
  Value before;
  for (int round = 0; round < 2000; ++round) {
    const Value after = Value::Object({{"v", RandomValue(random, 3)}});
    Write(after);
    const std::vector<Difference> differences = DiffObjects(before, after);
    ASSERT_EQ(differences.empty(), before == after) << before << after;
    for (const BlamedField& field : blame_.Fields()) {
      const std::string pointer = field.path.ToPointer();
      const bool set = std::any_of(
          differences.begin(), differences.end(), [&](const Difference& each) {
            return each.after && !each.reordered &&
                   IsWithin(pointer, each.path.ToPointer());
          });
      // An emptied list or object is blamed on the write that emptied it.
      if (field.value.is_array() || field.value.is_object()) continue;
      ASSERT_EQ(field.origin.sequence == writes_, set)
          << pointer << before << after;
    }
    before = after;
  }
}

TEST(ToYamlLines, EachLineHasItsPointer) {
  Lines lines;
  for (const YamlLine& line :
       ToYamlLines(Json(R"({"a/b": [{"c": 1, "d": "x\ny"}, 2]})"))) {
    lines.push_back(line.pointer + "|" + line.text);
  }
  EXPECT_THAT(lines,
              ElementsAre("/a~1b|a/b:", "/a~1b/0/c|- c: 1", "/a~1b/0/d|  d: |-",
                          "/a~1b/0/d|    x", "/a~1b/0/d|    y", "/a~1b/1|- 2"));
}

TEST(ToYamlLines, ReadsBackAsTheValue) {
  Random random(2);
  for (int round = 0; round < 500; ++round) {
    const Value value = Value::Object({{"v", RandomValue(random, 4)}});
    std::string text;
    for (const YamlLine& line : ToYamlLines(value)) text += line.text + "\n";
    const auto documents = ParseYaml(text);
    ASSERT_TRUE(documents.ok()) << documents.status() << text;
    ASSERT_EQ(documents->front().value, value) << text;
  }
}

}  // namespace
}  // namespace reckon
