// Deciding a request: every Kubernetes rule is reached from here.

#ifndef RECKON_ENGINE_DECIDE_DECIDE_H_
#define RECKON_ENGINE_DECIDE_DECIDE_H_

#include "engine/decide/read.h"
#include "engine/decide/transaction.h"
#include "engine/request.h"

namespace reckon {

// Answers the transaction's request and leaves its writes in the transaction.
// For a watch, it only checks that one may start.
Response Decide(Transaction& transaction, Past past);

}  // namespace reckon

#endif  // RECKON_ENGINE_DECIDE_DECIDE_H_
