// Compile-time checks for code that relies on the order of an enum.

#ifndef RECKON_MODEL_BASE_ENUM_TABLE_H_
#define RECKON_MODEL_BASE_ENUM_TABLE_H_

#include <array>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "model/base/check.h"

namespace reckon {

// For a static_assert beside a comparison such as `kind >= kInt`.
template <typename Enum>
constexpr bool AreConsecutive(std::initializer_list<Enum> values) {
  auto expected = static_cast<size_t>(*values.begin());
  for (const Enum value : values) {
    if (static_cast<size_t>(value) != expected++) return false;
  }
  return true;
}

template <typename Enum, typename Item>
struct EnumEntry {
  Enum value;
  Item item;
};

// An item for each value of an enum.
template <typename Enum, typename Item, size_t kSize>
struct EnumTable {
  const Item& operator[](Enum value) const {
    RECKON_CHECK(static_cast<size_t>(value) < kSize);
    return entries[static_cast<size_t>(value)].item;
  }

  std::optional<Enum> Find(const Item& item) const {
    for (const EnumEntry<Enum, Item>& entry : entries) {
      if (entry.item == item) return entry.value;
    }
    return std::nullopt;
  }

  std::string Join(absl::string_view separator) const {
    return absl::StrJoin(entries, separator, [](std::string* text, auto entry) {
      absl::StrAppend(text, entry.item);
    });
  }

  std::array<EnumEntry<Enum, Item>, kSize> entries;
};

// Never defined: a call to it stops the build.
void EntriesMustFollowTheOrderOfTheEnum();

template <typename Enum, typename Item = absl::string_view, size_t kSize>
consteval EnumTable<Enum, Item, kSize> MakeEnumTable(
    const EnumEntry<Enum, Item> (&entries)[kSize]) {
  for (size_t index = 0; index < kSize; ++index) {
    if (static_cast<size_t>(entries[index].value) != index) {
      EntriesMustFollowTheOrderOfTheEnum();
    }
  }
  return {std::to_array(entries)};
}

}  // namespace reckon

#endif  // RECKON_MODEL_BASE_ENUM_TABLE_H_
