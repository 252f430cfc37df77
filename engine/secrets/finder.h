// Finding the values of Secrets in any text.

#ifndef RECKON_ENGINE_SECRETS_FINDER_H_
#define RECKON_ENGINE_SECRETS_FINDER_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/string_view.h"

namespace reckon {

// What a text is for. A value such as "postgres" is also an ordinary word, so
// the more depends on a text, the fewer values are looked for in it.
enum class TextRole {
  kMessage,  // Only people read it.
  kField,    // A field's value.
  kName,     // It names or selects something.
};

struct FoundValue {
  // How the text spells the value. There may be further encodings under it.
  enum class Encoding { kBase64, kNone, kBackslashes, kPercents };

  size_t begin = 0;
  size_t end = 0;
  Encoding encoding = Encoding::kNone;
};

// docs/debugging.md says what is found. The order of additions does not matter.
class SecretFinder {
 public:
  SecretFinder() = default;
  // Its index points into itself.
  SecretFinder(SecretFinder&&) = default;
  SecretFinder& operator=(SecretFinder&&) = default;

  // `key` is the one that the Secret has the value under.
  void AddValue(absl::string_view key, absl::string_view value);
  // Of an object, an actor or a kind, say. Names show anyway, so to hide one
  // would only tell that a Secret holds it.
  void AddName(absl::string_view name);

  bool IsName(absl::string_view text) const { return names_.contains(text); }

  // In order, and not overlapping.
  std::vector<FoundValue> Find(absl::string_view text, TextRole role) const;

 private:
  class Search;

  struct Stretch {
    const std::string* part;
    size_t offset;
  };

  void AddPart(std::string part, TextRole last_role);

  // Each with the last role that it is looked for in. Before kName, only whole
  // words count.
  std::map<std::string, TextRole, std::less<>> parts_;
  // The lengths of the parts that start with these four bytes.
  absl::flat_hash_map<uint32_t, std::set<size_t>> lengths_;
  // Generated parts, by every whole eight bytes of them.
  absl::flat_hash_map<uint64_t, Stretch> stretches_;
  // By a hash of four bytes: whether either index has a key that starts so.
  std::vector<bool> may_start_;
  absl::flat_hash_set<std::string> names_;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_SECRETS_FINDER_H_
