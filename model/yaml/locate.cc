#include "model/yaml/locate.h"

#include <yaml.h>

#include <cstddef>
#include <optional>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "model/base/check.h"

namespace reckon {
namespace {

struct Child {
  const yaml_node_t* start;  // Its key, or the item itself.
  const yaml_node_t* value;
};

std::optional<Child> ChildOf(yaml_document_t& document, const yaml_node_t& node,
                             absl::string_view step) {
  if (node.type == YAML_SEQUENCE_NODE) {
    const auto& items = node.data.sequence.items;
    size_t index = 0;
    if (!absl::SimpleAtoi(step, &index) ||
        std::cmp_greater_equal(index, items.top - items.start)) {
      return std::nullopt;
    }
    const yaml_node_t* item =
        yaml_document_get_node(&document, items.start[index]);
    return Child{item, item};
  }
  if (node.type != YAML_MAPPING_NODE) return std::nullopt;
  const auto& pairs = node.data.mapping.pairs;
  for (const yaml_node_pair_t* pair = pairs.start; pair != pairs.top; ++pair) {
    const yaml_node_t* key = yaml_document_get_node(&document, pair->key);
    if (key->type == YAML_SCALAR_NODE &&
        step == reinterpret_cast<const char*>(key->data.scalar.value)) {
      return Child{key, yaml_document_get_node(&document, pair->value)};
    }
  }
  return std::nullopt;
}

// Follows the path as far as it goes; 0 if that is nowhere.
size_t LineIn(yaml_document_t& document, absl::string_view path) {
  size_t line = 0;
  const yaml_node_t* node = yaml_document_get_root_node(&document);
  for (const absl::string_view step :
       absl::StrSplit(path, absl::ByAnyChar(".[]"), absl::SkipEmpty())) {
    const std::optional<Child> child = ChildOf(document, *node, step);
    if (!child) break;
    line = child->start->start_mark.line + 1;
    node = child->value;
  }
  return line;
}

// Visits the documents until `visit` returns false.
void ForEachDocument(absl::string_view text,
                     absl::FunctionRef<bool(yaml_document_t&)> visit) {
  yaml_parser_t parser;
  RECKON_CHECK(yaml_parser_initialize(&parser));
  yaml_parser_set_input_string(
      &parser, reinterpret_cast<const yaml_char_t*>(text.data()), text.size());
  bool more = true;
  yaml_document_t document;
  while (more && yaml_parser_load(&parser, &document)) {
    more = yaml_document_get_root_node(&document) != nullptr && visit(document);
    yaml_document_delete(&document);
  }
  yaml_parser_delete(&parser);
}

size_t LineOf(absl::string_view text, absl::string_view path) {
  size_t line = 0;
  ForEachDocument(text, [&](yaml_document_t& document) {
    line = LineIn(document, path);
    return line == 0;
  });
  return line;
}

}  // namespace

absl::Status WithLineOfField(absl::Status status, absl::string_view text,
                             absl::string_view root) {
  if (status.ok() || text.empty()) return status;
  const absl::string_view message = status.message();
  const size_t line = LineOf(
      text, absl::StripPrefix(message.substr(0, message.find(": ")), root));
  if (line == 0) return status;
  return {status.code(), absl::StrCat("line ", line, ": ", message)};
}

std::map<std::string, std::vector<int>> LinesOfItems(absl::string_view text) {
  std::map<std::string, std::vector<int>> lines;
  ForEachDocument(text, [&](yaml_document_t& document) {
    const auto node = [&](int id) {
      return yaml_document_get_node(&document, id);
    };
    const yaml_node_t& root = *yaml_document_get_root_node(&document);
    if (root.type != YAML_MAPPING_NODE) return true;
    const auto& pairs = root.data.mapping.pairs;
    for (const yaml_node_pair_t* pair = pairs.start; pair != pairs.top;
         ++pair) {
      const yaml_node_t& key = *node(pair->key);
      const yaml_node_t& list = *node(pair->value);
      if (key.type != YAML_SCALAR_NODE || list.type != YAML_SEQUENCE_NODE)
        continue;
      std::vector<int>& found =
          lines[reinterpret_cast<const char*>(key.data.scalar.value)];
      const auto& items = list.data.sequence.items;
      for (const int* item = items.start; item != items.top; ++item)
        found.push_back(static_cast<int>(node(*item)->start_mark.line) + 1);
    }
    return false;
  });
  return lines;
}

}  // namespace reckon
