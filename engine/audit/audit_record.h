// One request of an audit log.

#ifndef RECKON_ENGINE_AUDIT_AUDIT_RECORD_H_
#define RECKON_ENGINE_AUDIT_AUDIT_RECORD_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "model/event.pb.h"
#include "model/value.h"

namespace reckon {

struct AuditRecord {
  // From an audit.k8s.io Event. Nothing for a request that names no resource,
  // such as /healthz.
  static absl::StatusOr<std::optional<AuditRecord>> Of(
      const Value& audit_event);

  std::string Encode() const;
  static absl::StatusOr<AuditRecord> Decode(absl::string_view bytes);

  // Whether the server accepted a request that may have changed an object.
  bool is_write() const {
    return event.outcome_case() == proto::Event::OUTCOME_NOT_SET;
  }
  // Whether it is a write that surely took a new resourceVersion.
  bool is_sure_change() const;
  // Whether the answer shows that the write removed its object.
  bool removes() const;
  // Whether its resourceVersions may be of another store than most objects'.
  bool is_of_other_store() const { return event.key().resource() == "events"; }
  // The resourceVersion that a write made or a read saw; 0 if that is unknown.
  uint64_t version() const;
  absl::string_view uid() const;

  // Its actor is only the part, as in actor_parts.h. A write has no outcome
  // yet.
  proto::Event event;
  // The HTTP status; 0 if the request has only been received.
  int code = 0;
  int64_t answered_micros = 0;
  // Of a success: an object, a list or a Status. Null if it was not recorded.
  Value answer;
};

// ObjectKey::resource.
std::string StorageOf(absl::string_view group, absl::string_view plural);

}  // namespace reckon

#endif  // RECKON_ENGINE_AUDIT_AUDIT_RECORD_H_
