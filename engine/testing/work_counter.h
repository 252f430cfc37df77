// A measure of work for tests of growth, which unlike time is exact.

#ifndef RECKON_ENGINE_TESTING_WORK_COUNTER_H_
#define RECKON_ENGINE_TESTING_WORK_COUNTER_H_

#include <cstdint>

#include "absl/functional/function_ref.h"

namespace reckon {

// How often `task` reads a member of a Value, as any look at an object does.
// The linker routes those calls through a counter, so the code under test needs
// no part in it. For one thread.
int64_t WorkOf(absl::FunctionRef<void()> task);

}  // namespace reckon

#endif  // RECKON_ENGINE_TESTING_WORK_COUNTER_H_
