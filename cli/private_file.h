// Writing a file that only its owner can read.

#ifndef RECKON_CLI_PRIVATE_FILE_H_
#define RECKON_CLI_PRIVATE_FILE_H_

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace reckon {

// The file appears whole or not at all, and replaces any that was there.
absl::Status WritePrivateFile(const std::string& path, absl::string_view bytes);

}  // namespace reckon

#endif  // RECKON_CLI_PRIVATE_FILE_H_
