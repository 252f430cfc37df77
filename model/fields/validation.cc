// The checks on managers' names.

#include <algorithm>
#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "model/base/utf8.h"
#include "model/fields/field_manager.h"
#include "re2/re2.h"

namespace reckon {
namespace {

constexpr size_t kMaxSubresourceBytes = 256;

}  // namespace

void ValidateManagerName(absl::string_view name, const FieldPath& path,
                         FieldErrors& errors) {
  if (name.size() > kMaxManagerBytes) {
    errors.push_back(FieldError::TooLong(path, kMaxManagerBytes));
  }
  if (std::all_of(name.begin(), name.end(), absl::ascii_isprint)) return;
  static LazyRE2 kUnprintable = {R"(([^\pL\pM\pN\pP\pS ]))"};
  // Each error repeats the name, so only a name's legal length is searched.
  re2::StringPiece rest(name.data(), std::min(name.size(), kMaxManagerBytes));
  re2::StringPiece found;
  while (RE2::FindAndConsume(&rest, *kUnprintable, &found)) {
    errors.push_back(FieldError::Invalid(
        path, name,
        absl::StrFormat("invalid character U+%04X (at position %d)",
                        CodePointOf({found.data(), found.size()}),
                        found.data() - name.data())));
  }
}

void ValidateManagedFields(const Value& entries, const FieldPath& path,
                           FieldErrors& errors) {
  for (size_t i = 0; i < entries.items().size(); ++i) {
    const Value& entry = entries.item(i);
    FieldErrors found;
    ValidateManagerName(entry["manager"].as_string(), "manager", found);
    if (entry["subresource"].size() > kMaxSubresourceBytes) {
      found.push_back(FieldError::TooLong("subresource", kMaxSubresourceBytes));
    }
    for (FieldError& error : found) {
      error.path = path.Index(i).Child(error.path).text();
      errors.push_back(std::move(error));
    }
  }
}

}  // namespace reckon
