#include "engine/testing/test_cluster.h"

#include <iostream>

#include "absl/strings/str_split.h"

namespace reckon {

TestCluster::TestCluster(Settings settings)
    : engine(Engine::Open(log, environment, std::move(settings)).value()) {}

Request TestCluster::Prepare(Verb verb, absl::string_view resource,
                             absl::string_view name, Value body) const {
  std::vector<std::string> parts = absl::StrSplit(resource, '/');
  if (parts.size() == 1) parts.insert(parts.begin(), {"", "v1"});
  const std::pair<std::string, std::string> target = absl::StrSplit(name, '/');
  const Kind* kind =
      engine->catalog()->FindResource(parts[0], parts[1], parts[2]);
  return {.verb = verb,
          .group = parts[0],
          .version = parts[1],
          .resource = parts[2],
          .subresource = target.second,
          .ns = kind != nullptr && kind->namespaced ? "default" : "",
          .name = target.first,
          .body = std::move(body),
          .caller = {.actor = "test"}};
}

Value TestCluster::Create(absl::string_view resource, absl::string_view json) {
  const Response response = Send(Verb::kCreate, resource, "", json);
  if (!response.ok()) std::cerr << response.status() << "\n";
  RECKON_CHECK(response.ok());
  return response.body;
}

}  // namespace reckon
