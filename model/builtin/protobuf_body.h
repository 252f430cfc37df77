// Request bodies in Kubernetes' Protobuf encoding.

#ifndef RECKON_MODEL_BUILTIN_PROTOBUF_BODY_H_
#define RECKON_MODEL_BUILTIN_PROTOBUF_BODY_H_

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "model/builtin/release.h"
#include "model/value.h"

namespace reckon {

// The JSON form, with apiVersion and kind, of a body that starts with "k8s\0".
absl::StatusOr<Value> DecodeProtobufBody(absl::string_view body,
                                         Release release = {});

}  // namespace reckon

#endif  // RECKON_MODEL_BUILTIN_PROTOBUF_BODY_H_
