// The files that `reckon test` keeps in the user's cache. Any number of
// processes may write them at once.

#ifndef RECKON_CLI_GOTEST_CACHE_H_
#define RECKON_CLI_GOTEST_CACHE_H_

#include <cstdint>
#include <filesystem>
#include <string>

#include "absl/status/statusor.h"

namespace reckon {

absl::StatusOr<std::filesystem::path> GoCacheDirectory();

// A compiler that is reading the file sees all of the old one or the new.
absl::Status KeepInCache(const std::filesystem::path& path,
                         const std::string& text);

// Leaves a link that exists, so its name must follow from its target.
absl::Status LinkInCache(const std::filesystem::path& link,
                         const std::filesystem::path& target);

std::string HexName(uint64_t hash);

}  // namespace reckon

#endif  // RECKON_CLI_GOTEST_CACHE_H_
