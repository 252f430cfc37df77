#include "sim/client/client.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "model/json.h"
#include "sim/client/fake_cluster.h"
#include "sim/client/helpers.h"
#include "sim/client/outside.h"

namespace reckon::sim {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const Type kWidget = {"example.com/v1", "Widget"};  // Status is a subresource.
const Type kGadget = {"example.com/v1", "Gadget"};  // Status is a plain field.
const NamespacedName kName = {"default", "a"};

constexpr char kDefinitions[] = R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - {name: v1, served: true, storage: true, subresources: {status: {}},
     schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
  - {name: v1, served: true, storage: true,
     schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
)";

Value Deleting(const Value& object) {
  return WithMetadata(object, "deletionTimestamp", "2024-01-01T00:00:00Z");
}

class ClientTest : public ::testing::Test {
 protected:
  void SetUp() override { Seed({}); }

  void Seed(std::vector<Value> objects) {
    auto built = FakeCluster::Builder()
                     .WithObjects(std::move(objects))
                     .WithYaml(kDefinitions)
                     .Build();
    ASSERT_TRUE(built.ok()) << built.status();
    cluster_ = *std::move(built);
  }
  Client client() { return cluster_->client(); }
  Value Created(Value object) {
    EXPECT_EQ(client().Create(object).message(), "");
    Writes();
    return object;
  }
  Value Stored(const Type& type) { return *client().Get(type, kName); }
  // The writes since the last call, as "patch" or "patch/status".
  std::vector<std::string> Writes() {
    std::vector<std::string> writes;
    for (; seen_ < cluster_->requests().size(); ++seen_) {
      const Request& request = cluster_->requests()[seen_];
      if (request.verb == Verb::kGet) continue;
      writes.push_back(absl::StrCat(VerbName(request.verb),
                                    request.subresource.empty() ? "" : "/",
                                    request.subresource));
    }
    return writes;
  }
  Operation Ensure(const Type& type, Value size, Value phase) {
    Value object = type.New(kName);
    return *CreateOrPatch(client(), object, [&](const Value& current) {
      const Value sized = current.WithPath({"spec", "size"}, size);
      return phase.is_null() ? sized
                             : sized.WithPath({"status", "phase"}, phase);
    });
  }
  void RefuseStatus() {
    cluster_->Intercept([](const Request& request) {
      return request.subresource.empty() ? ApiStatus()
                                         : ApiStatus::Internal("down");
    });
  }

  std::unique_ptr<FakeCluster> cluster_;
  size_t seen_ = 0;
};

using CreateOrPatchTest = ClientTest;

TEST_F(CreateOrPatchTest, KeepsStatusWhenItCreates) {
  EXPECT_EQ(Ensure(kWidget, 1, "New"), Operation::kCreatedWithStatus);
  EXPECT_THAT(Writes(), ElementsAre("create", "patch/status"));
  EXPECT_EQ(Stored(kWidget)["status"]["phase"], "New");

  EXPECT_EQ(Ensure(kGadget, 1, "New"), Operation::kCreatedWithStatus);
  EXPECT_THAT(Writes(), ElementsAre("create"));
  EXPECT_EQ(Stored(kGadget)["status"]["phase"], "New");
}

TEST_F(CreateOrPatchTest, TellsItsOutcomesApart) {
  for (const Type& type : {kWidget, kGadget}) {
    EXPECT_EQ(Ensure(type, 1, nullptr), Operation::kCreated);
    EXPECT_EQ(Ensure(type, 2, nullptr), Operation::kUpdated);
    EXPECT_EQ(Ensure(type, 2, "A"), Operation::kStatusOnly);
    EXPECT_EQ(Ensure(type, 3, "B"), Operation::kUpdatedWithStatus);
    Writes();
    EXPECT_EQ(Ensure(type, 3, "B"), Operation::kUnchanged);
    EXPECT_THAT(Writes(), IsEmpty());
  }
}

TEST_F(CreateOrPatchTest, BothCreationsCountAsCreated) {
  EXPECT_TRUE(WasCreated(Ensure(kWidget, 1, "New")));
  EXPECT_TRUE(WasCreated(Ensure(kGadget, 1, nullptr)));
  EXPECT_FALSE(WasCreated(Ensure(kGadget, 2, "New")));
}

TEST_F(CreateOrPatchTest, RefusesToRename) {
  Value object = kWidget.New(kName);
  const auto renamed = CreateOrPatch(client(), object, [](const Value& value) {
    return WithMetadata(value, "name", "b");
  });
  EXPECT_EQ(renamed.status().code(), 400);
  EXPECT_THAT(Writes(), IsEmpty());
}

TEST_F(ClientTest, CreateOrUpdateWritesOnlyADifference) {
  Value object = kWidget.New(kName);
  const auto ensure = [&](int size) {
    return *CreateOrUpdate(client(), object, [&](const Value& current) {
      return current.WithPath({"spec", "size"}, size);
    });
  };
  EXPECT_EQ(ensure(1), Operation::kCreated);
  EXPECT_EQ(ensure(1), Operation::kUnchanged);
  EXPECT_EQ(ensure(2), Operation::kUpdated);
  EXPECT_THAT(Writes(), ElementsAre("create", "update"));
  EXPECT_EQ(GenerationOf(object), 2);
}

using FailedWriteTest = ClientTest;

TEST_F(FailedWriteTest, CreateThenPatchWorksOnASeededObject) {
  const Value original = kWidget.New(kName);
  Seed({original});
  Value object = original;
  EXPECT_TRUE(client().Create(object).IsAlreadyExists());
  EXPECT_TRUE(object.SameAs(original));
  const Patch patch = Patch::MergeFrom(object, WithLabel(object, "x", "y"));
  EXPECT_TRUE(client().Patch(object, patch).ok());
  EXPECT_EQ(LabelsOf(object)["x"], "y");
}

TEST_F(FailedWriteTest, AConflictLeavesTheResourceVersion) {
  Value latest = Created(kWidget.New(kName));
  const Value stale = WithLabel(latest, "x", "stale");
  latest = WithLabel(latest, "x", "new");
  ASSERT_TRUE(client().Update(latest).ok());
  Value object = stale;
  EXPECT_TRUE(client().Update(object).IsConflict());
  EXPECT_TRUE(client().UpdateStatus(object).IsConflict());
  const Patch locked =
      Patch::LockedMergeFrom(stale, WithLabel(stale, "a", "b"));
  EXPECT_TRUE(client().Patch(object, locked).IsConflict());
  EXPECT_TRUE(client().Delete(object, {.same_version = true}).IsConflict());
  EXPECT_TRUE(object.SameAs(stale));
}

TEST_F(FailedWriteTest, AFailedSecondRequestLeavesTheObject) {
  RefuseStatus();
  const Value original = kWidget.New(kName);
  Value object = original;
  EXPECT_FALSE(CreateOrPatch(client(), object, [](const Value& current) {
                 return current.WithPath({"status", "phase"}, "New");
               }).ok());
  const Value both = Json(R"({"spec": {"a": 1}, "status": {"b": 1}})");
  EXPECT_FALSE(client().PatchWithStatus(object, both).ok());
  EXPECT_TRUE(object.SameAs(original));
}

using PatchWithStatusTest = ClientTest;

TEST_F(PatchWithStatusTest, SplitsWhereStatusIsASubresource) {
  const Value both = Json(R"({"spec": {"a": 1}, "status": {"b": 1}})");
  Value widget = Created(kWidget.New(kName));
  ASSERT_TRUE(client().PatchWithStatus(widget, both).ok());
  EXPECT_THAT(Writes(), ElementsAre("patch", "patch/status"));
  Value gadget = Created(kGadget.New(kName));
  ASSERT_TRUE(client().PatchWithStatus(gadget, both).ok());
  EXPECT_THAT(Writes(), ElementsAre("patch"));
  for (const Value& object : {widget, gadget}) {
    EXPECT_EQ(object["spec"], both["spec"]);
    EXPECT_EQ(object["status"], both["status"]);
  }
}

TEST_F(PatchWithStatusTest, NeverSendsAnEmptyPatch) {
  Value widget = Created(kWidget.New(kName));
  for (const char* patch :
       {"{}", R"({"status": {}})", R"({"metadata": {}, "status": {"b": 1}})",
        R"({"spec": {"a": 1}, "status": {}})"}) {
    ASSERT_TRUE(client().PatchWithStatus(widget, Json(patch)).ok());
  }
  EXPECT_THAT(Writes(), ElementsAre("patch/status", "patch"));
}

TEST_F(PatchWithStatusTest, KnowsBuiltInKinds) {
  Value attachment = Created(Json(R"({
    "apiVersion": "storage.k8s.io/v1", "kind": "VolumeAttachment",
    "metadata": {"name": "a"},
    "spec": {"attacher": "csi.example.com", "nodeName": "n",
             "source": {"persistentVolumeName": "v"}}})"));
  const Value patch = Json(R"({"status": {"attached": true}})");
  ASSERT_TRUE(client().PatchWithStatus(attachment, patch).ok());
  EXPECT_THAT(Writes(), ElementsAre("patch/status"));
  EXPECT_EQ(attachment["status"]["attached"], true);
}

TEST_F(PatchWithStatusTest, ALockCoversBothRequests) {
  Value widget = Created(kWidget.New(kName));
  const Value patch =
      WithMetadata(Json(R"({"spec": {"a": 1}, "status": {"b": 1}})"),
                   "resourceVersion", widget["metadata"]["resourceVersion"]);
  EXPECT_TRUE(client().PatchWithStatus(widget, patch).ok());
  EXPECT_TRUE(
      client().PatchWithStatus(widget, patch.Without("spec")).IsConflict());
}

using DeletionTimestampTest = ClientTest;

TEST_F(DeletionTimestampTest, CreateIgnoresIt) {
  EXPECT_FALSE(IsDeleting(Created(Deleting(kWidget.New(kName)))));
}

TEST_F(DeletionTimestampTest, UpdateAndPatchMayNotSetIt) {
  Value widget = Created(kWidget.New(kName));
  Value marked = Deleting(widget);
  EXPECT_TRUE(client().Update(marked).IsInvalid());
  EXPECT_TRUE(
      client().Patch(widget, Patch::MergeFrom(widget, marked)).IsInvalid());
}

TEST_F(DeletionTimestampTest, UpdateMayNotChangeIt) {
  const Value widget =
      Created(WithFinalizer(kWidget.New(kName), "example.com/a"));
  ASSERT_TRUE(client().Delete(widget).ok());
  const Value before = Stored(kWidget);
  Value moved = Deleting(before);
  static_cast<void>(client().Update(moved));
  EXPECT_EQ(Stored(kWidget)["metadata"]["deletionTimestamp"],
            before["metadata"]["deletionTimestamp"]);
}

TEST_F(DeletionTimestampTest, RemovingTheLastFinalizerRemovesTheObject) {
  Seed({Deleting(WithFinalizer(kWidget.New(kName), "example.com/a"))});
  ASSERT_TRUE(IsDeleting(Stored(kWidget)));
  Value released = WithoutFinalizer(Stored(kWidget), "example.com/a");
  ASSERT_TRUE(client().Update(released).ok());
  EXPECT_TRUE(client().Get(kWidget, kName).status().IsNotFound());
}

TEST_F(DeletionTimestampTest, SeedingWithoutFinalizersFailsNamingTheObject) {
  const auto built = FakeCluster::Builder()
                         .WithObjects({Deleting(kConfigMap.New(kName))})
                         .Build();
  const std::string message(built.status().message());
  EXPECT_THAT(message, HasSubstr("ConfigMap default/a"));
  EXPECT_THAT(message, HasSubstr("finalizer"));
}

TEST_F(ClientTest, ADumpOfARealClusterKeepsItsUidsAndStatus) {
  const auto built = FakeCluster::Builder()
                         .WithYaml(R"(
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Namespace, metadata: {name: default}}
- apiVersion: v1
  kind: Pod
  metadata: {name: a, namespace: shop, resourceVersion: "8812", uid: 7f009fec-0988-45cf-b06f-30e74a749bbd}
  spec: {containers: [{name: main, image: app}]}
  status: {phase: Running}
)")
                         .Build();
  ASSERT_TRUE(built.ok()) << built.status();
  const Value pod = *(*built)->client().Get(kPod, {"shop", "a"});
  EXPECT_EQ(UidOf(pod), "7f009fec-0988-45cf-b06f-30e74a749bbd");
  EXPECT_EQ(pod["status"]["phase"], "Running");
}

TEST_F(ClientTest, AnUnknownKindIsNotAMissingObject) {
  const ApiStatus status = client().Get({"v1", "Nope"}, kName).status();
  EXPECT_FALSE(status.IsNotFound());
  EXPECT_THAT(std::string(status.message()), HasSubstr("Nope"));
}

TEST_F(ClientTest, ApplyStatusWritesTheStatusAlone) {
  Created(kWidget.New(kName));
  Value applied = kWidget.New(kName)
                      .WithPath({"spec", "size"}, 1)
                      .WithPath({"status", "phase"}, "Up");
  ASSERT_TRUE(client().ApplyStatus(applied).ok());
  EXPECT_EQ(Stored(kWidget)["status"]["phase"], "Up");
  EXPECT_FALSE(Stored(kWidget).Has("spec"));
}

TEST_F(ClientTest, AStrategicPatchMergesAList) {
  Value map = Created(WithFinalizer(kConfigMap.New(kName), "example.com/a"));
  const Value patch = WithFinalizer(Value(), "example.com/b");
  ASSERT_TRUE(client().Patch(map, Patch::Strategic(patch)).ok());
  EXPECT_EQ(FinalizersOf(map).size(), 2);
}

TEST_F(ClientTest, DeleteAllOfTakesOnlyWhatIsSelected) {
  Created(kWidget.New(kName));
  Created(WithLabel(kWidget.New({"default", "b"}), "old", "yes"));
  ASSERT_TRUE(
      client().DeleteAllOf(kWidget, {.ns = "default", .labels = "old"}).ok());
  EXPECT_THAT(*client().List(kWidget), ElementsAre(Stored(kWidget)));
}

TEST_F(ClientTest, DependentsGoWithTheirOwner) {
  const Value owner = Created(kWidget.New(kName));
  Value child = WithController(kConfigMap.New(kName), owner);
  ASSERT_TRUE(client().Apply(child).ok());
  EXPECT_TRUE(IsControlledBy(child, owner));
  ASSERT_TRUE(client().Delete(owner).ok());
  EXPECT_THAT(*client().List(kConfigMap, {.ns = "default"}), IsEmpty());
}

TEST_F(ClientTest, TheOutsideServiceInventsIds) {
  Seed({OutsideDefinition()});
  const Outside outside(client());
  const Value tag = Json(R"({"owner": "a"})");
  const std::string first = *outside.Create("bucket", tag);
  const std::string second = *outside.Create("bucket", tag);
  EXPECT_NE(first, second);
  ASSERT_TRUE(outside.Update(second, Json(R"({"owner": "b"})")).ok());
  EXPECT_EQ(outside.Find("bucket", tag)->size(), 1);
  ASSERT_TRUE(outside.Delete(first).ok());
  EXPECT_TRUE(outside.Get(first).status().IsNotFound());
}

}  // namespace
}  // namespace reckon::sim
