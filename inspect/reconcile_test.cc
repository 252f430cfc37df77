#include "inspect/reconcile.h"

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "engine/history/history.h"
#include "log/memory_log.h"
#include "model/base/check.h"

namespace reckon {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr char kPods[] = R"(key { resource: "pods" namespace_name: "ns" } )";

std::string Pod(absl::string_view name) {
  return absl::Substitute(
      R"(key { resource: "pods" namespace_name: "ns" name: "$0" } )", name);
}

std::string Create(absl::string_view name, absl::string_view app = "web") {
  return Pod(name) +
         absl::Substitute(R"(ask { verb: CREATE } write { edits { json:
           '{"metadata":{"name":"$0","namespace":"ns","labels":{"app":"$1"}}}' } })",
                          name, app);
}

std::string Set(absl::string_view name, absl::string_view pointer,
                absl::string_view text) {
  return Pod(name) + absl::Substitute(R"(ask { verb: PATCH }
           write { edits { pointer: "$0" json: '"$1"' } })",
                                      pointer, text);
}

std::string Refused(absl::string_view name, absl::string_view reason,
                    absl::string_view version = "") {
  return Pod(name) + absl::Substitute(R"(
           ask { verb: UPDATE resource_version: "$0" } refusal { reason: "$1" })",
                                      version, reason);
}

std::vector<uint64_t> Sequences(const SomeEvents& some) {
  std::vector<uint64_t> sequences;
  sequences.reserve(some.first.size());
  for (const FoldedEvent& each : some.first) {
    sequences.push_back(each.event.sequence());
  }
  return sequences;
}

std::vector<uint64_t> Sequences(const Reconcile& reconcile) {
  std::vector<uint64_t> sequences;
  sequences.reserve(reconcile.entries.size());
  for (const Reconcile::Entry& entry : reconcile.entries) {
    sequences.push_back(entry.what.event.sequence());
  }
  return sequences;
}

// Runs with a snapshot after every event, and with none.
class Reconciles : public testing::TestWithParam<bool> {
 protected:
  // Events are a millisecond apart.
  uint64_t Add(const char* actor, const std::string& text,
               uint64_t reconcile = 0) {
    proto::Event event;
    RECKON_CHECK(google::protobuf::TextFormat::ParseFromString(text, &event));
    event.set_sequence(log_.head() + 1);
    event.set_time_micros(micros_ += 1000);
    event.set_actor(actor);
    event.set_reconcile(reconcile);
    RECKON_CHECK(log_.Append({&event, 1}).ok());
    if (GetParam()) {
      RECKON_CHECK(SaveSnapshot(log_, *MomentAtEvent(log_, log_.head())).ok());
    }
    return log_.head();
  }
  uint64_t Own(const std::string& text) { return Add("op", text, 1); }
  void Pause() { micros_ += 1'000'000; }

  MemoryLog log_;
  int64_t micros_ = 0;
};

INSTANTIATE_TEST_SUITE_P(Snapshots, Reconciles, testing::Bool());

TEST_P(Reconciles, AReadMissesOnlyWhatItWouldHaveShown) {
  Add("user", Create("a"));
  Add("user", Create("other", "db"));
  const uint64_t added = Add("user", Create("b"));
  const uint64_t left = Add("user", Set("a", "/metadata/labels/app", "db"));
  Add("user", Set("a", "/x", "now outside the selector"));
  Own(Pod("a") +
      "reconcile_start { wakes { write: 1 } wakes { reason: RETRY } }");
  Own(absl::StrCat(kPods, R"(ask { verb: LIST label_selector: "app=web" }
                             read { as_of: 1 cached: true })"));
  Own(absl::StrCat(
      kPods, R"(ask { verb: LIST field_selector: "metadata.name=b,index=x" }
                             read { as_of: 1 cached: true })"));
  Own(Pod("b") + "ask {} read { as_of: 3 cached: true }");
  const uint64_t end = Own("reconcile_end {}");

  const Reconcile reconcile = ReconcileNumbered(log_, 1).value();
  ASSERT_EQ(reconcile.wakes.size(), 2);
  EXPECT_EQ(reconcile.wakes[0].write.value().change.value().key.name, "a");
  EXPECT_FALSE(reconcile.wakes[1].write.has_value());
  ASSERT_EQ(reconcile.entries.size(), 3);
  const Reconcile::View& list = reconcile.entries[0].view.value();
  EXPECT_EQ(list.head, 5);
  EXPECT_THAT(Sequences(list.missed), ElementsAre(added, left));
  EXPECT_EQ(list.age, absl::Milliseconds(4));
  EXPECT_THAT(Sequences(reconcile.entries[1].view.value().missed),
              ElementsAre(added));
  EXPECT_EQ(reconcile.entries[2].view.value().missed.count, 0);
  EXPECT_EQ(reconcile.ending.value().event.sequence(), end);
}

TEST_P(Reconciles, ARefusalNamesTheWriteBehindIt) {
  const uint64_t created = Add("user", Create("a"));
  const uint64_t changed = Add("user", Set("a", "/x", "1"));
  Add("user", Create("b"));
  Own(Pod("a") + "reconcile_start {}");
  Own(Pod("b") + "ask {} read { as_of: 3 }");
  Add("user", Create("unrelated"));
  const uint64_t removed =
      Add("user", Set("b", "/metadata/deletionTimestamp", "t"));
  Own(Refused("a", "Conflict", "1"));
  Own(Refused("a", "AlreadyExists"));
  Own(Refused("b", "NotFound"));
  Own(Refused("never", "NotFound"));

  const auto entries = ReconcileNumbered(log_, 1).value().entries;
  ASSERT_EQ(entries.size(), 6);
  EXPECT_TRUE(entries[1].meanwhile);
  EXPECT_EQ(entries[1].what.event.sequence(), removed);
  EXPECT_THAT(Sequences(entries[2].view.value().missed), ElementsAre(changed));
  EXPECT_EQ(entries[3].cause.value().event.sequence(), created);
  EXPECT_EQ(entries[4].cause.value().event.sequence(), removed);
  EXPECT_FALSE(entries[5].cause.has_value());
}

TEST_P(Reconciles, TellsWhatFollowed) {
  Own(Pod("a") + "reconcile_start {}");
  const uint64_t write = Own(Create("a"));
  EXPECT_FALSE(ReconcileNumbered(log_, 1)->ending.has_value());
  const uint64_t crash = Add("process", R"(fault { kind: "crash" })");
  const uint64_t next = Add("op", "reconcile_start { wakes { write: 2 } }", 2);
  const uint64_t finding = Add("simulator", "finding { event: 2 }");

  for (const uint64_t address : {write, finding}) {
    const Reconcile reconcile = ReconcileAtEvent(log_, address).value();
    EXPECT_EQ(reconcile.number, 1);
    EXPECT_EQ(reconcile.ending.value().event.sequence(), crash);
    EXPECT_THAT(Sequences(reconcile.woke), ElementsAre(next));
    EXPECT_THAT(Sequences(reconcile.findings), ElementsAre(finding));
  }
  const auto error = [](const absl::StatusOr<Reconcile>& result) {
    return std::string(result.status().message());
  };
  EXPECT_THAT(error(ReconcileNumbered(log_, 3)), HasSubstr("has #1 to #2"));
  EXPECT_THAT(error(ReconcileNumbered(log_, 0)), HasSubstr("has #1 to #2"));
  EXPECT_THAT(error(ReconcileAtEvent(log_, 9)), HasSubstr("has @1 to @5"));
  EXPECT_THAT(error(ReconcileAtEvent(log_, crash)), HasSubstr("@2 and @4"));
}

TEST_P(Reconciles, WithoutMarksABurstStandsIn) {
  Add("op",
      absl::StrCat(kPods,
                   R"(ask { verb: WATCH label_selector: "app=web" } read {})"));
  Add("op", Create("old"));
  Add("op", Pod("old") + "ask {} read { as_of: 1 }");
  Pause();
  const uint64_t wake = Add("user", Create("a"));
  Add("user", Create("unwatched", "db"));
  const uint64_t first = Add("op", Create("b"));
  Add("op", absl::StrCat(kPods, "ask { verb: WATCH } read {}"));
  const uint64_t second = Add("op", Set("a", "/x", "1"));
  Add("op", Pod("a") + "delivery { write: 4 }");
  Pause();
  Add("op", Create("later"));

  for (const uint64_t address : {first, second}) {
    const Reconcile burst = ReconcileAtEvent(log_, address).value();
    EXPECT_EQ(burst.number, 0);
    ASSERT_THAT(Sequences(burst), ElementsAre(first, second));
    ASSERT_EQ(burst.wakes.size(), 1);
    EXPECT_EQ(burst.wakes[0].wake.write(), wake);
    EXPECT_THAT(Sequences(burst.entries[0].unheard), ElementsAre(wake));
    EXPECT_FALSE(burst.cut_before || burst.cut_after);
  }
  EXPECT_THAT(ReconcileAtEvent(log_, wake)->wakes, IsEmpty());
}

TEST_P(Reconciles, WaitingForAWebhookIsNoPause) {
  Pause();
  const uint64_t by_webhook = Add("op", Create("a"));
  micros_ -= 600'000;
  const uint64_t waited = Add("op", Create("b"));
  micros_ += 600'000;
  const uint64_t next = Add("op", Create("c"));

  EXPECT_THAT(Sequences(*ReconcileAtEvent(log_, waited)),
              ElementsAre(by_webhook, waited, next));
}

TEST_P(Reconciles, ACrashEndsABurst) {
  const uint64_t earlier = Add("op", Create("a"));
  Pause();
  const uint64_t before = Add("op", Create("b"));
  const uint64_t crash = Add("op", R"(fault { kind: "crash" })");
  Add("op", "lifecycle { kind: STARTED }");
  const uint64_t after = Add("op", Create("c"));

  const Reconcile cut_short = ReconcileAtEvent(log_, before).value();
  EXPECT_THAT(Sequences(cut_short), ElementsAre(before));
  EXPECT_EQ(cut_short.ending.value().event.sequence(), crash);
  EXPECT_THAT(Sequences(*ReconcileAtEvent(log_, after)), ElementsAre(after));
  EXPECT_FALSE(ReconcileAtEvent(log_, earlier)->ending.has_value());
}

TEST_P(Reconciles, AHotLoopIsCutToItsMiddle) {
  Add("op", Create("a"));
  for (int i = 0; i < 99; ++i) Add("op", Set("a", "/x", absl::StrCat(i)));
  const Reconcile burst = ReconcileAtEvent(log_, 50).value();
  EXPECT_EQ(burst.first.sequence(), 30);
  EXPECT_EQ(burst.last.sequence(), 70);
  EXPECT_TRUE(burst.cut_before && burst.cut_after);

  Own(Pod("a") + "ask {} read { as_of: 1 }");
  const SomeEvents missed =
      ReconcileNumbered(log_, 1)->entries.at(0).view.value().missed;
  EXPECT_EQ(missed.count, 99);
  EXPECT_EQ(missed.first.size(), SomeEvents::kKept);
}

}  // namespace
}  // namespace reckon
