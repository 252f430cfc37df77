#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include "engine/history/history.h"
#include "inspect/describe.h"
#include "inspect/event_json.h"
#include "inspect/verify.h"
#include "log/memory_log.h"
#include "model/base/check.h"
#include "model/event.pb.h"
#include "model/json.h"

namespace reckon {
namespace {

using ::testing::HasSubstr;

struct Case {
  const char*
      event;  // In Protobuf's text format. The key is pods ns/a if unset.
  const char* described;
};

// A history with every type of event.
constexpr Case kStory[] = {
    {R"(ask { verb: CREATE dropped_fields: "status" }
        write { edits { json: '{"metadata":{"name":"a","namespace":"ns","finalizers":["x","z"]},"n":1}' } })",
     "created pods ns/a; the server dropped status"},
    {R"(ask { verb: PATCH subresource: "status" body: '{"n":2}' webhooks { name: "w" patch: "[]" } }
        write { edits { pointer: "/n" json: "2" } edits { pointer: "/a~1b" json: "true" }
                edits { pointer: "/metadata/generation" json: "2" } })",
     "patched the status of pods ns/a: n 1 -> 2, a/b = true; webhook w changed "
     "it"},
    {R"(ask { verb: DELETE } write { edits { pointer: "/metadata/deletionTimestamp" json: '"t"' } })",
     "marked pods ns/a for deletion; it waits for x, z"},
    {R"(ask { verb: UPDATE }
        write { edits { operation: REMOVE pointer: "/metadata/finalizers/0" }
                edits { operation: REMOVE pointer: "/metadata/finalizers/0" } })",
     R"(updated pods ns/a: metadata.finalizers -= "x", metadata.finalizers -= "z"; nothing holds it now, so it is gone)"},
    {R"x(key { resource: "secrets" name: "s" } ask { verb: SEED }
        write { edits { json: '{"metadata":{"name":"s"},"data":{"k":"(hidden#1)"}}' } })x",
     "seeded secrets s"},
    {R"x(key { resource: "secrets" name: "s" } ask { verb: PATCH patch_type: APPLY }
        write { edits { pointer: "/data/k" json: '"(hidden#2)"' } })x",
     "applied secrets s: data.k changed"},
    {"ask { verb: UPDATE } unchanged {}", "updated pods ns/a: no change"},
    {R"(ask { verb: UPDATE } refusal { code: 409 reason: "Conflict" message: "a\n\033[2J" })",
     R"(could not update pods ns/a: 409 Conflict: a\n\u001b[2J)"},
    {"ask {} read { as_of: 3 cached: true }",
     "read pods ns/a from its cache: not found, as of rv 3"},
    {R"(key { resource: "pods" namespace_name: "ns" } ask { verb: LIST label_selector: "a=b" } read { as_of: 6 count: 2 })",
     "listed pods in ns with labels a=b: 2 found, as of rv 6"},
    {"run_start { seed: 18446744073709551615 choices {} }",
     "began a run: seed 18446744073709551615, departures from the fault-free "
     "run: "
     "1"},
    {R"(step { number: 2 early: true description: "delete a" })",
     "step 2, before the system settled: delete a"},
    {R"(lifecycle { kind: PANICKED message: "oops" })", "panicked: oops"},
    {R"(reconcile_start { wakes { key { resource: "nodes" name: "n" } write: 4 } wakes { reason: RETRY } })",
     "began to reconcile pods ns/a because nodes n changed at @4 (and 1 more)"},
    {"reconcile_end { requeue_after_micros: 5000000 }",
     "finished, and asked to be called again in 5s"},
    {R"(delivery { type: "ADDED" resource_version: 1 })",
     "heard that pods ns/a was added at rv 1"},
    {R"(choice { kind: "lag" at: "x" until: "y" })", "chose lag at x until y"},
    {R"(ask { verb: CREATE } fault { kind: "crash" description: "it died" })",
     "FAULT crash on its request to create pods ns/a: it died"},
    {R"(outside_call { service: "s3" call: "PUT /b" result: "404" })",
     "called s3: PUT /b: 404"},
    {"import_start { dumped_objects: 3 }",
     "the audit log begins; a dump gives the starting state"},
    {"gap { kind: SILENCE pause_micros: 600000001 }",
     "GAP: the audit log has nothing for 10m"},
    {R"(test_start { name: "TestA" })", "began the test TestA"},
    {R"(finding { name: "LEAK" message: "left" event: 1 })",
     "FOUND LEAK on pods ns/a: left (see @1)"},
};

void Add(MemoryLog& log, const char* text) {
  proto::Event event;
  RECKON_CHECK(google::protobuf::TextFormat::ParseFromString(text, &event));
  event.set_sequence(log.head() + 1);
  if (!event.has_key()) {
    event.mutable_key()->set_resource("pods");
    event.mutable_key()->set_namespace_name("ns");
    event.mutable_key()->set_name("a");
  }
  RECKON_CHECK(log.Append({event}).ok());
}

MemoryLog Story() {
  MemoryLog log;
  for (const Case& each : kStory) Add(log, each.event);
  return log;
}

TEST(DescribeEvent, PutsEveryTypeOfEventInWords) {
  const Catalog no_kinds({}, Release());
  std::set<int> types;
  Moment moment;
  const auto check = [&](const proto::Event& event, const Change* change) {
    EXPECT_EQ(DescribeEvent(event, change, no_kinds),
              kStory[event.sequence() - 1].described);
    types.insert(event.outcome_case());
    return true;
  };
  ASSERT_EQ(Replay(Story(), moment, check), absl::OkStatus());
  EXPECT_EQ(types.size(),
            proto::Event::descriptor()->oneof_decl(0)->field_count());
}

TEST(EventAsJson, HasTextAsTextAndJsonAsJson) {
  std::vector<Value> lines;
  Moment moment;
  const auto collect = [&](const proto::Event& event, const Change* change) {
    lines.push_back(EventAsJson(event, change));
    return true;
  };
  ASSERT_EQ(Replay(Story(), moment, collect), absl::OkStatus());
  EXPECT_EQ(lines[1].Without("write"), Json(R"({
      "sequence": 2, "resourceVersion": 2, "time": "1970-01-01T00:00:00.000000Z",
      "type": "write", "change": "MODIFIED",
      "key": {"resource": "pods", "namespace": "ns", "name": "a"},
      "ask": {"verb": "PATCH", "patchType": "MERGE", "subresource": "status",
              "body": {"n": 2}, "webhooks": [{"name": "w", "patch": []}]}})"));
  EXPECT_EQ(lines[1]["write"]["edits"].item(0),
            Json(R"({"operation": "SET", "pointer": "/n", "json": 2})"));
  EXPECT_EQ(lines[8]["ask"], Json(R"({"verb": "GET"})"));
  EXPECT_EQ(lines[10]["runStart"]["seed"], "18446744073709551615");
}

// The sums are sha256sum's, of the lines that docs/log-format.md specifies.
TEST(VerifyLog, DigestsAreAsDocumented) {
  MemoryLog log;
  Add(log,
      R"(key { resource: "nodes" name: "a" } write { edits { json: '{"metadata":{"name":"a"}}' } })");
  const Verified verified = VerifyLog(log).value();
  EXPECT_EQ(verified.state_digest,
            "aa87a1b4616f43b547ae5e28b5e56598f736b3f37918e31e358f2ff259a2d083");
  EXPECT_EQ(verified.history_digest,
            "fe5835760aa7532102e5863ef162b0b5e25092f9fe6721cc893e886aef3a5fdd");
}

TEST(VerifyLog, AReadChangesTheHistoryAloneAndASnapshotNeither) {
  MemoryLog log = Story();
  const Verified before = VerifyLog(log).value();
  ASSERT_TRUE(SaveSnapshot(log, MomentAtEvent(log, 2).value()).ok());
  EXPECT_EQ(VerifyLog(log)->snapshots, 1);
  EXPECT_EQ(VerifyLog(log)->history_digest, before.history_digest);
  Add(log, "read {}");
  EXPECT_EQ(VerifyLog(log)->state_digest, before.state_digest);
  EXPECT_NE(VerifyLog(log)->history_digest, before.history_digest);
}

TEST(VerifyLog, FindsASnapshotThatDiffersFromReplay) {
  MemoryLog log = Story();
  const Moment first = MomentAtEvent(log, 1).value();
  ASSERT_TRUE(SaveSnapshot(log, first).ok());
  ASSERT_TRUE(
      log.PutSnapshot({2, 2}, *log.ReadSnapshot(first.position())).ok());
  EXPECT_THAT(VerifyLog(log).status().ToString(),
              HasSubstr("snapshot at event 2 differs"));
}

}  // namespace
}  // namespace reckon
