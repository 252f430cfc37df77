// Writing a file that only its owner can read, without harm to any other file.

#ifndef RECKON_LOG_FILES_PRIVATE_FILE_H_
#define RECKON_LOG_FILES_PRIVATE_FILE_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace reckon {

// Tells from what a file holds whether it may be replaced, which usually means
// that the same command wrote it.
using IsReplaceable = absl::FunctionRef<bool(absl::string_view content)>;

// Gives now the error that WritePrivateFile would give after long work:
//   AlreadyExists    there is a file that is neither empty nor replaceable
//   InvalidArgument  it is a directory, or its own is missing or read-only
absl::Status CheckOutputFile(const std::string& path,
                             IsReplaceable replaceable);

// The file appears whole or not at all, has mode 0600, and is on the disk once
// this returns. A symbolic link is followed. A pipe, a device or this process's
// own output, as with /dev/stdout, is simply written to.
absl::Status WritePrivateFile(const std::string& path, absl::string_view bytes,
                              IsReplaceable replaceable);

// Makes the names in a directory survive a loss of power. Sets errno if false.
bool SyncDirectory(const std::string& path);

}  // namespace reckon

#endif  // RECKON_LOG_FILES_PRIVATE_FILE_H_
