// busy_log LOG
// Writes the million events that scale.cjs opens, as `reckon serve` would
// record them but without the cost of HTTP.

#include <memory>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/engine.h"
#include "log/rocks_log.h"
#include "model/base/check.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr int kRounds = 200000;
constexpr int kParents = 500;

Request OfConfigMap(const char* actor, Verb verb, std::string name = "",
                    Value body = nullptr) {
  return {.verb = verb,
          .version = "v1",
          .resource = "configmaps",
          .ns = "default",
          .name = std::move(name),
          .body = std::move(body),
          .caller = {actor, 0,
                     User{.name = "admin", .groups = {"system:masters"}}}};
}

void Churn(Engine& engine) {
  const auto send = [&](auto... parts) {
    const Response response = engine.Handle(OfConfigMap(parts...)).value();
    RECKON_CHECK(response.ok());
    return response.body;
  };
  const auto named = [](const std::string& name) {
    return WithMetadata(nullptr, "name", name);
  };
  Watch watch;
  RECKON_CHECK(engine.OpenWatch(OfConfigMap("operator", Verb::kWatch), watch)
                   .value()
                   .ok());
  send("kubectl", Verb::kCreate, "", named("hot"));
  for (int n = 0; n < kParents; ++n) {
    const Value parent =
        send("kubectl", Verb::kCreate, "", named(absl::StrCat("parent-", n)));
    const Value owner = Value::Object({{"apiVersion", "v1"},
                                       {"kind", "ConfigMap"},
                                       {"name", NameOf(parent)},
                                       {"uid", UidOf(parent)}});
    send("operator", Verb::kCreate, "",
         WithMetadata(named(absl::StrCat("child-", n)), "ownerReferences",
                      Value::Array({owner})));
  }
  for (int round = 0; round < kRounds; ++round) {
    const std::string parent = absl::StrCat("parent-", round % kParents);
    const std::string child = absl::StrCat("child-", round % kParents);
    const Value patch =
        Value().WithPath({"data", "round"}, absl::StrCat(round));
    send("kubectl", Verb::kPatch, parent, patch);
    send("operator", Verb::kGet, parent);
    send("operator", Verb::kGet, child);
    send("operator", Verb::kPatch, child, patch);
    send("operator", Verb::kPatch, "hot", patch);
  }
}

}  // namespace
}  // namespace reckon

int main(int argc, char** argv) {
  RECKON_CHECK(argc == 2);
  const std::unique_ptr<reckon::RocksLog> log =
      reckon::RocksLog::Create(argv[1]).value();
  reckon::Churn(*reckon::Engine::Open(*log, reckon::RealEnvironment()).value());
  return log->Close().ok() ? 0 : 1;
}
