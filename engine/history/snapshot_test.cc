#include "engine/history/snapshot.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/history/fold.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

ObjectKey KeyOf(int index) { return {"widgets", "", absl::StrCat("w", index)}; }

State WithSpecs(const std::vector<std::string>& specs) {
  State state;
  int index = 0;
  for (const std::string& spec : specs) {
    const ObjectKey key = KeyOf(index++);
    const Value widget =
        Value().With("kind", "Widget").With("spec", Json(spec));
    StateEditor(state).Set(key, WithMetadata(widget, "name", key.name));
  }
  return state;
}

std::string Dump(const State& state) {
  std::string text;
  state.ForAll([&](const ObjectKey& key, const Value& object) {
    absl::StrAppend(&text, key.resource, " ", ToJson(object), "\n");
  });
  return text;
}

// Long enough that the edits to anything beside it are the shorter form.
std::string BesideTemplate(absl::string_view rest) {
  return absl::StrCat(R"({"template": [")", std::string(2000, 't'),
                      R"("], "rest": )", rest, "}");
}

TEST(SnapshotTest, EveryDifferenceBetweenNeighboursIsKept) {
  const std::vector<std::string> rests = {
      "null",    "0",     "0.5", R"("a\nb c")",       "[]",
      "[1,2,3]", "[1,3]", "{}",  R"({"a/b~": null})", R"({"": {"é": [[]]}})"};
  for (const std::string& first : rests) {
    for (const std::string& second : rests) {
      const State state =
          WithSpecs({BesideTemplate(first), BesideTemplate(second)});
      const std::string text = EncodeSnapshot(state);
      EXPECT_LT(text.size(), 3000);
      EXPECT_EQ(Dump(DecodeSnapshot(text, 2).value()), Dump(state));
    }
  }
}

TEST(SnapshotTest, NeighboursComeBackSharingWhatIsAlike) {
  const State saved = WithSpecs({BesideTemplate("1"), BesideTemplate("2")});
  const State state = DecodeSnapshot(EncodeSnapshot(saved), 7).value();
  EXPECT_EQ(state.resource_version(), 7);
  EXPECT_TRUE(state.Get(KeyOf(0))["spec"]["template"].SameAs(
      state.Get(KeyOf(1))["spec"]["template"]));
}

TEST(SnapshotTest, ObjectsThatAreUnalikeAreStoredWhole) {
  const State state = WithSpecs({BesideTemplate("1"), R"({"a":1,"b":2})"});
  EXPECT_EQ(EncodeSnapshot(state), Dump(state));
}

TEST(SnapshotTest, EditsThatAreDamagedOrHaveNoObjectAreRefused) {
  const std::string text =
      EncodeSnapshot(WithSpecs({BesideTemplate("1"), BesideTemplate("2")}));
  const size_t second = text.find('\n') + 1;
  EXPECT_FALSE(DecodeSnapshot(text.substr(second), 2).ok());
  EXPECT_FALSE(DecodeSnapshot(text.substr(0, second) + "widgets +!", 2).ok());
  EXPECT_FALSE(DecodeSnapshot(text.substr(0, text.size() - 5), 2).ok());
}

}  // namespace
}  // namespace reckon
