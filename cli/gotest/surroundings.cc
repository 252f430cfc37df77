#include "cli/gotest/surroundings.h"

#include <cstdlib>

#include "cli/gotest/cache.h"
#include "model/base/check.h"
#include "model/random.h"

namespace reckon {
namespace {

// With no server, kubectl would try localhost:8080. Nothing listens on port 0.
constexpr char kNoCluster[] = R"(apiVersion: v1
kind: Config
current-context: none
contexts: [{name: none, context: {cluster: none}}]
clusters: [{name: none, cluster: {server: "http://127.0.0.1:0/reckon-test-has-no-cluster"}}]
)";

}  // namespace

absl::Status KeepFromRealClusters(const std::filesystem::path& binary) {
  RECKON_ASSIGN_OR_RETURN(const std::filesystem::path cache,
                          GoCacheDirectory());
  const std::filesystem::path directory =
      cache / ("envtest-" + HexName(StableHash(0, binary.string())));
  RECKON_RETURN_IF_ERROR(KeepInCache(directory / "kubeconfig", kNoCluster));
  setenv("KUBECONFIG", (directory / "kubeconfig").c_str(), 1);
  unsetenv("KUBERNETES_SERVICE_HOST");
  unsetenv("USE_EXISTING_CLUSTER");
  if (!absl::NullSafeStringView(std::getenv("KUBEBUILDER_ASSETS")).empty()) {
    return absl::OkStatus();
  }
  for (const char* program : {"etcd", "kube-apiserver"}) {
    RECKON_RETURN_IF_ERROR(LinkInCache(directory / program, binary));
  }
  setenv("KUBEBUILDER_ASSETS", directory.c_str(), 1);
  return absl::OkStatus();
}

}  // namespace reckon
