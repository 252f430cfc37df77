// A HorizontalPodAutoscaler in autoscaling/v1 and v2. What v1 has no field for
// travels in its annotations, so that a round trip loses nothing.

#ifndef RECKON_ENGINE_KINDS_AUTOSCALER_VERSIONS_H_
#define RECKON_ENGINE_KINDS_AUTOSCALER_VERSIONS_H_

#include "model/value.h"

namespace reckon {

Value AutoscalerToV1(const Value& v2);
Value AutoscalerToV2(const Value& v1);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_AUTOSCALER_VERSIONS_H_
