// What a write changed, briefly.

#ifndef RECKON_ENGINE_TIMELINE_EDIT_SUMMARY_H_
#define RECKON_ENGINE_TIMELINE_EDIT_SUMMARY_H_

#include <string>

#include "engine/state.h"
#include "engine/timeline/secrets.h"

namespace reckon {

namespace proto {
class Write;
}

// `spec.replicas 1 -> 3, metadata.finalizers -= "a/b", and 2 more`. It leaves
// out the server's bookkeeping, shortens long values and may hide a Secret's.
std::string SummarizeEdits(const proto::Write& write, const Change& change,
                           Secrets secrets);

}  // namespace reckon

#endif  // RECKON_ENGINE_TIMELINE_EDIT_SUMMARY_H_
