// Where a call would go. Nothing is sent: tests/webhooks makes real calls.

#include "server/webhook_client.h"

#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "engine/testing/test_cluster.h"

namespace reckon {
namespace {

std::string Destination(absl::string_view config, const State& state) {
  const absl::StatusOr<HttpPost> post = WebhookPost(
      {.client_config = Json(config), .timeout = absl::Milliseconds(9500)},
      state);
  if (!post.ok()) return std::string(post.status().message());
  return absl::StrCat(post->server_name, " at ",
                      HostAndPort(post->host, post->port), post->target);
}

TEST(WebhookPostTest, FollowsAUrl) {
  EXPECT_EQ(Destination(R"({"url": "https://[::1]:9443//a/b%20c/"})", {}),
            "::1 at [::1]:9443/a/b%20c/?timeout=10s");
  EXPECT_EQ(Destination(R"({"url": "https://localhost"})", {}),
            "localhost at localhost:443/?timeout=10s");
  EXPECT_EQ(Destination(R"({"url": "http://localhost"})", {}),
            R"("http://localhost" is not an https URL)");
}

TEST(WebhookPostTest, FindsAReadyAddressBehindAService) {
  TestCluster cluster;
  const auto destination = [&] {
    return Destination(
        R"({"service": {"namespace": "default", "name": "a", "path": "/p"}})",
        cluster.engine->state());
  };
  cluster.Create("services", R"({"metadata": {"name": "a"}, "spec": {"ports": [
      {"name": "metrics", "port": 80}, {"name": "hook", "port": 443}]}})");
  EXPECT_EQ(destination(), R"(no endpoints available for service "a")");

  cluster.Create("endpoints", R"({"metadata": {"name": "a"}, "subsets": [{
      "addresses": [{"ip": "192.0.2.1"}],
      "ports": [{"name": "metrics", "port": 1}, {"name": "hook", "port": 2}]
      }]})");
  EXPECT_EQ(destination(), "a.default.svc at 192.0.2.1:2/p?timeout=10s");

  cluster.Create("discovery.k8s.io/v1/endpointslices", R"({
      "metadata": {"name": "b", "labels": {"kubernetes.io/service-name": "a"}},
      "addressType": "IPv4", "ports": [{"name": "hook", "port": 3}],
      "endpoints": [
          {"addresses": ["192.0.2.2"], "conditions": {"ready": false}},
          {"addresses": ["192.0.2.3"]}]})");
  EXPECT_EQ(destination(), "a.default.svc at 192.0.2.3:3/p?timeout=10s");
}

}  // namespace
}  // namespace reckon
