// The steps between an admitted object and storage, which all writes share.

#ifndef RECKON_ENGINE_DECIDE_STORE_H_
#define RECKON_ENGINE_DECIDE_STORE_H_

#include "absl/functional/function_ref.h"
#include "engine/decide/transaction.h"
#include "engine/kind.h"
#include "model/api_status.h"

namespace reckon {

// The last word on an object before it is stored: validating admission.
using FinalCheck = absl::FunctionRef<ApiStatus(const Value& object)>;

// Each prepares and validates the mutation's object, stores it, and gives it
// back as it is then served.
ApiStatusOr<Value> StoreNew(Transaction& transaction, Mutation mutation,
                            FinalCheck check);
ApiStatusOr<Value> StoreUpdate(Transaction& transaction, Mutation mutation,
                               FinalCheck check);

// Stores an object as Engine::Seed describes, and its namespace if need be.
ApiStatusOr<Value> StoreSeed(Transaction& transaction, const Value& object);

}  // namespace reckon

#endif  // RECKON_ENGINE_DECIDE_STORE_H_
