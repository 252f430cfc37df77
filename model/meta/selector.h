// Label and field selectors.

#ifndef RECKON_MODEL_META_SELECTOR_H_
#define RECKON_MODEL_META_SELECTOR_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon {

// The default one selects everything.
class LabelSelector {
 public:
  // From a query: "app=web,tier in (a,b),!old". Errors are worded as the API's.
  static absl::StatusOr<LabelSelector> Parse(absl::string_view text);
  // From {matchLabels, matchExpressions}. Null selects nothing, {} everything.
  static absl::StatusOr<LabelSelector> FromValue(const Value& selector);

  bool Matches(const Value& labels) const;
  // As a query, with requirements in order of key.
  std::string ToString() const;

 private:
  enum class Operator {
    kEquals,
    kNotEquals,
    kIn,
    kNotIn,
    kExists,
    kAbsent,
    kGreater,
    kLess
  };
  struct Requirement {
    std::string key;
    Operator op;
    std::vector<std::string> values;
  };
  friend class LabelSelectorParser;

  std::vector<Requirement> requirements_;
  bool selects_nothing_ = false;
};

struct FieldRequirement {
  std::string field;
  bool equal = true;
  std::string value;
};

// From a query: "spec.nodeName=n1,metadata.name!=a".
absl::StatusOr<std::vector<FieldRequirement>> ParseFieldSelector(
    absl::string_view text);

}  // namespace reckon

#endif  // RECKON_MODEL_META_SELECTOR_H_
