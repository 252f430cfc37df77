#include <yaml.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "model/base/check.h"
#include "model/base/printable.h"
#include "model/json.h"
#include "model/yaml/scalar.h"
#include "model/yaml/yaml.h"

namespace reckon {
namespace {

// kubectl's order of keys: punctuation, then numbers by value, then letters.
std::string SortKey(absl::string_view key) {
  std::string order;
  while (!key.empty()) {
    const size_t digits =
        std::min(key.find_first_not_of("0123456789"), key.size());
    if (digits == 0) {
      const bool is_letter = absl::ascii_isalpha(key[0]) || (key[0] & 0x80);
      order += {is_letter ? '3' : '1', key[0]};
      key.remove_prefix(1);
      continue;
    }
    const size_t zeros = std::min(key.find_first_not_of('0'), digits);
    order += {'2', static_cast<char>(digits - zeros)};
    order.append(key.data() + zeros, digits - zeros);
    order += static_cast<char>(zeros);
    key.remove_prefix(digits);
  }
  return order;
}

yaml_scalar_style_t StyleOf(absl::string_view text) {
  // Only inside double quotes can a character be escaped for a terminal.
  const std::string flat = absl::StrReplaceAll(text, {{"\n", ""}});
  if (Printable(flat) != flat) return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
  if (flat.size() < text.size()) return YAML_LITERAL_SCALAR_STYLE;
  return NeedsQuotes(text) || text == "<<" ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                           : YAML_PLAIN_SCALAR_STYLE;
}

class Writer {
 public:
  Writer() {
    RECKON_CHECK(yaml_emitter_initialize(&emitter_));
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_output(&emitter_, Collect, &text_);
  }
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer() { yaml_emitter_delete(&emitter_); }

  std::string Document(const Value& value) {
    Emit(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    Emit(yaml_document_start_event_initialize(&event_, nullptr, nullptr,
                                              nullptr, /*implicit=*/1));
    Write(value);
    Emit(yaml_document_end_event_initialize(&event_, /*implicit=*/1));
    return std::move(text_);
  }

 private:
  static int Collect(void* text, unsigned char* bytes, size_t size) {
    static_cast<std::string*>(text)->append(bytes, bytes + size);
    return 1;
  }

  void Emit(int initialized) {
    RECKON_CHECK(initialized && yaml_emitter_emit(&emitter_, &event_));
  }

  void Write(const Value& value) {
    if (value.is_object()) return WriteMap(value);
    if (value.is_array()) return WriteList(value);
    // JSON mends bytes that are not UTF-8, and makes 1.0 an integer.
    const std::string json = ToJson(value);
    const Value scalar = Json(json);
    if (scalar.is_string()) {
      return WriteScalar(scalar.as_string(), StyleOf(scalar.as_string()));
    }
    WriteScalar(scalar.is_double() ? FormatYamlFloat(scalar.as_double()) : json,
                YAML_PLAIN_SCALAR_STYLE);
  }

  void WriteScalar(absl::string_view text, yaml_scalar_style_t style) {
    Emit(yaml_scalar_event_initialize(
        &event_, nullptr, nullptr,
        reinterpret_cast<const yaml_char_t*>(text.data()),
        static_cast<int>(text.size()), /*plain_implicit=*/1,
        /*quoted_implicit=*/1, style));
  }

  void WriteList(const Value& list) {
    Emit(yaml_sequence_start_event_initialize(
        &event_, nullptr, nullptr, /*implicit=*/1, YAML_BLOCK_SEQUENCE_STYLE));
    for (const Value& item : list.items()) Write(item);
    Emit(yaml_sequence_end_event_initialize(&event_));
  }

  void WriteMap(const Value& map) {
    std::vector<std::pair<std::string, const Member*>> ordered;
    for (const Member& member : map.members()) {
      ordered.emplace_back(SortKey(member.key()), &member);
    }
    std::sort(ordered.begin(), ordered.end());
    Emit(yaml_mapping_start_event_initialize(
        &event_, nullptr, nullptr, /*implicit=*/1, YAML_BLOCK_MAPPING_STYLE));
    for (const auto& [order, member] : ordered) {
      Write(member->name);
      Write(member->value);
    }
    Emit(yaml_mapping_end_event_initialize(&event_));
  }

  yaml_emitter_t emitter_;
  yaml_event_t event_;
  std::string text_;
};

}  // namespace

std::string ToYaml(const Value& value) { return Writer().Document(value); }

}  // namespace reckon
