// A Pod's log, which is empty since nothing runs its containers.

#ifndef RECKON_ENGINE_KINDS_POD_LOG_H_
#define RECKON_ENGINE_KINDS_POD_LOG_H_

#include "engine/context.h"
#include "engine/request.h"
#include "model/api_status.h"

namespace reckon {

// The request's body holds its PodLogOptions. The answer's is text.
ApiStatusOr<Response> ReadPodLog(const Context& context);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_POD_LOG_H_
