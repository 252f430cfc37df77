#include "model/patch/list_order.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "model/json.h"

namespace reckon {
namespace {

constexpr int kAbsent = -1;

// Where each identity first occurs in a list.
class Positions {
 public:
  Positions(absl::Span<const Value> list, absl::string_view merge_key) {
    int position = 0;
    for (const Value& item : list) {
      first_.emplace(MergeIdentity(item, merge_key), position++);
    }
  }

  int Of(const std::string& identity) const {
    const auto found = first_.find(identity);
    return found == first_.end() ? kAbsent : found->second;
  }

 private:
  absl::flat_hash_map<std::string, int> first_;
};

struct Placed {
  const Value* item;
  int wanted;
  int previous;
};

}  // namespace

std::string MergeIdentity(const Value& item, absl::string_view merge_key) {
  return ToJson(merge_key.empty() ? item : item[merge_key]);
}

std::vector<Value> OrderMergedList(absl::Span<const Value> items,
                                   absl::Span<const Value> wanted,
                                   absl::Span<const Value> previous,
                                   absl::string_view merge_key) {
  const Positions in_wanted(wanted, merge_key);
  const Positions in_previous(previous, merge_key);
  std::vector<Placed> placed;
  for (const Value& item : items) {
    const std::string identity = MergeIdentity(item, merge_key);
    placed.push_back({&item, in_wanted.Of(identity), in_previous.Of(identity)});
  }
  std::stable_sort(placed.begin(), placed.end(),
                   [](const Placed& left, const Placed& right) {
                     return std::pair(left.wanted, left.previous) <
                            std::pair(right.wanted, right.previous);
                   });
  const auto first_named = std::partition_point(
      placed.begin(), placed.end(),
      [](const Placed& item) { return item.wanted == kAbsent; });

  std::vector<Value> ordered;
  auto other = placed.begin();
  for (auto named = first_named; named != placed.end(); ++named) {
    while (other != first_named && other->previous != kAbsent &&
           other->previous < named->previous) {
      ordered.push_back(*other++->item);
    }
    ordered.push_back(*named->item);
  }
  while (other != first_named) ordered.push_back(*other++->item);
  return ordered;
}

}  // namespace reckon
