#include "bench/workload.h"

#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "model/base/check.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {

absl::string_view BenchDeploymentJson();

namespace bench {

int64_t Scaled(int64_t size) {
  const char* const text = std::getenv("RECKON_BENCH_SCALE");
  double scale = 1;
  RECKON_CHECK(text == nullptr || absl::SimpleAtod(text, &scale));
  return std::max<int64_t>(
      1, static_cast<int64_t>(static_cast<double>(size) * scale));
}

std::string ObjectName(int64_t index) { return absl::StrCat("web-", index); }

Value Deployment(int64_t index, int times) {
  Value object =
      WithMetadata(Json(BenchDeploymentJson()), "name", ObjectName(index));
  if (times == 1) return object;
  constexpr absl::string_view kContainers[] = {"spec", "template", "spec",
                                               "containers"};
  const size_t wanted = ToJson(object).size() * times;
  while (ToJson(object).size() < wanted) {
    const Value& containers = object.At(kContainers);
    const Value another = containers.item(0).Without("ports").With(
        "name", ObjectName(std::ssize(containers.items())));
    object = object.WithPath(kContainers, containers.WithAppended(another));
  }
  return object;
}

ScratchDirectory::ScratchDirectory()
    : path_(std::filesystem::temp_directory_path() / "reckon-bench-XXXXXX") {
  RECKON_CHECK(mkdtemp(path_.data()) != nullptr);
}

ScratchDirectory::~ScratchDirectory() { std::filesystem::remove_all(path_); }

Cluster::Cluster(const std::string& path)
    : log_(RocksLog::Create(path).value()),
      engine_(Engine::Open(*log_, RealEnvironment()).value()) {}

Request Cluster::Create(const Value& object) {
  const Kind* const kind = engine_->catalog()->FindKind(
      object["apiVersion"].as_string(), object["kind"].as_string());
  RECKON_CHECK(kind != nullptr);
  Request request{.verb = Verb::kCreate,
                  .group = kind->group,
                  .version = kind->version,
                  .resource = kind->plural,
                  .ns = kind->namespaced ? "default" : "",
                  .body = object,
                  .caller = {.actor = "bench"}};
  Write(request);
  RECKON_CHECK(engine_->Settle().ok());
  request.verb = Verb::kPatch;
  request.name = std::string(NameOf(object));
  return request;
}

void Cluster::Write(const Request& request) {
  const uint64_t before = engine_->state().resource_version();
  const Response response = engine_->Handle(request).value();
  if (!response.ok()) std::cerr << response.body << '\n';
  RECKON_CHECK(engine_->state().resource_version() == before + 1);
}

}  // namespace bench
}  // namespace reckon
