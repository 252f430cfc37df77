// Every function and operator, with its signatures and its price.

#ifndef RECKON_MODEL_CEL_FUNCTIONS_H_
#define RECKON_MODEL_CEL_FUNCTIONS_H_

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "model/cel/datum.h"
#include "model/cel/dialect.h"
#include "model/cel/type.h"

namespace re2 {
class RE2;
}

namespace reckon::cel {

// Of the kinds that the signature names, the receiver first. None is an error.
struct Arguments {
  // A function may move from them.
  Datum& operator[](size_t index) const { return values[index]; }
  size_t size() const { return values.size(); }

  absl::Span<Datum> values;
  // The second one compiled, if the function takes a pattern.
  const re2::RE2* pattern = nullptr;
};

// How a call's cost grows, both as estimated and as charged.
enum class Price {
  kUnit,
  // The language's own.
  kAnd,
  kOr,
  kConditional,
  kOptionalOr,
  kIndexList,
  kIndexMap,
  kIndexOptional,
  kOptionalIndex,
  kDyn,
  kEquals,
  kCompareText,
  kConcatenateText,
  kConcatenateLists,
  kInList,
  kAffix,
  kContains,
  kMatches,
  kToBytes,
  kFromBytes,
  kQuote,
  kFormat,
  // Those of Kubernetes, which apply even when types leave the overload open.
  kScan,  // One pass over the first argument.
  kScanTwice,
  kRewrite,   // One pass, for a result no larger.
  kTraverse,  // Over a list's items.
  kReplace,
  kSplit,
  kJoin,
  kFind,
  kSubset,
  kSameSet,
  kContainsIp,
  kContainsCidr,
  kValidate,
  kAuthorize,
  kBuildList,
  kComparePairs,
};

struct Overload {
  using Function = Datum (*)(const Arguments&);

  bool is_member = false;
  Dialect dialect;
  std::vector<Type> types;      // The parameters, then the result.
  Function function = nullptr;  // Null for what the evaluator does itself.
  Price price = Price::kUnit;
};

class FunctionTable {
 public:
  // A signature reads "size(list(A)) int" or "string.charAt(int) string".
  // A and B are type variables. `T` stands for each of `each` in turn.
  void Add(absl::string_view signature, Overload::Function function,
           Price price = Price::kUnit,
           absl::Span<const absl::string_view> each = {""});
  // For what is added from here on.
  void set_dialect(Dialect dialect) { dialect_ = dialect; }

  // In the order added; none if the dialect lacks them all.
  absl::Span<const Overload> Find(absl::string_view name,
                                  Dialect dialect) const;

 private:
  std::map<std::string, std::vector<Overload>, std::less<>> overloads_;
  Dialect dialect_;
};

// The types that have an order.
inline constexpr absl::string_view kOrderedTypes[] = {
    "bool",   "int",   "uint",      "double",
    "string", "bytes", "timestamp", "duration"};

Datum NoSuchOverload();

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_FUNCTIONS_H_
