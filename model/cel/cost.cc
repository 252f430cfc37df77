#include "model/cel/cost.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "model/cel/library/library.h"

namespace reckon::cel {
namespace {

using Form = Node::Form;

constexpr double kPerCharacter = 0.1;
constexpr double kPerPatternCharacter = 0.25;
constexpr uint64_t kLargestNamedPattern = 128;
// One expression can afford two checks.
constexpr uint64_t kAuthorizationCost = 350000;

uint64_t Scaled(uint64_t size, double factor) {
  const double cost = std::ceil(static_cast<double>(size) * factor);
  return cost >= 0x1p64 ? kUnbounded : static_cast<uint64_t>(cost);
}
uint64_t ScanCost(uint64_t size, int passes = 1) {
  return Scaled(size, passes * kPerCharacter);
}
uint64_t MatchCost(uint64_t text, uint64_t pattern) {
  return CappedProduct(ScanCost(CappedSum(text, 1)),
                       Scaled(pattern, kPerPatternCharacter));
}
uint64_t SetCost(uint64_t left, uint64_t right, Price price) {
  return CappedSum(
      1, Scaled(CappedProduct(left, right), price == Price::kSameSet ? 2 : 1));
}
// `text` is the size of the other address, if that must be parsed.
uint64_t ContainmentCost(uint64_t prefix, uint64_t text, Price price) {
  return ScanCost(2 * prefix) + ScanCost(text) +
         (price == Price::kContainsCidr ? ScanCost(prefix) + 1 : 0);
}

struct Size {
  Size Union(Size other) const {
    return {std::min(min, other.min), std::max(max, other.max)};
  }
  Size Plus(Size other) const {
    return {CappedSum(min, other.min), CappedSum(max, other.max)};
  }
  Size Times(Size other) const {
    return {CappedProduct(min, other.min), CappedProduct(max, other.max)};
  }

  uint64_t min = 0;
  uint64_t max = kUnbounded;
};

// The sizes within a list or map that the expression builds.
struct EntrySizes {
  Kind container;
  Size key, value;
};

std::optional<EntrySizes> Union(const std::optional<EntrySizes>& left,
                                const std::optional<EntrySizes>& right) {
  if (!left || !right) return std::nullopt;
  return EntrySizes{left->container, left->key.Union(right->key),
                    left->value.Union(right->value)};
}

// The steps from a variable to a value. The API server keeps them in Go slices,
// so two paths that extend one parent overwrite each other's last step when the
// parent has room to spare. That changes estimates, and so it does here too.
class Path {
 public:
  Path Then(absl::string_view step) const {
    Path longer = *this;
    if (!steps_ || length_ == steps_->size()) {
      longer.steps_ = std::make_shared<Steps>(steps_ ? *steps_ : Steps());
      longer.steps_->resize(std::max<size_t>(1, 2 * length_));
    }
    (*longer.steps_)[longer.length_++] = step;
    return longer;
  }
  bool empty() const { return length_ == 0; }

  // The first step is taken for `self`, whatever it is.
  std::optional<Size> SizeIn(const Shape& self,
                             absl::string_view last = "") const {
    const Shape* shape = empty() ? nullptr : &self;
    for (size_t i = 1; shape != nullptr && i < length_ + !last.empty(); ++i) {
      const absl::string_view step = i < length_ ? (*steps_)[i] : last;
      if (step == "@keys" && shape->form == Shape::Form::kMap) {
        static const Shape* const key = new Shape;  // Counted as empty.
        shape = key;
      } else {
        shape = step == "@items" || step == "@values" ? shape->element.get()
                                                      : shape->Selected(step);
      }
    }
    if (shape == nullptr) return std::nullopt;
    return Size{0, shape->max_size};
  }

 private:
  using Steps = std::vector<absl::string_view>;

  std::shared_ptr<Steps> steps_;
  size_t length_ = 0;
};

struct Facts {
  Path path;
  std::optional<Size> size;
  std::optional<EntrySizes> entries;
};

struct Estimate {
  uint64_t cost = 1;
  std::optional<Size> size;
};

bool IsScalar(const Type& type) {
  if (type.kind == Kind::kOptional) return IsScalar(type.parameters[0]);
  return (type.kind >= Kind::kBool && type.kind <= Kind::kDouble) ||
         type.kind == Kind::kDuration || type.kind == Kind::kTimestamp;
}

Size ReplacedSize(Size text, Size old, Size fresh) {
  Size count = {0, 0}, kept = {0, 0};
  if (old.min == 0 || fresh.max <= old.min) kept.max = text.max;
  if (old.min == 0) {
    count.max = CappedSum(text.max, 1);
  } else if (fresh.max > old.min) {
    count.max = Scaled(text.max / old.min + (text.max % old.min != 0), 1);
  }
  if (old.max == 0 || old.max <= fresh.min) kept.min = text.min;
  if (old.max == 0) {
    count.min = CappedSum(text.min, 1);
  } else if (old.max > fresh.min) {
    count.min = text.min / old.max + (text.min % old.max != 0);
  }
  return count.Times(fresh).Plus(kept);
}

class Estimator {
 public:
  explicit Estimator(const Shape& self) : self_(self) {}

  uint64_t Cost(const Node& node) {
    switch (node.form) {
      case Form::kIdent:
        facts_[&node].path =
            LocalOf(node) ? LocalOf(node)->path : Path().Then(node.name);
        return 1;
      case Form::kLiteral:
        if (node.type.kind != Kind::kType) return 0;
        facts_[&node].path = Path().Then("type");  // It was an identifier.
        return 1;
      case Form::kSelect: {
        const Node& operand = node.children[0];
        const uint64_t cost = Cost(operand);
        facts_[&node].path = facts_[&operand].path.Then(node.name);
        return CappedSum(cost, operand.type.kind == Kind::kMap ||
                                   operand.type.kind == Kind::kObject);
      }
      case Form::kHas:
        return Cost(node.children[0]);
      case Form::kOptionalSelect:
        return CappedSum(Cost(node.children[0]), 1);
      case Form::kCall:
        return Call(node);
      case Form::kLoop:
        return Loop(node);
      default:
        return Aggregate(node);
    }
  }

 private:
  const Facts* LocalOf(const Node& node) const {
    const auto found =
        node.form == Form::kIdent ? locals_.find(node.slot) : locals_.end();
    return found == locals_.end() ? nullptr : &found->second;
  }

  std::optional<Size> KnownSize(const Node& node) {
    Facts& facts = facts_[&node];
    if (facts.size) return facts.size;
    if (node.form == Form::kLiteral && node.type.kind != Kind::kType) {
      return Size{node.constant->size(), node.constant->size()};
    }
    if (node.form == Form::kList || node.form == Form::kMap) {
      const size_t count =
          node.children.size() / (node.form == Form::kMap ? 2 : 1);
      return Size{count, count};
    }
    if ((facts.size = facts.path.SizeIn(self_))) return facts.size;
    if (IsScalar(node.type)) return Size{1, 1};
    return LocalOf(node) ? LocalOf(node)->size : std::nullopt;
  }
  Size SizeOf(const Node& node) { return KnownSize(node).value_or(Size()); }
  // Of a list's items, by its path alone.
  Size ItemSize(const Node& list) {
    return facts_[&list].path.SizeIn(self_, "@items").value_or(Size());
  }

  std::optional<EntrySizes> EntriesOf(const Node& node) {
    return LocalOf(node) ? LocalOf(node)->entries : facts_[&node].entries;
  }
  void Inherit(const Node& node, const Node& from) {
    facts_[&node].size = KnownSize(from);
    facts_[&node].entries = EntriesOf(from);
  }

  uint64_t Aggregate(const Node& node) {
    const bool is_map = node.form == Form::kMap;
    const Size none = {node.children.empty() ? 0 : kUnbounded, 0};
    EntrySizes entries = {node.type.kind, is_map ? none : Size{1, 1}, none};
    uint64_t cost = is_map ? kMapCost : kListCost;
    for (size_t i = 0; i < node.children.size(); ++i) {
      cost = CappedSum(cost, Cost(node.children[i]));
      Size& size = is_map && i % 2 == 0 ? entries.key : entries.value;
      size = size.Union(SizeOf(node.children[i]));
    }
    facts_[&node].entries = entries;
    return cost;
  }

  void DeclareLoopVariable(size_t slot, const Node& range, bool is_key) {
    const std::optional<EntrySizes> entries = EntriesOf(range);
    const bool is_list =
        (entries ? entries->container : range.type.kind) == Kind::kList;
    const char* step = is_list ? (is_key ? "@indices" : "@items")
                               : (is_key ? "@keys" : "@values");
    Facts variable = {facts_[&range].path.Then(step)};
    if (entries) variable.size = is_key ? entries->key : entries->value;
    locals_[slot] = std::move(variable);
  }

  uint64_t Loop(const Node& node) {
    const Node& range = node.children[Node::kRange];
    const Node& initial = node.children[Node::kInitial];
    const Node& result = node.children[Node::kResult];
    uint64_t cost = Cost(range);
    cost = CappedSum(cost, Cost(initial));
    locals_[node.slot] = {facts_[&initial].path, KnownSize(initial),
                          EntriesOf(initial)};
    if (node.variables[1] == "#unused") {
      cost = CappedSum(cost, Cost(result));
      Inherit(node, result);
      return cost;
    }
    const bool has_two = node.variables.size() == 3;
    const std::optional<EntrySizes> entries = EntriesOf(range);
    const bool is_list =
        (entries ? entries->container : range.type.kind) == Kind::kList;
    DeclareLoopVariable(node.slot + 1, range, has_two || !is_list);
    if (has_two) DeclareLoopVariable(node.slot + 2, range, false);
    const uint64_t each = CappedSum(Cost(node.children[Node::kCondition]),
                                    Cost(node.children[Node::kStep]));
    cost = CappedSum(cost, Cost(result));
    const Size count = SizeOf(range);
    facts_[&node].size = initial.form == Form::kLiteral ? Size{1, 1} : count;
    if (initial.form != Form::kLiteral)
      facts_[&node].entries = EntriesOf(node.children[Node::kStep]);
    return CappedSum(cost, CappedProduct(count.max, each));
  }

  uint64_t Call(const Node& node) {
    const size_t count = node.children.size();
    std::vector<uint64_t> costs(count);
    std::vector<Size> sizes(count);
    uint64_t cost = 0;
    // The receiver comes last.
    for (size_t turn = 0; turn < count; ++turn) {
      const size_t i = (turn + node.is_member_call) % count;
      costs[i] = Cost(node.children[i]);
      sizes[i] = SizeOf(node.children[i]);
      cost = CappedSum(cost, costs[i]);
    }
    switch (node.overloads[0]->price) {
      case Price::kAnd:
      case Price::kOr:
        return cost;
      case Price::kDyn:
        Inherit(node, node.children[0]);
        return CappedSum(cost, 1);
      case Price::kConditional:
        facts_[&node].size = sizes[1].Union(sizes[2]);
        facts_[&node].entries =
            Union(EntriesOf(node.children[1]), EntriesOf(node.children[2]));
        return CappedSum(costs[0], std::max(costs[1], costs[2]));
      default:
        return CappedSum(cost, CostliestOverload(node, sizes));
    }
  }

  uint64_t CostliestOverload(const Node& node, absl::Span<const Size> sizes) {
    uint64_t cost = 0;
    std::optional<Size> size;
    for (const Overload* overload : node.overloads) {
      const Estimate estimate = Standard(node, *overload, sizes);
      cost = std::max(cost, estimate.cost);
      if (estimate.size)
        size = size ? size->Union(*estimate.size) : *estimate.size;
      if (overload->price == Price::kIndexList ||
          overload->price == Price::kIndexMap) {
        const Node& operand = node.children[0];
        const std::optional<EntrySizes> entries = EntriesOf(operand);
        size = entries ? std::optional(entries->value) : std::nullopt;
        facts_[&node].path = facts_[&operand].path.Then(
            overload->price == Price::kIndexList ? "@items" : "@values");
      }
      if (!size) size = KnownSize(node);
    }
    if (size) facts_[&node].size = size;
    return cost;
  }

  Estimate Standard(const Node& node, const Overload& overload,
                    absl::Span<const Size> sizes) {
    switch (overload.price) {
      case Price::kEquals:
        if (node.children[0].type == node.children[1].type) {
          const Kind kind = node.children[0].type.kind;
          if (kind == Kind::kFormat) return {ScanCost(64)};
          if (kind == Kind::kUrl)
            return {
                ScanCost(KnownSize(node.children[1]).value_or(Size{1, 1}).max)};
          if (kind > Kind::kUrl && kind <= Kind::kCidr) return {};
        }
        [[fallthrough]];
      case Price::kCompareText:
        return {ScanCost(std::min(sizes[0].max, sizes[1].max))};
      case Price::kConcatenateText:
      case Price::kConcatenateLists: {
        facts_[&node].entries =
            Union(EntriesOf(node.children[0]), EntriesOf(node.children[1]));
        const Size size = sizes[0].Plus(sizes[1]);
        return {
            overload.price == Price::kConcatenateLists ? 1 : ScanCost(size.max),
            size};
      }
      case Price::kInList:
        return {Scaled(sizes[1].max, 1)};
      case Price::kAffix:
        return {ScanCost(sizes[1].max)};
      case Price::kContains:
        return {CappedProduct(ScanCost(sizes[0].max), ScanCost(sizes[1].max))};
      case Price::kMatches:
        return {MatchCost(sizes[0].max, sizes[1].max)};
      case Price::kToBytes:
        return {ScanCost(sizes[0].max), Size{sizes[0].min, sizes[0].max * 4}};
      case Price::kFromBytes:
        return {ScanCost(sizes[0].max), Size{sizes[0].min / 4, sizes[0].max}};
      case Price::kQuote:
        return {ScanCost(sizes[0].max),
                Size{sizes[0].min + 2, sizes[0].max * 2 + 2}};
      case Price::kFormat:
        return {ScanCost(sizes[0].max)};
      default:
        return Extended(node, overload, sizes);
    }
  }

  Estimate Extended(const Node& node, const Overload& overload,
                    absl::Span<const Size> sizes) {
    const Price price = overload.price;
    switch (price) {
      case Price::kScan:
      case Price::kScanTwice:
        return {ScanCost(sizes[0].max, price == Price::kScan ? 1 : 2)};
      case Price::kRewrite:
        return {ScanCost(sizes[0].max), sizes[0]};
      case Price::kTraverse: {
        const std::vector<Type>& item = node.children[0].type.parameters;
        if (item.empty()) return {ScanCost(sizes[0].max)};
        const bool is_text =
            item[0].kind == Kind::kString || item[0].kind == Kind::kBytes;
        return {CappedProduct(
            sizes[0].max,
            1 + (is_text ? ScanCost(ItemSize(node.children[0]).max) : 0))};
      }
      case Price::kReplace:
        return {ScanCost(sizes[0].max, 2),
                ReplacedSize(sizes[0], sizes[1], sizes[2])};
      case Price::kSplit: {
        const Node& last = node.children.back();
        const bool is_limited =
            sizes.size() == 3 && last.form == Form::kLiteral;
        return {ScanCost(sizes[0].max, 2),
                Size{0, is_limited ? last.constant->as_uint() : sizes[0].max}};
      }
      case Price::kJoin: {
        const Size count = sizes[0];
        Size size = node.children[0].type.parameters.empty()
                        ? Size{0, 0}
                        : count.Times(ItemSize(node.children[0]));
        const Size gaps = {count.min - (count.min > 0),
                           count.max - (count.max > 0)};
        if (sizes.size() > 1) size = size.Plus(sizes[1].Times(gaps));
        return {ScanCost(size.max), size};
      }
      case Price::kFind:
        return {MatchCost(sizes[0].max, sizes[1].max), Size{0, sizes[0].max}};
      case Price::kSubset:
      case Price::kSameSet:
        return {SetCost(sizes[0].max, sizes[1].max, price)};
      case Price::kContainsIp:
      case Price::kContainsCidr:
        return {ContainmentCost(
            16, overload.types[1].kind == Kind::kString ? sizes[1].max : 0,
            price)};
      case Price::kValidate:
        return {Scaled(ScanCost(sizes[1].max),
                       kLargestNamedPattern * kPerPatternCharacter)};
      default:
        return {};
    }
  }

  const Shape& self_;
  std::map<const Node*, Facts> facts_;
  std::map<size_t, Facts> locals_;  // By slot.
};

uint64_t ChargedSize(const Datum& datum) {
  return datum.kind() == Kind::kOptional && datum.has_content()
             ? ChargedSize(datum.content())
             : datum.size();
}

uint64_t TraversalCost(const Datum& datum) {
  uint64_t cost = 0;
  if (datum.kind() == Kind::kList) {
    for (const Datum& item : datum.items()) cost += TraversalCost(item);
  } else if (datum.kind() == Kind::kMap) {
    for (const auto& [key, value] : datum.entries())
      cost += TraversalCost(key) + TraversalCost(value);
  } else {
    const bool is_text =
        datum.kind() == Kind::kString || datum.kind() == Kind::kBytes;
    cost = is_text ? datum.text().size() / 10 : 1;
  }
  return cost;
}

}  // namespace

uint64_t CappedSum(uint64_t left, uint64_t right) {
  return left > kUnbounded - right ? kUnbounded : left + right;
}

uint64_t CappedProduct(uint64_t left, uint64_t right) {
  uint64_t product;
  return __builtin_mul_overflow(left, right, &product) ? kUnbounded : product;
}

uint64_t EstimateCost(const Node& root, const Shape& self) {
  return Estimator(self).Cost(root);
}

uint64_t CostOfCall(Price price, absl::Span<const Datum> arguments) {
  const auto size = [&](size_t index) { return ChargedSize(arguments[index]); };
  switch (price) {
    case Price::kEquals:
    case Price::kCompareText:
      return ScanCost(std::min(size(0), size(1)));
    case Price::kConcatenateText:
      return ScanCost(size(0) + size(1));
    case Price::kInList:
      return size(1);
    case Price::kContains:
      return ScanCost(size(0)) * ScanCost(size(1));
    case Price::kMatches:
    case Price::kFind:
      return MatchCost(size(0), size(1));
    case Price::kAffix:
    case Price::kToBytes:
    case Price::kFromBytes:
    case Price::kQuote:
    case Price::kFormat:
    case Price::kScan:
    case Price::kRewrite:
      return ScanCost(size(0));
    case Price::kScanTwice:
    case Price::kReplace:
    case Price::kSplit:
      return ScanCost(size(0), 2);
    case Price::kTraverse:
      return TraversalCost(arguments[0]);
    case Price::kJoin:
      return 0;
    case Price::kSubset:
    case Price::kSameSet:
      return SetCost(size(0), size(1), price);
    case Price::kContainsIp:
    case Price::kContainsCidr:
      return ContainmentCost(PrefixSizeOf(arguments[0]),
                             arguments[1].kind() == Kind::kString ? size(1) : 0,
                             price);
    case Price::kValidate:
      return MatchCost(size(1), PatternSizeOf(arguments[0]));
    case Price::kAuthorize:
      return kAuthorizationCost;
    case Price::kBuildList:
      return 1 + kListCost;
    case Price::kComparePairs:
      return 1 + kListCost + 2 * size(0) * size(0);
    default:
      return 1;
  }
}

uint64_t CostOfResult(Price price, const Datum& result) {
  if (price == Price::kJoin) return ScanCost(result.size(), 2);
  return price == Price::kBuildList ? result.size() : 0;
}

}  // namespace reckon::cel
