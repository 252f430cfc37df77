#include "sim/run/process_log.h"

#include <algorithm>
#include <utility>

#include "model/base/enum_table.h"
#include "model/event.pb.h"
#include "model/event_key.h"

namespace reckon::sim {
namespace {

using StoredWake = proto::ReconcileStart::Wake;

constexpr auto kReasons = MakeEnumTable<Wake::Reason, StoredWake::Reason>(
    {{Wake::Reason::kWatch, StoredWake::WATCH},
     {Wake::Reason::kList, StoredWake::LIST},
     {Wake::Reason::kRequeue, StoredWake::REQUEUE},
     {Wake::Reason::kRetry, StoredWake::RETRY},
     {Wake::Reason::kResync, StoredWake::RESYNC}});

proto::Event LifecycleEvent(proto::Lifecycle::Kind kind,
                            absl::string_view message = "") {
  proto::Event event;
  event.mutable_lifecycle()->set_kind(kind);
  event.mutable_lifecycle()->set_message(std::string(message));
  return event;
}

}  // namespace

ProcessLog::ProcessLog(World& world, const Program& program,
                       const Watches& watches)
    : world_(world),
      program_(program),
      watches_(watches),
      instance_(world.NewInstance()) {
  proto::Event event = LifecycleEvent(proto::Lifecycle::STARTED);
  world_.Record(event, self());
}

bool ProcessLog::ActsOnStaleView(uint64_t number) const {
  if (!watches_.MetOldView()) return false;
  const ReconcileRecord* reconcile = world_.trace().FindReconcile(number);
  // If the driver reports no reads, any stale cache may be behind a request.
  if (reconcile == nullptr || reconcile->reads.empty()) {
    return watches_.IsAnyOld();
  }
  return std::any_of(reconcile->reads.begin(), reconcile->reads.end(),
                     [&](const ReconcileRecord::Read& read) {
                       return watches_.IsOld(read.key.resource, read.as_of);
                     });
}

Caller ProcessLog::Identified(Caller caller) const {
  caller.origin = {program_.trusted ? Role::kTrusted : Role::kController,
                   program_.name, instance_, deposed_,
                   ActsOnStaleView(caller.reconcile)};
  return caller;
}

uint64_t ProcessLog::BeginReconcile(absl::string_view actor,
                                    const ObjectKey& key,
                                    const std::vector<Wake>& wakes) {
  const uint64_t number = world_.trace().reconciles.size() + 1;
  proto::Event event;
  proto::ReconcileStart& start = *event.mutable_reconcile_start();
  for (const Wake& wake : wakes) {
    StoredWake& message = *start.add_wakes();
    message.set_reason(kReasons[wake.reason]);
    if (!wake.key.resource.empty()) SetKey(wake.key, *message.mutable_key());
    message.set_write(wake.write);
  }
  world_.Record(event, Identified({std::string(actor), number}), key);
  ++open_reconciles_;
  return number;
}

void ProcessLog::EndReconcile(uint64_t number,
                              const ReconcileOutcome& outcome) {
  const ReconcileRecord* reconcile = world_.trace().FindReconcile(number);
  RECKON_CHECK(reconcile != nullptr && !reconcile->outcome);
  --open_reconciles_;
  proto::Event event;
  proto::ReconcileEnd& end = *event.mutable_reconcile_end();
  end.set_error(outcome.error);
  end.set_terminal(outcome.terminal);
  end.set_requeue_after_micros(
      absl::ToInt64Microseconds(outcome.requeue_after));
  world_.Record(event, Identified({reconcile->actor, number}), reconcile->key);
}

void ProcessLog::CachedRead(Request request, uint64_t count,
                            std::optional<uint64_t> heard) {
  // Code that spins on its cache is reported by its driver; the log need not
  // hold every read.
  constexpr size_t kMaxReadsLogged = 10'000;
  const ReconcileRecord* reconcile =
      world_.trace().FindReconcile(request.caller.reconcile);
  if (reconcile != nullptr && reconcile->reads.size() >= kMaxReadsLogged)
    return;
  request.caller = Identified(std::move(request.caller));
  world_.RecordRead(request, watches_.PositionOf(world_.KeyOf(request), heard),
                    count, /*cached=*/true);
}

void ProcessLog::OutsideResult(const OutsideCall& call,
                               absl::string_view result) {
  proto::Event event;
  event.mutable_outside_call()->set_service(call.service);
  event.mutable_outside_call()->set_call(call.name);
  event.mutable_outside_call()->set_result(std::string(result));
  world_.Record(event, Identified(call.caller));
}

void ProcessLog::Output(absl::string_view line) {
  proto::Event event = LifecycleEvent(proto::Lifecycle::PRINTED, line);
  world_.Record(event, self());
}

void ProcessLog::Exit(absl::string_view message) {
  proto::Event event = LifecycleEvent(proto::Lifecycle::EXITED, message);
  world_.Record(event, self());
}

void ProcessLog::Panic(const Caller& caller, ObjectKey key,
                       absl::string_view message) {
  const Trace& trace = world_.trace();
  if (trace.panic) return;
  if (const ReconcileRecord* reconcile =
          trace.FindReconcile(caller.reconcile)) {
    key = reconcile->key;
  }
  proto::Event event = LifecycleEvent(proto::Lifecycle::PANICKED, message);
  event.mutable_lifecycle()->set_stack(stack_);
  world_.Record(event, Identified(caller), key);
}

}  // namespace reckon::sim
