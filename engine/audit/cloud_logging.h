// Google Cloud's form of a Kubernetes audit event.

#ifndef RECKON_ENGINE_AUDIT_CLOUD_LOGGING_H_
#define RECKON_ENGINE_AUDIT_CLOUD_LOGGING_H_

#include "model/value.h"

namespace reckon {

// Cloud Logging keeps JSON as a Protobuf Struct, whose numbers are all doubles.
// This makes integers of the whole ones.
Value WithIntegers(const Value& value);

// The audit.k8s.io Event that a LogEntry with an AuditLog was made from, as far
// as it tells. Null if it is of another service.
Value AuditEventOfLogEntry(const Value& entry);

}  // namespace reckon

#endif  // RECKON_ENGINE_AUDIT_CLOUD_LOGGING_H_
