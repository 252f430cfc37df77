// One request's writes, until they are committed together.

#ifndef RECKON_ENGINE_DECIDE_TRANSACTION_H_
#define RECKON_ENGINE_DECIDE_TRANSACTION_H_

#include <vector>

#include "engine/context.h"
#include "engine/kind.h"
#include "model/api_status.h"

namespace reckon {

inline constexpr char kServerActor[] = "kube-apiserver";

// Turns each write into an event and folds it into a private state, so that the
// request sees its own writes and nobody else does until the engine commits.
class Transaction {
 public:
  virtual ~Transaction() = default;

  virtual Context& context() = 0;

  // Whether writes are only pretended.
  virtual bool dry_run() const = 0;
  virtual void SetDryRun() = 0;

  enum class Removal { kIfDue, kDeferred };

  // Writes an object in its stored form, and gives it back as it is now stored.
  // A no-op, a dry run and a write that removes the object give it back with
  // the resourceVersion that it had.
  virtual ApiStatusOr<Value> Put(const ObjectKey& key, const Value& stored,
                                 Removal removal = Removal::kIfDue) = 0;

  // A status that the API server writes in its own name on the way, which the
  // log shows as a request of its own.
  virtual ApiStatus PutStatusAsServer(const ObjectKey& key,
                                      const Value& stored) = 0;

  // Records, for the log, a field that was sent and is not stored.
  virtual void NoteDropped(absl::string_view path) = 0;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_DECIDE_TRANSACTION_H_
