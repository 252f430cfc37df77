#include "server/api/write_spacing.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "engine/testing/test_cluster.h"
#include "model/object.h"
#include "server/api/api.h"

namespace reckon {
namespace {

using ::testing::ElementsAre;
using Scope = WriteSpacing::Scope;

class Watched : public TestCluster {
 public:
  explicit Watched(Scope scope) : spacing(scope) {
    engine->SetObserver([this](const Change& change) {
      spacing.Observe(change, environment.now);
    });
  }

  void AddPods(int count) {
    for (int i = 0; i < count; ++i) {
      Create(
          "pods",
          absl::Substitute(
              R"({"metadata": {"name": "p$0"}, "spec": {"containers": [{"name": "c", "image": "i"}]}})",
              i));
    }
  }

  // Does `writes` in one instant. Gives what a watch then gets, as "5ms DELETED
  // p0".
  template <typename Writes>
  std::vector<std::string> EventsOf(absl::string_view resource, Writes writes) {
    const absl::Time start = environment.now += absl::Seconds(1);
    HttpRequest http;
    EXPECT_TRUE(http.SetTarget(absl::StrCat("/api/v1/", resource,
                                            "?watch=1&resourceVersion=",
                                            engine->state().resource_version()))
                    .ok());
    const HttpResponse watch = api_.Handle(http, {.actor = "test"}, start);
    writes();
    std::vector<std::string> events;
    for (absl::Time now = start; now < start + absl::Minutes(1);) {
      const BodyStream::Piece piece = watch.stream->Next(now);
      for (absl::string_view line :
           absl::StrSplit(piece.bytes, '\n', absl::SkipEmpty())) {
        const Value event = Json(line);
        events.push_back(absl::StrCat(absl::FormatDuration(now - start), " ",
                                      event["type"].as_string(), " ",
                                      NameOf(event["object"])));
      }
      now = std::max(now, piece.next);
    }
    return events;
  }

  WriteSpacing spacing;

 private:
  Api api_{*engine, nullptr, nullptr, &spacing};
};

TEST(WriteSpacingTest, AnUnscheduledPodIsSeenTerminatingAndTheAnswerWaits) {
  Watched cluster(Scope::kRemovals);
  cluster.AddPods(1);
  const uint64_t before = cluster.engine->state().resource_version();
  EXPECT_THAT(cluster.EventsOf(
                  "pods", [&] { cluster.Send(Verb::kDelete, "pods", "p0"); }),
              ElementsAre("0 MODIFIED p0", "5ms DELETED p0"));
  EXPECT_EQ(cluster.spacing.EndOfHoldsAfter(before),
            cluster.environment.now + WriteSpacing::kGap);
  EXPECT_EQ(cluster.spacing.EndOfHoldsAfter(before + 2), absl::InfinitePast());
}

TEST(WriteSpacingTest, SoIsEachPodOfACollection) {
  Watched cluster(Scope::kRemovals);
  cluster.AddPods(2);
  EXPECT_THAT(
      cluster.EventsOf(
          "pods", [&] { cluster.Send(Verb::kDeleteCollection, "pods", ""); }),
      ElementsAre("0 MODIFIED p0", "5ms DELETED p0", "5ms MODIFIED p1",
                  "10ms DELETED p1"));
}

TEST(WriteSpacingTest, SoIsAnObjectWhoseDeletionTheCollectorFinishes) {
  Watched cluster(Scope::kRemovals);
  cluster.Create("configmaps", R"({"metadata": {"name": "a"}})");
  EXPECT_THAT(cluster.EventsOf("configmaps",
                               [&] {
                                 cluster.Send(
                                     Verb::kDelete, "configmaps", "a",
                                     R"({"propagationPolicy": "Foreground"})");
                                 cluster.Settle();
                               }),
              ElementsAre("0 MODIFIED a", "5ms DELETED a"));
}

TEST(WriteSpacingTest, OtherWritesToOneObjectAreSpacedOnlyIfAsked) {
  const auto events = [](Scope scope) {
    Watched cluster(scope);
    return cluster.EventsOf("configmaps", [&] {
      cluster.Create("configmaps", R"({"metadata": {"name": "a"}})");
      cluster.Create("configmaps", R"({"metadata": {"name": "b"}})");
      cluster.Send(Verb::kDelete, "configmaps", "a");
    });
  };
  EXPECT_THAT(events(Scope::kRemovals),
              ElementsAre("0 ADDED a", "0 ADDED b", "0 DELETED a"));
  EXPECT_THAT(events(Scope::kAllWrites),
              ElementsAre("0 ADDED a", "0 ADDED b", "5ms DELETED a"));
}

TEST(WriteSpacingTest, AWatchFallsAtMostASecondBehind) {
  Watched cluster(Scope::kRemovals);
  cluster.AddPods(300);
  const std::vector<std::string> events = cluster.EventsOf(
      "pods", [&] { cluster.Send(Verb::kDeleteCollection, "pods", ""); });
  ASSERT_EQ(events.size(), 600);
  EXPECT_EQ(events.back(), "1s DELETED p99");
}

}  // namespace
}  // namespace reckon
