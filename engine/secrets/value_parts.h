// The parts of a Secret's value that a controller may copy on their own.

#ifndef RECKON_ENGINE_SECRETS_VALUE_PARTS_H_
#define RECKON_ENGINE_SECRETS_VALUE_PARTS_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace reckon {

// The value, each of its lines, and the credentials inside a URL, a JSON
// document or a configuration file. None has white space around it.
std::vector<std::string> PartsOfValue(absl::string_view value);

// Whether a Secret's key, such as "type" or "DB_USER", is for a value that says
// what to connect to and grants nothing.
bool IsDescriptiveKey(absl::string_view key);

// "-----BEGIN CERTIFICATE-----", which is the same in every such value.
bool IsPemBoundary(absl::string_view line);

// Whether it reads as generated, like a token or a line of a key, so that even
// a stretch of it would not turn up elsewhere by chance.
bool LooksGenerated(absl::string_view text);

}  // namespace reckon

#endif  // RECKON_ENGINE_SECRETS_VALUE_PARTS_H_
