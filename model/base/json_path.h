// The JSONPath of a definition's printer columns.

#ifndef RECKON_MODEL_BASE_JSON_PATH_H_
#define RECKON_MODEL_BASE_JSON_PATH_H_

#include <memory>
#include <optional>
#include <vector>

#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon {

// Has fields (.a, .a\.b, ['a']), wildcards (.*, [*]), descent (..a), indexes
// ([0], [-1], [0,2]), slices ([1:5:2]) and filters ([?(@.a)], [?(@.a=="b")],
// with ==, !=, <, <=, > or >=).
class JsonPath {
 public:
  // Nothing if it is malformed.
  static std::optional<JsonPath> Parse(absl::string_view text);

  // The first match, inside `root`; null if there is none, or if none turns up
  // within a fixed amount of work.
  const Value* First(const Value& root) const;

 private:
  struct Step;
  class Parser;
  class Search;

  std::shared_ptr<const std::vector<Step>> steps_;
};

}  // namespace reckon

#endif  // RECKON_MODEL_BASE_JSON_PATH_H_
