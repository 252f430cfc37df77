// The order that a strategic merge patch gives to a merged list.

#ifndef RECKON_MODEL_PATCH_LIST_ORDER_H_
#define RECKON_MODEL_PATCH_LIST_ORDER_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "model/value.h"

namespace reckon {

// What identifies an item: its member `merge_key`, or itself if that is empty.
std::string MergeIdentity(const Value& item, absl::string_view merge_key);

// The `items` that `wanted` names take its order. Each other one goes before
// the first of those that followed it in `previous`.
std::vector<Value> OrderMergedList(absl::Span<const Value> items,
                                   absl::Span<const Value> wanted,
                                   absl::Span<const Value> previous,
                                   absl::string_view merge_key);

}  // namespace reckon

#endif  // RECKON_MODEL_PATCH_LIST_ORDER_H_
