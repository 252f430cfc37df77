// What requests and deletions cost as a cluster grows.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "engine/testing/test_cluster.h"
#include "engine/testing/work_counter.h"
#include "model/object.h"

namespace reckon {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr char kDefinitionsApi[] =
    "apiextensions.k8s.io/v1/customresourcedefinitions";
constexpr char kWells[] = "example.com/v1/wells";
constexpr char kHeld[] = R"({"finalizers": ["example.com/held"]})";

void Define(TestCluster& cluster, const Value& properties = Value::Object()) {
  cluster.Create(
      kDefinitionsApi,
      absl::Substitute(
          R"({"metadata": {"name": "wells.example.com"}, "spec": {"group": "example.com", "scope": "Namespaced",
          "names": {"plural": "wells", "kind": "Well"}, "versions": [{"name": "v1", "served": true, "storage": true,
          "schema": {"openAPIV3Schema": {"type": "object", "properties": $0}}}]}})",
          ToJson(properties)));
  cluster.Settle();
}

Response SendIn(TestCluster& cluster, absl::string_view ns, Verb verb,
                absl::string_view name, Value body) {
  Request request = cluster.Prepare(verb, kWells, name, std::move(body));
  request.ns = std::string(ns);
  return cluster.Send(request);
}

Value Well(absl::string_view name, const Value& metadata = nullptr) {
  return Json(R"({"apiVersion": "example.com/v1", "kind": "Well"})")
      .With("metadata", metadata.With("name", name));
}

void AddNamespace(TestCluster& cluster, absl::string_view ns) {
  cluster.Create("namespaces",
                 absl::Substitute(R"({"metadata": {"name": "$0"}})", ns));
}

void AddWells(TestCluster& cluster, absl::string_view ns, int count,
              const Value& metadata = nullptr) {
  for (int i = 0; i < count; ++i) {
    ASSERT_TRUE(SendIn(cluster, ns, Verb::kCreate, "",
                       Well(absl::StrCat("w", i), metadata))
                    .ok());
  }
}

// Takes the finalizers off one by one, as a controller would.
void Release(TestCluster& cluster, absl::string_view ns, int count) {
  for (int i = 0; i < count; ++i) {
    cluster.Settle();
    const Response released =
        SendIn(cluster, ns, Verb::kPatch, absl::StrCat("w", i),
               Json(R"({"metadata": {"finalizers": null}})"));
    ASSERT_TRUE(IsDeleting(released.body));
  }
  cluster.Settle();
}

Request Listing(const TestCluster& cluster, absl::string_view ns,
                absl::string_view fields) {
  Request request = cluster.Prepare(Verb::kList, kWells, "");
  request.ns = std::string(ns);
  request.options.field_selector = std::string(fields);
  return request;
}

// The work at 1,000 objects over that at 100.
double Growth(const std::function<int64_t(TestCluster&, int)>& work) {
  const auto at = [&](int size) {
    TestCluster cluster;
    Define(cluster);
    return static_cast<double>(work(cluster, size));
  };
  return at(1000) / at(100);
}

TEST(GrowthTest, AListOrWatchOfOneNameLooksAtNoOtherObject) {
  for (const char* ns : {"default", ""}) {
    EXPECT_EQ(Growth([&](TestCluster& cluster, int size) {
                AddWells(cluster, "default", size);
                const Request request =
                    Listing(cluster, ns, "metadata.name=w7");
                return WorkOf([&] {
                  EXPECT_EQ(cluster.Send(request).body["items"].size(), 1);
                  Watch watch;
                  ASSERT_TRUE(cluster.engine->OpenWatch(request, watch)->ok());
                  EXPECT_EQ(cluster.engine->Poll(watch, 1)->size(), 1);
                });
              }),
              1);
  }
}

TEST(GrowthTest, ANameIsFoundInEveryNamespaceAndPageByPage) {
  TestCluster cluster;
  Define(cluster);
  // These sort on both sides of the "/" that ends a namespace in a key.
  for (const char* ns : {"a", "a-b", "a0", "b", "c"}) {
    AddNamespace(cluster, ns);
    AddWells(cluster, ns, ns[0] == 'b' ? 1 : 3);
  }
  const auto namespaces = [&](absl::string_view fields) {
    Request request = Listing(cluster, "", fields);
    request.options.limit = 1;
    std::vector<std::string> found;
    do {
      const Value page = cluster.Send(request).body;
      for (const Value& well : page["items"].items())
        found.emplace_back(NamespaceOf(well));
      request.options.continue_token =
          page["metadata"]["continue"].copy_string();
    } while (!request.options.continue_token.empty());
    return found;
  };
  EXPECT_THAT(namespaces("metadata.name=w1"),
              ElementsAre("a-b", "a", "a0", "c"));
  EXPECT_THAT(namespaces("metadata.name=w1,metadata.namespace=a"),
              ElementsAre("a"));
  EXPECT_THAT(namespaces("metadata.name=w1,metadata.name=w2"), ElementsAre());
  EXPECT_THAT(namespaces("metadata.namespace=b"), ElementsAre("b"));
}

TEST(GrowthTest, EachPageSaysHowManyRemainThoughOnlyTheFirstCounts) {
  TestCluster cluster;
  Define(cluster);
  AddWells(cluster, "default", 9);
  Request request = Listing(cluster, "default", "");
  std::vector<int64_t> remaining;
  for (const int limit : {2, 3, 1, 3}) {
    request.options.limit = limit;
    const Value metadata = cluster.Send(request).body["metadata"];
    remaining.push_back(metadata["remainingItemCount"].as_int());
    request.options.continue_token = metadata["continue"].copy_string();
  }
  EXPECT_THAT(remaining, ElementsAre(7, 4, 3, 0));
  EXPECT_EQ(request.options.continue_token, "");
}

TEST(GrowthTest, ANamespaceOrCrdWaitsForObjectsWithFinalizers) {
  for (const auto& target :
       {std::pair("namespaces", "n"),
        std::pair(+kDefinitionsApi, "wells.example.com")}) {
    EXPECT_LT(
        Growth([&](TestCluster& cluster, int size) {
          AddNamespace(cluster, "n");
          AddWells(cluster, "n", size, Json(kHeld));
          return WorkOf([&] {
            cluster.Send(Verb::kDelete, target.first, target.second);
            Release(cluster, "n", size);
            EXPECT_EQ(
                cluster.Send(Verb::kGet, target.first, target.second).code,
                404);
          });
        }),
        11);
  }
}

TEST(GrowthTest, AnOwnerGoesInTheForeground) {
  for (const bool blocking : {true, false}) {
    EXPECT_LT(
        Growth([&](TestCluster& cluster, int size) {
          const Value owner =
              cluster.Create("configmaps", R"({"metadata": {"name": "o"}})");
          const Value reference =
              ControllerReference(owner).With("blockOwnerDeletion", blocking);
          AddWells(
              cluster, "default", size,
              Json(kHeld).With("ownerReferences", Value::Array({reference})));
          return WorkOf([&] {
            cluster.Send(Verb::kDelete, "configmaps", "o",
                         R"({"propagationPolicy": "Foreground"})");
            Release(cluster, "default", size);
            EXPECT_EQ(cluster.Send(Verb::kGet, "configmaps", "o").code, 404);
          });
        }),
        11);
  }
}

TEST(GrowthTest, CrdsThatArriveTogetherAreEstablished) {
  const auto work = [](int count) {
    TestCluster cluster;
    return WorkOf([&] {
      for (int i = 0; i < count; ++i) {
        cluster.Create(
            kDefinitionsApi,
            absl::Substitute(
                R"({"metadata": {"name": "k$0s.example.com"}, "spec": {"group": "example.com", "scope": "Cluster",
          "names": {"plural": "k$0s", "kind": "K$0"}, "versions": [{"name": "v1", "served": true, "storage": true,
          "schema": {"openAPIV3Schema": {"type": "object"}}}]}})",
                i));
      }
      cluster.Settle();
      EXPECT_NE(cluster.engine->catalog()->FindStorage("k9s.example.com"),
                nullptr);
    });
  };
  // Each is still compared with the other names of its group.
  EXPECT_LT(work(100), 25 * work(10));
}

TEST(GrowthTest, ARefusalIsSmallHoweverManyErrorsRepeatALongList) {
  std::vector<std::string> choices;
  for (int i = 0; i < 5000; ++i) choices.push_back(absl::StrCat("value-", i));
  TestCluster cluster;
  Define(cluster,
         Json(R"({"e": {"type": "array", "items": {"type": "string"}}})")
             .WithPath({"e", "items", "enum"}, Value::Strings(choices)));
  const auto refusal = [&](const std::vector<std::string>& values) {
    return SendIn(cluster, "default", Verb::kCreate, "",
                  Well("w").With("e", Value::Strings(values)));
  };
  const Response many = refusal(std::vector<std::string>(1000, "bad"));
  EXPECT_LT(ToJson(many.body).size(), 400 << 10);
  EXPECT_THAT(
      std::string(many.status().message()),
      HasSubstr(
          R"(e[0]: Unsupported value: "bad": supported values: "value-0", )"));
  EXPECT_THAT(std::string(many.status().message()), EndsWith("and more]"));
  EXPECT_THAT(
      std::string(refusal({std::string(100 << 10, 'x')}).status().message()),
      Not(HasSubstr("xxx")));
}

}  // namespace
}  // namespace reckon
