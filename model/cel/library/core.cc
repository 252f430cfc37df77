// The standard operators and optionals, and the table of all functions.

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "model/cel/library/library.h"

namespace reckon::cel {
namespace {

Datum Shifted(const Datum& timestamp, absl::Duration by) {
  return Datum::Timestamp(timestamp.as_time() + by, timestamp.offset_minutes());
}

Datum Plus(const Arguments& args) { return Sum(args[0], args[1]); }

Datum Minus(const Arguments& args) {
  const Kind kind = args[0].kind();
  if (kind == Kind::kDouble)
    return Datum::Double(args[0].as_double() - args[1].as_double());
  if (kind != Kind::kTimestamp)
    return Narrow(kind, args[0].as_wide() - args[1].as_wide());
  if (args[1].kind() == Kind::kDuration)
    return Shifted(args[0], -absl::Nanoseconds(args[1].as_int()));
  const absl::Duration span = args[0].as_time() - args[1].as_time();
  const int64_t nanos = absl::ToInt64Nanoseconds(span);  // Saturates.
  return absl::Nanoseconds(nanos) == span ? Datum::Duration(nanos)
                                          : Overflow(Kind::kDuration);
}

Datum Times(const Arguments& args) {
  const Kind kind = args[0].kind();
  if (kind == Kind::kDouble)
    return Datum::Double(args[0].as_double() * args[1].as_double());
  __int128 product;
  if (__builtin_mul_overflow(args[0].as_wide(), args[1].as_wide(), &product))
    return Overflow(kind);
  return Narrow(kind, product);
}

Datum Quotient(const Arguments& args) {
  const Kind kind = args[0].kind();
  if (kind == Kind::kDouble)
    return Datum::Double(args[0].as_double() / args[1].as_double());
  if (args[1].as_int() == 0) return Datum::Error("division by zero");
  return Narrow(kind, args[0].as_wide() / args[1].as_wide());
}

Datum Remainder(const Arguments& args) {
  if (args[1].as_int() == 0) return Datum::Error("modulus by zero");
  if (Datum quotient = Quotient(args); quotient.is_error()) return quotient;
  return Narrow(args[0].kind(), args[0].as_wide() % args[1].as_wide());
}

Datum Negation(const Arguments& args) {
  if (args[0].kind() == Kind::kDouble)
    return Datum::Double(-args[0].as_double());
  return Narrow(Kind::kInt, -args[0].as_wide());
}

Datum ConcatenatedText(const Arguments& args) {
  if (args[0].weight() + args[1].weight() > kMaxWeight) return TooLarge();
  const std::string text = absl::StrCat(args[0].text(), args[1].text());
  return args[0].kind() == Kind::kString ? Datum::String(text)
                                         : Datum::Bytes(text);
}

template <bool (*kHolds)(std::partial_ordering)>
Datum Ordered(const Arguments& args) {
  const std::partial_ordering order = Compare(args[0], args[1]);
  if (order == std::partial_ordering::unordered)
    return Datum::Error("NaN values cannot be ordered");
  return Datum::Bool(kHolds(order));
}

void AddOrdering(FunctionTable& table, absl::string_view name,
                 Overload::Function function) {
  const auto add = [&](absl::string_view parameters, Price price,
                       absl::Span<const absl::string_view> each) {
    table.Add(absl::StrCat(name, parameters, " bool"), function, price, each);
  };
  add("(T, T)", Price::kUnit, {"bool", "timestamp", "duration"});
  add("(T, T)", Price::kCompareText, {"string", "bytes"});
  for (const char* parameters : {"(int, T)", "(uint, T)", "(double, T)"}) {
    add(parameters, Price::kUnit, {"int", "uint", "double"});
  }
}

// Kubernetes' own types refuse a value of another kind, where CEL's are
// unequal.
Datum Equals(const Arguments& args) {
  const Kind kind = args[0].kind();
  const bool is_strict =
      args[0].has_schema() || (kind >= Kind::kUrl && kind <= Kind::kCidr);
  if (is_strict && args[1].kind() != kind && args[1].kind() != Kind::kNull)
    return NoSuchOverload();
  return Datum::Bool(args[0] == args[1]);
}

Datum InMap(const Arguments& args) {
  const std::optional<Datum> value = args[1].Find(args[0]);
  return value && value->is_error() ? *value : Datum::Bool(value.has_value());
}

Datum Size(const Arguments& args) { return Datum::Int(args[0].size()); }
Datum Inserted(Datum map, const Datum& key, const Datum& value) {
  if (map.is_error()) return map;
  if (map.Find(key)) {
    return Datum::Error(absl::StrCat(
        "insert failed: key ", ToText(key).value_or(""), " already exists"));
  }
  return Datum::Insert(std::move(map), key, value);
}

Datum InsertedAll(const Arguments& args) {
  Datum map = std::move(args[0]);
  for (const auto& [key, value] : args[1].entries())
    map = Inserted(std::move(map), key, value);
  return map;
}

bool IsZeroValue(const Datum& datum) {
  switch (datum.kind()) {
    case Kind::kNull:
      return true;
    case Kind::kDouble:
      return datum.as_double() == 0;
    case Kind::kBool:
    case Kind::kInt:
    case Kind::kUint:
    case Kind::kDuration:
      return datum.as_int() == 0;
    case Kind::kTimestamp:
      return datum.as_time() == absl::UniversalEpoch();
    default:
      return datum.size() == 0;
  }
}

Datum Unwrapped(const Arguments& args) {
  std::vector<Datum> contents;
  for (const Datum& item : args[0].items()) {
    if (item.kind() != Kind::kOptional) return NoSuchOverload();
    if (item.has_content()) contents.push_back(item.content());
  }
  return Datum::List(std::move(contents));
}

template <bool kFirst>
Datum End(const Arguments& args) {
  const size_t size = args[0].size();
  return size == 0 ? Datum::None()
                   : Datum::Some(args[0].item(kFirst ? 0 : size - 1));
}

void AddArithmetic(FunctionTable& table) {
  static constexpr absl::string_view kNumbers[] = {"double", "int", "uint"};
  // Where an operand is dyn, their order decides what the other is taken for.
  table.Add("_+_(bytes, bytes) bytes", ConcatenatedText,
            Price::kConcatenateText);
  table.Add("_+_(T, T) T", Plus, Price::kUnit, {"double", "duration"});
  table.Add("_+_(duration, timestamp) timestamp", Plus);
  table.Add("_+_(timestamp, duration) timestamp", Plus);
  table.Add("_+_(int, int) int", Plus);
  table.Add(
      "_+_(list(A), list(A)) list(A)",
      [](const Arguments& args) {
        return Datum::Concatenate(std::move(args[0]), args[1]);
      },
      Price::kConcatenateLists);
  table.Add("_+_(string, string) string", ConcatenatedText,
            Price::kConcatenateText);
  table.Add("_+_(uint, uint) uint", Plus);
  table.Add("_-_(T, T) T", Minus, Price::kUnit,
            {"double", "duration", "int", "uint"});
  table.Add("_-_(timestamp, duration) timestamp", Minus);
  table.Add("_-_(timestamp, timestamp) duration", Minus);
  table.Add("_*_(T, T) T", Times, Price::kUnit, kNumbers);
  table.Add("_/_(T, T) T", Quotient, Price::kUnit, kNumbers);
  table.Add("_%_(T, T) T", Remainder, Price::kUnit, {"int", "uint"});
  table.Add("-_(T) T", Negation, Price::kUnit, {"double", "int"});
}

Datum EscapedKey(const Arguments& arguments) {
  return Datum::String(
      absl::StrReplaceAll(arguments[0].text(), {{"~", "~0"}, {"/", "~1"}}));
}

}  // namespace

Datum Overflow(Kind kind) {
  return Datum::Error(kind == Kind::kUint ? "unsigned integer overflow"
                                          : "integer overflow");
}

Datum Narrow(Kind kind, __int128 number) {
  if (kind == Kind::kUint) {
    const auto narrow = static_cast<uint64_t>(number);
    return narrow == number ? Datum::Uint(narrow) : Overflow(kind);
  }
  const auto narrow = static_cast<int64_t>(number);
  if (narrow != number) return Overflow(kind);
  return kind == Kind::kInt ? Datum::Int(narrow) : Datum::Duration(narrow);
}

Datum Sum(const Datum& left, const Datum& right) {
  if (left.kind() == Kind::kDuration && right.kind() == Kind::kTimestamp)
    return Sum(right, left);
  if (left.kind() == Kind::kTimestamp)
    return Shifted(left, absl::Nanoseconds(right.as_int()));
  if (left.kind() != right.kind()) return NoSuchOverload();
  if (left.kind() == Kind::kDouble)
    return Datum::Double(left.as_double() + right.as_double());
  return Narrow(left.kind(), left.as_wide() + right.as_wide());
}

void AddOperators(FunctionTable& table) {
  table.Add("_&&_(bool, bool) bool", nullptr, Price::kAnd);
  table.Add("_||_(bool, bool) bool", nullptr, Price::kOr);
  table.Add("_?_:_(bool, A, A) A", nullptr, Price::kConditional);
  table.Add("@not_strictly_false(bool) bool", nullptr);
  table.Add("_[_](list(A), int) A", nullptr, Price::kIndexList);
  table.Add("_[_](map(A, B), A) B", nullptr, Price::kIndexMap);
  table.Add("!_(bool) bool", [](const Arguments& args) {
    return Datum::Bool(args[0].is_false());
  });
  table.Add("_==_(A, A) bool", Equals, Price::kEquals);
  table.Add(
      "_!=_(A, A) bool",
      [](const Arguments& args) { return Datum::Bool(args[0] != args[1]); },
      Price::kCompareText);
  AddOrdering(table, "_<_", Ordered<std::is_lt>);
  AddOrdering(table, "_<=_", Ordered<std::is_lteq>);
  AddOrdering(table, "_>_", Ordered<std::is_gt>);
  AddOrdering(table, "_>=_", Ordered<std::is_gteq>);
  AddArithmetic(table);
  table.Add(
      "@in(A, list(A)) bool",
      [](const Arguments& args) {
        return Datum::Bool(ListContains(args[1], args[0]));
      },
      Price::kInList);
  table.Add("@in(A, map(A, B)) bool", InMap);
  for (const char* signature : {"size(T) int", "T.size() int"}) {
    table.Add(signature, Size, Price::kUnit,
              {"bytes", "list(A)", "map(A, B)", "string"});
  }
  table.Add("cel.@mapInsert(map(A, B), A, B) map(A, B)",
            [](const Arguments& args) {
              return Inserted(std::move(args[0]), args[1], args[2]);
            });
  table.Add("cel.@mapInsert(map(A, B), map(A, B)) map(A, B)", InsertedAll);
}

void AddOptionals(FunctionTable& table) {
  table.Add("optional.of(A) Optional(A)",
            [](const Arguments& args) { return Datum::Some(args[0]); });
  table.Add(
      "optional.ofNonZeroValue(A) Optional(A)", [](const Arguments& args) {
        return IsZeroValue(args[0]) ? Datum::None() : Datum::Some(args[0]);
      });
  table.Add("optional.none() Optional(A)",
            [](const Arguments&) { return Datum::None(); });
  table.Add("Optional(A).value() A", [](const Arguments& args) {
    return args[0].has_content() ? args[0].content()
                                 : Datum::Error("optional.none() dereference");
  });
  table.Add("Optional(A).hasValue() bool", [](const Arguments& args) {
    return Datum::Bool(args[0].has_content());
  });
  table.Add("Optional(A).or(Optional(A)) Optional(A)", nullptr,
            Price::kOptionalOr);
  table.Add("Optional(A).orValue(A) A", nullptr, Price::kOptionalOr);
  table.Add("_[?_](T, int) Optional(A)", nullptr, Price::kOptionalIndex,
            {"list(A)", "Optional(list(A))"});
  table.Add("_[?_](T, A) Optional(B)", nullptr, Price::kOptionalIndex,
            {"map(A, B)", "Optional(map(A, B))"});
  table.Add("_[_](Optional(list(A)), int) Optional(A)", nullptr,
            Price::kIndexOptional);
  table.Add("_[_](Optional(map(A, B)), A) Optional(B)", nullptr,
            Price::kIndexOptional);
  table.Add("list(A).first() Optional(A)", End<true>);
  table.Add("list(A).last() Optional(A)", End<false>);
  table.Add("optional.unwrap(list(Optional(A))) list(A)", Unwrapped);
  table.Add("list(Optional(A)).unwrapOpt() list(A)", Unwrapped);
}

const FunctionTable& Library() {
  static const FunctionTable* const library = [] {
    auto* table = new FunctionTable;
    for (const auto add :
         {AddOperators, AddConversions, AddTimes, AddOptionals, AddLists,
          AddStrings, AddPatterns, AddUrls, AddNetworks, AddQuantities,
          AddSemvers, AddNamedFormats, AddAuthorizer}) {
      add(*table);
    }
    table->set_dialect({.lists = true});
    AddListsExtension(*table);
    table->set_dialect({.patches = true});
    table->Add("jsonpatch.escapeKey(string) string", EscapedKey, Price::kScan);
    return table;
  }();
  return *library;
}

}  // namespace reckon::cel
