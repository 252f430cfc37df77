// Deleting an object or a collection.

#ifndef RECKON_ENGINE_DECIDE_DELETE_H_
#define RECKON_ENGINE_DECIDE_DELETE_H_

#include "absl/strings/string_view.h"
#include "engine/decide/read.h"
#include "engine/decide/transaction.h"
#include "engine/kind.h"
#include "engine/request.h"
#include "model/api_status.h"

namespace reckon {

// Answer the transaction's request.
ApiStatusOr<Response> Delete(Transaction& transaction, const Kind& kind);
ApiStatusOr<Response> DeleteCollection(Transaction& transaction,
                                       const Kind& kind, Past past);

// Deletes an object with these DeleteOptions on behalf of another request, such
// as an eviction, which has passed admission itself.
ApiStatusOr<Response> DeleteAdmitted(Transaction& transaction, const Kind& kind,
                                     const ObjectKey& key,
                                     const Value& options);

}  // namespace reckon

#endif  // RECKON_ENGINE_DECIDE_DELETE_H_
