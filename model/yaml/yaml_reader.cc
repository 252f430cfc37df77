#include <iconv.h>
#include <yaml.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "model/base/check.h"
#include "model/json.h"
#include "model/yaml/scalar.h"
#include "model/yaml/yaml.h"

namespace reckon {
namespace {

// Aliases may stand for this many bytes, and ten times the text's own.
constexpr size_t kAliasAllowance = 4 << 20;

int CountLines(absl::string_view text) {
  return static_cast<int>(std::count(text.begin(), text.end(), '\n'));
}

absl::string_view TextOf(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

// libyaml notices these only a line or two on, and in words that hide them.
std::string LikelySlip(absl::string_view text, int first_line, int fault_line) {
  constexpr std::pair<absl::string_view, absl::string_view> kStarts[] = {
      {"```", "is a Markdown fence"},
      {"//", "starts with //, but a comment starts with #"},
      {"{{", "is a template that was not rendered"}};
  int number = first_line - 1;
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    if (++number > fault_line) break;
    if (number < fault_line - 2) continue;
    if (absl::StrContains(line, "\xc2\xa0")) {
      return absl::StrCat("; line ", number, " has a no-break space");
    }
    line = absl::StripLeadingAsciiWhitespace(line);
    for (const auto& [start, slip] : kStarts) {
      if (absl::StartsWith(line, start)) {
        return absl::StrCat("; line ", number, " ", slip);
      }
    }
  }
  return "";
}

// kubectl passes every number through JSON text, so 1e3 and 1.0 are integers.
Value WithWholeNumbers(const Value& value) {
  if (value.is_double()) return Json(ToJson(value));
  if (value.is_array()) {
    std::vector<Value> items(value.items().begin(), value.items().end());
    for (Value& item : items) item = WithWholeNumbers(item);
    return Value::Array(std::move(items));
  }
  if (!value.is_object()) return value;
  std::vector<Member> members(value.members().begin(), value.members().end());
  for (Member& member : members) member.value = WithWholeNumbers(member.value);
  return Value::Object(std::move(members));
}

// Builds values from libyaml's events. After a fault it reads no further.
class EventReader {
 public:
  EventReader(absl::string_view text, int first_line, size_t& alias_budget)
      : text_(text), first_line_(first_line), alias_budget_(alias_budget) {
    RECKON_CHECK(yaml_parser_initialize(&parser_));
    yaml_parser_set_input_string(
        &parser_, reinterpret_cast<const yaml_char_t*>(text.data()),
        text.size());
  }
  EventReader(const EventReader&) = delete;
  EventReader& operator=(const EventReader&) = delete;
  ~EventReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  void ReadInto(std::vector<YamlDocument>& documents) {
    while (Next() && event_.type != YAML_STREAM_END_EVENT) {
      if (event_.type != YAML_DOCUMENT_START_EVENT || !Next()) continue;
      anchors_.clear();
      document_ = {.line = Line()};
      document_.value = ReadValue(/*depth=*/0).value;
      if (Next() && !document_.value.is_null()) documents.push_back(document_);
    }
    if (failed()) documents.push_back(fault_);
  }

 private:
  struct Node {
    void Hold(const Node& child) {
      bytes += child.bytes;
      height = std::max(height, child.height + 1);
    }

    Value value;
    size_t bytes = 2;  // About its size as JSON, with aliases expanded.
    int height = 0;
  };

  bool failed() const { return !fault_.error.empty(); }
  int LineOf(const yaml_mark_t& mark) const {
    return first_line_ + static_cast<int>(mark.line);
  }
  int Line() const { return LineOf(event_.start_mark); }

  Node Fail(int line, absl::string_view cause) {
    if (!failed()) fault_ = {.line = line, .error = std::string(cause)};
    return {};
  }

  Node FailTooDeep() {
    return Fail(Line(),
                absl::StrCat("nested more than ", kMaxNesting, " deep"));
  }

  bool Next() {
    if (failed()) return false;
    yaml_event_delete(&event_);
    if (!yaml_parser_parse(&parser_, &event_)) FailAsParserDid();
    return !failed();
  }

  void FailAsParserDid() {
    std::string cause = parser_.problem ? parser_.problem : "out of memory";
    if (parser_.error == YAML_READER_ERROR) {
      Fail(first_line_ + CountLines(text_.substr(0, parser_.problem_offset)),
           absl::StrCat(cause, "; save the file as UTF-8 text"));
      return;
    }
    const int line = LineOf(parser_.problem_mark);
    if (parser_.context != nullptr) {
      absl::StrAppend(&cause, " ", parser_.context);
      const int start = LineOf(parser_.context_mark);
      if (start != line)
        absl::StrAppend(&cause, " that starts on line ", start);
    }
    if (parser_.error == YAML_SCANNER_ERROR &&
        *parser_.buffer.pointer == '\t') {
      absl::StrAppend(&cause, "; indent with spaces, not tabs");
    }
    Fail(line, cause + LikelySlip(text_, first_line_, line));
  }

  // Reads the node that starts at the current event, as JSON can hold it.
  Node ReadValue(int depth, bool is_items = false) {
    Node node = ReadNode(depth, is_items);
    if (!node.value.is_double()) return node;
    if (!std::isfinite(node.value.as_double())) {
      return Fail(Line(), absl::StrCat(FormatYamlFloat(node.value.as_double()),
                                       " is not a number that JSON can hold"));
    }
    node.value = WithWholeNumbers(node.value);
    return node;
  }

  Node ReadNode(int depth, bool is_items) {
    if (event_.type == YAML_ALIAS_EVENT) return ReadAlias(depth);
    const bool is_scalar = event_.type == YAML_SCALAR_EVENT;
    const bool is_list = event_.type == YAML_SEQUENCE_START_EVENT;
    if (!is_scalar && depth >= kMaxNesting) return FailTooDeep();
    const std::string anchor(TextOf(is_scalar ? event_.data.scalar.anchor
                                    : is_list
                                        ? event_.data.sequence_start.anchor
                                        : event_.data.mapping_start.anchor));
    Node node = is_scalar ? ReadScalar()
                : is_list ? ReadList(depth, is_items)
                          : ReadMap(depth);
    if (!anchor.empty()) anchors_[anchor] = node;
    return node;
  }

  Node ReadAlias(int depth) {
    const std::string name(TextOf(event_.data.alias.anchor));
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) {
      // Without its name, which may be a password that starts with an asterisk.
      return Fail(Line(),
                  "unknown anchor referenced; it must be complete, earlier in "
                  "this document. Quote a value that starts with *");
    }
    const Node& node = found->second;
    if (depth + node.height > kMaxNesting) return FailTooDeep();
    if (node.bytes > alias_budget_) {
      return Fail(Line(), "document contains excessive aliasing");
    }
    alias_budget_ -= node.bytes;
    return node;
  }

  Node ReadScalar() {
    const auto& scalar = event_.data.scalar;
    const absl::string_view text(reinterpret_cast<const char*>(scalar.value),
                                 scalar.length);
    Node node{.bytes = text.size() + 3};
    if (scalar.tag == nullptr) {
      node.value = scalar.plain_implicit ? ResolvePlainScalar(text) : text;
      return node;
    }
    absl::StatusOr<Value> value = ResolveTaggedScalar(TextOf(scalar.tag), text);
    if (!value.ok()) return Fail(Line(), value.status().message());
    node.value = *std::move(value);
    return node;
  }

  Node ReadList(int depth, bool is_items) {
    Node list{.height = 1};
    std::vector<Value> items;
    while (Next() && event_.type != YAML_SEQUENCE_END_EVENT) {
      if (is_items) document_.item_lines.push_back(Line());
      Node item = ReadValue(depth + 1);
      list.Hold(item);
      items.push_back(std::move(item.value));
    }
    list.value = Value::Array(std::move(items));
    return list;
  }

  Node ReadMap(int depth) {
    Node map{.height = 1};
    std::vector<Member> members;
    std::set<absl::string_view> own_keys;
    while (Next() && event_.type != YAML_MAPPING_END_EVENT) {
      const int line = Line();
      const bool is_plain =
          event_.type == YAML_SCALAR_EVENT && event_.data.scalar.plain_implicit;
      const Node key = ReadNode(depth + 1, /*is_items=*/false);
      const absl::StatusOr<Value> name = KeyAsString(key.value);
      if (!name.ok()) return Fail(line, name.status().message());
      if (!Next()) break;
      Node child = ReadValue(depth + 1, depth == 0 && *name == "items");
      map.Hold(key);
      map.Hold(child);
      if (is_plain && name->as_string() == "<<") {
        Merge(child.value, line, members);
        continue;
      }
      members.push_back({*name, std::move(child.value)});
      if (!own_keys.insert(members.back().key()).second) {
        document_.duplicate_keys.push_back(absl::StrCat(
            "line ", line, ": key ", ToJson(*name), " already set in map"));
      }
    }
    map.value = Value::Object(std::move(members));
    return map;
  }

  // The first of several maps wins. Against the specification but as in
  // kubectl, merged keys replace those written above the `<<`.
  void Merge(const Value& merged, int line, std::vector<Member>& members) {
    const absl::Span<const Value> maps =
        merged.is_array() ? merged.items() : absl::MakeConstSpan(&merged, 1);
    for (auto map = maps.rbegin(); map != maps.rend(); ++map) {
      if (!map->is_object()) {
        Fail(line, "map merge requires map or sequence of maps as the value");
      }
      members.insert(members.end(), map->members().begin(),
                     map->members().end());
    }
  }

  const absl::string_view text_;
  const int first_line_;
  size_t& alias_budget_;
  yaml_parser_t parser_;
  yaml_event_t event_ = {};
  std::map<std::string, Node> anchors_;
  YamlDocument document_;
  YamlDocument fault_;
};

// Up to the brace that closes the first, if the text is JSON.
absl::string_view FirstObject(absl::string_view text) {
  size_t depth = 0;
  bool is_quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && text[i] == '{') {
      ++depth;
    } else if (!is_quoted && text[i] == '}' && --depth == 0) {
      return text.substr(0, i + 1);
    }
  }
  return text;
}

// Takes a JSON object off the front of `text`, if that is how it starts. JSON
// has escapes that libyaml lacks, and needs no separator between objects.
bool ConsumeJson(absl::string_view& text, int& line,
                 std::vector<YamlDocument>& documents) {
  absl::string_view object = absl::StripLeadingAsciiWhitespace(text);
  if (!absl::StartsWith(object, "{")) return false;
  const size_t start = text.size() - object.size();
  object = FirstObject(object);  // ParseJson may read all that it is given.
  JsonNotes notes;
  const absl::StatusOr<Value> value = ParseJson(object, &notes);
  if (!value.ok()) return false;
  YamlDocument document{.value = WithWholeNumbers(*value),
                        .line = line + CountLines(text.substr(0, start))};
  if (value->Has("items") || !notes.duplicate_fields.empty()) {
    // Only libyaml knows lines.
    std::vector<YamlDocument> located;
    size_t no_aliases = 0;
    EventReader(object, document.line, no_aliases).ReadInto(located);
    document.item_lines = std::move(located[0].item_lines);
    document.duplicate_keys = std::move(located[0].duplicate_keys);
  }
  line = document.line + CountLines(object);
  text.remove_prefix(start + object.size());
  documents.push_back(std::move(document));
  return true;
}

bool IsSeparator(absl::string_view line) {
  if (!absl::ConsumePrefix(&line, "---")) return false;
  line = absl::StripLeadingAsciiWhitespace(line);
  return line.empty() || line[0] == '#';
}

// PowerShell redirects output into UTF-16. libyaml reads that too, and says
// what is wrong with it, but the cutting into parts and JSON need UTF-8.
std::optional<std::string> FromUtf16(absl::string_view text) {
  if (!absl::StartsWith(text, "\xff\xfe") &&
      !absl::StartsWith(text, "\xfe\xff")) {
    return std::nullopt;
  }
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  std::string converted(2 * text.size(), '\0');
  char* in = const_cast<char*>(text.data());
  char* out = converted.data();
  size_t unread = text.size();
  size_t room = converted.size();
  iconv(converter, &in, &unread, &out, &room);
  iconv_close(converter);
  if (unread != 0) return std::nullopt;
  converted.resize(converted.size() - room);
  return converted;
}

}  // namespace

std::vector<YamlDocument> ParseEachYaml(absl::string_view text) {
  const std::optional<std::string> converted = FromUtf16(text);
  if (converted) text = *converted;
  std::vector<YamlDocument> documents;
  size_t alias_budget = kAliasAllowance + 10 * text.size();
  const auto read_part = [&](absl::string_view part, int line) {
    absl::ConsumePrefix(&part, "\xef\xbb\xbf");
    while (ConsumeJson(part, line, documents)) {
    }
    if (absl::StripLeadingAsciiWhitespace(part).empty()) return;
    EventReader(part, line, alias_budget).ReadInto(documents);
  };
  // Like kubectl, cut at separators first, so that each part stands alone.
  size_t start = 0;
  int start_line = 1;
  int number = 0;
  bool after_directive = false;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    const bool cuts = IsSeparator(line) && !after_directive;
    after_directive = absl::StartsWith(line, "%");
    if (!cuts) continue;
    const size_t offset = line.data() - text.data();
    read_part(text.substr(start, offset - start), start_line);
    start = std::min(offset + line.size() + 1, text.size());
    start_line = number + 1;
  }
  read_part(text.substr(start), start_line);
  return documents;
}

absl::StatusOr<std::vector<YamlDocument>> ParseYaml(absl::string_view text) {
  std::vector<YamlDocument> documents = ParseEachYaml(text);
  for (const YamlDocument& document : documents) {
    if (document.error.empty()) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("line ", document.line, ": ", document.error));
  }
  return documents;
}

}  // namespace reckon
