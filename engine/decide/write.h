// Creating, updating and patching an object, or a subresource of one.

#ifndef RECKON_ENGINE_DECIDE_WRITE_H_
#define RECKON_ENGINE_DECIDE_WRITE_H_

#include "engine/decide/transaction.h"
#include "engine/kind.h"
#include "engine/request.h"
#include "model/api_status.h"

namespace reckon {

// Each answers the transaction's request.
ApiStatusOr<Response> Create(Transaction& transaction, const Kind& kind);
ApiStatusOr<Response> Update(Transaction& transaction, const Kind& kind);
ApiStatusOr<Response> Patch(Transaction& transaction, const Kind& kind);

}  // namespace reckon

#endif  // RECKON_ENGINE_DECIDE_WRITE_H_
