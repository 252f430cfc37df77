#include "model/base/footprint.h"

#include <algorithm>

namespace reckon {
namespace {

// A node's header and the allocator's.
constexpr size_t kNodeBytes = 24;

}  // namespace

size_t TextBytes(const Value& value) {
  const auto of = [](const Value& child) {
    return child.is_string() ? child.size() + 2 : TextBytes(child);
  };
  if (value.is_string()) return value.size() + 2;
  if (!value.is_array() && !value.is_object()) return 1;
  // The brackets and the commas.
  size_t bytes = std::max<size_t>(value.size() + 1, 2);
  for (const Value& item : value.items()) bytes += of(item);
  for (const Member& member : value.members()) {
    bytes += member.name.size() + 3 + of(member.value);
  }
  return bytes;
}

size_t MemoryBeyond(const Value& value, const Value& base) {
  if (value.SameAs(base)) return 0;
  if (value.is_string()) return kNodeBytes + value.size();
  if (!value.is_array() && !value.is_object()) return 0;
  size_t bytes = kNodeBytes;
  for (size_t i = 0; i < value.items().size(); ++i) {
    bytes += sizeof(Value) + MemoryBeyond(value.item(i), base.item(i));
  }
  absl::Span<const Member> old = base.members();
  for (const Member& member : value.members()) {
    while (!old.empty() && !old[0].name.SameAs(member.name) &&
           old[0].key() < member.key()) {
      old.remove_prefix(1);
    }
    bytes += sizeof(Member);
    if (!old.empty() && old[0].name.SameAs(member.name)) {
      if (!old[0].value.SameAs(member.value)) {
        bytes += MemoryBeyond(member.value, old[0].value);
      }
      old.remove_prefix(1);
    } else {
      const bool renewed = !old.empty() && old[0].key() == member.key();
      bytes += kNodeBytes + member.name.size() +
               MemoryBeyond(member.value, renewed ? old[0].value : Value());
    }
  }
  return bytes;
}

}  // namespace reckon
