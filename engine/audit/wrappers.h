// The forms in which log services hand out audit events.

#ifndef RECKON_ENGINE_AUDIT_WRAPPERS_H_
#define RECKON_ENGINE_AUDIT_WRAPPERS_H_

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon {

// Visits the audit.k8s.io Events in one entry of a file: the entry itself, what
// a CloudWatch log event holds, or what a Cloud Logging entry was made from. A
// service's entries about other things give none. No error quotes the entry,
// which may hold a Secret.
absl::Status ForEachAuditEvent(
    absl::string_view entry,
    absl::FunctionRef<absl::Status(const Value&)> visit);

}  // namespace reckon

#endif  // RECKON_ENGINE_AUDIT_WRAPPERS_H_
