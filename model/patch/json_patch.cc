#include "model/patch/json_patch.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/types/span.h"
#include "model/base/go_format.h"
#include "model/json.h"

namespace reckon {
namespace {

constexpr size_t kMaxOperations = 10'000;
constexpr size_t kMaxCopiedBytes = 3 << 20;

using Pointer = absl::Span<const std::string>;
enum class Edit { kAdd, kReplace, kRemove };

// Empty if there is no slash. Kubernetes ignores what precedes the first.
std::vector<std::string> ParsePointer(const Value& text) {
  std::vector<std::string> tokens = absl::StrSplit(text.as_string(), '/');
  tokens.erase(tokens.begin());
  for (std::string& token : tokens) {
    if (token.find('~') == std::string::npos) continue;
    token = absl::StrReplaceAll(token, {{"~1", "/"}, {"~0", "~"}});
  }
  return tokens;
}

// One of `count` positions. A negative index counts from the end.
std::optional<size_t> ParseIndex(absl::string_view token, size_t count) {
  int64_t index = 0;
  if (absl::StripAsciiWhitespace(token) != token ||
      !absl::SimpleAtoi(token, &index)) {
    return std::nullopt;
  }
  if (index < 0) index += static_cast<int64_t>(count);
  if (index < 0 || std::cmp_greater_equal(index, count)) return std::nullopt;
  return index;
}

// A missing member of an object reads as null; anything else missing fails.
std::optional<Value> Read(const Value& document, Pointer pointer) {
  if (pointer.empty()) return std::nullopt;
  const Value* value = &document;
  for (const std::string& token : pointer) {
    if (value->is_object()) {
      value = &(*value)[token];
    } else if (const auto index = ParseIndex(token, value->items().size())) {
      value = &value->item(*index);
    } else {
      return std::nullopt;
    }
  }
  return *value;
}

std::optional<Value> EditChild(const Value& parent, const std::string& token,
                               Edit edit, const Value& value) {
  if (parent.is_object()) {
    if (edit != Edit::kRemove) return parent.With(token, value);
    if (!parent.Has(token)) return std::nullopt;
    return parent.Without(token);
  }
  if (!parent.is_array()) return std::nullopt;
  const bool adds = edit == Edit::kAdd;
  if (adds && token == "-") return parent.WithAppended(value);
  const std::optional<size_t> index = ParseIndex(token, parent.size() + adds);
  if (!index) return std::nullopt;
  if (adds) return parent.WithInserted(*index, value);
  return edit == Edit::kReplace ? parent.WithItem(*index, value)
                                : parent.WithoutItem(*index);
}

std::optional<Value> Write(const Value& document, Pointer pointer, Edit edit,
                           const Value& value = nullptr) {
  if (pointer.empty()) return std::nullopt;
  if (pointer.size() == 1) return EditChild(document, pointer[0], edit, value);
  std::optional<Value> child = Read(document, pointer.first(1));
  if (child) child = Write(*child, pointer.subspan(1), edit, value);
  if (!child) return std::nullopt;
  return EditChild(document, pointer[0], Edit::kReplace, *child);
}

size_t Depth(const Value& value) {
  size_t deepest = 0;
  for (const Value& item : value.items()) {
    deepest = std::max(deepest, Depth(item));
  }
  for (const Member& member : value.members()) {
    deepest = std::max(deepest, Depth(member.value));
  }
  return deepest + (value.is_array() || value.is_object());
}

bool FitsAt(Pointer pointer, const Value& value) {
  return pointer.size() + Depth(value) <= kMaxNesting;
}

// Kubernetes compares numbers as text, and never writes a whole one as 1.0.
bool HasWholeDouble(const Value& value) {
  if (value.is_double()) {
    return ToJson(value).find_first_of(".e") == std::string::npos;
  }
  return std::any_of(value.items().begin(), value.items().end(),
                     HasWholeDouble) ||
         std::any_of(
             value.members().begin(), value.members().end(),
             [](const Member& member) { return HasWholeDouble(member.value); });
}

// Nothing if the operation fails.
std::optional<Value> Perform(const Value& document, const Value& operation,
                             size_t& copied_bytes) {
  if (!operation["path"].is_string()) return std::nullopt;
  const absl::string_view verb = operation["op"].as_string();
  const bool at_root = operation["path"].empty();
  const std::vector<std::string> path = ParsePointer(operation["path"]);
  const Value& value = operation["value"];

  if (verb == "test") {
    const std::optional<Value> found =
        at_root ? document : Read(document, path);
    const bool holds = operation.Has("value") && found.has_value() &&
                       *found == value && !HasWholeDouble(value);
    return holds ? std::optional(document) : std::nullopt;
  }
  if (verb == "remove") return Write(document, path, Edit::kRemove);
  if (verb == "replace" && at_root) {
    return value.is_object() || value.is_array() ? value : document;
  }
  if (verb == "add" || verb == "replace") {
    if (!FitsAt(path, value)) return std::nullopt;
    return Write(document, path, verb == "add" ? Edit::kAdd : Edit::kReplace,
                 value);
  }
  if (verb != "move" && verb != "copy") return std::nullopt;

  const std::vector<std::string> from = ParsePointer(operation["from"]);
  const std::optional<Value> source = Read(document, from);
  if (!source || (path.size() > from.size() && !FitsAt(path, *source))) {
    return std::nullopt;
  }
  if (verb == "copy") {
    copied_bytes += ToJson(*source).size();
    if (copied_bytes > kMaxCopiedBytes) return std::nullopt;
    return Write(document, path, Edit::kAdd, *source);
  }
  const std::optional<Value> rest = Write(document, from, Edit::kRemove);
  return rest ? Write(*rest, path, Edit::kAdd, *source) : std::nullopt;
}

ApiStatus Undecodable(const Value& value, absl::string_view target) {
  return ApiStatus::BadRequest(
      absl::StrCat("error decoding patch: json: cannot unmarshal ",
                   GoJsonTypeName(value), " into Go ", target));
}

// The real server leaves the cause out.
ApiStatus CopiesTooLarge() {
  return {422, "Invalid",
          absl::StrCat(PatchRejected().message(), ": its copies exceed ",
                       kMaxCopiedBytes, " bytes"),
          Value::Object()};
}

ApiStatus CheckForm(const Value& patch) {
  if (!patch.is_array() && !patch.is_null()) {
    return Undecodable(patch, "value of type []handlers.jsonPatchOp");
  }
  for (const Value& operation : patch.items()) {
    if (!operation.is_object() && !operation.is_null()) {
      return Undecodable(operation, "value of type handlers.jsonPatchOp");
    }
    for (const absl::string_view field : {"op", "path", "from"}) {
      if (operation[field].is_string() || operation[field].is_null()) continue;
      return Undecodable(
          operation[field],
          absl::StrCat("struct field jsonPatchOp.", field, " of type string"));
    }
  }
  if (patch.size() <= kMaxOperations) return {};
  return ApiStatus::TooLarge(
      absl::StrCat("The allowed maximum operations in a JSON patch is ",
                   kMaxOperations, ", got ", patch.size()));
}

}  // namespace

ApiStatusOr<Value> ApplyJsonPatch(const Value& document, const Value& patch) {
  RECKON_RETURN_IF_ERROR(CheckForm(patch));
  Value result = document;
  size_t copied_bytes = 0;
  for (const Value& operation : patch.items()) {
    std::optional<Value> next = Perform(result, operation, copied_bytes);
    if (copied_bytes > kMaxCopiedBytes) return CopiesTooLarge();
    if (!next) return PatchRejected();
    result = *std::move(next);
  }
  return result;
}

ApiStatus PatchRejected() {
  return {422, "Invalid",
          "the server rejected our request due to an error in our request",
          Value::Object()};
}

}  // namespace reckon
