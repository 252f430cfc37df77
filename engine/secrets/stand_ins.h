// Made-up values that take the place of Secrets' in an exported log, so that a
// controller can still run on its scenario.

#ifndef RECKON_ENGINE_SECRETS_STAND_INS_H_
#define RECKON_ENGINE_SECRETS_STAND_INS_H_

#include <cstddef>
#include <functional>
#include <map>
#include <string>

#include "absl/strings/string_view.h"
#include "engine/secrets/finder.h"
#include "model/value.h"

namespace reckon {

// Equal values get equal stand-ins, and others get others. A stand-in is made
// from a count and from the value's shape, so no guess can be tested on it.
class StandIns {
 public:
  // It keeps the value's lines, the keys of a JSON document, a URL's scheme,
  // whether it is a number, and if it can the length.
  std::string For(absl::string_view value, const SecretFinder& finder);
  // For a string or a number.
  Value ForScalar(const Value& scalar, const SecretFinder& finder);

  // The text with a stand-in for each value in it, encoded as that value is.
  std::string Within(absl::string_view text, TextRole role,
                     const SecretFinder& finder);

 private:
  std::string ForLine(absl::string_view line);
  Value ForDocument(const Value& document, const SecretFinder& finder);
  std::string ForEncoded(absl::string_view text, FoundValue::Encoding encoding,
                         TextRole role, const SecretFinder& finder);

  std::map<std::string, std::string, std::less<>> by_line_;
  size_t count_ = 0;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_SECRETS_STAND_INS_H_
