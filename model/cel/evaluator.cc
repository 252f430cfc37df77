#include "model/cel/evaluator.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "model/base/check.h"
#include "model/base/enum_table.h"
#include "model/cel/cost.h"
#include "model/cel/functions.h"
#include "model/cel/library/library.h"

namespace reckon::cel {
namespace {

using Form = Node::Form;

constexpr size_t kMaxArguments = 4;
// Some calls are cheap by Kubernetes' measure however large their arguments
// are. Their real work is held to this many times the limit on cost.
constexpr uint64_t kWorkPerCost = 200;
// Compiling is such work: `\pL{1,1000}` has 11 characters, but RE2 makes over a
// million instructions of it. A call's cost covers a small pattern.
constexpr uint64_t kWorkPerInstruction = 50;
constexpr uint64_t kFreeInstructions = 64;
constexpr size_t kMaxKeptPatterns = 8;

// As its second argument.
bool TakesPattern(const Node& call) {
  return call.name == "matches" || call.overloads[0]->price == Price::kFind;
}

bool IsIndexing(Price price) {
  return price >= Price::kIndexList && price <= Price::kOptionalIndex;
}

// Whether it is a variable or a path into something, which costs 1 as a whole
// and 1 for each step.
bool IsPath(const Node& node) {
  if (node.form == Form::kCall) return IsIndexing(node.overloads[0]->price);
  return node.form == Form::kIdent || node.form == Form::kSelect ||
         node.form == Form::kOptionalSelect;
}

// A list is judged by its first item.
bool HasType(const Datum& datum, const Type& type) {
  if (type.kind == Kind::kDyn || type.kind == Kind::kVariable) return true;
  if (datum.kind() != type.kind) return false;
  if (type.kind != Kind::kList || type.parameters[0].kind == Kind::kVariable)
    return true;
  return datum.size() == 0 || HasType(datum.item(0), type.parameters[0]);
}

// Whether cel-go would hand the call to a method of its first operand.
bool HasMethodFor(const Datum& operand, absl::string_view function) {
  const Kind kind = operand.kind();
  const absl::Span<const Overload> overloads =
      Library().Find(function, {.lists = true});
  return kind == Kind::kString || kind == Kind::kDuration ||
         kind == Kind::kTimestamp ||
         std::any_of(overloads.begin(), overloads.end(),
                     [&](const Overload& overload) {
                       return overload.types[0].kind == kind;
                     });
}

// How much the message tells depends on how cel-go dispatches the function.
Datum NoOverloadFor(const Node& call, absl::Span<const Datum> arguments) {
  const Price price = call.overloads[0]->price;
  if (call.pattern != nullptr || call.name == "@in" || price == Price::kAffix ||
      price == Price::kContains)
    return NoSuchOverload();
  if (call.name.back() == '_' || call.name == "size" ||
      call.name == "matches") {
    return HasMethodFor(arguments[0], call.name)
               ? NoSuchOverload()
               : Datum::Error(absl::StrCat("no such overload: ", call.name));
  }
  std::string message = absl::StrCat("no such overload: ", call.name, "(");
  absl::string_view separator;
  for (const Datum& argument : arguments) {
    absl::StrAppend(&message, std::exchange(separator, ", "),
                    KindName(argument.kind()));
  }
  return Datum::Error(message + ")");
}

// Nothing if it is absent.
std::optional<Datum> Lookup(const Datum& owner, const Datum& key) {
  if (owner.kind() == Kind::kMap) return owner.Find(key);
  if (owner.kind() != Kind::kList) return std::nullopt;
  if (!key.is_number()) {
    return Datum::Error(absl::StrCat("unsupported index type '",
                                     KindName(key.kind()), "' in list"));
  }
  const double index = key.kind() == Kind::kDouble
                           ? key.as_double()
                           : static_cast<double>(key.as_int());
  if (index != std::trunc(index)) {
    return Datum::Error(
        absl::StrCat("unsupported index value ", *ToText(key), " in list"));
  }
  if (index < 0 || index >= static_cast<double>(owner.size()))
    return std::nullopt;
  return owner.item(static_cast<size_t>(index));
}

class Evaluator {
 public:
  Evaluator(absl::Span<Datum> slots, uint64_t cost_limit)
      : slots_(slots),
        cost_limit_(cost_limit),
        work_limit_(CappedProduct(cost_limit, kWorkPerCost)) {}

  Outcome Run(const Node& root) {
    Datum result = Eval(root);
    // Work counts too, or many runs on one budget could each do their utmost.
    if (!exhausted())
      return {std::move(result), std::max(cost_, work_ / kWorkPerCost)};
    return {Datum::Error("operation cancelled: actual cost limit exceeded"),
            cost_, true};
  }

 private:
  // Once it holds, loops and calls stop, and no result counts.
  bool exhausted() const { return cost_ > cost_limit_ || work_ > work_limit_; }

  Datum Eval(const Node& node) {
    if (node.constant) return *node.constant;
    cost_ += IsPath(node);
    return Follow(node);
  }

  // Like Eval, but a path is part of something larger and pays only for steps.
  Datum Follow(const Node& node) {
    if (node.constant) return *node.constant;
    switch (node.form) {
      case Form::kIdent:
        return node.is_last_use ? std::move(slots_[node.slot])
                                : slots_[node.slot];
      case Form::kSelect:
      case Form::kOptionalSelect:
        return Step(Follow(node.children[0]), node.field,
                    node.form == Form::kOptionalSelect);
      case Form::kHas: {
        const Datum found = Step(Follow(node.children[0]), node.field, true);
        if (found.is_error()) return found;
        cost_ += !found.has_content();  // Unlike x.?y, it pays for a miss.
        return Datum::Bool(found.has_content());
      }
      case Form::kCall:
        return Call(node);
      case Form::kLoop:
        return Loop(node);
      default:
        return Aggregate(node);
    }
  }

  Datum Step(const Datum& owner, const Datum& key, bool is_optional) {
    if (owner.is_error()) return owner;
    if (key.is_error()) return key;
    if (owner.kind() == Kind::kOptional) {
      return owner.has_content() ? Step(owner.content(), key, true) : owner;
    }
    std::optional<Datum> found = Lookup(owner, key);
    cost_ += found || !is_optional;
    if (is_optional)
      return found ? Datum::Some(*std::move(found)) : Datum::None();
    if (found) return *std::move(found);
    return Datum::Error(absl::StrCat(
        owner.kind() == Kind::kList ? "index out of bounds: " : "no such key: ",
        ToText(key).value_or("")));
  }

  // Whichever operand has the deciding value decides, despite an error in the
  // other.
  Datum Logical(const Node& node, bool deciding) {
    std::optional<Datum> failure;
    for (const Node& child : node.children) {
      Datum operand = Eval(child);
      if (deciding ? operand.is_true() : operand.is_false()) return operand;
      if (operand.kind() != Kind::kBool && !failure)
        failure = operand.is_error() ? operand : NoSuchOverload();
    }
    return failure ? *std::move(failure) : Datum::Bool(!deciding);
  }

  Datum Conditional(const Node& node) {
    const Datum condition = Eval(node.children[0]);
    if (condition.kind() == Kind::kBool)
      return Follow(node.children[condition.is_true() ? 1 : 2]);
    return condition.is_error() ? condition : NoSuchOverload();
  }

  Datum OptionalOr(const Node& node) {
    const Datum first = Eval(node.children[0]);
    if (first.kind() != Kind::kOptional) return first;
    if (!first.has_content()) return Eval(node.children[1]);
    return node.name == "or" ? first : first.content();
  }

  Datum Call(const Node& node) {
    const Overload& first = *node.overloads[0];
    if (first.function != nullptr) return Invoke(node);
    switch (first.price) {
      case Price::kAnd:
      case Price::kOr:
        return Logical(node, first.price == Price::kOr);
      case Price::kConditional:
        return Conditional(node);
      case Price::kOptionalOr:
        return OptionalOr(node);
      case Price::kUnit:  // Whether a loop goes on.
        ++cost_;
        return Datum::Bool(!Eval(node.children[0]).is_false());
      default: {
        const Datum owner = Follow(node.children[0]);
        return Step(owner, Follow(node.children[1]),
                    first.price == Price::kOptionalIndex);
      }
    }
  }

  Datum Invoke(const Node& node) {
    std::array<Datum, kMaxArguments> storage;
    const absl::Span<Datum> arguments(storage.data(), node.children.size());
    for (size_t i = 0; i < arguments.size(); ++i) {
      arguments[i] = Eval(node.children[i]);
      if (arguments[i].is_error()) return std::move(arguments[i]);
    }
    const auto chosen =
        std::find_if(node.overloads.begin(), node.overloads.end(),
                     [&](const Overload* overload) {
                       return std::equal(arguments.begin(), arguments.end(),
                                         overload->types.begin(), HasType);
                     });
    if (chosen == node.overloads.end()) return NoOverloadFor(node, arguments);
    const Price price = (*chosen)->price;
    Charge(node, price, arguments);
    if (exhausted()) return {};
    const RE2* pattern = node.pattern.get();
    if (pattern == nullptr && TakesPattern(node)) {
      const absl::StatusOr<const RE2*> compiled = Compile(arguments[1].text());
      if (exhausted()) return {};
      if (!compiled.ok()) {
        return Datum::Error(
            absl::StrCat(price == Price::kFind ? "Illegal regex: " : "",
                         compiled.status().message()));
      }
      pattern = *compiled;
    }
    Datum result = (*chosen)->function({arguments, pattern});
    cost_ += CostOfResult(price, result);
    return result;
  }

  // A pattern that is not constant. It lasts until the next call.
  absl::StatusOr<const RE2*> Compile(absl::string_view text) {
    if (const auto kept = patterns_.find(text); kept != patterns_.end())
      return kept->second.get();
    const auto pattern = CompilePattern(text);
    const uint64_t size = CostOfCompiling(text, pattern);
    work_ += kWorkPerInstruction * (size - std::min(size, kFreeInstructions));
    if (absl::IsResourceExhausted(pattern.status()))
      work_ = std::max(work_, CappedSum(work_limit_, 1));
    if (!pattern.ok()) return pattern.status();
    if (patterns_.size() == kMaxKeptPatterns) patterns_.clear();
    patterns_.emplace(text, *pattern);
    return pattern->get();
  }

  void Charge(const Node& call, Price price,
              absl::Span<const Datum> arguments) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      // A list or map is not read by what only counts or extends it.
      const bool is_read =
          arguments[i].kind() < Kind::kList ||
          (price != Price::kUnit && !call.children[i].is_last_use);
      if (is_read) work_ += arguments[i].weight();
    }
    if (price < Price::kScan && call.overloads.size() > 1) {
      ++cost_;
    } else if (price != Price::kInList || !call.children[1].constant) {
      cost_ = CappedSum(cost_, CostOfCall(price, arguments));
    }
  }

  Datum Aggregate(const Node& node) {
    const bool is_map = node.form != Form::kList;
    cost_ += is_map ? kMapCost : kListCost;
    std::vector<Datum> items;
    Datum map = is_map ? Datum::EmptyMap() : Datum();
    for (size_t i = 0; i < node.children.size() && !map.is_error(); ++i) {
      Datum key = is_map ? Eval(node.children[i++]) : Datum();
      if (key.is_error()) return key;
      Datum value = Eval(node.children[i]);
      if (value.is_error()) return value;
      if (node.children[i].is_optional_entry) {
        if (value.kind() != Kind::kOptional) {
          return Datum::Error(
              "cannot initialize an optional entry from a value that is not "
              "optional");
        }
        if (!value.has_content()) continue;
        value = Datum(value.content());
      }
      if (is_map) {
        map = Datum::Insert(std::move(map), std::move(key), std::move(value));
      } else {
        items.push_back(std::move(value));
      }
    }
    return is_map ? map : Datum::List(std::move(items));
  }

  Datum Loop(const Node& node) {
    const Datum range = Eval(node.children[Node::kRange]);
    if (range.is_error()) return range;
    const bool is_map = range.kind() == Kind::kMap;
    if (!is_map && range.kind() != Kind::kList) {
      std::string name = Type(range.kind()).ToString();
      name[0] = absl::ascii_toupper(name[0]);
      return Datum::Error(
          absl::StrCat("got 'types.", name, "', expected iterable type"));
    }
    std::vector<std::pair<Datum, Datum>> entries;
    if (is_map) entries = range.entries();
    work_ += entries.size();
    const bool has_two = node.variables.size() == 3;
    Datum* const variables = &slots_[node.slot];
    variables[0] = Eval(node.children[Node::kInitial]);
    for (size_t i = 0, count = is_map ? entries.size() : range.size();
         i < count && !exhausted(); ++i) {
      if (Eval(node.children[Node::kCondition]).is_false()) break;
      if (has_two)
        variables[2] = is_map ? std::move(entries[i].second) : range.item(i);
      variables[1] = is_map    ? std::move(entries[i].first)
                     : has_two ? Datum::Int(i)
                               : range.item(i);
      ++work_;
      variables[0] = Eval(node.children[Node::kStep]);
    }
    return Eval(node.children[Node::kResult]);
  }

  const absl::Span<Datum> slots_;
  const uint64_t cost_limit_;
  const uint64_t work_limit_;
  uint64_t cost_ = 0;
  uint64_t work_ = 0;
  std::map<std::string, std::shared_ptr<const RE2>, std::less<>> patterns_;
};

bool IsConversion(absl::string_view name) {
  for (const char* conversion :
       {"bool", "bytes", "double", "duration", "dyn", "int", "string",
        "timestamp", "type", "uint"}) {
    if (name == conversion) return true;
  }
  return false;
}

}  // namespace

Outcome Evaluate(const Node& root, absl::Span<Datum> slots,
                 uint64_t cost_limit) {
  return Evaluator(slots, cost_limit).Run(root);
}

absl::Status FoldConstants(Node& root, PatternSet& patterns) {
  bool are_constant = true;
  for (Node& child : root.children) {
    RECKON_RETURN_IF_ERROR(FoldConstants(child, patterns));
    are_constant &= child.constant.has_value();
  }
  const bool is_call = root.form == Form::kCall;
  if (is_call && TakesPattern(root)) {
    const std::optional<Datum>& pattern = root.children[1].constant;
    if (pattern && pattern->kind() == Kind::kString) {
      RECKON_ASSIGN_OR_RETURN(root.pattern, patterns.Compile(pattern->text()));
    }
  }
  if (are_constant && (root.form == Form::kList || root.form == Form::kMap ||
                       (is_call && IsConversion(root.name)))) {
    Datum result = Evaluate(root, {}, kUnbounded).result;
    if (result.is_error()) return absl::InvalidArgumentError(result.text());
    root.constant = std::move(result);
  }
  return absl::OkStatus();
}

// The tests of a price above compare by this order.
static_assert(AreConsecutive({Price::kUnit,
                              Price::kAnd,
                              Price::kOr,
                              Price::kConditional,
                              Price::kOptionalOr,
                              Price::kIndexList,
                              Price::kIndexMap,
                              Price::kIndexOptional,
                              Price::kOptionalIndex,
                              Price::kDyn,
                              Price::kEquals,
                              Price::kCompareText,
                              Price::kConcatenateText,
                              Price::kConcatenateLists,
                              Price::kInList,
                              Price::kAffix,
                              Price::kContains,
                              Price::kMatches,
                              Price::kToBytes,
                              Price::kFromBytes,
                              Price::kQuote,
                              Price::kFormat,
                              Price::kScan,
                              Price::kScanTwice,
                              Price::kRewrite,
                              Price::kTraverse,
                              Price::kReplace,
                              Price::kSplit,
                              Price::kJoin,
                              Price::kFind,
                              Price::kSubset,
                              Price::kSameSet,
                              Price::kContainsIp,
                              Price::kContainsCidr,
                              Price::kValidate,
                              Price::kAuthorize,
                              Price::kBuildList,
                              Price::kComparePairs}));

}  // namespace reckon::cel
