// Makes a log of a cluster's audit logs. docs/import.md has the rules.

#ifndef RECKON_ENGINE_AUDIT_IMPORT_H_
#define RECKON_ENGINE_AUDIT_IMPORT_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "log/event_log.h"

namespace reckon {

struct ImportOptions {
  // Files, directories or "-".
  std::vector<std::string> audit_paths;
  // The same for the output of `kubectl get -o yaml`.
  std::vector<std::string> dump_paths;
  // Told at once of each line that is left out: "audit.log:12: " and the cause.
  std::function<void(absl::string_view)> on_fault;
};

struct ImportSummary {
  uint64_t files = 0;
  uint64_t faults = 0;
  uint64_t requests = 0;
  uint64_t dumped_objects = 0;
  // Writes whose result was not recorded.
  uint64_t unknown_bodies = 0;
  uint64_t gaps = 0;
  uint64_t objects = 0;  // At the end.
  Position end;
  int64_t first_micros = 0;
  int64_t last_micros = 0;
};

// `log` is empty. Requests are sorted in `scratch`, a directory that the caller
// removes. It is an error if there is none.
absl::StatusOr<ImportSummary> ImportAudit(const ImportOptions& options,
                                          const std::string& scratch,
                                          EventLog& log);

}  // namespace reckon

#endif  // RECKON_ENGINE_AUDIT_IMPORT_H_
