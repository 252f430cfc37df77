// Requests that act on a Pod and store nothing of their own.

#ifndef RECKON_ENGINE_KINDS_ACTIONS_H_
#define RECKON_ENGINE_KINDS_ACTIONS_H_

#include "engine/decide/transaction.h"
#include "engine/kind.h"
#include "engine/request.h"

namespace reckon {

// Each gets its body decoded and admitted; `pods` is the Pod kind.
ApiStatusOr<Response> Bind(Transaction& transaction, const Kind& pods,
                           const Value& binding);
ApiStatusOr<Response> Evict(Transaction& transaction, const Kind& pods,
                            const Value& eviction);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_ACTIONS_H_
