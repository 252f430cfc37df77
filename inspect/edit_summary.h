// What a write changed, briefly.

#ifndef RECKON_INSPECT_EDIT_SUMMARY_H_
#define RECKON_INSPECT_EDIT_SUMMARY_H_

#include <string>

#include "engine/state.h"

namespace reckon {

namespace proto {
class Write;
}

// `spec.replicas 1 -> 3, metadata.finalizers -= "a/b", and 2 more`. It leaves
// out the server's bookkeeping and shortens long values.
std::string SummarizeEdits(const proto::Write& write, const Change& change);

}  // namespace reckon

#endif  // RECKON_INSPECT_EDIT_SUMMARY_H_
