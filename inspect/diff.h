// What one write did to its object.

#ifndef RECKON_INSPECT_DIFF_H_
#define RECKON_INSPECT_DIFF_H_

#include <vector>

#include "engine/state.h"
#include "model/diff/diff.h"

namespace reckon {

namespace proto {
class Event;
}

// For a removal that is what it changed first, if anything,
// and then the whole object.
std::vector<Difference> DiffWrite(const proto::Event& write,
                                  const Change& change,
                                  const DiffOptions& options = {});

}  // namespace reckon

#endif  // RECKON_INSPECT_DIFF_H_
