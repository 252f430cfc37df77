// Whether an object is ready, by kstatus's rules. docs/status.md lists them.

#ifndef RECKON_MODEL_READINESS_READINESS_H_
#define RECKON_MODEL_READINESS_READINESS_H_

#include <string>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "model/schema.h"
#include "model/value.h"

namespace reckon {

enum class Verdict { kCurrent, kInProgress, kFailed, kTerminating, kUnknown };

// "Current", "InProgress" and so on.
absl::string_view VerdictName(Verdict verdict);

struct Readiness {
  Verdict verdict = Verdict::kUnknown;
  std::string reason;
};

struct ReadinessOptions {
  // A Pod that cannot be scheduled fails once it is 15 seconds old.
  absl::Time now = absl::UnixEpoch();
  // The kind's schema, if known, and whether it has a status subresource. With
  // that or a `status` field, its objects should have a status.
  const Schema* schema = nullptr;
  bool has_status_subresource = false;
  // Makes an object whose status no controller has written yet Unknown.
  bool strict = false;
};

// `object` is as a client sees it, with its kind's defaults.
Readiness ReadinessOf(const Value& object,
                      const ReadinessOptions& options = {});

// "Ready is False (NoDisk): the volume is full".
std::string DescribeCondition(const Value& condition);

}  // namespace reckon

#endif  // RECKON_MODEL_READINESS_READINESS_H_
