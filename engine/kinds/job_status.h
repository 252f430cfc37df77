// What a Job's status may say, and how it may change.

#ifndef RECKON_ENGINE_KINDS_JOB_STATUS_H_
#define RECKON_ENGINE_KINDS_JOB_STATUS_H_

#include <cstdint>

#include "engine/kinds/field.h"

namespace reckon {

void ValidateJobStatus(Field job);

// A set of completion indexes, such as "1,3-5", or absent.
void ValidateIndexes(Field indexes, int64_t completions);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_JOB_STATUS_H_
