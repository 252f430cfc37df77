// The syntax of a container image's name.

#ifndef RECKON_MODEL_META_IMAGE_REFERENCE_H_
#define RECKON_MODEL_META_IMAGE_REFERENCE_H_

#include "absl/strings/string_view.h"

namespace reckon {

// "latest" if the reference has neither a tag nor a digest. Empty if it has
// only a digest, or does not parse.
absl::string_view ImageTagOf(absl::string_view reference);

}  // namespace reckon

#endif  // RECKON_MODEL_META_IMAGE_REFERENCE_H_
