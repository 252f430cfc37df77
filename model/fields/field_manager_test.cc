// What the recorded conformance cases cannot show: times, order and sharing.

#include "model/fields/field_manager.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "model/builtin/table.h"
#include "model/json.h"
#include "model/object.h"
#include "model/patch/merge_patch.h"
#include "model/random.h"

namespace reckon {
namespace {

using Names = std::vector<std::string>;

ManagedWrite WriteBy(absl::string_view manager, int second = 0) {
  return {
      .manager = manager,
      .api_version = "v1",
      .now = absl::FromUnixSeconds(second),
      .schema = FindBuiltinSchema("v1", "ConfigMap"),
      .blank = Json(R"({"apiVersion":"v1","kind":"ConfigMap","metadata":{}})")};
}

Value ConfigMap(absl::string_view content) {
  return ApplyMergePatch(WriteBy("").blank, Json(content));
}

Value Patched(const ManagedWrite& write, const Value& live,
              absl::string_view patch) {
  return TrackUpdate(write, live, ApplyMergePatch(live, Json(patch)));
}

const Value& Entries(const Value& object) {
  return object["metadata"]["managedFields"];
}

Names ManagersOf(const Value& object) {
  Names names;
  for (const Value& entry : Entries(object).items()) {
    names.push_back(entry["manager"].copy_string());
  }
  return names;
}

TEST(FieldManager, ListsAppliersFirstAndThenByTime) {
  Value object =
      TrackUpdate(WriteBy("z", 1), nullptr, ConfigMap(R"({"data":{"a":""}})"));
  object = Patched(WriteBy("b", 2), object, R"({"data":{"b":""}})");
  object = Patched(WriteBy("a", 2), object, R"({"data":{"c":""}})");
  object =
      *Apply(WriteBy("y", 3), object, ConfigMap(R"({"data":{"d":""}})"), false);
  EXPECT_EQ(ManagersOf(object), (Names{"y", "z", "a", "b"}));
}

// Lists whose keys line up take a shorter way, which an extra item rules out.
TEST(FieldManager, AnApplyMergesListsAlikeWhetherOrNotTheyLineUp) {
  Random random(1);
  const auto owners = [&](size_t count) {
    Value list = Value::Array();
    for (const char* uid : {"a", "b<", "c"}) {
      if (list.size() == count) break;
      list = list.WithAppended(Value()
                                   .With("uid", uid)
                                   .With(random.Below(2) == 0 ? "name" : "kind",
                                         absl::StrCat(random.Below(2))));
    }
    return list;
  };
  const auto holding = [](const Value& list) {
    return WithMetadata(ConfigMap("{}"), "ownerReferences", list);
  };
  for (int i = 0; i < 200; ++i) {
    const Value live = owners(1 + random.Below(3));
    const Value applied = holding(owners(live.size()));
    const Value extra = Json(R"({"uid": "z"})");
    const Value aligned = *Apply(WriteBy("m"), holding(live), applied, true);
    const Value other =
        *Apply(WriteBy("m"), holding(live.WithAppended(extra)), applied, true);
    ASSERT_EQ(OwnerReferencesOf(aligned).WithAppended(extra),
              OwnerReferencesOf(other));
    const Value& owned =
        Entries(aligned).item(0)["fieldsV1"]["f:metadata"]["f:ownerReferences"];
    ASSERT_TRUE(owned.Has(R"(k:{"uid":"a"})"));
    ASSERT_EQ(owned.Has(R"(k:{"uid":"b\u003c"})"), live.size() > 1);
  }
}

TEST(FieldManager, FoldsTheOldestUpdatersBeyondTen) {
  Value object =
      TrackUpdate(WriteBy("m0"), nullptr, ConfigMap(R"({"data":{"0":""}})"));
  for (int i = 1; i < 12; ++i) {
    object = Patched(WriteBy(absl::StrCat("m", i), i), object,
                     absl::StrCat(R"({"data":{")", i, R"(":""}})"));
  }
  ASSERT_EQ(Entries(object).size(), 10u);
  EXPECT_EQ(Entries(object).item(0), Json(R"({
    "apiVersion": "v1", "fieldsType": "FieldsV1", "manager": "ancient-changes",
    "fieldsV1": {"f:data": {".": {}, "f:0": {}, "f:1": {}, "f:2": {}}},
    "operation": "Update", "time": "1970-01-01T00:00:02Z"})"));
}

TEST(FieldManager, AWriteThatMovesNoOwnershipSharesTheEntries) {
  const Value configuration = ConfigMap(
      R"({"data":{"a":"1"},"metadata":{"finalizers":["example.com/a"]}})");
  Value live = *Apply(WriteBy("one"), nullptr, configuration, false);
  live = Patched(WriteBy("two"), live, R"({"data":{"b":"1"}})");
  EXPECT_TRUE(Entries(Patched(WriteBy("two"), live, R"({"data":{"b":"2"}})"))
                  .SameAs(Entries(live)));
  const Value again =
      *Apply(WriteBy("one", 9), live, Json(ToJson(configuration)), false);
  EXPECT_EQ(again, live);
  EXPECT_TRUE(Entries(again).SameAs(Entries(live)));
  EXPECT_TRUE(again["data"].SameAs(live["data"]));
}

TEST(FieldManager, ANewTimeAloneIsNoChange) {
  const Value live =
      TrackUpdate(WriteBy("one"), nullptr, ConfigMap(R"({"data":{"a":"1"}})"));
  const Value later = Patched(WriteBy("one", 5), live, R"({"data":{"a":"2"}})");
  EXPECT_EQ(KeepManagerTimesIfUnchanged(live, later), later);
  const Value undone = later.With("data", live["data"]);
  EXPECT_NE(undone, live);
  EXPECT_EQ(KeepManagerTimesIfUnchanged(live, undone), live);
}

TEST(FieldManager, OwningPartOfAFieldThatBecameAtomicIsOwningItAll) {
  const Value live = *Apply(WriteBy("one"), nullptr,
                            ConfigMap(R"({"data":{"a":"1"}})"), false);
  ManagedWrite write = WriteBy("two");
  const Schema atomic{.type = Schema::Type::kObject, .atomic_map = true};
  Schema schema = *write.schema;
  for (Schema::Field& field : schema.fields) {
    if (field.name == "data") field.schema = &atomic;
  }
  write.schema = &schema;
  EXPECT_EQ(Apply(write, live, ConfigMap(R"({"data":{"b":"1"}})"), false)
                .status()
                .message(),
            R"(Apply failed with 1 conflict: conflict with "one": .data)");
  EXPECT_EQ(ManagersOf(Patched(write, live, R"({"data":{"b":"1"}})")),
            Names{"two"});
}

TEST(FieldManager, ComparesInEachManagersVersionAndForgetsOneThatIsGone) {
  // In v0, `data` was called `binaryData`.
  ManagedWrite old = WriteBy("old");
  old.api_version = "v0";
  const Value created =
      TrackUpdate(old, nullptr, ConfigMap(R"({"binaryData":{"a":"1"}})"));
  const Value live =
      created.Without("binaryData").With("data", created["binaryData"]);
  ManagedWrite write = WriteBy("new");
  const Schema* old_schema = write.schema;
  write.convert = [&](const Value& object, absl::string_view) {
    return VersionedObject{
        object.Without("data").With("binaryData", object["data"]), old_schema};
  };
  const Value change = ConfigMap(R"({"data":{"a":"2"}})");
  EXPECT_EQ(Apply(write, live, change, false).status().message(),
            "Apply failed with 1 conflict: conflict with \"old\" using v0: "
            ".binaryData.a");
  old_schema = nullptr;
  EXPECT_EQ(ManagersOf(*Apply(write, live, change, false)), Names{"new"});
}

TEST(FieldManager, AManagersNameIsShortAndPrintable) {
  FieldErrors errors;
  ValidateManagerName("opérateur 1", "fieldManager", errors);
  EXPECT_TRUE(errors.empty());
  ValidateManagedFields(Json(R"([{"manager":"a"}, {"manager":"é\u200b"}])"),
                        "managedFields", errors);
  ASSERT_EQ(errors.size(), 1u);
  EXPECT_EQ(errors[0].path, "managedFields[1].manager");
  EXPECT_EQ(errors[0].detail, "invalid character U+200B (at position 2)");
}

}  // namespace
}  // namespace reckon
