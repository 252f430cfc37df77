// An engine on the network: authentication, the API, webhooks and the
// built-in actors.

#ifndef RECKON_SERVER_SERVER_H_
#define RECKON_SERVER_SERVER_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/actors/workloads/workloads.h"
#include "engine/engine.h"
#include "server/api/api.h"
#include "server/api/write_spacing.h"
#include "server/authentication.h"
#include "server/http/transport.h"
#include "server/webhook_client.h"

namespace reckon {

struct ServerOptions {
  ListenOptions listen;
  std::vector<StaticToken> tokens;
  // Sent as warnings to the first client that asks for a resource.
  std::vector<std::string> notices;
  // If set, the workload models run.
  std::optional<WorkloadConfig> workloads;
  WriteSpacing::Scope spacing = WriteSpacing::Scope::kRemovals;
  // Hears of each failure of reckon or its storage. The server carries on.
  std::function<void(const absl::Status&)> on_failure;
};

// Serves while the transport runs. The engine must outlive it, and it the
// transport's Run.
class Server {
 public:
  Server(Transport& transport, Engine& engine, ServerOptions options);
  Server(const Server&) = delete;
  ~Server();

  // Gives the port.
  absl::StatusOr<int> Listen();

  // For requests that this process makes, on one of the transport's fibers.
  WebhookCaller& webhooks() { return webhooks_; }

 private:
  HttpResponse Handle(const HttpRequest& http);
  void RunTasks();
  void RunWorkloads();

  Transport& transport_;
  Engine& engine_;
  ServerOptions options_;
  WebhookClient webhooks_;
  WriteSpacing spacing_;
  Api api_;
  std::optional<Workloads> workloads_;
};

}  // namespace reckon

#endif  // RECKON_SERVER_SERVER_H_
