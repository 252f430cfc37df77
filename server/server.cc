#include "server/server.h"

#include <algorithm>
#include <utility>

#include "absl/time/clock.h"
#include "server/api/format.h"
#include "server/api/route.h"
#include "server/client_names.h"

namespace reckon {
namespace {

// Between tries of built-in tasks that were refused, or that the log failed.
// The wait doubles, because each refusal is one more event in the log.
constexpr absl::Duration kFirstRetry = absl::Seconds(1);
constexpr absl::Duration kSlowestRetry = absl::Seconds(30);

}  // namespace

Server::Server(Transport& transport, Engine& engine, ServerOptions options)
    : transport_(transport),
      engine_(engine),
      options_(std::move(options)),
      webhooks_(transport, engine),
      spacing_(options_.spacing),
      api_(engine, &webhooks_, options_.on_failure, &spacing_) {
  // Watches and built-in tasks then run on their own fibers, after the write's
  // answer.
  engine_.SetObserver([this](const Change& change) {
    spacing_.Observe(change, absl::Now());
    if (workloads_) workloads_->Observe(change);
    transport_.Wake();
  });
  if (options_.workloads)
    workloads_.emplace(*options_.workloads, engine_.state());
}

Server::~Server() { engine_.SetObserver(nullptr); }

absl::StatusOr<int> Server::Listen() {
  absl::StatusOr<int> port = transport_.Listen(
      options_.listen,
      [this](const HttpRequest& http) { return Handle(http); });
  if (port.ok()) transport_.Spawn([this] { RunTasks(); });
  if (port.ok() && workloads_) transport_.Spawn([this] { RunWorkloads(); });
  return port;
}

HttpResponse Server::Handle(const HttpRequest& http) {
  const absl::Time now = absl::Now();
  ApiStatusOr<User> user = Authenticate(http, options_.tokens, engine_, now);
  if (!user.ok()) return EncodeRefusal(user.status());
  const uint64_t before = engine_.state().resource_version();
  std::string actor = ActorFor(http, *user);
  if (const absl::Status marked = MarkAnyTest(http, actor, engine_);
      !marked.ok())
    return EncodeRefusal(ApiStatus::Internal(marked.message()));
  HttpResponse response = api_.Handle(
      http, {.actor = std::move(actor), .user = *std::move(user)}, now);
  if (!options_.notices.empty() && RouteOf(http)) {
    AddWarnings(std::exchange(options_.notices, {}), response);
  }
  const absl::Time sent = spacing_.EndOfHoldsAfter(before);
  while (absl::Now() < sent && transport_.Sleep(sent)) {
  }
  return response;
}

void Server::RunTasks() {
  absl::Time next_retry = absl::InfinitePast();
  absl::Duration wait = kFirstRetry;
  bool failed = false;
  while (transport_.Sleep(next_retry)) {
    if (const absl::Time now = absl::Now(); now >= next_retry) {
      const bool stuck = engine_.RetryRefusedTasks() || failed;
      wait = stuck ? std::min(2 * wait, kSlowestRetry) : kFirstRetry;
      next_retry = now + wait;
      failed = false;
    }
    if (failed || !engine_.HasTasks()) continue;
    const absl::Status status = engine_.Settle(&webhooks_);
    failed = !status.ok();
    if (failed && options_.on_failure) options_.on_failure(status);
  }
}

void Server::RunWorkloads() {
  absl::Time next = absl::InfinitePast();
  // Even a sleep that is over lets clients in between the rounds.
  while (transport_.Sleep(next)) {
    const std::vector<Workloads::Task> tasks =
        workloads_->Tasks(engine_, absl::Now());
    next = tasks.empty()
               ? workloads_->NextWake().value_or(absl::InfiniteFuture())
               : absl::InfinitePast();
    for (const Workloads::Task& task : tasks) {
      const absl::Status status =
          workloads_->Run(task, engine_, absl::Now(), &webhooks_);
      if (!status.ok() && options_.on_failure) options_.on_failure(status);
    }
  }
}

}  // namespace reckon
