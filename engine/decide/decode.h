// From what a client sent to an object in canonical form.

#ifndef RECKON_ENGINE_DECIDE_DECODE_H_
#define RECKON_ENGINE_DECIDE_DECODE_H_

#include "absl/strings/string_view.h"
#include "engine/decide/transaction.h"
#include "engine/kind.h"
#include "model/api_status.h"

namespace reckon {

// These see to apiVersion and kind, and to unknown and repeated fields as the
// request's fieldValidation says.

// The body of a create or an update.
ApiStatusOr<Value> DecodeBody(Transaction& transaction, const Kind& kind);
// What a patch or an apply made of `live`.
ApiStatusOr<Value> DecodePatched(Transaction& transaction, const Kind& kind,
                                 const Value& patched, const Value& live);

// Gives the object the namespace of the request's path, or refuses another.
ApiStatusOr<Value> WithRequestNamespace(const Value& object, const Kind& kind,
                                        const Request& request);
// Refuses an object that is not the one in the request's path.
ApiStatus CheckRequestName(const Value& object, const Request& request);

// Drops repeated owner references, with a warning.
Value WithDistinctOwners(const Value& object, Context& context,
                         bool after_admission = false);

// The kind of a subresource's body, such as a Scale; `parent` if it is its own.
const Kind& BodyKind(const Kind& parent, absl::string_view subresource);

}  // namespace reckon

#endif  // RECKON_ENGINE_DECIDE_DECODE_H_
