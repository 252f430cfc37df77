// One attempt at a request: its events, and the state that they lead to.

#ifndef RECKON_ENGINE_DECIDE_DRAFT_H_
#define RECKON_ENGINE_DECIDE_DRAFT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "engine/decide/transaction.h"
#include "model/event.pb.h"

namespace reckon {

// What the engine appends and installs if it commits a draft. Events and
// changes get their sequence numbers then.
struct Outcome {
  State state;
  std::vector<proto::Event> events;
  // One for each write among the events, with the state that it leads to.
  std::vector<std::pair<Change, State>> changes;
};

// Lets the next draft on this thread use the event's memory.
void Recycle(proto::Event& event);

class Draft final : public Transaction {
 public:
  Draft(const Request& request, State state, const Catalog& catalog,
        const Settings& settings, absl::Time now, uint64_t seed,
        WebhookCaller& webhooks);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  Context& context() override { return context_; }
  bool dry_run() const override { return dry_run_; }
  void SetDryRun() override { dry_run_ = true; }
  ApiStatusOr<Value> Put(const ObjectKey& key, const Value& stored,
                         Removal removal = Removal::kIfDue) override;
  ApiStatus PutStatusAsServer(const ObjectKey& key,
                              const Value& stored) override;
  void NoteDropped(absl::string_view path) override;

  // Forgets the writes, which will not be committed.
  void Abandon();

  // Ends the draft with the events that record this answer. A request that
  // wrote nothing gets one event that says so.
  Outcome Finish(const Response& response);
  // Ends a draft whose writes each placed an object as it was given.
  Outcome FinishSeeding();

 private:
  proto::Event& AddEvent(const ObjectKey& key);
  void Describe(const Response& response, proto::Ask& ask) const;

  Outcome outcome_;
  Context context_;
  bool dry_run_;
  size_t server_writes_ = 0;  // They come before the request's own events.
  std::vector<std::string> dropped_fields_;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_DECIDE_DRAFT_H_
