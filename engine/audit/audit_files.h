// Reading audit logs from disk.

#ifndef RECKON_ENGINE_AUDIT_AUDIT_FILES_H_
#define RECKON_ENGINE_AUDIT_AUDIT_FILES_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace reckon {

// A directory stands for its files at any depth, but for hidden ones. "-" is
// standard input.
absl::StatusOr<std::vector<std::string>> ListAuditFiles(
    const std::vector<std::string>& paths);

// Gives a plain or a gzip file's content piece by piece, until `visit` returns
// false. An error is only the cause, and follows all that could be read.
absl::Status ReadAuditFile(const std::string& path,
                           absl::FunctionRef<bool(absl::string_view)> visit);

}  // namespace reckon

#endif  // RECKON_ENGINE_AUDIT_AUDIT_FILES_H_
