// An input is a list of requests to a new cluster, each [method, target,
// content type, body, accept]. A body that is a string is sent as it is. It
// reaches routes, queries, server-side apply, and each kind's rules and tables.

#include <cstdlib>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "engine/history/history.h"
#include "engine/testing/test_cluster.h"
#include "model/diff/delta.h"
#include "model/event.pb.h"
#include "server/api/api.h"
#include "tests/fuzz/target.h"

namespace reckon::fuzz {
namespace {

constexpr size_t kMaxRequests = 12;

// Returns whether the request was granted.
bool Send(const Value& step, Api& api, Engine& engine, absl::Time now) {
  const Value& body = step.item(3);
  HttpRequest http{.method = step.item(0).copy_string(),
                   .headers = {{"Content-Type", step.item(2).copy_string()},
                               {"Accept", step.item(4).copy_string()}},
                   .body = body.is_string() || body.is_null()
                               ? body.copy_string()
                               : ToJson(body)};
  if (!http.SetTarget(step.item(1).as_string()).ok()) return false;
  const uint64_t before = engine.state().resource_version();
  const HttpResponse response = api.Handle(http, {.actor = "fuzz"}, now);
  if (response.stream != nullptr) {
    response.stream->Next(now);
  } else if (response.content_type == "application/json") {
    // A list or a table puts a few levels around its objects.
    RECKON_CHECK(ParseJson(response.body, nullptr,
                           {.max_nesting = 2 * kMaxStoredNesting})
                     .ok());
  }
  const bool granted = response.code < 300;
  // These make several writes, as in Kubernetes, and may fail half way.
  const bool is_compound =
      http.method == "DELETE" || absl::StrContains(http.path, "/eviction");
  if (http.method == "GET" || (!granted && !is_compound))
    RECKON_CHECK(engine.state().resource_version() == before);
  RECKON_CHECK(engine.Settle().ok());
  return granted;
}

// The log alone must give what the engine holds.
void CheckReplay(const EventLog& log, Moment moment, const State& live) {
  std::vector<ObjectKey> written;
  RECKON_CHECK(Replay(log, moment, [&](const auto&, const Change* change) {
                 if (change != nullptr) written.push_back(change->key);
                 return true;
               }).ok());
  RECKON_CHECK(moment.state.resource_version() == live.resource_version());
  for (const ObjectKey& key : written)
    CheckEqual("replay gives the state", moment.state.Get(key), live.Get(key));
}

}  // namespace

bool Try(absl::string_view input) {
  static TestCluster& origin = *new TestCluster;
  const Value steps = PartsOf(input);
  if (steps.empty() || steps.size() > kMaxRequests) return false;

  MemoryLog log = origin.log.Fork();
  FixedEnvironment environment = origin.environment;
  const std::unique_ptr<Engine> engine = origin.engine->Fork(log, environment);
  Api api(*engine, nullptr, [](const absl::Status& failure) {
    std::cerr << "A request made the engine fail: " << failure << "\n";
    std::abort();
  });
  bool all_granted = true;
  for (const Value& step : steps.items())
    all_granted &= Send(step, api, *engine, environment.now);
  CheckReplay(log, {origin.log.head(), origin.engine->state()},
              engine->state());
  return all_granted;
}

}  // namespace reckon::fuzz
