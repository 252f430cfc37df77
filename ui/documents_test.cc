#include "ui/documents.h"

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "engine/testing/test_cluster.h"
#include "model/event.pb.h"
#include "model/json.h"
#include "model/object.h"
#include "model/random.h"
#include "ui/site.h"

namespace reckon::ui {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;
using ::testing::Not;
using ::testing::Pair;

class DocumentsTest : public ::testing::Test {
 protected:
  // These give the event's sequence number. The actor is an HTTP client.
  uint64_t Send(const char* actor, Verb verb, const char* resource,
                const char* name, const std::string& json = "null") {
    Request request = cluster_.Prepare(verb, resource, name, Json(json));
    request.caller = {actor, 0,
                      User{.name = "admin", .groups = {"system:masters"}}};
    cluster_.Send(request);
    return cluster_.log.head();
  }
  uint64_t Create(const char* actor, const char* resource,
                  const std::string& json) {
    return Send(actor, Verb::kCreate, resource, "", json);
  }
  uint64_t Record(const std::string& text) {
    proto::Event event;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &event));
    EXPECT_TRUE(cluster_.engine->Record(event).ok());
    return cluster_.log.head();
  }

  Documents Open(Secrets secrets = Secrets::kHidden) {
    std::vector<TitledLog> logs;
    logs.push_back({"run", std::make_unique<MemoryLog>(cluster_.log.Fork())});
    if (secrets == Secrets::kHidden) {
      logs[0].log = HideSecrets(std::move(logs[0].log)).value();
    }
    return Documents::Of("test.log", std::move(logs), secrets).value();
  }
  Value Get(const char* kind, uint64_t number) {
    return Open().Get(absl::StrCat("0/", kind, "/", number)).value();
  }
  // "kind from to" for each of the first page's arrows or spans.
  std::vector<std::string> Links(const char* which) {
    std::vector<std::string> links;
    const Value page = Get("events", 0);
    for (const Value& link : page[which].items()) {
      links.push_back(Link(link["kind"].as_string(), link["from"].as_int(),
                           link["to"].as_int()));
    }
    return links;
  }
  static std::string Link(absl::string_view kind, uint64_t from, uint64_t to) {
    return absl::StrCat(kind, " ", from, " ", to);
  }
  // Each line of a version after its sign and the write that set it.
  static std::vector<std::string> Lines(const Value& version) {
    std::vector<std::string> lines;
    for (const Value& line : version["lines"].items()) {
      const char sign = line["change"] == "added"     ? '+'
                        : line["change"] == "removed" ? '-'
                                                      : '=';
      lines.push_back(
          Line(sign, line["by"].as_int(), line["text"].as_string()));
    }
    return lines;
  }
  static std::string Line(char sign, uint64_t by, absl::string_view text) {
    return absl::StrCat(std::string(1, sign), by, text);
  }
  static std::string Everything(Documents documents) {
    std::string all;
    EXPECT_TRUE(documents.Load().ok());
    for (const std::string& name : documents.Names())
      AppendJson(documents.Get(name).value(), all);
    return all;
  }

  TestCluster cluster_;
};

TEST_F(DocumentsTest, AListingMatchesItemsByKeyAndBlamesEachLine) {
  const uint64_t made =
      Create("a", "services", R"({"metadata":{"name":"s"},"spec":{"ports":[
      {"name":"x","port":1},{"name":"y","port":2}]}})");
  const uint64_t edited =
      Send("b", Verb::kPatch, "services", "s",
           R"({"spec":{"ports":[{"name":"y","port":2,"targetPort":9}]}})");
  const Value version = Get("version", edited);
  std::vector<std::string> ports = Lines(version);
  ports.erase(ports.begin(), std::find(ports.begin(), ports.end(),
                                       Line('=', made, "  ports:")));
  ports.resize(10);
  EXPECT_THAT(ports, ElementsAre(Line('=', made, "  ports:"),
                                 Line('-', edited, "  - name: x"),
                                 Line('-', edited, "    port: 1"),
                                 Line('-', edited, "    protocol: TCP"),
                                 Line('-', edited, "    targetPort: 1"),
                                 Line('=', made, "  - name: \"y\""),
                                 Line('=', made, "    port: 2"),
                                 Line('=', made, "    protocol: TCP"),
                                 Line('-', edited, "    targetPort: 2"),
                                 Line('+', edited, "    targetPort: 9")));
  EXPECT_EQ(version["title"], "Service default/s");
  EXPECT_EQ(version["authors"][absl::StrCat(made)]["actor"], "a");
  EXPECT_EQ(version["authors"][absl::StrCat(edited)]["actor"], "b");
}

TEST_F(DocumentsTest, AnyVersionOfALongHistoryIsRightInAnyOrder) {
  std::vector<uint64_t> writes;
  std::vector<uint64_t> creations;
  for (int n = 0; n < 900; ++n) {
    const std::string body =
        absl::StrCat(R"({"metadata":{"name":"c"},"data":{"n":"v)", n, "\"}}");
    if (n == 700) Send("a", Verb::kDelete, "configmaps", "c");
    writes.push_back(n % 700 == 0
                         ? Create("a", "configmaps", body)
                         : Send("a", Verb::kPatch, "configmaps", "c", body));
    creations.push_back(writes[n < 700 ? 0 : 700]);
    for (int reads = 0; reads < 4; ++reads)
      Send("a", Verb::kGet, "configmaps", "c");
  }
  Documents documents = Open();
  Random random(1);
  for (int tries = 0; tries < 60; ++tries) {
    const size_t n = tries < 5 ? 698 + tries : random.Below(writes.size());
    EXPECT_THAT(Lines(*documents.Get(absl::StrCat("0/version/", writes[n]))),
                IsSupersetOf({Line(n % 700 == 0 ? '=' : '+', writes[n],
                                   absl::StrCat("  \"n\": v", n)),
                              Line('=', creations[n], "  name: c")}));
  }
  // This page lies past a checkpoint, and its landmarks reach into the last.
  const Value page = *documents.Get(
      absl::StrCat("0/events/", (writes.back() - 1) / kPageSize));
  const uint64_t first = page["events"].item(0)["at"].as_int();
  EXPECT_THAT(page["events"].item(writes.back() - first)["text"].copy_string(),
              HasSubstr(R"("v898" -> "v899")"));
  EXPECT_EQ(page["landmarks"]["write"].item(0),
            *(std::lower_bound(writes.begin(), writes.end(), first) - 1));
}

TEST_F(DocumentsTest, ASimulatedRunHasItsReconcilesLagAndOutages) {
  const uint64_t write =
      Create("user", "configmaps", R"({"metadata":{"name":"c"}})");
  const std::string key =
      R"(actor: "op" key { resource: "configmaps" namespace_name: "default" name: )";
  const uint64_t unrelated = Record(key + R"("d" } ask {} read { as_of: 1 })");
  const uint64_t stale = Record(key + R"("c" } ask {} read { as_of: 1 })");
  const uint64_t heard =
      Record(absl::StrCat(R"(actor: "op" delivery { write: )", write, "}"));
  const uint64_t began = Record(absl::StrCat(
      R"(actor: "op" reconcile: 1 reconcile_start { wakes { write: )", write,
      "} }"));
  const uint64_t failed =
      Record(R"(actor: "op" reconcile: 1 reconcile_end { error: "no" })");
  const uint64_t crashed = Record(R"(actor: "op" fault { kind: "crash" })");
  const uint64_t started = Record(R"(actor: "op" lifecycle {})");
  const uint64_t rest = Record(R"(actor: "simulator" step { kind: AT_REST })");
  Record(R"(actor: "simulator" finding { name: "END" })");

  EXPECT_THAT(Links("arrows"), ElementsAre(Link("missed", write, stale),
                                           Link("woke", write, began)));
  EXPECT_THAT(Links("spans"), ElementsAre(Link("lag", write, heard),
                                          Link("failed", began, failed),
                                          Link("down", crashed, started)));
  const Value events = Get("events", 0)["events"];
  EXPECT_EQ(events.item(unrelated - write)["mark"], "read");
  EXPECT_EQ(events.item(stale - write)["mark"], "stale");
  const Value run = Open().Get("summary").value()["runs"].item(0);
  EXPECT_EQ(run["lanes"], Json(R"(["user","op","simulator"])"));
  EXPECT_EQ(run["findings"].item(0)["at"], rest);
}

TEST_F(DocumentsTest, WithoutReconcilesOnlyAWatcherGetsAnInferredCause) {
  Record(
      R"(actor: "op" key { resource: "configmaps" } ask { verb: WATCH } read {})");
  const uint64_t made =
      Create("kubectl", "configmaps", R"({"metadata":{"name":"p"}})");
  const std::string uid(
      UidOf(cluster_.engine->state().Get({"configmaps", "default", "p"})));
  const uint64_t held =
      Send("op", Verb::kPatch, "configmaps", "p", R"({"data":{"a":"1"}})");
  const uint64_t child = Create(
      "op", "secrets",
      absl::StrCat(
          R"({"metadata":{"name":"c","ownerReferences":[{"apiVersion":"v1","kind":"ConfigMap","name":"p","uid":")",
          uid, "\"}]}}"));
  const uint64_t deleted = Send("kubectl", Verb::kDelete, "configmaps", "p");
  cluster_.Settle();
  EXPECT_THAT(
      Links("arrows"),
      ElementsAre(Link("inferred", made, held), Link("inferred", made, child),
                  Link("inferred", deleted, cluster_.log.head())));
}

TEST_F(DocumentsTest, ReadinessFollowsWritesAndTheClock) {
  const uint64_t made = Create(
      "a", "pods",
      R"({"metadata":{"name":"p"},"spec":{"containers":[{"name":"c","image":"i"}]}})");
  const uint64_t refused = Send(
      "a", Verb::kPatch, "pods", "p/status",
      R"({"status":{"conditions":[{"type":"PodScheduled","status":"False","reason":"Unschedulable"}]}})");
  Send("a", Verb::kGet, "pods", "p");
  cluster_.environment.now += absl::Minutes(1);
  const uint64_t later = Send("a", Verb::kGet, "pods", "p");
  const uint64_t gone = Send("a", Verb::kDelete, "pods", "p");
  std::vector<std::string> seen;
  const Value page = Get("objects", 0);
  for (const Value& node : page["nodes"].items()) {
    seen.push_back(
        absl::StrCat(node["at"].as_int(), node["status"].as_string()));
  }
  EXPECT_THAT(seen, IsSupersetOf({absl::StrCat(made, "InProgress"),
                                  absl::StrCat(refused, "InProgress"),
                                  absl::StrCat(later, "Failed"),
                                  absl::StrCat(gone, "Gone")}));
}

TEST_F(DocumentsTest, NoDocumentHoldsASecretUnlessAsked) {
  // "aHVudGVyMjI=" is "hunter22", and "c3dvcmRmaXNo" is "swordfish".
  Create("a", "secrets", R"({"metadata":{"name":"s","annotations":
      {"kubectl.kubernetes.io/last-applied-configuration":"hunter22"}},"stringData":{"k":"hunter22"}})");
  const uint64_t changed = Send("a", Verb::kPatch, "secrets", "s",
                                R"({"data":{"k":"c3dvcmRmaXNo"}})");
  Create("a", "secrets",
         R"({"metadata":{"name":"s"},"stringData":{"k":"refused-value"}})");
  Record(
      R"(actor: "op" lifecycle { kind: PRINTED message: "it is swordfish" })");
  Record(
      R"(actor: "simulator" finding { name: "END" message: "not hunter22" }
         key { resource: "secrets" namespace_name: "default" name: "s" })");
  const std::string hidden = Everything(Open());
  const std::string shown = Everything(Open(Secrets::kShown));
  for (const char* value : {"hunter22", "aHVudGVyMjI=", "swordfish",
                            "c3dvcmRmaXNo", "refused-value"}) {
    EXPECT_THAT(hidden, Not(HasSubstr(value)));
    EXPECT_THAT(shown, HasSubstr(value));
  }
  EXPECT_THAT(Lines(Get("version", changed)),
              Contains(Line('+', changed, "  k: (hidden)")));
}

TEST_F(DocumentsTest, ANarrowedRunStartsFromTheVersionsBeforeIt) {
  Create("early", "configmaps", R"({"metadata":{"name":"c"}})");
  const uint64_t before =
      Send("early", Verb::kPatch, "configmaps", "c", R"({"data":{"a":"1"}})");
  const uint64_t within =
      Send("late", Verb::kPatch, "configmaps", "c", R"({"data":{"a":"2"}})");
  Send("late", Verb::kPatch, "configmaps", "c", R"({"data":{"a":"too-late"}})");
  Documents documents = Open();
  documents.Narrow({within, within});
  EXPECT_EQ(*documents.Get("0/history/configmaps/default/c"),
            Value::Array({before, within}));
  EXPECT_EQ(documents.Get("summary").value()["runs"].item(0)["lanes"],
            Json(R"(["late"])"));
  EXPECT_THAT(documents.Names(), Contains(absl::StrCat("0/version/", before)));
  EXPECT_THAT(Everything(std::move(documents)), Not(HasSubstr("too-late")));
}

TEST_F(DocumentsTest, TheSiteNeedsALoopbackHostAndItsToken) {
  Documents documents = Open();
  const auto code = [&](const char* host, const char* target,
                        const char* method = "GET") {
    HttpRequest request = {.method = method, .headers = {{"Host", host}}};
    EXPECT_TRUE(request.SetTarget(target).ok());
    return Answer(request, "right", documents).code;
  };
  for (const char* host :
       {"127.0.0.1:80", "localhost", "LocalHost:9", "[::1]:9"}) {
    EXPECT_EQ(code(host, "/?token=right"), 200) << host;
  }
  for (const char* host : {"", "example.test", "localhost.example.test",
                           "127.0.0.1:1@example.test"}) {
    EXPECT_EQ(code(host, "/?token=right"), 403) << host;
  }
  for (const char* target : {"/", "/?token=", "/?token=wrong", "/?token=righ",
                             "/document?name=summary"}) {
    EXPECT_EQ(code("localhost", target), 403) << target;
  }
  EXPECT_EQ(code("localhost", "/document?token=right&name=summary"), 200);
  EXPECT_EQ(code("localhost", "/?token=right", "POST"), 405);
  EXPECT_THAT(Answer({}, "right", documents).headers,
              Contains(Pair("Cross-Origin-Resource-Policy", "same-origin")));
  for (const char* name :
       {"", "0", "1/events/0", "0/events/1", "0/objects/-1", "0/version/0",
        "0/version/99999", "0/request/x", "0/other/1", "0/search/x", "0/why/1",
        "0/why/0/x", "0/searchable/9"}) {
    EXPECT_EQ(code("localhost",
                   absl::StrCat("/document?token=right&name=", name).c_str()),
              404)
        << name;
  }
}

TEST_F(DocumentsTest, TwinsMayComeInAnotherOrderOrUnderAGeneratedName) {
  const auto make = [&](const char* actor, const char* metadata) {
    return Create(actor, "configmaps",
                  absl::StrCat(R"({"metadata":{)", metadata, "}}"));
  };
  const uint64_t same = make("a", R"("name":"same")");
  std::vector<TitledLog> logs(2);
  auto other = std::make_unique<MemoryLog>(cluster_.log.Fork());
  const uint64_t one = make("a", R"("name":"one")");
  const uint64_t extra = Send("c", Verb::kDelete, "configmaps", "same");
  const uint64_t two = make("b", R"("name":"two")");
  const uint64_t generated = make("a", R"("name":"x-1")");
  // The other run has those the other way round, and not the deletion.
  for (const uint64_t at : {generated, two, one}) {
    ASSERT_TRUE(cluster_.log
                    .Scan(at,
                          [&](proto::Event event) {
                            event.set_sequence(other->head() + 1);
                            if (at == generated) {
                              event.mutable_key()->set_name("x-2");
                              absl::StrReplaceAll({{"x-1", "x-2"}},
                                                  event.mutable_write()
                                                      ->mutable_edits(0)
                                                      ->mutable_json());
                            }
                            EXPECT_TRUE(other->Append({event}).ok());
                            return false;
                          })
                    .ok());
  }
  logs[0].log = std::make_unique<MemoryLog>(cluster_.log.Fork());
  logs[1].log = std::move(other);
  Documents documents =
      Documents::Of("", std::move(logs), Secrets::kShown).value();
  const Value events = documents.Get("0/events/0").value()["events"];
  const auto like = [&](uint64_t at) { return events.item(at - same)["like"]; };
  EXPECT_EQ(like(same), same);
  EXPECT_EQ(like(generated), same + 1);
  EXPECT_EQ(like(two), same + 2);
  EXPECT_EQ(like(one), same + 3);
  EXPECT_EQ(like(extra), like(one));
  EXPECT_EQ(events.item(extra - same)["onlyHere"], true);
  EXPECT_EQ(documents.Get("summary").value()["runs"].item(0)["firstDifference"],
            one);
}

TEST_F(DocumentsTest, ALongLogIsSearchedAndExplainedAPartAtATime) {
  Create("a", "configmaps",
         R"({"metadata":{"name":"c","finalizers":["a.io/b"]}})");
  std::vector<int64_t> needles;
  for (int n = 0; n < 20000; ++n) {
    Record(R"(actor: "b" key { resource: "pods" name: "p" } ask {} read {})");
    if (n % 4000 != 0) continue;
    needles.push_back(
        Value(Send("a", Verb::kPatch, "configmaps", "c",
                   absl::StrCat(R"({"data":{"k":"Needle)", n, "\"}}")))
            .as_int());
  }
  const uint64_t deleted = Send("a", Verb::kDelete, "configmaps", "c");
  Documents documents = Open();
  std::vector<int64_t> found;
  int answers = 0;
  for (Value filter = Json(R"({"words":["needle"],"from":1})");
       std::cmp_less_equal(filter["from"].as_int(), deleted); ++answers) {
    const Value part = documents.Get("0/search/" + ToJson(filter)).value();
    for (const Value& at : part["found"].items()) found.push_back(at.as_int());
    filter = filter.With("from", part["upTo"].as_int() + 1);
  }
  EXPECT_EQ(found, needles);
  EXPECT_GT(answers, 1);

  const auto why = [&](uint64_t at) {
    return documents.Get(absl::StrCat("0/why/", at, "/configmaps/default/c"))
        .value();
  };
  EXPECT_EQ(why(deleted), "reading");
  const Value stuck = why(deleted);
  EXPECT_THAT(ToJson(stuck), HasSubstr("the finalizer a.io/b holds it"));
  EXPECT_EQ(why(needles[0])["status"], "Current");
  // A report cannot explain every moment of it, but has the last.
  ASSERT_TRUE(documents.Load().ok());
  EXPECT_EQ(documents.Get("0/whys/configmaps/default/c")->items().back(),
            stuck);
}

TEST_F(DocumentsTest, AReportListsEachObjectAFewTimesHoweverManyThereAre) {
  constexpr size_t kObjects = 3000;
  for (size_t i = 0; i < kObjects; ++i) {
    Create("a", "configmaps",
           absl::StrCat(R"({"metadata":{"name":"c)", i, "\"}}"));
    Send("a", Verb::kGet, "configmaps", "c0");
  }
  Documents documents = Open();
  size_t listed = 0;
  Value last_page;
  for (const std::string& name : documents.Names()) {
    if (!name.starts_with("0/objects/")) continue;
    last_page = documents.Get(name).value();
    listed += last_page["nodes"].size();
  }
  EXPECT_EQ(last_page["nodes"].size(), kObjects);
  EXPECT_LT(listed, 3 * kObjects);
}

TEST_F(DocumentsTest, LoadingTheEventsChangesNoDocument) {
  Create("a", "configmaps", R"({"metadata":{"name":"c"}})");
  uint64_t last = 0;
  for (const char* value : {"1", "2", "3"}) {
    last = Send("a", Verb::kPatch, "configmaps", "c",
                absl::StrCat(R"({"data":{"k":")", value, "\"}}"));
  }
  Documents plain = Open();
  Documents loaded = Open();
  for (Documents* each : {&plain, &loaded}) each->Narrow({last - 1, last});
  ASSERT_TRUE(loaded.Load().ok());
  for (const std::string& name : plain.Names())
    EXPECT_EQ(ToJson(*loaded.Get(name)), ToJson(*plain.Get(name))) << name;
}

}  // namespace
}  // namespace reckon::ui
