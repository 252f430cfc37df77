// Refusals that later releases have only put in other words. The checks give
// those of the oldest release.

#ifndef RECKON_ENGINE_KINDS_REWORDING_H_
#define RECKON_ENGINE_KINDS_REWORDING_H_

#include "model/builtin/release.h"
#include "model/meta/field_error.h"

namespace reckon {

void Reword(Release release, absl::string_view kind, FieldErrors& errors);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_REWORDING_H_
