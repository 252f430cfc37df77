// Kubernetes' list functions, sets, and the lists extension.

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"
#include "model/cel/library/library.h"

namespace reckon::cel {
namespace {

Datum IsSorted(const Arguments& args) {
  const std::vector<Datum> items = args[0].items();
  for (size_t i = 1; i < items.size(); ++i) {
    if (std::is_gt(Compare(items[i - 1], items[i]))) return Datum::Bool(false);
  }
  return Datum::Bool(true);
}

Datum Total(Datum total, const Datum& list) {
  for (const Datum& item : list.items()) {
    if (item.kind() != total.kind())
      return item.is_error() ? item : NoSuchOverload();
    total = Sum(total, item);
    if (total.is_error()) break;
  }
  return total;
}

template <bool kLargest>
Datum Extreme(const Arguments& args) {
  const std::vector<Datum> items = args[0].items();
  if (items.empty())
    return Datum::Error(
        absl::StrCat(kLargest ? "max" : "min", " called on empty list"));
  const Datum* best = &items[0];
  for (const Datum& item : items) {
    if (item.is_error()) return item;
    if (std::is_gt(kLargest ? Compare(item, *best) : Compare(*best, item)))
      best = &item;
  }
  return *best;
}

template <bool kLast>
Datum IndexOf(const Arguments& args) {
  for (size_t i = 0, size = args[0].size(); i < size; ++i) {
    const size_t index = kLast ? size - 1 - i : i;
    if (args[0].item(index) == args[1]) return Datum::Int(index);
  }
  return Datum::Int(-1);
}

// How many items of `wanted` the list contains.
size_t CountContained(const Datum& list, const Datum& wanted) {
  const std::vector<Datum> items = wanted.items();
  return std::count_if(items.begin(), items.end(), [&](const Datum& item) {
    return ListContains(list, item);
  });
}

bool ContainsAll(const Datum& list, const Datum& wanted) {
  return CountContained(list, wanted) == wanted.size();
}

Datum Slice(const Arguments& args) {
  const int64_t start = args[1].as_int(), end = args[2].as_int();
  const auto refusal = [&](absl::string_view why) {
    return Datum::Error(
        absl::StrCat("cannot slice(", start, ", ", end, "), ", why));
  };
  if (start < 0 || end < 0) return refusal("negative indexes not supported");
  if (start > end)
    return refusal("start index must be less than or equal to end index");
  const std::vector<Datum> items = args[0].items();
  if (end > std::ssize(items))
    return refusal(absl::StrCat("list is length ", items.size()));
  return Datum::List({items.begin() + start, items.begin() + end});
}

void AppendFlattened(const Datum& list, int64_t depth,
                     std::vector<Datum>& out) {
  for (Datum& item : list.items()) {
    if (out.size() > kMaxWeight) return;
    if (depth > 0 && item.kind() == Kind::kList) {
      AppendFlattened(item, depth - 1, out);
    } else {
      out.push_back(std::move(item));
    }
  }
}

Datum Flatten(const Arguments& args) {
  const int64_t depth = args.size() > 1 ? args[1].as_int() : 1;
  if (depth < 0) return Datum::Error("level must be non-negative");
  std::vector<Datum> items;
  AppendFlattened(args[0], depth, items);
  return Datum::List(std::move(items));
}

// By the keys in the last argument, which may be the list itself.
Datum Sort(const Arguments& args) {
  const std::vector<Datum> keys = args[args.size() - 1].items();
  for (const Datum& key : keys) {
    if (key.kind() != keys[0].kind())
      return Datum::Error("list elements must have the same type");
    if (!std::is_eq(Compare(key, key)))
      return Datum::Error("list elements must be comparable");
  }
  std::vector<size_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t left, size_t right) {
    return std::is_lt(Compare(keys[left], keys[right]));
  });
  std::vector<Datum> sorted;
  for (const size_t index : order) sorted.push_back(args[0].item(index));
  return Datum::List(std::move(sorted));
}

Datum Range(const Arguments& args) {
  if (args[0].as_int() > static_cast<int64_t>(kMaxWeight)) return TooLarge();
  std::vector<Datum> numbers;
  for (int64_t i = 0; i < args[0].as_int(); ++i)
    numbers.push_back(Datum::Int(i));
  return Datum::List(std::move(numbers));
}

Datum Reverse(const Arguments& args) {
  const std::vector<Datum> items = args[0].items();
  return Datum::List({items.rbegin(), items.rend()});
}

Datum Distinct(const Arguments& args) {
  std::vector<Datum> kept;
  for (Datum& item : args[0].items()) {
    if (std::find(kept.begin(), kept.end(), item) == kept.end())
      kept.push_back(std::move(item));
  }
  return Datum::List(std::move(kept));
}

}  // namespace

bool ListContains(const Datum& list, const Datum& item) {
  for (size_t i = 0, size = list.size(); i < size; ++i) {
    if (list.item(i) == item) return true;
  }
  return false;
}

Datum ListOfStrings(absl::Span<const std::string> texts) {
  return Datum::View(Value::Strings(texts));
}

void AddLists(FunctionTable& table) {
  table.Add("list(T).isSorted() bool", IsSorted, Price::kTraverse,
            kOrderedTypes);
  table.Add("list(T).max() T", Extreme<true>, Price::kTraverse, kOrderedTypes);
  table.Add("list(T).min() T", Extreme<false>, Price::kTraverse, kOrderedTypes);
  table.Add(
      "list(int).sum() int",
      [](const Arguments& args) { return Total(Datum::Int(0), args[0]); },
      Price::kTraverse);
  table.Add(
      "list(uint).sum() uint",
      [](const Arguments& args) { return Total(Datum::Uint(0), args[0]); },
      Price::kTraverse);
  table.Add(
      "list(double).sum() double",
      [](const Arguments& args) { return Total(Datum::Double(0), args[0]); },
      Price::kTraverse);
  table.Add(
      "list(duration).sum() duration",
      [](const Arguments& args) { return Total(Datum::Duration(0), args[0]); },
      Price::kTraverse);
  table.Add("list(A).indexOf(A) int", IndexOf<false>, Price::kTraverse);
  table.Add("list(A).lastIndexOf(A) int", IndexOf<true>, Price::kTraverse);
  table.Add(
      "sets.contains(list(A), list(A)) bool",
      [](const Arguments& args) {
        return Datum::Bool(ContainsAll(args[0], args[1]));
      },
      Price::kSubset);
  table.Add(
      "sets.intersects(list(A), list(A)) bool",
      [](const Arguments& args) {
        return Datum::Bool(CountContained(args[0], args[1]) > 0);
      },
      Price::kSubset);
  table.Add(
      "sets.equivalent(list(A), list(A)) bool",
      [](const Arguments& args) {
        return Datum::Bool(ContainsAll(args[0], args[1]) &&
                           ContainsAll(args[1], args[0]));
      },
      Price::kSameSet);
}

void AddListsExtension(FunctionTable& table) {
  table.Add("list(A).slice(int, int) list(A)", Slice, Price::kBuildList);
  table.Add("list(list(A)).flatten() list(A)", Flatten, Price::kBuildList);
  table.Add("list(dyn).flatten(int) list(dyn)", Flatten, Price::kBuildList);
  table.Add("lists.range(int) list(int)", Range, Price::kBuildList);
  table.Add("list(A).reverse() list(A)", Reverse, Price::kBuildList);
  table.Add("list(A).distinct() list(A)", Distinct, Price::kComparePairs);
  table.Add("list(T).sort() list(T)", Sort, Price::kComparePairs,
            kOrderedTypes);
  table.Add("list(A).@sortByAssociatedKeys(list(T)) list(A)", Sort,
            Price::kComparePairs, kOrderedTypes);
}

}  // namespace reckon::cel
